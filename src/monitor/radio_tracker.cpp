#include "monitor/radio_tracker.hpp"

#include "mavloom/messages/radio.hpp"
#include "mavloom/messages/radio_status.hpp"
#include "mavloom/monitor/radio_scale.hpp"

namespace mavloom::monitor {
namespace {

// A radio that sends both RADIO and RADIO_STATUS sends them within this time.
constexpr Duration report_pair_time = std::chrono::milliseconds(300);
// Reports closer than this were delivered together: their spacing is not the radio's.
constexpr Duration shortest_report_interval = std::chrono::milliseconds(20);

std::optional<std::uint8_t> reading_up_to(std::uint8_t value, std::uint8_t highest) {
  return value <= highest ? std::optional(value) : std::nullopt;
}

template <class Report>
RadioReading radio_reading(const Report& report) {
  return {.rssi = reading_up_to(report.rssi, 254),
          .remote_rssi = reading_up_to(report.remrssi, 254),
          .noise = reading_up_to(report.noise, 254),
          .remote_noise = reading_up_to(report.remnoise, 254),
          .free_buffer = reading_up_to(report.txbuf, 100),
          .rx_errors = report.rxerrors,
          .corrected = report.fixed};
}

}  // namespace

bool RadioTracker::observe(wire::Frame frame, Instant now) {
  const bool is_legacy = frame.is<msg::Radio>();
  if (!is_legacy && !frame.is<msg::RadioStatus>()) return false;
  RadioReading reading = is_legacy ? radio_reading(*frame.as<msg::Radio>())
                                   : radio_reading(*frame.as<msg::RadioStatus>());
  reading.source = frame.source();

  const bool continues = latest_ && latest_->source == reading.source && now - heard_ <= lifetime;
  if (continues && is_legacy && !is_legacy_) return false;
  const bool is_same_report =
      continues && is_legacy != is_legacy_ && now - heard_ < report_pair_time;

  const bool has_baseline =
      continues && counts_errors(reading) && reading.rx_errors >= latest_->rx_errors;
  if (has_baseline && (is_same_report || now - baseline_time_ < shortest_report_interval)) {
    reading.rx_errors_per_s = latest_->rx_errors_per_s;
  } else {
    if (has_baseline) {
      reading.rx_errors_per_s =
          (reading.rx_errors - baseline_errors_) / to_seconds(now - baseline_time_);
    }
    baseline_time_ = now;
    baseline_errors_ = reading.rx_errors;
  }
  if (!is_same_report) ++reports_;
  reading.reports = reports_;
  latest_ = reading;
  heard_ = now;
  is_legacy_ = is_legacy;
  return !is_same_report;
}

std::optional<RadioReading> RadioTracker::read(Instant now) const {
  if (!latest_ || now - heard_ > lifetime) return std::nullopt;
  RadioReading reading = *latest_;
  reading.age = now - heard_;
  return reading;
}

}  // namespace mavloom::monitor
