#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "mavloom/service/round_trip.hpp"

namespace mavloom::service {

/// Requests for chunks of a file that are in flight together. Each is repeated until it is
/// answered. Only the transfer gives up, since it sees the progress of the whole.
class RequestWindow {
 public:
  /// Sends a request, and returns its number. For a repeat it is given the earlier number.
  using Send = std::function<std::uint16_t(std::uint64_t offset, std::optional<std::uint16_t>)>;

  RequestWindow(RoundTrip& round_trip, std::size_t capacity, Send send)
      : round_trip_(round_trip), capacity_(capacity), send_(std::move(send)) {}

  bool empty() const { return slots_.empty(); }
  bool is_full() const { return slots_.size() >= capacity_; }

  /// Sends a request, unless one for `offset` is in flight already or the window is full.
  void request(std::uint64_t offset, Instant now);

  /// Ends the request for `offset`, and returns whether it was in flight.
  bool answer(std::uint64_t offset, Instant now);

  /// Forgets the requests for `offset` and beyond.
  void drop_from(std::uint64_t offset);

  std::optional<std::uint64_t> offset_of(std::uint16_t number) const;
  std::optional<std::uint64_t> lowest_offset() const;

  /// How often the request for `offset` has been sent; 0 if it is not in flight.
  int tries(std::uint64_t offset) const;

  Instant deadline() const;
  void repeat_overdue(Instant now);

 private:
  struct Slot {
    std::uint64_t offset;
    std::uint16_t number;
    Retry retry;
  };

  RoundTrip& round_trip_;
  std::size_t capacity_;
  Send send_;
  std::vector<Slot> slots_;
};

}  // namespace mavloom::service
