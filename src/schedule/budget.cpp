// `Budget` paces frames at the link's rate, and `RadioSteering` finds that rate for a SiK radio.
//
// Each radio report tells how many bytes wait in the radio's buffer. What was sent since the last
// report, less the growth of the buffer, is what the radio carried. Steering starts once the buffer
// is half full. The rate is then that capacity plus a correction that moves the buffer towards
// `radio_target`. An overflow halves the rate, and an empty buffer raises it step by step.

#include "mavloom/schedule/budget.hpp"

#include <algorithm>

#include "mavloom/schedule/radio_model.hpp"
#include "schedule/seconds.hpp"

namespace mavloom::schedule::detail {
namespace {

using namespace std::chrono_literals;

constexpr float lowest_rate = 40;  // Two heartbeats a second, in bytes/s.

// The size of a radio's buffer, and the levels of it that steering acts on, in bytes.
constexpr float radio_size = sik_buffer_size;
constexpr float radio_empty = 0.05F * radio_size;
constexpr float radio_target = 0.12F * radio_size;
constexpr float radio_pushing_back = 0.5F * radio_size;
constexpr float radio_overflowing = 0.85F * radio_size;

// A radio sends in bursts, so reports closer together than this do not show its rate.
constexpr Duration shortest_report_gap = 400ms;
// Steering counts the reports in a row that show an empty buffer, up to this many.
constexpr int max_empty_reports = 8;
// Steering stops after this many of them, if less than half of the rate is used.
constexpr int empty_reports_to_stop = 5;
// Each empty report after the first makes the upward step larger by this share of the rate.
constexpr float probe_step_share = 0.06F;
constexpr float max_probe_step = 500.0F;  // In bytes/s.
// A radio that has not reported for this long no longer limits the rate.
constexpr Duration radio_gone_after = 12s;
// The rate is cut each time that reports stay away for this long, twice at most.
constexpr Duration missing_report_time = 2500ms;
// Sending just below the limit lets a line of exactly that speed catch up.
constexpr float usable_limit_share = 0.99F;
// The budget that a late wake-up left unused is made up for this long at most.
constexpr Duration max_late_wake_up = 20ms;
// The time for which the driver was blocked is measured over windows of this length.
constexpr Duration blocked_time_window = 1s;

}  // namespace

void RadioSteering::on_sent(std::size_t bytes, bool is_heartbeat) {
  sent_ += bytes;
  if (is_heartbeat) ++heartbeats_;
}

void RadioSteering::on_report(std::uint8_t txbuf, Instant now) {
  if (txbuf > 100) return;
  const float queued = radio_size * static_cast<float>(100 - txbuf) / 100;
  if (last_report_ != never) {
    if (now - last_report_ < shortest_report_gap) return;
    const float elapsed = seconds_of(now - last_report_);
    const float sent = static_cast<float>(sent_) / elapsed;
    steer(queued, std::max(sent - (queued - queued_) / elapsed, 0.0F), sent);
  }
  queued_ = queued;
  last_report_ = now;
  sent_ = 0;
  heartbeats_ = 0;
  blind_cuts_ = 0;
}

// `queued` is in bytes, and the others in bytes/s. `drained` is the radio's true rate only if its
// buffer neither ran empty nor overflowed.
void RadioSteering::steer(float queued, float drained, float sent) {
  const bool is_steering = rate_ != unlimited;
  if (!is_steering && queued < radio_pushing_back) return;
  empty_reports_ = queued <= radio_empty ? std::min(empty_reports_ + 1, max_empty_reports) : 0;

  if (queued >= radio_overflowing) {
    capacity_ = 0;
    rate_ = std::max(std::min(drained, rate_) / 2, lowest_rate);
    return;
  }
  if (empty_reports_ >= empty_reports_to_stop && sent < rate_ / 2) {
    rate_ = unlimited;
    return;
  }
  if (empty_reports_ != 0) {
    // The longer the buffer stays empty, the larger the step, up to what the buffer can absorb.
    const float step = std::min(probe_step_share * static_cast<float>(empty_reports_ - 1) * drained,
                                max_probe_step);
    capacity_ = std::max(capacity_, drained + step);
  } else {
    const bool starts_afresh = !is_steering || capacity_ == 0 || queued > 3 * radio_target;
    capacity_ = starts_afresh ? drained : (capacity_ + drained) / 2;
  }
  const float correction = (radio_target - queued) / 2;
  rate_ = std::max(capacity_ + std::clamp(correction, -capacity_ / 2, capacity_ / 4), lowest_rate);
}

void RadioSteering::review(Instant now) {
  if (last_report_ == never) return;
  const Duration silence = now - last_report_;
  if (silence > radio_gone_after) {
    *this = {};
  } else if (blind_cuts_ < 2 && heartbeats_ >= 2 &&
             silence > (blind_cuts_ + 1) * missing_report_time) {
    // A radio reports once for each heartbeat that it sends, and an overflow destroys heartbeats.
    // Missing reports therefore suggest an overflow.
    ++blind_cuts_;
    const float sent = static_cast<float>(sent_) / seconds_of(silence);
    if (sent * seconds_of(silence) < radio_size - queued_) return;
    capacity_ = 0;
    rate_ = std::max(std::min(sent, rate_) / 2, lowest_rate);
  }
}

float Budget::rate() const { return std::min(usable_limit_share * limit_, radio_.rate()); }

float Budget::capacity() const { return std::min(rate(), carried_); }

void Budget::spend(std::size_t bytes, bool was_waiting, Instant now) {
  const Instant earliest = was_waiting ? now - max_late_wake_up : now;
  spent_until_ = std::max(spent_until_, earliest) + time_to_send(bytes, rate());
  window_bytes_ += bytes;
}

void Budget::review(Instant now) {
  radio_.review(now);
  const Duration elapsed = now - window_start_;
  if (elapsed < blocked_time_window) return;
  // The estimate is 5% too high on purpose, so that the driver stays busy and a faster link is
  // noticed.
  carried_ =
      blocked_ < elapsed / 4
          ? unlimited
          : std::max(1.05F * static_cast<float>(window_bytes_) / seconds_of(blocked_), lowest_rate);
  window_start_ = now;
  blocked_ = {};
  window_bytes_ = 0;
}

}  // namespace mavloom::schedule::detail
