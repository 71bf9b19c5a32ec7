// This file decides how much of the link each stream gets.
//
// `review` measures the load of timed frames, events and bulk. What they and the constant streams
// leave is the room for adjustable streams. Each of those gets the fraction `level * priority` of
// its rate, but no less than its minimum rate and no more than it asked for. `share_out` finds the
// highest level that fits by bisection. If even the minimum rates do not fit, all are scaled down.

#include <algorithm>

#include "mavloom/schedule/scheduler.hpp"
#include "mavloom/wire/frame.hpp"
#include "schedule/seconds.hpp"

namespace mavloom::schedule {
namespace {

// Adjustable streams keep this share of the link, however much the other tiers ask for.
constexpr float least_stream_share = 0.1F;

// Bulk that is waiting at two reviews, and has not run out between them, counts as wanting its
// whole share.
constexpr std::uint8_t reviews_of_a_backlog = 2;

constexpr float lowest_priority = 0.01F;
constexpr float highest_priority = 100.0F;
// At this level, even a stream of the lowest priority keeps its whole rate.
constexpr float unslowed_level = 100;
constexpr int bisection_steps = 24;
constexpr float shortest_load_measurement_s = 0.25F;
// Each tier's load is a moving average with these time constants.
constexpr float timed_load_memory_s = 4;
constexpr float event_load_memory_s = 2;
constexpr float bulk_load_memory_s = 0.5F;

// A stream may make up for a wake-up that is this late.
constexpr Duration late_wake_up_allowance = std::chrono::milliseconds(20);

float weight_of(const Stream& stream) {
  return std::clamp(stream.settings().priority, lowest_priority, highest_priority);
}

}  // namespace

template <class Visit>
void Scheduler::for_each_stream(Visit visit) {
  if (streams_ == nullptr) return;
  Stream* stream = streams_;
  do {
    visit(*stream);
    stream = stream->registered_.next;
  } while (stream != streams_);
}

void Scheduler::review() {
  needs_review_ = false;
  budget_.review(now_);
  // A stream may catch up on turns that it missed through a late wake-up or one long frame.
  made_up_lateness_ =
      late_wake_up_allowance + time_to_send(wire::max_frame_size, budget_.capacity());
  if (const float elapsed = seconds_of(now_ - last_review_);
      elapsed >= shortest_load_measurement_s) {
    const auto measure = [&](Share& share, float memory_s) {
      const float load = static_cast<float>(share.bytes) / elapsed;
      share.load += (load - share.load) * std::min(elapsed / memory_s, 1.0F);
      share.bytes = 0;
    };
    measure(timed_, timed_load_memory_s);
    measure(events_, event_load_memory_s);
    measure(bulk_, bulk_load_memory_s);
    if (has_bulk_ && reviews_with_bulk_ < reviews_of_a_backlog) ++reviews_with_bulk_;
    last_review_ = now_;
  }

  float constant_load = 0;
  for_each_stream([&](Stream& stream) {
    const float hz = stream.requested_hz(now_);
    const float demand = hz * stream.frame_size_;
    const StreamKind kind = stream.settings_.kind;
    if (kind == StreamKind::constant) constant_load += demand;
    stream.demand_ = kind == StreamKind::adjustable ? demand : 0;
    stream.floor_ = kind == StreamKind::adjustable && hz > stream.settings_.min_hz
                        ? std::max(stream.settings_.min_hz / hz, 1e-6F)
                        : 1;
  });
  share_out(room_for_streams(constant_load));
}

float Scheduler::bulk_rate() const {
  const float capacity = budget_.capacity();
  return settings_.bulk_share *
         std::max(capacity - timed_.load - events_.load, least_stream_share * capacity);
}

float Scheduler::room_for_streams(float constant_load) const {
  const float capacity = budget_.capacity();
  // A backlog of bulk is given its whole share, and not just what it used. Late streams go before
  // bulk, so if they were also given what it failed to use, they would hold it back for good.
  const bool has_backlog = reviews_with_bulk_ == reviews_of_a_backlog && capacity != unlimited &&
                           bulk_ready_at() <= now_;
  const float bulk_load = has_backlog ? bulk_rate() : std::min(bulk_.load, bulk_rate());
  const float taken = timed_.load + events_.load + constant_load + bulk_load;
  return std::max(capacity - taken, least_stream_share * capacity);
}

void Scheduler::share_out(float room) {
  const auto fraction = [](const Stream& stream, float level) {
    return std::clamp(level * weight_of(stream), stream.floor_, 1.0F);
  };
  const auto load_at = [&](float level) {
    float load = 0;
    for_each_stream(
        [&](const Stream& stream) { load += stream.demand_ * fraction(stream, level); });
    return load;
  };

  // Finds the highest level at which the streams fit.
  float level = unslowed_level;
  float shortfall = 1;
  if (load_at(level) > room) {
    float too_high = level;
    level = 0;
    for (int step = 0; step < bisection_steps; ++step) {
      const float middle = (level + too_high) / 2;
      (load_at(middle) > room ? too_high : level) = middle;
    }
    shortfall = std::min(room / load_at(level), 1.0F);
  }
  multiplier_ = std::min(level, 1.0F);
  for_each_stream([&](Stream& stream) {
    const bool is_exempt = stream.settings_.kind != StreamKind::adjustable;
    slow_down(stream, is_exempt ? 1 : shortfall * fraction(stream, level));
  });
}

void Scheduler::slow_down(Stream& stream, float multiplier) {
  const float hz = stream.requested_hz(now_);
  const Duration before = stream.interval_;
  stream.multiplier_ = multiplier;
  stream.interval_ =
      multiplier < 1 && hz > 0 ? duration_of(1 / (hz * multiplier)) : stream.settings_.interval;

  // A waiting stream is woken earlier only if its interval has more than halved.
  const Instant wake = std::max(stream.last_turn_ + stream.interval_, now_);
  if (stream.waiting_.next != nullptr && stream.interval_ < before / 2 && wake < stream.wake_) {
    dequeue(stream);
    enqueue(stream, wake);
  }
}

}  // namespace mavloom::schedule
