#include "autopilot/command/command_values.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <string_view>

#include "autopilot/command/command_target.hpp"

namespace mavloom::autopilot {
namespace {

using msg::MavCmd;

constexpr double unset_value = std::numeric_limits<double>::quiet_NaN();

struct RequiredValues {
  MavCmd id;
  std::size_t count;
  std::string_view names;
};

constexpr RequiredValues required_values[] = {
    {MavCmd::component_arm_disarm, 1, "1 to arm, or 0 to disarm"},
    {MavCmd::do_set_mode, 2, "the base mode, and then the custom mode"},
    {MavCmd::do_set_servo, 2, "the servo's number, and then its pulse in microseconds"},
    {MavCmd::do_set_relay, 2, "the relay's number, and then 1 for on or 0 for off"},
    {MavCmd::do_gripper, 2, "the gripper's number, and then 0 to release or 1 to grab"},
    {MavCmd::do_fence_enable, 1, "1 to enable, or 0 to disable"},
    {MavCmd::do_parachute, 1, "0 to disable, 1 to enable, or 2 to release"},
    {MavCmd::do_engine_control, 1, "1 to start, or 0 to stop"},
    {MavCmd::do_set_safety_switch_state, 1, "0 for safe, or 1 for dangerous"},
    {MavCmd::do_set_mission_current, 1, "the item's number"},
    {MavCmd::condition_yaw, 1, "the angle in degrees"},
    {MavCmd::preflight_storage, 1, "0 to read the parameters, 1 to write them, or 2 to reset them"},
    {MavCmd::preflight_reboot_shutdown, 1, "1 to reboot, or 2 to shut down"}};

// The value that the specification gives for "leave it as it is", which holds on every autopilot.
std::optional<double> specified_default(MavCmd id, std::size_t index) {
  if (id == MavCmd::do_gimbal_manager_configure) return index < 4 ? -1 : 0;
  if (id == MavCmd::do_change_speed && (index == 1 || index == 2)) return -1;
  if (id == MavCmd::do_gimbal_manager_pitchyaw) return index < 4 ? unset_value : 0;
  if (id == MavCmd::do_set_actuator) return index < 6 ? unset_value : 0;
  return std::nullopt;
}

// ArduPilot compares most values with 0, so a NaN is refused or switches something on. These are
// the exceptions.
bool ardupilot_takes_nan(MavCmd id, std::size_t index) {
  return (id == MavCmd::external_position_estimate && (index == 2 || index == 6)) ||
         (id == MavCmd::external_wind_estimate && (index == 1 || index == 3));
}

// PX4 casts these values to flags, indexes and counts, so unset must be sent as 0 and not as NaN.
bool is_read_as_integer(MavCmd id, std::size_t index) {
  using enum MavCmd;
  constexpr MavCmd wholly[] = {component_arm_disarm,  do_set_mode,
                               mission_start,         preflight_calibration,
                               preflight_storage,     preflight_reboot_shutdown,
                               request_message,       set_message_interval,
                               get_message_interval,  logging_start,
                               do_autotune_enable,    do_digicam_control,
                               do_mount_configure,    do_mount_control,
                               do_set_cam_trigg_dist, do_vtol_transition,
                               image_start_capture,   image_stop_capture,
                               video_start_capture,   video_stop_capture,
                               inject_failure,        do_winch};
  if (std::ranges::count(wholly, id) > 0) return true;
  if (id == do_set_roi || id == nav_roi) return index < 3;
  if (id == do_reposition) return index == 1;
  return index == 0 && (id == do_set_home || id == do_set_roi_location || id == do_set_roi_none ||
                        id == do_change_speed);
}

bool is_user_defined(MavCmd id) {
  return name_of(id).empty() || (id >= MavCmd::user_1 && id <= MavCmd::user_5);
}

}  // namespace

Command with_omitted_as_nan(Command command) {
  for (std::size_t i = command.given; i < command.params.size(); ++i) {
    command.params[i] = unset_value;
  }
  return command;
}

Checked<> check_required_values(const Command& command) {
  for (const RequiredValues& required : required_values) {
    if (required.id != command.id) continue;
    for (std::size_t i = 0; i < required.count; ++i) {
      if (std::isnan(command.params[i])) {
        return object(Objection::Kind::malformed, fmt::format("give {}", required.names));
      }
    }
  }
  return {};
}

Command with_unset_filled(Command command, Family family) {
  for (std::size_t i = 0; i < command.params.size(); ++i) {
    double& value = command.params[i];
    // A NaN that was given for a user-defined command is kept, as it may have a meaning there.
    if (!std::isnan(value) || (i < command.given && is_user_defined(command.id))) continue;
    const bool needs_zero = family == Family::ardupilot ? !ardupilot_takes_nan(command.id, i)
                                                        : is_read_as_integer(command.id, i);
    value = specified_default(command.id, i).value_or(needs_zero ? 0 : unset_value);
  }
  command.given = command.params.size();
  return command;
}

}  // namespace mavloom::autopilot
