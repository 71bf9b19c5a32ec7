#include "report/expression/functions.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <numbers>
#include <optional>
#include <utility>

#include "mavloom/base/text.hpp"

namespace mavloom::reports {
namespace {

using Numbers = std::span<const double>;
using ArgumentUnits = std::span<const ArgumentUnit>;

constexpr double full_turn_deg = 360;
constexpr double degrees_in_radian = 180 / std::numbers::pi;
constexpr std::size_t any_number_of_arguments = std::numeric_limits<std::size_t>::max();

// ArduPilot, MAVLink and the analyser spell some units differently.
std::string usual_spelling(std::string unit) {
  if (unit == "degheading" || unit == "deglatitude" || unit == "deglongitude") return "deg";
  if (unit.ends_with("/s/s")) unit.replace(unit.size() - 2, 2, "^2");
  return unit;
}

std::string no_unit(ArgumentUnits /*arguments*/) { return {}; }
std::string in_degrees(ArgumentUnits /*arguments*/) { return "deg"; }
std::string in_radians(ArgumentUnits /*arguments*/) { return "rad"; }

// A number is taken to be in the unit of the fields beside it.
std::string common_unit(ArgumentUnits arguments) {
  std::optional<std::string> common;
  for (const ArgumentUnit& argument : arguments) {
    if (argument.is_number) continue;
    std::string unit = usual_spelling(argument.unit);
    if (common && unit != *common) return {};
    common = std::move(unit);
  }
  return common.value_or("");
}

// A number that is added to a temperature may well put it on another scale.
std::string unit_of_sum(ArgumentUnits arguments) {
  std::string unit = common_unit(arguments);
  const bool has_number = arguments[0].is_number || arguments[1].is_number;
  return has_number && (unit.ends_with("degC") || unit == "K") ? "" : unit;
}

std::string unit_of_product(ArgumentUnits arguments) {
  const auto [first, second] = std::minmax(arguments[0].unit, arguments[1].unit);
  return first == "A" && second == "V" ? "W" : "";
}

std::string unit_per_second(ArgumentUnits arguments) {
  return arguments[0].unit.empty() ? "" : usual_spelling(usual_spelling(arguments[0].unit) + "/s");
}

std::string converted_angle(const std::string& unit, std::string_view from, std::string_view to) {
  std::string usual = usual_spelling(unit);
  if (usual != from && !usual.starts_with(std::string(from) + '/')) return {};
  return usual.replace(0, from.size(), to);
}

std::string unit_of_deg(ArgumentUnits each) { return converted_angle(each[0].unit, "rad", "deg"); }
std::string unit_of_rad(ArgumentUnits each) { return converted_angle(each[0].unit, "deg", "rad"); }

std::string unit_of_wrap(ArgumentUnits arguments) {
  return common_unit(arguments) == "deg" ? "deg" : "";
}

template <class Operator>
double apply_operator(Numbers x) {
  return Operator()(x[0], x[1]);
}

// The result has the sign of the divisor, so that -10 % 360 is 350.
double floored_remainder(double dividend, double divisor) {
  const double rest = std::fmod(dividend, divisor);
  return rest != 0 && (rest < 0) != (divisor < 0) ? rest + divisor : rest;
}

double length_of_vector(Numbers x) {
  double length = 0;
  for (const double each : x) length = std::hypot(length, each);
  return length;
}

// These take a quaternion as w, x, y and z. It need not be normalised, but zeros are no attitude.
double squared_norm(Numbers q) { return q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3]; }

double roll_of_quaternion(Numbers q) {
  const double norm = squared_norm(q);
  return degrees_in_radian * std::atan2(2 * (q[0] * q[1] + q[2] * q[3]) / norm,
                                        1 - 2 * (q[1] * q[1] + q[2] * q[2]) / norm);
}

double pitch_of_quaternion(Numbers q) {
  const double sine = 2 * (q[0] * q[2] - q[3] * q[1]) / squared_norm(q);
  return degrees_in_radian * std::asin(std::clamp(sine, -1.0, 1.0));
}

double yaw_of_quaternion(Numbers q) {
  const double norm = squared_norm(q);
  return degrees_in_radian * std::atan2(2 * (q[0] * q[3] + q[1] * q[2]) / norm,
                                        1 - 2 * (q[2] * q[2] + q[3] * q[3]) / norm);
}

using FunctionKind = ExpressionFunction::Kind;

constexpr ExpressionFunction function_table[] = {
    {"+", 2, 2, apply_operator<std::plus<>>, unit_of_sum},
    {"-", 2, 2, apply_operator<std::minus<>>, unit_of_sum},
    {"*", 2, 2, apply_operator<std::multiplies<>>, unit_of_product},
    {"/", 2, 2, apply_operator<std::divides<>>, no_unit},
    {"%", 2, 2, [](Numbers x) { return floored_remainder(x[0], x[1]); }, common_unit},
    {"^", 2, 2, [](Numbers x) { return std::pow(x[0], x[1]); }, no_unit},
    {"<", 2, 2, apply_operator<std::less<>>, no_unit},
    {"<=", 2, 2, apply_operator<std::less_equal<>>, no_unit},
    {">", 2, 2, apply_operator<std::greater<>>, no_unit},
    {">=", 2, 2, apply_operator<std::greater_equal<>>, no_unit},
    {"==", 2, 2, apply_operator<std::equal_to<>>, no_unit},
    {"!=", 2, 2, apply_operator<std::not_equal_to<>>, no_unit},
    {negation_name, 1, 1, [](Numbers x) { return -x[0]; }, common_unit},
    {"abs", 1, 1, [](Numbers x) { return std::abs(x[0]); }, common_unit},
    {"sqrt", 1, 1, [](Numbers x) { return std::sqrt(x[0]); }, no_unit},
    {"log10", 1, 1, [](Numbers x) { return std::log10(x[0]); }, no_unit},
    {"min", 2, any_number_of_arguments, [](Numbers x) { return std::ranges::min(x); }, common_unit},
    {"max", 2, any_number_of_arguments, [](Numbers x) { return std::ranges::max(x); }, common_unit},
    {"hypot", 2, any_number_of_arguments, length_of_vector, common_unit},
    {"sin", 1, 1, [](Numbers x) { return std::sin(x[0]); }, no_unit},
    {"cos", 1, 1, [](Numbers x) { return std::cos(x[0]); }, no_unit},
    {"tan", 1, 1, [](Numbers x) { return std::tan(x[0]); }, no_unit},
    {"asin", 1, 1, [](Numbers x) { return std::asin(x[0]); }, in_radians},
    {"acos", 1, 1, [](Numbers x) { return std::acos(x[0]); }, in_radians},
    {"atan2", 2, 2, [](Numbers x) { return std::atan2(x[0], x[1]); }, in_radians},
    {"deg", 1, 1, [](Numbers x) { return x[0] * degrees_in_radian; }, unit_of_deg},
    {"rad", 1, 1, [](Numbers x) { return x[0] / degrees_in_radian; }, unit_of_rad},
    {"wrap180", 1, 1, [](Numbers x) { return std::remainder(x[0], full_turn_deg); }, unit_of_wrap},
    {"wrap360", 1, 1, [](Numbers x) { return floored_remainder(x[0], full_turn_deg); },
     unit_of_wrap},
    {"roll", 1, 4, roll_of_quaternion, in_degrees, FunctionKind::of_quaternion},
    {"pitch", 1, 4, pitch_of_quaternion, in_degrees, FunctionKind::of_quaternion},
    {"yaw", 1, 4, yaw_of_quaternion, in_degrees, FunctionKind::of_quaternion},
    {"deriv", 1, 1, nullptr, unit_per_second, FunctionKind::derivative},
    {"smooth", 1, 2, nullptr, common_unit, FunctionKind::smoothing},
};

// People paste these from other tools.
constexpr std::pair<std::string_view, std::string_view> function_synonyms[] = {
    {"degrees", "deg"},
    {"radians", "rad"},
    {"wrap_180", "wrap180"},
    {"wrap_360", "wrap360"},
    {"derivative", "deriv"},
    {"pow", "^"},
    {"**", "^"},
    {"=", "=="}};

}  // namespace

std::span<const ExpressionFunction> expression_functions() { return function_table; }

const ExpressionFunction* find_expression_function(std::string_view name) {
  for (const auto& [synonym, usual] : function_synonyms) {
    if (base::equal_ignoring_case(name, synonym)) name = usual;
  }
  for (const ExpressionFunction& function : function_table) {
    if (base::equal_ignoring_case(name, function.name)) return &function;
  }
  return nullptr;
}

}  // namespace mavloom::reports
