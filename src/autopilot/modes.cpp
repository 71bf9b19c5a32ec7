#include "mavloom/autopilot/modes.hpp"

#include <string>
#include <utility>

#include "mavloom/base/text.hpp"

namespace mavloom::autopilot {
namespace {

constexpr NamedMode copter_modes[] = {
    {"STABILIZE", 0},   {"ACRO", 1},          {"ALT_HOLD", 2},   {"AUTO", 3},
    {"GUIDED", 4},      {"LOITER", 5},        {"RTL", 6},        {"CIRCLE", 7},
    {"LAND", 9},        {"DRIFT", 11},        {"SPORT", 13},     {"FLIP", 14},
    {"AUTOTUNE", 15},   {"POSHOLD", 16},      {"BRAKE", 17},     {"THROW", 18},
    {"AVOID_ADSB", 19}, {"GUIDED_NOGPS", 20}, {"SMART_RTL", 21}, {"FLOWHOLD", 22},
    {"FOLLOW", 23},     {"ZIGZAG", 24},       {"SYSTEMID", 25},  {"AUTOROTATE", 26},
    {"AUTO_RTL", 27},   {"TURTLE", 28}};

constexpr NamedMode plane_modes[] = {{"MANUAL", 0},
                                     {"CIRCLE", 1},
                                     {"STABILIZE", 2},
                                     {"TRAINING", 3},
                                     {"ACRO", 4},
                                     {"FLY_BY_WIRE_A", 5},
                                     {"FLY_BY_WIRE_B", 6},
                                     {"CRUISE", 7},
                                     {"AUTOTUNE", 8},
                                     {"AUTO", 10},
                                     {"RTL", 11},
                                     {"LOITER", 12},
                                     {"TAKEOFF", 13},
                                     {"AVOID_ADSB", 14},
                                     {"GUIDED", 15},
                                     {"INITIALIZING", 16},
                                     {"QSTABILIZE", 17},
                                     {"QHOVER", 18},
                                     {"QLOITER", 19},
                                     {"QLAND", 20},
                                     {"QRTL", 21},
                                     {"QAUTOTUNE", 22},
                                     {"QACRO", 23},
                                     {"THERMAL", 24},
                                     {"LOITER_ALT_QLAND", 25},
                                     {"AUTOLAND", 26}};

constexpr NamedMode rover_modes[] = {
    {"MANUAL", 0}, {"ACRO", 1},       {"STEERING", 3}, {"HOLD", 4},         {"LOITER", 5},
    {"FOLLOW", 6}, {"SIMPLE", 7},     {"DOCK", 8},     {"CIRCLE", 9},       {"AUTO", 10},
    {"RTL", 11},   {"SMART_RTL", 12}, {"GUIDED", 15},  {"INITIALIZING", 16}};

constexpr NamedMode sub_modes[] = {{"STABILIZE", 0},    {"ACRO", 1},     {"ALT_HOLD", 2},
                                   {"AUTO", 3},         {"GUIDED", 4},   {"CIRCLE", 7},
                                   {"SURFACE", 9},      {"POSHOLD", 16}, {"MANUAL", 19},
                                   {"MOTORDETECT", 20}, {"SURFTRAK", 21}};

constexpr NamedMode tracker_modes[] = {{"MANUAL", 0},       {"STOP", 1},   {"SCAN", 2},
                                       {"SERVO_TEST", 3},   {"GUIDED", 4}, {"AUTO", 10},
                                       {"INITIALIZING", 16}};

constexpr NamedMode blimp_modes[] = {
    {"LAND", 0}, {"MANUAL", 1}, {"VELOCITY", 2}, {"LOITER", 3}, {"RTL", 4}};

constexpr std::uint32_t px4_mode(std::uint32_t main, std::uint32_t sub = 0) {
  return main << 16U | sub << 24U;
}

constexpr NamedMode px4_modes[] = {{"MANUAL", px4_mode(1)},
                                   {"ALTITUDE", px4_mode(2)},
                                   {"POSITION", px4_mode(3)},
                                   {"ORBIT", px4_mode(3, 1)},
                                   {"POSITION_SLOW", px4_mode(3, 2)},
                                   {"READY", px4_mode(4, 1)},
                                   {"TAKEOFF", px4_mode(4, 2)},
                                   {"HOLD", px4_mode(4, 3)},
                                   {"MISSION", px4_mode(4, 4)},
                                   {"RETURN", px4_mode(4, 5)},
                                   {"LAND", px4_mode(4, 6)},
                                   {"FOLLOW_TARGET", px4_mode(4, 8)},
                                   {"PRECISION_LAND", px4_mode(4, 9)},
                                   {"VTOL_TAKEOFF", px4_mode(4, 10)},
                                   {"GUIDED_COURSE", px4_mode(4, 19)},
                                   {"ACRO", px4_mode(5)},
                                   {"OFFBOARD", px4_mode(6)},
                                   {"STABILIZED", px4_mode(7)},
                                   {"TERMINATION", px4_mode(10)},
                                   {"ALTITUDE_CRUISE", px4_mode(11)}};

// A heartbeat shows DESCEND as LAND.
constexpr std::pair<int, std::string_view> px4_navigation_states[] = {
    {0, "MANUAL"},        {1, "ALTITUDE"},       {2, "POSITION"},
    {3, "MISSION"},       {4, "HOLD"},           {5, "RETURN"},
    {6, "POSITION_SLOW"}, {7, "GUIDED_COURSE"},  {8, "ALTITUDE_CRUISE"},
    {10, "ACRO"},         {12, "DESCEND"},       {13, "TERMINATION"},
    {14, "OFFBOARD"},     {15, "STABILIZED"},    {17, "TAKEOFF"},
    {18, "LAND"},         {19, "FOLLOW_TARGET"}, {20, "PRECISION_LAND"},
    {21, "ORBIT"},        {22, "VTOL_TAKEOFF"}};

// A float holds every whole number up to this.
constexpr std::uint32_t max_exact_mode = 1U << 24U;
constexpr std::uint32_t max_mode_byte = 255;

std::string normalized_mode_name(std::string_view name) {
  std::string letters = base::to_upper(name);
  std::erase_if(letters, [](char c) { return c == '_' || c == '-' || c == ' ' || c == '.'; });
  return letters;
}

}  // namespace

std::span<const NamedMode> modes_of(Firmware firmware) {
  switch (firmware) {
    case Firmware::px4:
      return px4_modes;
    case Firmware::copter:
      return copter_modes;
    case Firmware::plane:
      return plane_modes;
    case Firmware::rover:
      return rover_modes;
    case Firmware::sub:
      return sub_modes;
    case Firmware::tracker:
      return tracker_modes;
    case Firmware::blimp:
      return blimp_modes;
    case Firmware::unknown:
      break;
  }
  return {};
}

std::optional<std::uint32_t> find_mode(Firmware firmware, std::string_view name) {
  if (const auto number = base::integer_between(name, 0, 0xFFFFFFFF)) {
    return static_cast<std::uint32_t>(*number);
  }
  static constexpr std::pair<std::string_view, std::string_view> other_names[] = {
      {"FBWA", "FLYBYWIREA"},    {"FBWB", "FLYBYWIREB"}, {"ALTCTL", "ALTITUDE"},
      {"POSCTL", "POSITION"},    {"LOITER", "HOLD"},     {"AUTOLOITER", "HOLD"},
      {"RTL", "RETURN"},         {"AUTORTL", "RETURN"},  {"AUTO", "MISSION"},
      {"AUTOMISSION", "MISSION"}};
  const auto named = [&](std::string_view wanted) -> std::optional<std::uint32_t> {
    for (const NamedMode& mode : modes_of(firmware)) {
      if (normalized_mode_name(mode.name) == wanted) return mode.custom_mode;
    }
    return std::nullopt;
  };
  const std::string wanted = normalized_mode_name(name);
  if (const auto mode = named(wanted)) return mode;
  for (const auto& [other, usual] : other_names) {
    if (other == wanted) return named(usual);
  }
  return std::nullopt;
}

std::string mode_name(Firmware firmware, std::uint32_t custom_mode) {
  for (const NamedMode& mode : modes_of(firmware)) {
    if (mode.custom_mode == custom_mode) return std::string(mode.name);
  }
  return std::to_string(custom_mode);
}

Result<Command> mode_command(Family family, std::uint32_t custom_mode) {
  constexpr auto custom = static_cast<double>(msg::MavModeFlag::custom_mode_enabled);
  const auto no_such_mode = [&] {
    return fail(ErrorCode::not_found,
                "this autopilot has no mode number " + std::to_string(custom_mode));
  };
  if (family != Family::px4) {
    const std::uint32_t most = family == Family::ardupilot ? max_mode_byte : max_exact_mode;
    if (custom_mode > most) return no_such_mode();
    return Command{msg::MavCmd::do_set_mode, {custom, static_cast<double>(custom_mode)}};
  }
  const std::uint32_t main = (custom_mode >> 16U) & 0xFFU;
  const std::uint32_t sub = custom_mode >> 24U;
  if (px4_mode(main, sub) != custom_mode) return no_such_mode();
  if (custom_mode == find_mode(Firmware::px4, "ORBIT")) {
    return fail(ErrorCode::unsupported,
                "PX4 enters POSITION when it is asked for ORBIT; use the command orbit");
  }
  return Command{msg::MavCmd::do_set_mode,
                 {custom, static_cast<double>(main), static_cast<double>(sub)}};
}

std::optional<std::uint32_t> mode_in_command(Family family, const Command& command) {
  const double main = command.params[1];
  const double sub = command.params[2];
  if (!(main >= 0 && main <= (family == Family::other ? max_exact_mode : max_mode_byte))) {
    return std::nullopt;
  }
  if (family != Family::px4) return static_cast<std::uint32_t>(main);
  return px4_mode(static_cast<std::uint32_t>(main),
                  sub >= 0 && sub <= max_mode_byte ? static_cast<std::uint32_t>(sub) : 0);
}

std::string px4_navigation_state_name(int state) {
  for (const auto& [number, name] : px4_navigation_states) {
    if (number == state) return std::string(name);
  }
  return std::to_string(state);
}

std::optional<int> px4_navigation_state(std::uint32_t custom_mode) {
  const std::string wanted = mode_name(Firmware::px4, custom_mode);
  for (const auto& [number, name] : px4_navigation_states) {
    if (name == wanted) return number;
  }
  return std::nullopt;
}

}  // namespace mavloom::autopilot
