#include "mavloom/autopilot/command_params.hpp"

namespace mavloom::autopilot {
namespace {

// How many leading parameters the specification defines, for a command without a position.
std::size_t defined_param_count(msg::MavCmd command) {
  using enum msg::MavCmd;
  switch (command) {
    case nav_return_to_launch:
      return 0;
    case condition_delay:
    case condition_distance:
    case do_pause_continue:
    case do_set_reverse:
    case do_set_roi_none:
    case do_parachute:
    case do_inverted_flight:
    case do_set_resume_repeat_dist:
    case do_sprayer:
    case jump_tag:
    case image_stop_capture:
      return 1;
    case do_jump:
    case do_jump_tag:
    case do_set_relay:
    case do_set_servo:
    case do_fence_enable:
    case do_gripper:
    case do_autotune_enable:
    case do_aux_function:
    case do_set_mission_current:
    case component_arm_disarm:
    case set_camera_mode:
    case video_stop_capture:
    case do_vtol_transition:
      return 2;
    case nav_altitude_wait:
    case nav_set_yaw_speed:
    case do_set_mode:
    case do_change_speed:
    case do_repeat_relay:
    case do_set_cam_trigg_interval:
    case set_camera_zoom:
    case set_camera_focus:
    case set_camera_source:
    case video_start_capture:
      return 3;
    case nav_delay:
    case condition_yaw:
    case do_repeat_servo:
    case do_control_video:
    case do_set_cam_trigg_dist:
    case do_send_script_message:
    case do_guided_limits:
    case do_engine_control:
    case image_start_capture:
    case do_trigger_control:
    case do_winch:
      return 4;
    default:
      return 7;
  }
}

}  // namespace

bool uses_param(msg::MavCmd command, std::size_t index) {
  using enum msg::MavCmd;
  // Mission Planner writes a corner's number where the height would be.
  if (command >= nav_fence_polygon_vertex_inclusion && command <= nav_fence_circle_exclusion)
    return index != 2 && index != 3 && index != 6;
  if (command == nav_fence_return_point || command == nav_rally_point) return index >= 4;
  return index < defined_param_count(command);
}

}  // namespace mavloom::autopilot
