#include "monitor/loss_tracker.hpp"

#include <algorithm>
#include <chrono>
#include <utility>

namespace mavloom::monitor {
namespace {

// The longest step that counts at once, and the furthest that a frame can be overtaken.
constexpr unsigned short_step = 16;
// A frame that was overtaken follows closely on the one that overtook it.
constexpr Duration reorder_time = std::chrono::milliseconds(500);
// A second sender is heard at least as often as a heartbeat, with one or two lost.
constexpr Duration other_lifetime = std::chrono::milliseconds(3500);
// No autopilot restarts faster.
constexpr Duration restart_time = std::chrono::seconds(2);
// A restarted sender's first few frames may be missed.
constexpr unsigned first_numbers = 4;

unsigned steps_between(std::uint8_t from, std::uint8_t to) {
  return static_cast<std::uint8_t>(to - from);
}

bool is_short(unsigned step) { return step >= 1 && step <= short_step; }

}  // namespace

void LossTracker::Source::take(std::uint8_t sequence, Instant now) {
  if (continues_other(sequence, now)) return_to_other();
  const unsigned step = steps_between(last, sequence);
  const unsigned behind = steps_between(sequence, last);
  const bool restarted = sequence == 0 && step > 1 && now - heard >= restart_time;
  if (step == 0) return;
  if (is_short(step) && !restarted) {
    if (!std::exchange(jump_counted, true)) loss.lost += jump;
    advance(step, now);
  } else if (is_short(behind) && now - heard < reorder_time) {
    take_late(behind);
  } else {
    take_jump(sequence, now);
  }
}

bool LossTracker::Source::continues_other(std::uint8_t sequence, Instant now) const {
  if (!has_other || now - other_heard > other_lifetime) return false;
  const unsigned step = steps_between(last, sequence);
  const unsigned other_step = steps_between(other_last, sequence);
  if (other_returned) return is_short(other_step) && (step == 0 || other_step < step);
  // Until it has come back once, the old numbering must be the only explanation.
  return other_step >= 1 && other_step <= 3 && step > short_step;
}

void LossTracker::Source::return_to_other() {
  if (jump_counted) loss.lost -= jump;
  jump = 0;
  jump_counted = true;
  missing = 0;
  std::swap(last, other_last);
  std::swap(heard, other_heard);
  other_returned = true;
  ++switches;
}

void LossTracker::Source::take_late(unsigned behind) {
  const std::uint32_t bit = 1U << behind;
  if ((missing & bit) == 0) return;
  missing &= ~bit;
  --loss.lost;
  ++loss.received;
}

void LossTracker::Source::take_jump(std::uint8_t sequence, Instant now) {
  // Two jumps in a row, neither undone: the link is losing nearly everything.
  if (!jump_counted && jump < 128) loss.lost += jump;
  jump = sequence < first_numbers ? 0 : static_cast<std::uint8_t>(sequence - last - 1);
  jump_counted = false;
  other_last = std::exchange(last, sequence);
  other_heard = std::exchange(heard, now);
  has_other = true;
  other_returned = false;
  missing = 0;
  ++loss.received;
}

// Moves a source's numbering on to where its siblings have taken it.
void LossTracker::follow_shared_counter(std::size_t position, std::uint8_t sequence) {
  Source& source = sources_[position];
  const std::uint32_t system = source.loss.source.system;
  if (steps_between(source.last, sequence) == 1) {
    const bool after_sibling = latest_ != position && latest_ < sources_.size() &&
                               sources_[latest_].loss.source.system == system;
    if (after_sibling) source.shares_counter = false;
    return;
  }
  const Source* nearest = nullptr;
  unsigned step = short_step + 1;
  for (std::size_t i = position_of({system, 0});
       i < sources_.size() && sources_[i].loss.source.system == system; ++i) {
    const unsigned sibling_step = steps_between(sources_[i].last, sequence);
    if (i == position || sources_[i].heard < source.heard) continue;
    if (sibling_step == 0 || sibling_step >= step) continue;
    nearest = &sources_[i];
    step = sibling_step;
  }
  if (nearest == nullptr) return;
  source.shares_counter = source.shares_counter || step == 1;
  if (source.shares_counter && nearest->shares_counter) {
    source.last = nearest->last;
    source.missing = 0;
    source.jump = 0;
  }
}

void LossTracker::observe_another(wire::Frame frame, Instant now) {
  const wire::Address address = frame.source();
  std::size_t position = position_of(address);
  const bool checked = frame.spec() != nullptr;
  if (position < sources_.size() && sources_[position].loss.source == address) {
    Source& source = sources_[position];
    const std::uint8_t sequence = frame.sequence();
    if (source.is_next(sequence) && !source.shares_counter) {
      source.advance(1, now);
    } else if (checked || is_short(steps_between(source.last, sequence))) {
      if (checked) follow_shared_counter(position, sequence);
      source.take(sequence, now);
    }
  } else if (checked && make_room(now)) {
    position = position_of(address);
    sources_.insert(sources_.begin() + static_cast<std::ptrdiff_t>(position),
                    {.loss = {address, 1, 0}, .heard = now, .last = frame.sequence()});
  }
  latest_ = position;
}

bool LossTracker::make_room(Instant now) {
  if (sources_.size() < max_sources) return true;
  const auto silent = silent_.find(sources_, now, [](const Source& each) { return each.heard; });
  if (silent == sources_.end()) return false;
  sources_.erase(silent);
  return true;
}

std::size_t LossTracker::position_of(wire::Address address) const {
  const auto found = std::ranges::partition_point(
      sources_, [&](const Source& source) { return source.loss.source < address; });
  return static_cast<std::size_t>(found - sources_.begin());
}

void LossTracker::reset() { sources_.clear(); }

void LossTracker::forget(wire::Address address) {
  const auto found = sources_.begin() + static_cast<std::ptrdiff_t>(position_of(address));
  if (found != sources_.end() && found->loss.source == address) sources_.erase(found);
}

std::vector<SourceLoss> LossTracker::sources() const {
  std::vector<SourceLoss> result;
  result.reserve(sources_.size());
  for (const Source& source : sources_) result.push_back(source.loss);
  return result;
}

std::uint64_t LossTracker::numbering_switches(wire::Address address) const {
  const std::size_t position = position_of(address);
  const bool known = position < sources_.size() && sources_[position].loss.source == address;
  return known ? sources_[position].switches : 0;
}

}  // namespace mavloom::monitor
