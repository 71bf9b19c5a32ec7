#include "service/pacing/answer_rate.hpp"

#include <algorithm>

namespace mavloom::service {
namespace {

// A queue of this length keeps a link busy in spite of jitter.
constexpr Duration steady_queue = std::chrono::milliseconds(50);

}  // namespace

AnswerRate::Mark AnswerRate::mark(Instant now, bool is_alone) {
  if (is_alone) last_answer_ = now;  // A pause of ours says nothing about the link.
  return {now, last_answer_, answers_};
}

void AnswerRate::count(Instant now) {
  ++answers_;
  last_answer_ = now;
}

// The sample runs from one answer to another, so answers that come in bunches do not inflate it.
void AnswerRate::measure(const Mark& mark, bool is_first_try) {
  constexpr double least_rise = 1.15;
  constexpr double share_that_shows_a_slower_link = 0.25;
  const Duration trip = last_answer_ - mark.sent_at;
  // A quick answer to a repeat is an earlier try's.
  if (trip <= Duration::zero() || (!is_first_try && trip < shortest_trip_)) return;
  shortest_trip_ = std::min(shortest_trip_, trip);
  recent_wait_ += (trip - shortest_trip_ - recent_wait_) / 4;
  const double sample =
      static_cast<double>(answers_ - mark.answers) / to_seconds(last_answer_ - mark.counted_since);
  if (sample < share_that_shows_a_slower_link * rate_) best_of_round_ = {};
  if (mark.answers >= answers_before_round_) {
    answers_before_round_ = answers_;
    best_of_round_[++round_ % remembered_rounds] = 0;
  }
  double& best = best_of_round_[round_ % remembered_rounds];
  best = std::max(best, sample);
  rate_ = std::ranges::max(best_of_round_);
  risen_to_ = std::min(risen_to_, rate_);
  if (rate_ < least_rise * risen_to_) return;
  risen_to_ = rate_;
  risen_in_round_ = round_;
}

void AnswerRate::forget() {
  best_of_round_ = {};
  rate_ = risen_to_ = 0;
}

// What is sent in one round shows in the rate by the end of the next.
bool AnswerRate::is_rising() const {
  return round_ <= risen_in_round_ + 1 && recent_wait_ < steady_queue;
}

// On a cable a few requests keep the autopilot busy, and more would only overrun it.
std::size_t AnswerRate::most_in_flight() const {
  constexpr Duration longest_trip_of_a_cable = std::chrono::milliseconds(10);
  if (rate_ == 0 || shortest_trip_ < longest_trip_of_a_cable) return 0;
  const Duration queue = std::min(is_rising() ? longest_queue : steady_queue, 2 * shortest_trip_);
  return static_cast<std::size_t>(rate_ * to_seconds(shortest_trip_ + queue));
}

// A short queue, such as ArduPilot's for FTP, drops the excess without delaying the rest. So once
// the rate has stopped rising, it is exceeded only now and then, to see if more has become
// possible.
Duration AnswerRate::spacing() const {
  constexpr double rising_gain = 4;
  constexpr double probing_gain = 1.25;
  constexpr std::uint64_t rounds_per_probe = 4;
  if (rate_ == 0) return {};
  const double steady_gain = round_ % rounds_per_probe == 0 ? probing_gain : 1;
  return from_seconds(1 / (rate_ * (is_rising() ? rising_gain : steady_gain)));
}

}  // namespace mavloom::service
