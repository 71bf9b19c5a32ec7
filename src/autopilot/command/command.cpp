#include "mavloom/autopilot/command.hpp"

#include <algorithm>
#include <cmath>

namespace mavloom::autopilot {

Command Command::of(msg::MavCmd id, const std::vector<double>& values,
                    std::optional<msg::MavFrame> frame) {
  Command command{id, {}, frame};
  command.given = std::min(values.size(), command.params.size());
  command.params.fill(std::nan(""));
  std::copy_n(values.begin(), command.given, command.params.begin());
  return command;
}

bool has_position(msg::MavCmd id) {
  // These are the commands that the definitions mark as having a position, and 30 and 191, which
  // ArduPilot stores with one. The list is sorted.
  static constexpr unsigned listed[] = {16,   17,   18,   19,   21,   22,   23,   24,    25,   30,
                                        31,   34,   35,   36,   80,   81,   82,   84,    85,   94,
                                        179,  188,  189,  191,  192,  195,  201,  252,   611,  4001,
                                        4501, 5000, 5001, 5002, 5003, 5004, 5100, 30001, 43003};
  const auto number = static_cast<unsigned>(id);
  const bool is_user_position = number >= 31000 && number <= 31009;
  return is_user_position || std::binary_search(std::begin(listed), std::end(listed), number);
}

bool only_asks(msg::MavCmd id) {
  using enum msg::MavCmd;
  static constexpr msg::MavCmd requests[] = {request_message,
                                             get_message_interval,
                                             get_home_position,
                                             request_protocol_version,
                                             request_autopilot_capabilities,
                                             request_camera_information,
                                             request_camera_settings,
                                             request_storage_information,
                                             request_camera_capture_status,
                                             request_flight_information,
                                             request_video_stream_information,
                                             request_video_stream_status,
                                             do_send_banner};
  return std::ranges::count(requests, id) > 0;
}

bool is_safe_to_repeat(const Command& command) {
  using enum msg::MavCmd;
  if (only_asks(command.id) || command.id == run_prearm_checks) return true;
  // Each of these names the state to be reached, and not a step from the present one.
  static constexpr msg::MavCmd settings[] = {component_arm_disarm,
                                             do_set_mode,
                                             do_set_standard_mode,
                                             nav_takeoff,
                                             nav_vtol_takeoff,
                                             nav_land,
                                             nav_vtol_land,
                                             nav_return_to_launch,
                                             nav_loiter_unlim,
                                             do_reposition,
                                             do_orbit,
                                             do_figure_eight,
                                             do_change_altitude,
                                             do_change_speed,
                                             do_pause_continue,
                                             do_vtol_transition,
                                             guided_change_speed,
                                             guided_change_altitude,
                                             guided_change_heading,
                                             nav_guided_enable,
                                             do_set_roi,
                                             do_set_roi_location,
                                             do_set_roi_none,
                                             do_set_roi_sysid,
                                             do_set_servo,
                                             do_set_relay,
                                             do_set_actuator,
                                             do_fence_enable,
                                             do_set_safety_switch_state,
                                             do_gimbal_manager_pitchyaw,
                                             do_gimbal_manager_configure,
                                             do_mount_configure,
                                             set_camera_mode,
                                             image_stop_capture,
                                             video_stop_capture,
                                             video_start_streaming,
                                             video_stop_streaming,
                                             set_message_interval,
                                             control_high_latency,
                                             logging_start,
                                             logging_stop,
                                             set_ekf_source_set};
  const auto is_off = [&](std::size_t index) {
    return index >= command.given || std::isnan(command.params[index]) ||
           command.params[index] == 0;
  };
  const std::optional<Datum> datum = command.frame ? datum_of(*command.frame) : Datum::home;
  // A local frame may move with the vehicle.
  if (has_position(command.id) && !datum) return false;
  // Its fourth value makes the turn relative.
  if (command.id == condition_yaw) return is_off(3);
  // Setting home "here" gives another place each time that the vehicle has moved, and a height
  // above home raises home again with each try.
  if (command.id == do_set_home) return is_off(0) && datum == Datum::sea_level;
  return std::ranges::count(settings, command.id) > 0;
}

std::optional<std::string_view> harm_in_flight(const Command& command) {
  const double action = command.params[0];
  if (command.id == msg::MavCmd::do_set_safety_switch_state && action == 0) {
    return "stop its motors and servos";
  }
  // Only the action 1, which saves the parameters, leaves their values alone.
  if (command.id == msg::MavCmd::preflight_storage && (action == 0 || action >= 2)) {
    return "replace the parameters that it flies by";
  }
  return std::nullopt;
}

std::optional<Datum> datum_of(msg::MavFrame frame) {
  using enum msg::MavFrame;
  if (frame == global || frame == global_int) return Datum::sea_level;
  if (frame == global_relative_alt || frame == global_relative_alt_int) return Datum::home;
  if (frame == global_terrain_alt || frame == global_terrain_alt_int) return Datum::terrain;
  return std::nullopt;
}

}  // namespace mavloom::autopilot
