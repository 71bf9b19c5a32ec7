#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "mavloom/autopilot/calibration.hpp"
#include "mavloom/node/ground.hpp"
#include "mavloom/service/parameter/value.hpp"

namespace mavloom::node {

using autopilot::Calibration;

struct CalibrationOptions {
  /// May be empty. It gets what the person at the vehicle must do or know, a printable line at a
  /// time.
  std::function<void(std::string_view)> on_instruction;
  /// May be empty. Progress is in percent.
  std::function<void(service::Progress)> on_progress;
  /// Is given a position, such as "on its left side", and returns true once the vehicle lies so.
  /// False cancels. It may block, or run the loop. Only ArduPilot's accelerometer needs it.
  std::function<bool(std::string_view position)> wait_for_position;
};

struct Calibrated {
  /// Whether the autopilot refuses to arm until it is rebooted. This is set for any verdict, as
  /// even a cancelled calibration can make it so.
  bool needs_reboot = false;
  /// What the vehicle now holds for its first sensor.
  std::vector<service::Parameter> parameters;
};

/// Calibrates a sensor of a disarmed vehicle. It is confirmed by the vehicle's report of the result
/// or by the values that it has stored, never by an ack alone.
///
/// It runs the loop, so it cannot be called from a callback. `Ground::cancel` cancels the
/// calibration on the vehicle, where the autopilot allows that.
///
/// PX4 reports only to a ground station, so we count as one meanwhile. If that could hold off its
/// failsafe for a lost station, this returns only when PX4 has ceased to count us.
service::Outcome<Calibrated> calibrate(Ground& ground, const service::RemoteComponent& vehicle,
                                       Calibration calibration,
                                       const CalibrationOptions& options = {});

}  // namespace mavloom::node
