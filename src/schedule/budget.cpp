#include "mavloom/schedule/budget.hpp"

#include <algorithm>

#include "mavloom/schedule/radio_model.hpp"
#include "schedule/seconds.hpp"

namespace mavloom::schedule::detail {
namespace {

using namespace std::chrono_literals;

constexpr float lowest_rate = 40;  // Two heartbeats a second, in bytes/s.

// What a radio's buffer holds, in bytes.
constexpr float radio_size = sik_buffer_size;
constexpr float radio_empty = 0.05F * radio_size;
constexpr float radio_target = 0.12F * radio_size;
constexpr float radio_pushing_back = 0.5F * radio_size;
constexpr float radio_overflowing = 0.85F * radio_size;

}  // namespace

void RadioSteering::on_sent(std::size_t bytes, bool is_heartbeat) {
  sent_ += bytes;
  if (is_heartbeat) ++heartbeats_;
}

void RadioSteering::on_report(std::uint8_t txbuf, Instant now) {
  if (txbuf > 100) return;
  const float queued = radio_size * static_cast<float>(100 - txbuf) / 100;
  if (last_report_ != never) {
    // Over less time than this, the radio's windows hide its rate.
    if (now - last_report_ < 400ms) return;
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

// `drained` is the radio's rate if its buffer neither ran dry nor overflowed.
void RadioSteering::steer(float queued, float drained, float sent) {
  const bool is_steering = rate_ != unlimited;
  if (!is_steering && queued < radio_pushing_back) return;
  empty_reports_ = queued <= radio_empty ? std::min(empty_reports_ + 1, 8) : 0;

  if (queued >= radio_overflowing) {
    capacity_ = 0;
    rate_ = std::max(std::min(drained, rate_) / 2, lowest_rate);
    return;
  }
  if (empty_reports_ >= 5 && sent < rate_ / 2) {
    rate_ = unlimited;
    return;
  }
  if (empty_reports_ != 0) {
    // Probe harder the longer it stays empty, but by no more than the buffer can absorb.
    const float step = std::min(0.06F * static_cast<float>(empty_reports_ - 1) * drained, 500.0F);
    capacity_ = std::max(capacity_, drained + step);
  } else {
    const bool is_news = !is_steering || capacity_ == 0 || queued > 3 * radio_target;
    capacity_ = is_news ? drained : (capacity_ + drained) / 2;
  }
  const float correction = (radio_target - queued) / 2;
  rate_ = std::max(capacity_ + std::clamp(correction, -capacity_ / 2, capacity_ / 4), lowest_rate);
}

void RadioSteering::review(Instant now) {
  if (last_report_ == never) return;
  const Duration silence = now - last_report_;
  if (silence > 12s) {
    *this = {};
  } else if (blind_cuts_ < 2 && heartbeats_ >= 2 && silence > (blind_cuts_ + 1) * 2500ms) {
    // An overflow destroys the very heartbeats that would have reported it.
    ++blind_cuts_;
    const float sent = static_cast<float>(sent_) / seconds_of(silence);
    if (sent * seconds_of(silence) < radio_size - queued_) return;
    capacity_ = 0;
    rate_ = std::max(std::min(sent, rate_) / 2, lowest_rate);
  }
}

float Budget::rate() const { return std::min(0.99F * limit_, radio_.rate()); }

float Budget::capacity() const { return std::min(rate(), carried_); }

void Budget::spend(std::size_t bytes, bool was_waiting, Instant now) {
  const Instant earliest = was_waiting ? now - 20ms : now;
  spent_until_ = std::max(spent_until_, earliest) + time_to_send(bytes, rate());
  window_bytes_ += bytes;
}

void Budget::review(Instant now) {
  radio_.review(now);
  const Duration elapsed = now - window_start_;
  if (elapsed < 1s) return;
  // A little too much, so that the driver stays busy and a faster link is noticed.
  carried_ =
      blocked_ < elapsed / 4
          ? unlimited
          : std::max(1.05F * static_cast<float>(window_bytes_) / seconds_of(blocked_), lowest_rate);
  window_start_ = now;
  blocked_ = {};
  window_bytes_ = 0;
}

}  // namespace mavloom::schedule::detail
