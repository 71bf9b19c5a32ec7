#include "mavloom/autopilot/high_latency.hpp"

#include <algorithm>

#include "mavloom/autopilot/family.hpp"
#include "mavloom/messages/high_latency.hpp"
#include "mavloom/messages/high_latency2.hpp"

namespace mavloom::autopilot {
namespace {

std::optional<GeoPosition> place_in_report(std::int32_t latitude, std::int32_t longitude,
                                           std::int16_t altitude_m) {
  return place_in(
      msg::GlobalPositionInt{.lat = latitude, .lon = longitude, .alt = 1000 * altitude_m});
}

std::optional<double> reported_percent(int percent) {
  return percent >= 0 && percent <= 100 ? std::optional<double>(percent) : std::nullopt;
}

HighLatencyReading reading_of(const msg::HighLatency2& report) {
  constexpr double steps_per_m_s = 5;
  constexpr double degrees_per_step = 2;
  HighLatencyReading reading{
      .heartbeat = {.type = report.type,
                    .autopilot = report.autopilot,
                    .custom_mode = report.custom_mode},
      .place = place_in_report(report.latitude, report.longitude, report.altitude),
      .heading_deg = report.heading * degrees_per_step,
      .ground_speed_m_s = report.groundspeed / steps_per_m_s,
      .airspeed_m_s = report.airspeed / steps_per_m_s,
      .battery_percent = reported_percent(report.battery),
      .mission_item = report.wp_num};
  const Family family = family_of(report.autopilot);
  // PX4 keeps its modes in the upper half, and sends only that.
  if (family == Family::px4) reading.heartbeat.custom_mode <<= 16U;
  // ArduPilot puts its base mode into a spare field. That always has this flag, and a blank has
  // not.
  const auto base_mode = static_cast<msg::MavModeFlag>(static_cast<std::uint8_t>(report.custom0));
  if (family == Family::ardupilot && has(base_mode, msg::MavModeFlag::custom_mode_enabled)) {
    reading.heartbeat.base_mode = base_mode;
    reading.shows_arming = true;
  }
  return reading;
}

HighLatencyReading reading_of(const msg::HighLatency& report) {
  return {.heartbeat = {.base_mode = report.base_mode, .custom_mode = report.custom_mode},
          .shows_arming = true,
          .place = place_in_report(report.latitude, report.longitude, report.altitude_amsl),
          .heading_deg = report.heading / 100.0,
          .ground_speed_m_s = static_cast<double>(report.groundspeed),
          .airspeed_m_s = static_cast<double>(report.airspeed),
          .battery_percent = reported_percent(report.battery_remaining),
          .mission_item = report.wp_num};
}

}  // namespace

std::optional<HighLatencyReading> read_high_latency(wire::Frame frame) {
  if (const auto report = frame.as<msg::HighLatency2>()) return reading_of(*report);
  if (const auto report = frame.as<msg::HighLatency>()) return reading_of(*report);
  return std::nullopt;
}

void HighLatencyDetector::take_heartbeat(Instant now) {
  take_telemetry(now);
  const int before = now <= next_heartbeat_by_ ? heartbeats_in_a_row_ : 0;
  heartbeats_in_a_row_ = std::min(before + 1, regular_heartbeats);
  next_heartbeat_by_ = now + longest_gap;
  if (heartbeats_in_a_row_ == regular_heartbeats || now <= is_in_doubt_until_)
    is_high_latency_ = false;
}

void HighLatencyDetector::take_telemetry(Instant now) {
  is_ordinary_until_ = now + 2 * longest_gap;
}

void HighLatencyDetector::take_report(Instant now) {
  if (is_high_latency_ || now < is_ordinary_until_) return;
  is_high_latency_ = true;
  // On an ordinary link, a report may by chance be the first thing that is heard.
  is_in_doubt_until_ = now + longest_gap;
}

}  // namespace mavloom::autopilot
