#pragma once

#include <cstdint>
#include <string>

#include "mavloom/analysis/report.hpp"

// What the autopilot itself said, and what its settings show.

namespace mavloom::analysis {

/// What an autopilot's text, error or event is about.
/// Reports of the same moment are listed in this order.
enum class AlertTopic : std::uint8_t {
  none,
  rc,
  link,
  battery,
  gps_loss,
  other_failsafe,
  gps_glitch,
  estimator,
  compass,
  vibration,
  thrust,
  crash,
  motor,
  barometer,
  airspeed,
  imu,
  power,
  transition,
  processor,
  leak,
  logging,
  other,
};

enum class Gravity : std::uint8_t {
  remark,   ///< The autopilot noticed something, and carried on as before.
  fault,    ///< It no longer trusts something, or cannot do something.
  failsafe  ///< It also took the flight out of the pilot's hands, or would have.
};

/// Something wrong that the autopilot itself reported.
struct Alert {
  AlertTopic topic = AlertTopic::none;
  Gravity gravity = Gravity::fault;
  std::string text;
  Evidence evidence;

  double time() const { return evidence.time; }
};

/// What invites an accident in every flight of a session, such as a failsafe that is switched off.
struct Hazard {
  CauseKind kind = CauseKind::setup;
  std::string summary;
  std::string check;
  Argument argument;
};

}  // namespace mavloom::analysis
