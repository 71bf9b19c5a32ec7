#include "mavloom/service/parameter/file.hpp"

#include <fmt/core.h>

#include <cmath>
#include <map>

#include "mavloom/base/text.hpp"

namespace mavloom::service {
namespace {

// A vehicle chooses its names and texts. They must stay one cell, and not become a formula.
std::string as_cell(std::string_view text) {
  std::string cell = text.find_first_of("=+-@") == 0 ? "'" : "";
  for (const char c : base::printable(text)) {
    const bool splits = c == ',' || c == ';' || c == '"' || c == '#';
    cell += splits ? fmt::format("\\x{:02x}", c) : std::string(1, c);
  }
  return cell;
}

std::string as_cell(const ParameterValue& value) {
  return value.type() == ParameterType::text ? as_cell(std::string_view(value.to_text()))
                                             : value.to_text();
}

bool is_same_setting(const ParameterValue& left, const ParameterValue& right) {
  if (left.type() == ParameterType::text || right.type() == ParameterType::text)
    return left == right;
  if (left.is_integer()) return right.as(left.type()).value_or("") == left;
  if (right.is_integer()) return is_same_setting(right, left);
  // Whole numbers without a type may be bit masks, in which every digit counts.
  const auto is_whole = [](const ParameterValue& value) {
    return value.type() == ParameterType::real64 && std::abs(value.number()) <= 0x1p32 &&
           value.number() == std::trunc(value.number());
  };
  if (is_whole(left) && is_whole(right)) return left == right;
  return left.as(ParameterType::real32).value_or(left) ==
         right.as(ParameterType::real32).value_or(right);
}

}  // namespace

std::string to_mission_planner_text(std::span<const Parameter> parameters) {
  std::string text;
  for (const auto& [name, value] : parameters) {
    text += as_cell(std::string_view(name)) + ',' + as_cell(value) + '\n';
  }
  return text;
}

std::string to_qgroundcontrol_text(std::span<const Parameter> parameters, wire::Address source) {
  std::string text = fmt::format(
      "# Onboard parameters for Vehicle {}\n#\n# Vehicle-Id Component-Id Name Value Type\n",
      source.system);
  for (const auto& [name, value] : parameters) {
    text += fmt::format("{}\t{}\t{}\t{}\t{}\n", source.system, source.component,
                        as_cell(std::string_view(name)), as_cell(value),
                        static_cast<unsigned>(value.type()));
  }
  return text;
}

std::vector<ParameterDifference> compare(std::span<const Parameter> left,
                                         std::span<const Parameter> right) {
  std::map<std::string, ParameterDifference> both;
  for (const Parameter& parameter : left) both[parameter.name].left = parameter.value;
  for (const Parameter& parameter : right) both[parameter.name].right = parameter.value;
  std::vector<ParameterDifference> differences;
  for (const auto& [name, pair] : both) {
    if (pair.left && pair.right && is_same_setting(*pair.left, *pair.right)) continue;
    differences.push_back({name, pair.left, pair.right});
  }
  return differences;
}

}  // namespace mavloom::service
