#pragma once

#include <optional>

#include "mavloom/autopilot/vehicle_state.hpp"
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
  int mission_item = 0;
};

/// It is empty for any other message.
std::optional<HighLatencyReading> read_high_latency(wire::Frame frame);

}  // namespace mavloom::autopilot
