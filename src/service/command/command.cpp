#include "mavloom/service/command/command.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>

#include "base/text.hpp"
#include "mavloom/dialect/dialect.hpp"
#include "service/command/coordinates.hpp"

namespace mavloom::service {
namespace {

constexpr std::string_view command_prefix = "MAV_CMD_";
constexpr std::int32_t unset_coordinate = std::numeric_limits<std::int32_t>::max();

}  // namespace

std::string command_name(msg::MavCmd id) {
  std::string_view name = name_of(id);
  if (name.starts_with(command_prefix)) name.remove_prefix(command_prefix.size());
  return name.empty() ? std::to_string(static_cast<unsigned>(id)) : std::string(name);
}

std::optional<msg::MavCmd> find_command(std::string_view name) {
  if (const auto number = base::integer_between(name, 0, 0xFFFF)) {
    return static_cast<msg::MavCmd>(*number);
  }
  std::string spelt(name);
  std::replace(spelt.begin(), spelt.end(), '-', '_');
  const dialect::Enum& commands = *dialect::Dialect::builtin().enumeration("MAV_CMD");
  for (const char* prefix : {"", "MAV_CMD_", "MAV_CMD_NAV_", "MAV_CMD_DO_"}) {
    if (const auto* entry = commands.find(prefix + spelt)) {
      return static_cast<msg::MavCmd>(entry->value);
    }
  }
  return std::nullopt;
}

bool has_position(msg::MavCmd id) {
  // Those that the definitions mark so, and 30 and 191, which ArduPilot stores so. Sorted.
  static constexpr unsigned listed[] = {16,   17,   18,   19,   21,   22,   23,   24,    25,   30,
                                        31,   34,   35,   36,   80,   81,   82,   84,    85,   94,
                                        179,  188,  189,  191,  192,  195,  201,  252,   611,  4001,
                                        4501, 5000, 5001, 5002, 5003, 5004, 5100, 30001, 43003};
  const auto number = static_cast<unsigned>(id);
  const bool is_user_position = number >= 31000 && number <= 31009;
  return is_user_position || std::binary_search(std::begin(listed), std::end(listed), number);
}

bool is_global(msg::MavFrame frame) {
  using enum msg::MavFrame;
  return frame == global || frame == global_int || frame == global_relative_alt ||
         frame == global_relative_alt_int || frame == global_terrain_alt ||
         frame == global_terrain_alt_int;
}

double coordinate_scale(msg::MavCmd id, msg::MavFrame frame) {
  // The frame alone does not tell: ArduPilot and its stations give a global one to every command.
  const bool has_no_frame = frame == msg::MavFrame::mission;
  if (!has_position(id) && (has_no_frame || !name_of(id).empty())) return 1;
  return has_no_frame || is_global(frame) ? 1e7 : 1e4;
}

std::optional<std::int32_t> to_scaled(double value, double scale) {
  if (std::isnan(value)) return unset_coordinate;
  const double scaled = std::round(value * scale);
  if (scaled < std::numeric_limits<std::int32_t>::min() || scaled > unset_coordinate) return {};
  return static_cast<std::int32_t>(scaled);
}

double from_scaled(std::int32_t value, double scale) {
  return value == unset_coordinate ? std::nan("") : value / scale;
}

bool is_same_params(const std::array<double, 7>& left, const std::array<double, 7>& right) {
  const auto same = [](double a, double b) { return a == b || (std::isnan(a) && std::isnan(b)); };
  return std::equal(left.begin(), left.end(), right.begin(), same);
}

double widened(float value) {
  double wide = value;
  if (!std::isfinite(value) || value == std::trunc(value)) return wide;
  char digits[32];
  std::from_chars(digits, std::to_chars(digits, std::end(digits), value).ptr, wide);
  return static_cast<float>(wide) == value ? wide : value;
}

}  // namespace mavloom::service
