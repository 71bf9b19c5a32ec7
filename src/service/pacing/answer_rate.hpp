#pragma once

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>

#include "mavloom/base/time.hpp"

namespace mavloom::service {

/// Measures how fast a peer answers requests, and says from that how many may be in flight and how
/// far apart to send them.
///
/// As in TCP's BBR, loss is not taken for congestion, since a radio loses frames whatever the load.
/// No more is allowed in flight than has been seen to be answered in the shortest round trip plus
/// `longest_queue`. So a slow link never has more than that time's worth of requests waiting.
class AnswerRate {
 public:
  static constexpr Duration longest_queue = std::chrono::milliseconds(200);

  /// What was known when a request was sent.
  struct Mark {
    Instant sent_at;
    Instant counted_since;
    std::uint64_t answers = 0;
  };

  /// `is_alone` says that no other request is in flight.
  Mark mark(Instant now, bool is_alone);

  /// Counts any answer.
  void count(Instant now);
  Instant last_answer() const { return last_answer_; }

  /// Takes a sample from the answer that was counted last.
  void measure(const Mark& mark, bool is_first_try);

  /// Forgets the rate, as after a time-out. The shortest round trip is kept, because one that is
  /// measured now may include a long queue.
  void forget();

  /// Both are zero while no rate is known. The first is also zero if the peer is close.
  std::size_t most_in_flight() const;
  Duration spacing() const;

 private:
  static constexpr std::size_t remembered_rounds = 8;

  bool is_rising() const;

  std::uint64_t answers_ = 0;
  Instant last_answer_{};
  Duration shortest_trip_ = Duration::max();
  Duration recent_wait_{};  // By how much the last few trips were longer than the shortest.

  // A round ends when a request that was sent in it is answered.
  std::uint64_t round_ = 0;
  std::uint64_t answers_before_round_ = 0;
  std::array<double, remembered_rounds> best_of_round_{};  // Answers a second, as the next two.
  double rate_ = 0;
  double risen_to_ = 0;
  std::uint64_t risen_in_round_ = 0;
};

}  // namespace mavloom::service
