#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "mavloom/service/round_trip.hpp"

namespace mavloom::service {

/// Requests for pieces of a file that are in flight together. Each is repeated until it is
/// answered: giving up is for the transfer, which sees its whole progress.
class RequestWindow {
 public:
  /// Sends a request. It is given the request's number when it repeats one, and returns it.
  using Send = std::function<std::uint16_t(std::uint64_t offset, std::optional<std::uint16_t>)>;

  RequestWindow(RoundTrip& round_trip, std::size_t capacity, Send send)
      : round_trip_(round_trip), capacity_(capacity), send_(std::move(send)) {}

  bool empty() const { return slots_.empty(); }
  bool is_full() const { return slots_.size() >= capacity_; }

  /// Does nothing if that is in flight already, or the window is full.
  void request(std::uint64_t offset, Instant now);

  /// Returns whether it was in flight.
  bool answer(std::uint64_t offset, Instant now);

  /// Forgets the requests for `offset` and beyond.
  void drop_from(std::uint64_t offset);

  std::optional<std::uint64_t> offset_of(std::uint16_t number) const;
  std::optional<std::uint64_t> lowest_offset() const;

  /// How often it has been sent; 0 if it is not in flight.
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
