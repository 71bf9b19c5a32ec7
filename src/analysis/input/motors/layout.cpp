#include "analysis/input/motors/layout.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace mavloom::analysis {
namespace {

constexpr int px4_motor_function_base = 100;

// These are ArduPilot's FRAME_CLASS and FRAME_TYPE.
enum FrameClass : int { quad_class = 1, hexa_class = 2, octa_class = 3, octa_quad_class = 4 };
enum FrameType : int {
  plus_type = 0,
  x_type = 1,
  v_type = 2,
  h_type = 3,
  betaflight_type = 12,
  dji_type = 13,
  clockwise_type = 14
};

struct FrameLayout {
  int frame_class;
  int frame_type;
  std::string_view name;
  std::string_view spins;  // A motor that turns clockwise has an R, and one that does not an L.
  std::array<double, 8> bearings_deg;
};

constexpr FrameLayout frame_layouts[] = {
    {quad_class, x_type, "QUAD/X", "LLRR", {45, -135, -45, 135}},
    {quad_class, plus_type, "QUAD/PLUS", "LLRR", {90, -90, 0, 180}},
    {quad_class, v_type, "QUAD/V", "LLRR", {45, -135, -45, 135}},
    {quad_class, h_type, "QUAD/H", "RRLL", {45, -135, -45, 135}},
    {quad_class, betaflight_type, "QUAD/BF_X", "RLLR", {135, 45, -135, -45}},
    {quad_class, dji_type, "QUAD/DJI_X", "LRLR", {45, -45, -135, 135}},
    {quad_class, clockwise_type, "QUAD/CW_X", "LRLR", {45, 135, -135, -45}},
    {hexa_class, x_type, "HEXA/X", "RLRLLR", {90, -90, -30, 150, 30, -150}},
    {hexa_class, plus_type, "HEXA/PLUS", "RLRLLR", {0, 180, -120, 60, -60, 120}},
    {octa_class,
     x_type,
     "OCTA/X",
     "RRLLLLRR",
     {22.5, -157.5, 67.5, 157.5, -22.5, -112.5, -67.5, 112.5}},
    {octa_class, plus_type, "OCTA/PLUS", "RRLLLLRR", {0, 180, 45, 135, -45, -135, -90, 90}},
    {octa_quad_class, x_type, "OCTAQUAD/X", "LRLRLRLR", {45, -45, -135, 135, -45, 45, 135, -135}},
};

bool is_frame_of(const SessionData& session, const FrameLayout& frame) {
  // These are values of SYS_AUTOSTART, by which PX4 chose a fixed mixer before it had a geometry.
  constexpr double first_px4_quad_x = 4000;
  constexpr double first_px4_quad_plus = 5000;
  if (session.is_px4()) {
    const double airframe = session.parameter({"SYS_AUTOSTART"});
    return frame.name == "QUAD/X" && airframe >= first_px4_quad_x && airframe < first_px4_quad_plus;
  }
  const double type = session.parameter({"Q_FRAME_TYPE", "FRAME_TYPE", "FRAME"});
  const double frame_class = session.parameter({"Q_FRAME_CLASS", "FRAME_CLASS"});
  // Old firmware was built for one class, which the number of motors tells.
  if (is_known(type))
    return type == frame.frame_type &&
           (frame_class == frame.frame_class ||
            (!is_known(frame_class) && frame.frame_class <= hexa_class));
  return std::ranges::any_of(session.report.notices, [&](const LoggedNotice& notice) {
    return notice.text.ends_with(fmt::format("Frame: {}", frame.name));
  });
}

}  // namespace

std::string_view px4_motor_bank(const SessionData& session) {
  for (const SessionParameter& parameter : session.report.parameters) {
    if (parameter.value != px4_motor_function_base + 1) continue;
    for (const std::string_view bank : {"PWM_AUX", "UAVCAN_EC"}) {
      if (parameter.name.starts_with(fmt::format("{}_FUNC", bank))) return bank;
    }
  }
  return "PWM_MAIN";
}

int output_of_motor(const SessionData& session, int motor) {
  // The numbers of the output functions are these plus the motor's own.
  constexpr int ardupilot_function_base = 32;
  constexpr int ardupilot_base_from_motor_9 = 73;
  const bool is_px4 = session.is_px4();
  const std::string_view bank = is_px4 ? px4_motor_bank(session) : "";
  const auto function_of = [&](int output) {
    return session.parameter({is_px4 ? fmt::format("{}_FUNC{}", bank, output)
                                     : fmt::format("SERVO{}_FUNCTION", output)});
  };
  const int ardupilot_base = motor < 9 ? ardupilot_function_base : ardupilot_base_from_motor_9;
  const int wanted = motor + (is_px4 ? px4_motor_function_base : ardupilot_base);
  for (int output = 1; output <= max_outputs; ++output) {
    if (function_of(output) == wanted) return output;
  }
  return function_of(motor) > 0 || session.is_vtol() ? 0 : motor;
}

std::vector<MotorPlace> px4_motor_places(const SessionData& session) {
  constexpr int max_rotors = 12;
  constexpr double min_upward_share = 0.7;
  std::vector<MotorPlace> places;
  for (int rotor = 0; rotor < max_rotors && rotor < session.parameter({"CA_ROTOR_COUNT"});
       ++rotor) {
    const auto of_rotor = [&](std::string_view name) {
      return session.parameter({fmt::format("CA_ROTOR{}_{}", rotor, name)});
    };
    const double bearing = std::atan2(of_rotor("PY"), of_rotor("PX"));
    if (-of_rotor("AZ") < min_upward_share || !is_known(bearing)) break;
    places.push_back({bearing * degrees_per_radian, of_rotor("KM") < 0});
  }
  return places;
}

std::vector<MotorPlace> motor_places(const SessionData& session) {
  const int count = session.report.motors;
  std::vector<MotorPlace> places = px4_motor_places(session);
  if (std::ssize(places) == count) return places;
  places.clear();
  for (const FrameLayout& frame : frame_layouts) {
    if (std::ssize(frame.spins) != count || !is_frame_of(session, frame)) continue;
    for (int motor = 0; motor < count; ++motor)
      places.push_back({frame.bearings_deg.at(motor), frame.spins[motor] == 'R'});
    break;
  }
  return places;
}

}  // namespace mavloom::analysis
