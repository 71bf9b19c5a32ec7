#include "mavloom/autopilot/vehicle.hpp"

#include <string>
#include <utility>

#include "mavloom/autopilot/family.hpp"
#include "mavloom/base/text.hpp"

namespace mavloom::autopilot {
namespace {

using msg::MavType;

constexpr MavType two_rotor_type = MavType::vtol_tailsitter_duorotor;

bool is_winged(MavType type) {
  return type == MavType::fixed_wing ||
         (type >= MavType::vtol_tailsitter_duorotor && type <= MavType::vtol_reserved5);
}

Airframe airframe_of_type(MavType type) {
  using enum VehicleKind;
  constexpr std::pair<MavType, Airframe> known[] = {
      {MavType::quadrotor, {multicopter, 4}},
      {MavType::hexarotor, {multicopter, 6}},
      {MavType::octorotor, {multicopter, 8}},
      {MavType::decarotor, {multicopter, 10}},
      {MavType::dodecarotor, {multicopter, 12}},
      {MavType::tricopter, {multicopter}},
      {MavType::generic_multirotor, {multicopter, Airframe::uncounted}},
      {MavType::coaxial, {helicopter}},
      {MavType::helicopter, {helicopter}},
      {MavType::ground_rover, {rover}},
      {MavType::surface_boat, {rover}},
      {MavType::submarine, {submarine}}};
  for (const auto& [each, airframe] : known) {
    if (each == type) return airframe;
  }
  return {is_winged(type) ? plane : unknown};
}

bool has_rotors(VehicleKind kind) {
  return kind == VehicleKind::multicopter || kind == VehicleKind::helicopter;
}

struct CopterFrame {
  int frame_class;
  std::string_view name;
  Airframe airframe;
};

// A frame that steers with servos or vanes counts as a helicopter, as it flies and fails like one.
constexpr CopterFrame copter_frames[] = {
    {1, "QUAD", {VehicleKind::multicopter, 4}},     {2, "HEXA", {VehicleKind::multicopter, 6}},
    {3, "OCTA", {VehicleKind::multicopter, 8}},     {4, "OCTA", {VehicleKind::multicopter, 8}},
    {5, "Y6", {VehicleKind::multicopter, 6}},       {6, "HELI", {VehicleKind::helicopter}},
    {7, "TRI", {VehicleKind::multicopter}},         {8, "SINGLE", {VehicleKind::helicopter}},
    {9, "COAX", {VehicleKind::helicopter}},         {10, "BICOPTER", {VehicleKind::helicopter}},
    {10, "TAILSITTER", {VehicleKind::helicopter}},  {11, "HELI", {VehicleKind::helicopter}},
    {12, "DODECA", {VehicleKind::multicopter, 12}}, {13, "HELI", {VehicleKind::helicopter}},
    {14, "DECA", {VehicleKind::multicopter, 10}}};

}  // namespace

Firmware likely_firmware(const msg::Heartbeat& heartbeat) {
  const Family family = family_of(heartbeat.autopilot);
  if (family == Family::px4) return Firmware::px4;
  if (family != Family::ardupilot || heartbeat.type == two_rotor_type) return Firmware::unknown;
  if (heartbeat.type == MavType::antenna_tracker) return Firmware::tracker;
  if (heartbeat.type == MavType::airship) return Firmware::blimp;
  const VehicleKind kind = airframe_of_type(heartbeat.type).kind;
  if (has_rotors(kind)) return Firmware::copter;
  if (kind == VehicleKind::plane) return Firmware::plane;
  if (kind == VehicleKind::rover) return Firmware::rover;
  return kind == VehicleKind::submarine ? Firmware::sub : Firmware::unknown;
}

bool is_firmware_in_doubt(const msg::Heartbeat& heartbeat) {
  return family_of(heartbeat.autopilot) == Family::ardupilot &&
         likely_firmware(heartbeat) != Firmware::plane;
}

Firmware firmware_in_banner(std::string_view text) {
  const std::size_t version = text.find(" V");
  if (version == std::string_view::npos || version != text.find(' ') ||
      text.find_first_of("0123456789", version) != version + 2) {
    return Firmware::unknown;
  }
  // The product has been spelt "ArduCopter", "APM:Copter" and "AntennaTracker".
  const std::string product = base::to_lower(text.substr(0, version));
  constexpr std::pair<std::string_view, Firmware> products[] = {
      {"copter", Firmware::copter}, {"plane", Firmware::plane},     {"rover", Firmware::rover},
      {"sub", Firmware::sub},       {"tracker", Firmware::tracker}, {"blimp", Firmware::blimp}};
  for (const auto& [word, firmware] : products) {
    if (product.find(word) != std::string::npos) return firmware;
  }
  return Firmware::unknown;
}

Firmware firmware_with_parameter(const msg::Heartbeat& heartbeat, std::string_view name) {
  if (family_of(heartbeat.autopilot) != Family::ardupilot) return Firmware::unknown;
  if (name == "Q_ENABLE") return Firmware::plane;
  if (name != "FRAME_CLASS") return Firmware::unknown;
  // ArduPlane lacks FRAME_CLASS, and only it claims the types of other firmware.
  return heartbeat.type == two_rotor_type ? Firmware::copter : likely_firmware(heartbeat);
}

Firmware firmware_with_streams(const msg::Heartbeat& heartbeat,
                               const std::function<bool(std::string_view message)>& has_message) {
  if (family_of(heartbeat.autopilot) != Family::ardupilot || heartbeat.type != two_rotor_type) {
    return Firmware::unknown;
  }
  if (has_message("AOA_SSA")) return Firmware::plane;
  // AHRS2 comes with the stream group in which a plane also sends AOA_SSA.
  return has_message("AHRS2") ? Firmware::copter : Firmware::unknown;
}

Airframe airframe_of(Firmware firmware, MavType type) {
  const Airframe claimed = airframe_of_type(type);
  switch (firmware) {
    case Firmware::copter:
      if (type == two_rotor_type) return {VehicleKind::helicopter};
      return has_rotors(claimed.kind) ? claimed
                                      : Airframe{VehicleKind::multicopter, Airframe::uncounted};
    case Firmware::plane:
      return {VehicleKind::plane};
    case Firmware::rover:
      return {VehicleKind::rover};
    case Firmware::sub:
      return {VehicleKind::submarine};
    case Firmware::tracker:
    case Firmware::blimp:
      return {};
    case Firmware::px4:
      return claimed;
    case Firmware::unknown:
      break;
  }
  return type == two_rotor_type ? Airframe{} : claimed;
}

std::optional<Airframe> copter_airframe(double frame_class) {
  for (const CopterFrame& frame : copter_frames) {
    if (frame.frame_class == frame_class) return frame.airframe;
  }
  return std::nullopt;
}

std::optional<Airframe> copter_airframe_in_text(std::string_view text) {
  constexpr std::string_view lead = "Frame: ";
  if (!text.starts_with(lead)) return std::nullopt;
  for (const CopterFrame& frame : copter_frames) {
    if (text.substr(lead.size()).starts_with(frame.name)) return frame.airframe;
  }
  return std::nullopt;
}

}  // namespace mavloom::autopilot
