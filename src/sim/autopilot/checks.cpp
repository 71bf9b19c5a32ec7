// This file holds the checks that keep the autopilot from arming, or from entering a mode.

#include "sim/autopilot/autopilot.hpp"

namespace mavloom::sim {
namespace {

constexpr double max_lean_to_arm = radians(30);
constexpr double setpoint_lifetime = 1;  // PX4's COM_OF_LOSS_T.

// Whether ARMING_CHECK leaves a check out. ArduCopter needs a position for a mode that holds one,
// whatever that says.
bool is_switched_off(Check check, Mode mode, double arming_checks) {
  constexpr unsigned all_bit = 1U << 0U;
  unsigned bit = 0;
  if (check == Check::position && mode == Mode::piloted) bit = 1U << 3U;
  if (check == Check::level) bit = 1U << 4U;
  if (check == Check::rc) bit = 1U << 6U;
  if (check == Check::battery) bit = 1U << 8U;
  return bit != 0 && (static_cast<unsigned>(arming_checks) & (all_bit | bit)) == 0;
}

}  // namespace

bool Autopilot::fails(Check check) const {
  switch (check) {
    case Check::position:
      return is_armed_ ? guidance_.is_blind : !readings_.gps.has_fix;
    case Check::rc:
      return !has_sticks() && (is_px4() || settings.rc_failsafe != 0);
    case Check::battery:
      return !is_armed_ && readings_.voltage < settings.low_voltage;
    case Check::level:
      return !is_armed_ && estimate().attitude.tilt_from({}) > max_lean_to_arm;
    case Check::station:
      // For ArduPilot, a station that it has never heard is not lost.
      return settings.station_failsafe != 0 &&
             (station_heard_at_ ? time_ - *station_heard_at_ > settings.station_timeout_s
                                : is_px4());
    case Check::mission:
      return mission_.is_empty();
    case Check::setpoints:
      return is_px4() && !(setpoint_heard_at_ && time_ - *setpoint_heard_at_ < setpoint_lifetime);
    case Check::mode:
      return !is_armed_ && !can_arm_in(flight_stack_, mode_);
  }
  return false;
}

bool Autopilot::stops_arming(Check check, Mode mode) const {
  if (check == Check::mode) return !can_arm_in(flight_stack_, mode);
  if (is_switched_off(check, mode, settings.arming_checks)) return false;
  const bool is_for_some_modes =
      check == Check::mission || check == Check::setpoints || (check == Check::rc && is_px4());
  return !is_for_some_modes || stops_flying(check, mode);
}

bool Autopilot::stops_flying(Check check, Mode mode) const {
  if (check == Check::position) return mode != Mode::piloted && mode != Mode::land;
  if (check == Check::rc) return is_px4() && mode == Mode::piloted;
  if (check == Check::mission) return mode == Mode::mission;
  return check == Check::setpoints && mode == Mode::guided;
}

std::vector<CheckWording> Autopilot::arming_obstacles() const {
  std::vector<CheckWording> obstacles;
  for (const CheckWording& each : check_wordings) {
    if (stops_arming(each.check, mode_) && fails(each.check)) obstacles.push_back(each);
  }
  return obstacles;
}

bool Autopilot::can_enter(Mode mode) const {
  return !is_armed_ || std::ranges::none_of(check_wordings, [&](const CheckWording& each) {
    return stops_flying(each.check, mode) && fails(each.check);
  });
}

}  // namespace mavloom::sim
