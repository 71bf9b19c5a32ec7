#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "mavloom/service/round_trip.hpp"
#include "service/pacing/answer_rate.hpp"

namespace mavloom::service {

/// Says when each of a long run of requests may be sent, and when it is to be repeated. The caller
/// numbers and sends them, and decides when to give up.
///
/// `least` requests may always be in flight. More follow, evenly spaced, as far as `AnswerRate`
/// allows. A request is no longer in flight once a later one is answered or its time is up. Repeats
/// need room as new requests do, so a link that turns slow gets no flood of them.
class PacedWindow {
 public:
  /// `round_trip` must outlive it.
  PacedWindow(RoundTrip& round_trip, std::size_t least, std::size_t most)
      : round_trip_(round_trip), least_(least), most_(most) {}

  void set_most(std::size_t most) { most_ = most; }

  /// The request to repeat now, if any. It then counts as sent. Take all of these before new ones.
  std::optional<std::uint64_t> take_repeat(Instant now);

  bool has_room(Instant now) const { return time_for_new_request() <= now; }

  /// A new request is being sent.
  void add(std::uint64_t number, Instant now);

  /// These three do nothing for a request that is not open.
  void answer(std::uint64_t number, Instant now);
  void drop(std::uint64_t number);
  /// The peer is still working on the request, so the wait begins anew.
  void postpone(std::uint64_t number, Instant now);

  void clear();

  bool empty() const { return open_.empty(); }
  bool is_open(std::uint64_t number) const;
  std::optional<std::uint64_t> lowest_open() const;
  /// How long an open request has gone unanswered, without the time that its repeats were held
  /// back.
  Duration time_tried(std::uint64_t number, Instant now) const;

  /// When `take_repeat` is next due, or `has_room` if the caller has a new request waiting.
  Instant deadline(bool has_new_request) const;

 private:
  struct Request {
    std::uint64_t number;
    Retry retry;
    Instant first_sent;
    Instant tried_since;
    std::optional<AnswerRate::Mark> mark;  // Empty if the link has stalled since it was sent.
  };
  using Requests = std::vector<Request>;

  Requests::iterator find(std::uint64_t number);
  Requests::const_iterator first_in_flight() const { return open_.begin() + missed_; }
  std::size_t in_flight() const { return open_.size() - static_cast<std::size_t>(missed_); }
  std::size_t limit() const;
  Instant time_for_repeat() const;
  Instant time_for_new_request() const;
  Instant time_of_stall() const;
  void notice_stall(Instant now);
  void launch(Request request, Instant now);
  void remove(Requests::const_iterator request);

  RoundTrip& round_trip_;
  std::size_t least_;
  std::size_t most_;
  AnswerRate rate_;
  Requests open_;              // In the order in which they were last sent.
  std::ptrdiff_t missed_ = 0;  // So many at the front are no longer in flight.
  Instant next_turn_{};
  Instant overtaken_before_{};  // When the latest request that needed no repeat was sent.
};

}  // namespace mavloom::service
