#include "mavloom/autopilot/high_latency.hpp"

#include <algorithm>
#include <array>
#include <span>

#include "mavloom/autopilot/family.hpp"
#include "mavloom/autopilot/modes.hpp"
#include "mavloom/autopilot/vehicle.hpp"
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

// Each list is in the order of the bits.
constexpr auto failure_words = std::to_array<std::string_view>(
    {"GPS", "airspeed", "barometer", "accelerometer", "gyroscope", "compass", "terrain", "battery",
     "RC link", "offboard link", "engine", "fence", "estimator", "mission"});
constexpr auto older_failure_words =
    std::to_array<std::string_view>({"RC link", "battery", "GPS", "ground link", "fence"});

std::vector<std::string_view> words_of_bits(unsigned bits,
                                            std::span<const std::string_view> words) {
  std::vector<std::string_view> set;
  for (std::size_t bit = 0; bit < words.size(); ++bit) {
    if (((bits >> bit) & 1U) != 0) set.push_back(words[bit]);
  }
  return set;
}

// ArduPilot flags whatever is not healthy, and so also what is not fitted.
void allow_for_absent_parts(HighLatencyReading& reading) {
  const VehicleKind kind = airframe_of(Firmware::unknown, reading.heartbeat.type).kind;
  if (kind != VehicleKind::plane && kind != VehicleKind::vtol)
    std::erase(reading.failures, "airspeed");
  using Words = std::string_view;
  std::ranges::replace(reading.failures, Words("airspeed"), Words("airspeed (or it has none)"));
  std::ranges::replace(reading.failures, Words("terrain"), Words("terrain (or it is off)"));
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
      .mission_item =
          report.wp_num == UINT16_MAX ? std::nullopt : std::optional<int>(report.wp_num),
      .failures = words_of_bits(static_cast<unsigned>(report.failure_flags), failure_words)};
  const Family family = family_of(report.autopilot);
  if (family == Family::ardupilot) allow_for_absent_parts(reading);
  // PX4 keeps its modes in the upper half, and sends only that.
  if (family == Family::px4) {
    reading.heartbeat.custom_mode <<= 16U;
    // It flags the offboard link whenever no setpoints come, even if nothing needs them.
    if (mode_name(Firmware::px4, reading.heartbeat.custom_mode) != "OFFBOARD")
      std::erase(reading.failures, "offboard link");
  }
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
          .mission_item = report.wp_num,
          .failures = words_of_bits(report.failsafe, older_failure_words),
          .in_air = report.landed_state == msg::MavLandedState::undefined
                        ? std::nullopt
                        : std::optional(report.landed_state != msg::MavLandedState::on_ground),
          .gps_fix = report.gps_fix_type,
          .satellites =
              report.gps_nsat == UINT8_MAX ? std::nullopt : std::optional<int>(report.gps_nsat)};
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
  const bool is_regular = heartbeats_in_a_row_ == regular_heartbeats;
  has_had_regular_heartbeats_ |= is_regular;
  if (is_regular || now <= is_in_doubt_until_) is_high_latency_ = false;
}

void HighLatencyDetector::take_telemetry(Instant now) {
  is_ordinary_until_ = now + 2 * longest_gap;
}

void HighLatencyDetector::take_report(Instant now) {
  if (is_high_latency_ || now < is_ordinary_until_) return;
  is_high_latency_ = true;
  // On an ordinary link, a report may by chance be the first thing that is heard. The next
  // heartbeat then comes within a second.
  is_in_doubt_until_ = now + longest_gap / 2;
}

}  // namespace mavloom::autopilot
