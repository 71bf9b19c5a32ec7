#include "mavloom/autopilot/command_effect.hpp"

#include <algorithm>
#include <cmath>
#include <string_view>
#include <vector>

#include "mavloom/autopilot/modes.hpp"
#include "mavloom/autopilot/px4_events.hpp"
#include "mavloom/messages/event.hpp"
#include "mavloom/messages/statustext.hpp"

namespace mavloom::autopilot {
namespace {

constexpr double ground_noise_m = 2;

// A refusal that follows the ack: PX4's commander accepts the command, and its navigator decides
// afterwards.
struct LateRefusal {
  msg::MavCmd id;
  std::string_view text;   // A part of the STATUSTEXT.
  std::string_view event;  // The event's name, or empty.
  std::string_view meaning;
};

constexpr std::string_view outside_fence = "the target is outside its geofence";

constexpr LateRefusal late_refusals[] = {
    {msg::MavCmd::do_reposition, "outside geofence", "navigator_reposition_outside_geofence",
     outside_fence},
    {msg::MavCmd::do_change_altitude, "outside geofence",
     "navigator_change_altitude_outside_geofence", outside_fence},
    {msg::MavCmd::do_change_altitude, "outside geofence",
     "navigator_course_change_altitude_outside_geofence", outside_fence},
    {msg::MavCmd::do_orbit, "outside geofence", "", outside_fence},
    {msg::MavCmd::do_figure_eight, "outside geofence", "", outside_fence},
    {msg::MavCmd::do_orbit, "radius limit exceeded", "orbit_radius_exceeded",
     "the radius is beyond its limits"},
    {msg::MavCmd::nav_takeoff, "Already higher", "navigator_takeoff_already_higher",
     "takes itself to be above that height already"}};

// The modes in which the firmware carries the command out. It is empty where the ack can be
// trusted.
std::vector<std::string_view> modes_that_obey(msg::MavCmd id, Firmware firmware) {
  using enum msg::MavCmd;
  const bool is_px4 = firmware == Firmware::px4;
  if (is_px4 && (id == do_reposition || id == do_change_altitude)) return {"HOLD", "GUIDED_COURSE"};
  if (is_px4 && (id == do_orbit || id == do_figure_eight)) return {"ORBIT", "HOLD"};
  if (firmware != Firmware::plane) return {};
  // ArduPlane accepts these without looking whether its change of mode worked.
  if (id == do_reposition) return {"GUIDED"};
  if (id == mission_start) return {"AUTO"};
  if (id == do_change_altitude) return {"GUIDED", "LOITER", "AUTO", "RTL", "CIRCLE", "TAKEOFF"};
  return {};
}

// ArduCopter stays on the ground until it is told to take off.
bool is_copter_on_ground(const VehicleState& vehicle) {
  return likely_firmware(*vehicle.heartbeat) == Firmware::copter &&
         vehicle.heartbeat->system_status == msg::MavState::standby && vehicle.height &&
         std::abs(*vehicle.height) < ground_noise_m;
}

}  // namespace

bool is_takeoff(msg::MavCmd id) {
  return id == msg::MavCmd::nav_takeoff || id == msg::MavCmd::nav_vtol_takeoff;
}

bool may_be_ignored(msg::MavCmd id) {
  using enum msg::MavCmd;
  return is_takeoff(id) || id == do_reposition || id == do_change_altitude || id == do_orbit ||
         id == do_figure_eight || id == mission_start;
}

std::optional<std::string> why_ignored(msg::MavCmd id, const VehicleState& vehicle) {
  if (!may_be_ignored(id) || !vehicle.heartbeat) return std::nullopt;
  const msg::Heartbeat& heartbeat = *vehicle.heartbeat;
  // An unknown autopilot may not report arming, so its state proves nothing.
  if (family_of(heartbeat.autopilot) == Family::other) return std::nullopt;
  const Firmware firmware = likely_firmware(heartbeat);
  const std::string mode = mode_name(firmware, heartbeat.custom_mode);
  if (!vehicle.is_armed()) {
    const bool is_waiting =
        firmware == Firmware::px4 && is_takeoff(id) && mode.ends_with("TAKEOFF");
    return is_waiting ? "is disarmed: it will take off as soon as it is armed" : "is disarmed";
  }
  if (id == msg::MavCmd::do_reposition && is_copter_on_ground(vehicle)) {
    return "is on the ground: take off first";
  }
  const std::vector<std::string_view> modes = modes_that_obey(id, firmware);
  const bool is_named = mode != std::to_string(heartbeat.custom_mode);
  if (modes.empty() || !is_named || std::ranges::count(modes, mode) > 0) return std::nullopt;
  return "is in mode " + mode + ", and obeys it in " + std::string(modes.front());
}

std::optional<std::string> why_refused(const Command& sent, const VehicleState& vehicle) {
  if (!vehicle.heartbeat || family_of(vehicle.heartbeat->autopilot) == Family::other) return {};
  const msg::Heartbeat& heartbeat = *vehicle.heartbeat;
  const Firmware firmware = likely_firmware(heartbeat);
  const std::string mode = mode_name(firmware, heartbeat.custom_mode);
  const bool is_guided =
      firmware == Firmware::unknown || mode == (firmware == Firmware::px4 ? "HOLD" : "GUIDED");
  if (sent.id == msg::MavCmd::do_reposition && sent.params[1] == 0 && !is_guided) {
    return "it is in mode " + mode + ", which it leaves only if the second value is 1";
  }
  const bool is_landing = sent.id == msg::MavCmd::nav_land || sent.id == msg::MavCmd::nav_vtol_land;
  if (is_landing && firmware == Firmware::plane) {
    return "a quadplane lands with mode qland, and any other plane by its mission";
  }
  if (!is_takeoff(sent.id) || firmware == Firmware::px4) return std::nullopt;
  if (!vehicle.is_armed()) {
    return "it is disarmed, and takes off when it is armed in mode GUIDED";
  }
  if (vehicle.height > ground_noise_m) return "it is in the air already";
  if (!is_guided) return "it is in mode " + mode + ", and takes off in GUIDED";
  if (firmware != Firmware::plane) return std::nullopt;
  return "a plane without lift motors takes off in mode TAKEOFF instead";
}

std::optional<std::string> why_ignored(msg::MavCmd id, wire::Frame said) {
  const auto text = said.as<msg::Statustext>();
  const auto event = said.as<msg::Event>();
  for (const LateRefusal& refusal : late_refusals) {
    if (refusal.id != id) continue;
    if ((text && text->text.view().find(refusal.text) != std::string_view::npos) ||
        (event && !refusal.event.empty() && event->id == px4_event_id(refusal.event))) {
      return std::string(refusal.meaning);
    }
  }
  return std::nullopt;
}

}  // namespace mavloom::autopilot
