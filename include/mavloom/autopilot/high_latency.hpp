#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "mavloom/autopilot/vehicle_state.hpp"
#include "mavloom/base/time.hpp"
#include "mavloom/messages/enums/gps_fix_type.hpp"
#include "mavloom/messages/heartbeat.hpp"
#include "mavloom/wire/frame.hpp"

namespace mavloom::autopilot {

/// What HIGH_LATENCY2 or the older HIGH_LATENCY says. On a satellite link, such a report takes the
/// place of the heartbeat and of all telemetry.
struct HighLatencyReading {
  /// The type, the autopilot and the mode. HIGH_LATENCY has only the mode.
  msg::Heartbeat heartbeat;
  /// Whether `heartbeat` shows if it is armed. PX4's HIGH_LATENCY2 does not.
  bool shows_arming = false;

  std::optional<GeoPosition> place;
  double heading_deg = 0;
  double ground_speed_m_s = 0;
  double airspeed_m_s = 0;
  std::optional<double> battery_percent;
  std::optional<int> mission_item;
  /// What it reports as failed, in words such as "GPS" and "battery".
  std::vector<std::string_view> failures;

  /// These three are only in HIGH_LATENCY.
  std::optional<bool> in_air;
  std::optional<msg::GpsFixType> gps_fix;
  std::optional<int> satellites;
};

/// It is empty for any other message.
std::optional<HighLatencyReading> read_high_latency(wire::Frame frame);

/// Tells from what a sender sends whether only a high-latency link leads to it. That begins with a
/// report after 5 s without a heartbeat or telemetry, and ends when heartbeats come regularly.
/// ArduPilot sends single ones over such a link too, when it changes mode or arms.
class HighLatencyDetector {
 public:
  void take_heartbeat(Instant now);
  void take_telemetry(Instant now);
  void take_report(Instant now);

  /// While this is false, telemetry would change nothing, and need not be recognised.
  bool wants_telemetry(Instant now) const { return now + longest_gap >= is_ordinary_until_; }
  bool is_high_latency() const { return is_high_latency_; }
  bool has_had_regular_heartbeats() const { return has_had_regular_heartbeats_; }

 private:
  static constexpr Duration longest_gap = std::chrono::milliseconds(2500);
  static constexpr int regular_heartbeats = 4;

  bool is_high_latency_ = false;
  bool has_had_regular_heartbeats_ = false;
  Instant is_ordinary_until_ = Instant::min();
  Instant is_in_doubt_until_ = Instant::min();
  Instant next_heartbeat_by_ = Instant::min();
  int heartbeats_in_a_row_ = 0;
};

}  // namespace mavloom::autopilot
