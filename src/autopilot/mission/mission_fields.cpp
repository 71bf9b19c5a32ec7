#include "autopilot/mission/mission_fields.hpp"

#include <algorithm>
#include <cmath>

namespace mavloom::autopilot {
namespace {

// Four parameters, then a position and a height.
constexpr ItemFields fields_with_place(ItemField first = {}, ItemField second = {},
                                       ItemField third = {}, ItemField fourth = {}) {
  return {first, second, third, fourth, ItemField::real, ItemField::real, ItemField::real};
}

// ArduPilot 4.7 packs an item into 15 bytes (AP_Mission).
std::optional<ItemFields> ardupilot_mission_fields(msg::MavCmd command, bool is_plane) {
  using enum msg::MavCmd;
  using enum ItemField;
  switch (command) {
    case nav_waypoint:
      return is_plane ? fields_with_place(none, up_to_255, up_to_255) : fields_with_place(u16);
    case nav_loiter_unlim:
      return fields_with_place(none, none, radius);
    case nav_loiter_turns:
      return fields_with_place(turns, none, turns_radius, flag);
    case nav_loiter_time:
      return fields_with_place(u16, none, radius_sign, flag);
    case nav_loiter_to_alt:
      return fields_with_place(none, radius, none, flag);
    case nav_land:
      return fields_with_place(u16, none, none, side);
    case nav_payload_place:
      return fields_with_place(hundredths);
    case nav_takeoff:
    case nav_continue_and_change_alt:
    case nav_spline_waypoint:
    case nav_guided_enable:
    case nav_vtol_land:
    case do_set_home:
    case do_set_roi:
    case do_set_roi_location:
      return fields_with_place(u16);
    case nav_vtol_takeoff:
    case do_return_path_start:
    case do_land_start:
    case do_go_around:
      return fields_with_place();
    case nav_return_to_launch:
      return ItemFields{};
    case nav_delay:
      return ItemFields{real, i8, i8, i8};
    case nav_altitude_wait:
    case nav_set_yaw_speed:
      return ItemFields{real, real, u8};
    case nav_script_time:
      return ItemFields{u8, u8, half_float, half_float, i16, i16};
    case nav_attitude_time:
      return ItemFields{u16, i16, i8, i16, i16};
    case condition_delay:
    case condition_distance:
      return ItemFields{real};
    case condition_yaw:
      return ItemFields{real, real, i8, u8};
    case do_jump:
    case do_jump_tag:
      return ItemFields{u16, i16};
    case do_change_speed:
      return ItemFields{u8, real, real};
    case do_set_relay:
    case do_gripper:
      return ItemFields{u8, u8};
    case do_repeat_relay:
      return ItemFields{u8, i16, real};
    case do_set_servo:
      return ItemFields{u8, u16};
    case do_repeat_servo:
      return ItemFields{u8, u16, i16, real};
    case do_digicam_configure:
      return ItemFields{u8, u16, u8, u16, u8, u8, real};
    case do_digicam_control:
      return ItemFields{u8, u8, i8, u8, u8, u8};
    case do_mount_control:
      return ItemFields{real, real, real, none, none, none, mount_mode};
    case do_set_cam_trigg_dist:
      return ItemFields{real, none, u8};
    case do_aux_function:
      return ItemFields{u16, u8};
    case do_guided_limits:
    case do_send_script_message:
      return ItemFields{u16, real, real, real};
    case do_engine_control:
      return ItemFields{flag, flag, hundredths, flag};
    case do_winch:
      return ItemFields{u8, u8, real, real};
    case do_gimbal_manager_pitchyaw:
      return ItemFields{i8, i16, i8, i8, u8, none, u8};
    case image_start_capture:
      return ItemFields{u8, real, u16, u16};
    case set_camera_zoom:
    case set_camera_focus:
      return ItemFields{u8, real};
    case set_camera_source:
      return ItemFields{u8, u8, u8};
    case do_vtol_transition:
    case video_start_capture:
    case video_stop_capture:
      return ItemFields{u8};
    case jump_tag:
    case do_set_roi_none:
    case do_fence_enable:
    case do_parachute:
    case do_inverted_flight:
    case do_autotune_enable:
    case do_set_reverse:
    case do_set_resume_repeat_dist:
    case do_sprayer:
    case do_pause_continue:
    case image_stop_capture:
      return ItemFields{u16};
    default:
      return std::nullopt;
  }
}

// PX4 1.18 picks out the parameters of an item that has a position (mavlink_mission.cpp).
std::optional<ItemFields> px4_place_fields(msg::MavCmd command) {
  using enum msg::MavCmd;
  using enum ItemField;
  switch (command) {
    case nav_waypoint:
      return fields_with_place(real, real, none, heading);
    case nav_loiter_unlim:
      return fields_with_place(none, none, real, heading);
    case nav_loiter_time:
      return fields_with_place(real, flag, real, flag);
    case nav_loiter_to_alt:
      return fields_with_place(flag, real, none, flag);
    case nav_land:
      return fields_with_place(real, u16, none, heading);
    case nav_takeoff:
    case nav_vtol_takeoff:
    case nav_vtol_land:
      return fields_with_place(none, none, none, heading);
    case nav_roi:
    case do_set_roi:
    case do_set_roi_location:
    case condition_gate:
      return fields_with_place();
    default:
      return std::nullopt;
  }
}

// PX4 stores every parameter of an item without a position, which it calls an action.
std::optional<ItemFields> px4_action_fields(msg::MavCmd command) {
  using enum msg::MavCmd;
  using enum ItemField;
  if (command == do_jump) return ItemFields{i16, jump_count, real, real, real, real, real};
  static constexpr msg::MavCmd known[] = {nav_return_to_launch,
                                          nav_roi,
                                          nav_delay,
                                          condition_delay,
                                          do_change_speed,
                                          do_set_home,
                                          do_set_actuator,
                                          do_land_start,
                                          do_set_roi_wpnext_offset,
                                          do_set_roi_none,
                                          do_control_video,
                                          do_set_roi,
                                          do_digicam_control,
                                          do_mount_configure,
                                          do_mount_control,
                                          do_set_cam_trigg_dist,
                                          do_gripper,
                                          do_autotune_enable,
                                          do_set_cam_trigg_interval,
                                          oblique_survey,
                                          component_arm_disarm,
                                          set_camera_mode,
                                          set_camera_focus,
                                          set_camera_source,
                                          do_gimbal_manager_pitchyaw,
                                          do_gimbal_manager_configure,
                                          image_start_capture,
                                          image_stop_capture,
                                          do_trigger_control,
                                          video_start_capture,
                                          video_stop_capture,
                                          do_vtol_transition,
                                          do_winch};
  if (std::ranges::count(known, command) == 0) return std::nullopt;
  return fields_with_place(real, real, real, real);
}

std::optional<ItemFields> fence_fields(Family family, msg::MavCmd command) {
  using enum msg::MavCmd;
  using enum ItemField;
  const bool is_px4 = family == Family::px4;
  ItemFields fields{real, none, none, none, real, real, is_px4 ? real : none};
  if (command == nav_fence_return_point) {
    fields[0] = none;
  } else if (command < nav_fence_return_point || command > nav_fence_circle_exclusion) {
    return std::nullopt;
  }
  return fields;
}

// Converts as the autopilot's processor does: through a wider integer, so that a large value wraps.
template <class Integer>
double wrapped_as(double value) {
  constexpr double widest = 2e9;
  return static_cast<Integer>(static_cast<std::int64_t>(std::clamp(value, -widest, widest)));
}

double sign_of_radius(double value) { return value < 0 ? -1 : 1; }

}  // namespace

std::optional<ItemFields> fields_of(const MissionTraits& traits, MissionType type,
                                    const MissionItem& item) {
  if (traits.family == Family::other) return std::nullopt;
  const bool is_px4 = traits.family == Family::px4;
  if (type == MissionType::fence) return fence_fields(traits.family, item.command);
  if (type == MissionType::rally) {
    if (item.command != msg::MavCmd::nav_rally_point) return std::nullopt;
    ItemFields fields = fields_with_place();
    if (!is_px4) fields[6] = ItemField::i16;
    return fields;
  }
  if (!is_px4) return ardupilot_mission_fields(item.command, traits.is_plane);
  return item.frame == msg::MavFrame::mission ? px4_action_fields(item.command)
                                              : px4_place_fields(item.command);
}

double stored_in(ItemField field, double value) {
  using enum ItemField;
  if (field == real || (field == heading && std::isnan(value))) return value;
  if (std::isnan(value)) value = 0;
  const double size = std::abs(value);
  const double whole = std::trunc(size);
  switch (field) {
    case none:
      return 0;
    case real:
    case half_float:
      return value;
    case u8:
      return wrapped_as<std::uint8_t>(value);
    case i8:
      return wrapped_as<std::int8_t>(value);
    case u16:
    case jump_count:
      return wrapped_as<std::uint16_t>(value);
    case i16:
      return wrapped_as<std::int16_t>(value);
    case up_to_255:
      return std::min(wrapped_as<std::uint16_t>(value), 255.0);
    case hundredths:
      return wrapped_as<std::uint16_t>(static_cast<float>(value) * 100) / 100;
    case flag:
      return value > 0 ? 1 : 0;
    case heading:
      return value - 360 * std::floor(value / 360);
    case side:
    case radius_sign:
      return sign_of_radius(value);
    case radius:
      return sign_of_radius(value) * wrapped_as<std::uint16_t>(size);
    case turns:
      return value > 0 && value < 1 ? std::trunc(value * 256) / 256
                                    : wrapped_as<std::uint8_t>(std::min(value, 255.0));
    case turns_radius:
      return sign_of_radius(value) *
             (size <= 255 ? whole : 10 * std::min(std::trunc(size / 10), 255.0));
    case mount_mode:
      return 2;
  }
  return value;
}

bool fits_in(ItemField field, double value) {
  using enum ItemField;
  constexpr double largest_half_float = 65504;
  if (std::isnan(value)) return true;
  const double loss = std::abs(stored_in(field, value) - value);
  switch (field) {
    case none:
    case real:
    case flag:
    case heading:
    case side:
      return true;
    case half_float:
      return std::abs(value) <= largest_half_float;
    case radius_sign:
      return std::abs(value) <= 1;
    case turns_radius:
      return loss < 10;
    case jump_count:
      return value == -1 || loss < 1;
    case mount_mode:
      return value == 0 || loss == 0;
    default:
      return loss < 1;
  }
}

}  // namespace mavloom::autopilot
