#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "mavloom/base/result.hpp"
#include "mavloom/service/command/command.hpp"

// COMMAND_INT and MISSION_ITEM_INT carry seven parameters in the same way.
namespace mavloom::service {

/// What the fifth and sixth parameters are multiplied by to travel as integers.
double coordinate_scale(msg::MavCmd id, msg::MavFrame frame);

/// Scales a value to an integer, or gives nothing if it does not fit. NaN travels as the largest
/// integer, and PX4 returns it as the least.
std::optional<std::int32_t> to_scaled(double value, double scale);
double from_scaled(std::int32_t value, double scale);

/// The shortest decimal that gives this float: 0.1 rather than 0.10000000149.
double widened(float value);

/// Compares all seven parameters, with NaN equal to NaN.
bool is_same_params(const std::array<double, 7>& left, const std::array<double, 7>& right);

/// Fails if the fifth or sixth parameter cannot travel as an integer, because it is too large or
/// would be rounded. A position may lose what is below its last digit.
Result<> check_scaled(msg::MavCmd id, msg::MavFrame frame, const std::array<double, 7>& params);

/// Writes the seven parameters into `message`. Returns false if `check_scaled` fails.
template <class Message>
bool put_params(const std::array<double, 7>& params, Message& message) {
  const double scale = coordinate_scale(message.command, message.frame);
  const auto x = to_scaled(params[4], scale);
  const auto y = to_scaled(params[5], scale);
  message.param1 = static_cast<float>(params[0]);
  message.param2 = static_cast<float>(params[1]);
  message.param3 = static_cast<float>(params[2]);
  message.param4 = static_cast<float>(params[3]);
  message.x = x.value_or(0);
  message.y = y.value_or(0);
  message.z = static_cast<float>(params[6]);
  return check_scaled(message.command, message.frame, params).has_value();
}

template <class Message>
std::array<double, 7> params_of(const Message& message) {
  const double scale = coordinate_scale(message.command, message.frame);
  return {widened(message.param1), widened(message.param2),       widened(message.param3),
          widened(message.param4), from_scaled(message.x, scale), from_scaled(message.y, scale),
          widened(message.z)};
}

}  // namespace mavloom::service
