#include "service/command/coordinates.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>

#include "mavloom/autopilot/command.hpp"

namespace mavloom::service {
namespace {

constexpr std::int32_t unset_coordinate = std::numeric_limits<std::int32_t>::max();
constexpr std::int32_t unset_coordinate_of_px4 = std::numeric_limits<std::int32_t>::min();

}  // namespace

double coordinate_scale(msg::MavCmd id, msg::MavFrame frame) {
  if (id == msg::MavCmd::do_set_actuator) return 1e7;
  // The frame alone does not show a position: ArduPilot and its stations give every command a
  // global frame.
  const bool has_no_frame = frame == msg::MavFrame::mission;
  if (!autopilot::has_position(id) && (has_no_frame || !name_of(id).empty())) return 1;
  return has_no_frame || autopilot::datum_of(frame) ? 1e7 : 1e4;
}

std::optional<std::int32_t> to_scaled(double value, double scale) {
  if (std::isnan(value)) return unset_coordinate;
  const double scaled = std::round(value * scale);
  if (scaled <= unset_coordinate_of_px4 || scaled >= unset_coordinate) return {};
  return static_cast<std::int32_t>(scaled);
}

double from_scaled(std::int32_t value, double scale) {
  const bool is_unset = value == unset_coordinate || value == unset_coordinate_of_px4;
  return is_unset ? std::nan("") : value / scale;
}

Result<> check_scaled(msg::MavCmd id, msg::MavFrame frame, const std::array<double, 7>& params) {
  const double scale = coordinate_scale(id, frame);
  for (const std::size_t i : {4U, 5U}) {
    if (!to_scaled(params[i], scale))
      return fail(ErrorCode::invalid_argument,
                  fmt::format("{} in parameter {} is out of range", params[i], i + 1));
    if (scale == 1 && std::abs(params[i] - std::round(params[i])) > 0) {
      return fail(
          ErrorCode::invalid_argument,
          fmt::format("{} in parameter {} would be rounded, as {} carries a whole number there",
                      params[i], i + 1, command_name(id)));
    }
  }
  return {};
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
