// The tracker keeps a few counters for one address, the most recent first. `take` picks the counter
// that the frame continues best, and then treats the frame as one of three things:
// - a short step forward, whose skipped numbers become holes and count as missing;
// - a late frame, which fills a hole;
// - a jump, which starts a new counter. Its skipped numbers are pending until the next frame shows
//   whether it was loss or another sender, and do not count if it looks like a restart.
//
// A "lap" is one cycle of the 256 numbers.

#include "monitor/sequence_tracker.hpp"

#include <algorithm>
#include <chrono>
#include <utility>

#include "schedule/message_kinds.hpp"

namespace mavloom::monitor {
namespace {

// A frame that was overtaken follows closely on the one that overtook it.
constexpr Duration reorder_time = std::chrono::milliseconds(500);
// A second sender is heard at least as often as a heartbeat, with one or two lost.
constexpr Duration counter_lifetime = std::chrono::milliseconds(3500);
// No autopilot restarts faster.
constexpr Duration restart_time = std::chrono::seconds(2);
// A restarted sender's first few frames may be missed.
constexpr unsigned first_numbers = 4;
// The longest step with which a counter may first return: it may have lost two frames meanwhile.
constexpr unsigned longest_first_return = 3;
// Within this many frames of a jump, the new numbers cannot have come round to where the old ones
// stopped.
constexpr unsigned frames_short_of_a_lap = 32;
// A network only swaps neighbouring frames, so one that is this many numbers late was held back.
constexpr unsigned held_back_numbers = 5;
// A longer step forward is as likely a step back.
constexpr unsigned half_a_lap = 128;

}  // namespace

SequenceTracker::Order SequenceTracker::take(wire::Frame frame, Instant now) {
  const std::uint8_t sequence = frame.sequence();
  const std::size_t continued = counter_continued_by(sequence, now);
  bool is_out_of_turn = continued != 0 && return_to(continued);
  const unsigned step = steps_between(last(), sequence);
  const bool restarted = sequence == 0 && step > 1 && now - heard() >= restart_time;
  if (step == 0) return Order::in_turn;
  // Just after a jump, the gaps that the old numbering had are still those of this lap.
  const bool fills_gap = step > 1 && begins_gap(1, sequence, now) &&
                         received_ - counters_[1].left_at < frames_short_of_a_lap;
  if (is_short_step(step) && !restarted && !fills_gap) {
    charge_jump();
    advance(sequence, now);
  } else if (is_short_step(steps_between(sequence, last())) && now - heard() < reorder_time) {
    return take_late(sequence) ? Order::out_of_turn : Order::in_turn;
  } else {
    is_out_of_turn = take_jump(sequence, now);
  }
  Counter& counter = counters_[0];
  counter.has_prompt_frames = counter.has_prompt_frames || schedule::is_prompt(frame);
  if (is_out_of_turn) return Order::out_of_turn;
  return continued != 0 ? Order::other_counter : Order::in_turn;
}

bool SequenceTracker::is_live(std::size_t index, Instant now) const {
  return index < counters_used_ && now - counters_[index].heard <= counter_lifetime;
}

// The index of the counter that `sequence` continues. It is 0, the current one, if no other fits
// better.
std::size_t SequenceTracker::counter_continued_by(std::uint8_t sequence, Instant now) const {
  bool has_several = counters_[0].has_returned;
  for (std::size_t i = 1; is_live(i, now); ++i) has_several |= counters_[i].has_returned;

  const unsigned step = steps_between(last(), sequence);
  unsigned shortest = is_short_step(step) ? step : short_step + 1;
  std::size_t best = 0;
  for (std::size_t i = 1; is_live(i, now); ++i) {
    const unsigned other_step = steps_between(counters_[i].last, sequence);
    if (other_step == 0 || other_step >= shortest) continue;
    const bool was_just_left = received_ - counters_[i].left_at < frames_short_of_a_lap;
    // A counter that has never returned is chosen only if nothing else explains the number.
    if (counters_[i].has_returned || (other_step == 1 && (has_several || was_just_left)) ||
        (other_step <= longest_first_return && step > short_step)) {
      best = i;
      shortest = other_step;
    }
  }
  return best;
}

// Makes a counter the current one, and takes back the loss that was counted for leaving it. Returns
// whether the frame is out of turn, which it is not in a switch between two known senders.
bool SequenceTracker::return_to(std::size_t index) {
  const auto is_sender = [](const Counter& each) {
    return each.has_returned && each.has_prompt_frames;
  };
  Counter& counter = counters_[index];
  const bool is_out_of_turn = !is_sender(counters_[0]) || !is_sender(counter);
  missing_ -= std::exchange(counter.charged, 0);
  counter.has_returned = true;
  pending_jump_ = 0;
  std::rotate(counters_.data(), &counter, &counter + 1);
  return is_out_of_turn;
}

void SequenceTracker::advance(std::uint8_t sequence, Instant now) {
  Counter& counter = counters_[0];
  while (static_cast<std::uint8_t>(counter.last + 1) != sequence) {
    counter.holes[++counter.last] = true;
    ++missing_;
  }
  take_next(now);
}

// Fills the hole of a late frame. Returns whether it is so late that it was held back.
bool SequenceTracker::take_late(std::uint8_t sequence) {
  if (!counters_[0].holes[sequence]) return false;
  counters_[0].holes[sequence] = false;
  --missing_;
  ++received_;
  return steps_between(sequence, last()) >= held_back_numbers;
}

// Starts a new counter. Returns whether the jump is a quick step back, and so out of turn.
bool SequenceTracker::take_jump(std::uint8_t sequence, Instant now) {
  // After two jumps in a row the first counts as loss: the link is losing nearly everything.
  if (pending_jump_ < half_a_lap) charge_jump();
  const unsigned step = steps_between(last(), sequence);
  const bool goes_back = step >= half_a_lap && now - heard() < reorder_time;
  const bool is_explained = reopen_gap(sequence, now) || sequence < first_numbers;
  pending_jump_ = is_explained ? 0 : step - 1;
  counters_[0].left_at = received_;
  counters_used_ = std::min(counters_used_ + 1, max_counters);
  std::shift_right(counters_.begin(), counters_.end(), 1);
  counters_[0] = {.heard = now, .last = sequence};
  ++received_;
  return goes_back;
}

bool SequenceTracker::begins_gap(std::size_t index, std::uint8_t sequence, Instant now) const {
  const auto& holes = counters_[index].holes;
  return is_live(index, now) && holes[sequence] && !holes[static_cast<std::uint8_t>(sequence - 1)];
}

// If `sequence` is the first number of an earlier gap, takes that gap back: the frame that opened
// it was another counter's first.
bool SequenceTracker::reopen_gap(std::uint8_t sequence, Instant now) {
  for (std::size_t i = 0; i < counters_used_; ++i) {
    if (!begins_gap(i, sequence, now)) continue;
    Counter& counter = counters_[i];
    for (std::uint8_t number = sequence; counter.holes[number]; ++number) {
      counter.holes[number] = false;
      --missing_;
    }
    return true;
  }
  return false;
}

void SequenceTracker::charge_jump() {
  if (pending_jump_ == 0) return;
  counters_[1].charged = pending_jump_;
  missing_ += std::exchange(pending_jump_, 0);
}

void SequenceTracker::skip_to(std::uint8_t sequence) {
  counters_[0].last = sequence;
  counters_[0].holes.reset();
  pending_jump_ = 0;
}

}  // namespace mavloom::monitor
