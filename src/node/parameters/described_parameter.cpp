#include "mavloom/node/described_parameter.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "mavloom/base/text.hpp"
#include "mavloom/base/text_layout.hpp"
#include "mavloom/os/wildcards.hpp"
#include "mavloom/service/parameter/changes.hpp"
#include "mavloom/service/parameter/names.hpp"

namespace mavloom::node {
namespace {

using autopilot::ParameterDescription;

std::string described_row(std::string_view label, std::string_view text) {
  constexpr std::size_t width = 100;
  std::string rows;
  const std::string head = label.empty() ? "  " : fmt::format("  {:<9}", label);
  for (const std::string& line : base::wrap(head, base::printable(text), width))
    rows += line + '\n';
  return rows;
}

std::string value_with_meaning(const service::ParameterValue& value,
                               const ParameterDescription& about) {
  std::string text = value.to_text();
  if (!about.unit.empty()) text += ' ' + about.unit;
  const std::string meaning = about.meaning_of(value.number());
  return meaning.empty() ? text : fmt::format("{} ({})", text, meaning);
}

void write_description_members(base::JsonWriter& json, const DescribedParameter& parameter) {
  const ParameterDescription about = parameter.description.value_or(ParameterDescription());
  const auto unless_empty = [](const std::string& text) {
    return text.empty() ? std::nullopt : std::optional(text);
  };
  json.member("documented", parameter.description.has_value())
      .member("meaning",
              unless_empty(parameter.value ? about.meaning_of(parameter.value->number()) : ""))
      .member("title", unless_empty(about.title))
      .member("description", unless_empty(about.description))
      .member("unit", unless_empty(about.unit))
      .member("min", about.min)
      .member("max", about.max)
      .member("reboot_required",
              parameter.description ? std::optional(about.needs_reboot) : std::nullopt);
  json.key("values").begin_array();
  for (const auto& [value, name] : about.values)
    json.begin_object().member("value", value).member("name", name).end_object();
  json.end_array().key("bits").begin_array();
  for (const auto& [bit, name] : about.bits)
    json.begin_object().member("bit", bit).member("name", name).end_object();
  json.end_array();
}

}  // namespace

bool is_plain_name(std::string_view pattern) {
  return pattern.find_first_of("*?[") == std::string_view::npos;
}

bool matches_any(const ParameterPatterns& patterns, const std::string& name) {
  return patterns.empty() || std::ranges::any_of(patterns, [&](const std::string& pattern) {
           return os::matches_wildcards(pattern, name);
         });
}

Result<std::vector<DescribedParameter>> describe_parameters(
    const autopilot::ParameterCatalogue& catalogue, const ParameterPatterns& patterns) {
  std::vector<std::string> names;
  std::vector<DescribedParameter> found;
  for (const ParameterDescription& each : catalogue.all()) {
    names.push_back(each.name);
    if (!matches_any(patterns, each.name)) continue;
    found.push_back({.name = each.name, .description = each});
    if (each.default_value) found.back().default_value = *each.default_value;
  }
  for (const std::string& pattern : patterns) {
    const auto matches = [&](const auto& each) {
      return os::matches_wildcards(pattern, each.name);
    };
    if (std::ranges::any_of(found, matches)) continue;
    return fail(ErrorCode::not_found, fmt::format("no documented parameter matches {}{}", pattern,
                                                  service::parameter_suggestion(pattern, names)));
  }
  return found;
}

std::string to_text(const DescribedParameter& parameter) {
  const ParameterDescription about = parameter.description.value_or(ParameterDescription());
  const std::string title = parameter.description ? about.title : "not documented";
  std::string text =
      base::printable(title.empty() ? parameter.name : parameter.name + ": " + title) + '\n';
  // PX4's descriptions are broken into lines of the source's width.
  std::string description = about.description;
  std::ranges::replace(description, '\n', ' ');
  if (!description.empty()) text += described_row("", description);
  if (parameter.value) text += described_row("Value", value_with_meaning(*parameter.value, about));
  if (parameter.default_value)
    text += described_row("Default", value_with_meaning(*parameter.default_value, about));
  if (!about.unit.empty()) text += described_row("Unit", about.unit);
  if (about.min || about.max) text += described_row("Range", about.range_text());
  std::string_view label = "Values";
  for (const auto& [value, name] : about.values)
    text += described_row(std::exchange(label, " "), fmt::format("{}: {}", value, name));
  label = "Bits";
  for (const auto& [bit, name] : about.bits) {
    text += described_row(std::exchange(label, " "),
                          fmt::format("{} ({}): {}", bit, std::uint64_t{1} << bit, name));
  }
  if (about.needs_reboot) text += described_row("Reboot", "needed after a change");
  return text;
}

void write_json(base::JsonWriter& json, const DescribedParameter& parameter,
                bool with_description) {
  json.begin_object().member("name", parameter.name);
  service::write_json(json.key("value"), parameter.value);
  service::write_json(json.key("default"), parameter.default_value);
  if (with_description) write_description_members(json, parameter);
  json.end_object();
}

}  // namespace mavloom::node
