#include "mavloom/autopilot/prearm.hpp"

#include "mavloom/messages/attitude_target.hpp"
#include "mavloom/messages/ekf_status_report.hpp"
#include "mavloom/messages/estimator_status.hpp"
#include "mavloom/messages/nav_controller_output.hpp"

namespace mavloom::autopilot {

PrearmFlag prearm_flag(Family family, const msg::SysStatus& status) {
  constexpr auto bit = msg::MavSysStatusSensor::prearm_check;
  // PX4 sets the bit only among those of health.
  if (family != Family::px4) {
    if (!has(status.onboard_control_sensors_present, bit)) return PrearmFlag::absent;
    if (!has(status.onboard_control_sensors_enabled, bit)) return PrearmFlag::switched_off;
  }
  return has(status.onboard_control_sensors_health, bit) ? PrearmFlag::passing
                                                         : PrearmFlag::failing;
}

std::optional<std::string_view> failed_check_in(std::string_view text) {
  for (const std::string_view prefix : {"PreArm:", "Preflight Fail:"}) {
    if (text.starts_with(prefix)) return text.substr(prefix.size());
  }
  return std::nullopt;
}

// A pack of more than 65 V spills into the following cells, so their sum is right for any pack.
double pack_voltage(const msg::BatteryStatus& battery) {
  double millivolts = 0;
  for (const std::uint16_t cell : battery.voltages) millivolts += cell == UINT16_MAX ? 0 : cell;
  for (const std::uint16_t cell : battery.voltages_ext) millivolts += cell == UINT16_MAX ? 0 : cell;
  return millivolts / 1000;
}

wire::MessageId estimator_message_id(Family family) {
  return family == Family::ardupilot ? msg::EkfStatusReport::message_spec.id
                                     : msg::EstimatorStatus::message_spec.id;
}

// ArduPlane sends no target in MANUAL, and PX4 none while its controllers rest.
std::vector<wire::MessageId> streams_held_on_ground(Family family) {
  if (family == Family::ardupilot) return {msg::NavControllerOutput::message_spec.id};
  if (family == Family::px4) return {msg::AttitudeTarget::message_spec.id};
  return {};
}

}  // namespace mavloom::autopilot
