#include "mavloom/service/parameter/changes.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <utility>

#include "mavloom/autopilot/parameters.hpp"
#include "mavloom/base/json_writer.hpp"
#include "mavloom/base/text.hpp"

namespace mavloom::service {

std::vector<SkippedParameter> remove_kept_parameters(autopilot::Family family,
                                                     std::vector<Parameter>& wanted,
                                                     std::span<const Parameter> held) {
  const auto find = [&](std::span<const Parameter> list, const std::string& name) {
    const auto is_named = [&](const Parameter& each) {
      return autopilot::parameter_spelling(family, each.name) == name;
    };
    const auto found = std::ranges::find_if(list, is_named);
    return found == list.end() ? nullptr : &found->value;
  };
  const std::vector<Parameter> given = std::exchange(wanted, {});
  const auto setting = [&](const std::string& name) -> std::optional<double> {
    const ParameterValue* value = find(given, name);
    if (value == nullptr) value = find(held, name);
    return value != nullptr ? std::optional(value->number()) : std::nullopt;
  };
  std::vector<SkippedParameter> skipped;
  for (const Parameter& each : given) {
    const auto kept = autopilot::kept_parameter(family, each.name, setting);
    if (!kept) {
      wanted.push_back(each);
      continue;
    }
    const ParameterValue* old = find(held, autopilot::parameter_spelling(family, each.name));
    if (old != nullptr && each.value.as(old->type()) == *old) continue;
    skipped.push_back({each.name, std::string(kept->reason)});
  }
  return skipped;
}

ParameterChanges find_changes(autopilot::Family family, std::span<const Parameter> wanted,
                              std::span<const Parameter> held) {
  std::map<std::string_view, const ParameterValue*> values;
  for (const Parameter& parameter : held) values[parameter.name] = &parameter.value;
  ParameterChanges result;
  for (const Parameter& each : wanted) {
    auto found = values.find(each.name);
    if (found == values.end())
      found = values.find(autopilot::parameter_spelling(family, each.name));
    if (found == values.end()) {
      result.unknown.push_back(each);
      continue;
    }
    const auto& [name, old] = *found;
    const Result<ParameterValue> value = each.value.as(old->type());
    if (!value) result.unfit.push_back({each.name, value.error().message});
    if (value && *value != *old) result.changes.push_back({std::string(name), *old, *value});
  }
  return result;
}

std::vector<ParameterDifference> compare_with_held(autopilot::Family family,
                                                   std::span<const Parameter> wanted,
                                                   std::span<const Parameter> held) {
  std::vector<ParameterDifference> differences;
  for (const Parameter& each : wanted) {
    auto found = std::ranges::find(held, each.name, &Parameter::name);
    if (found == held.end()) {
      found = std::ranges::find(held, autopilot::parameter_spelling(family, each.name),
                                &Parameter::name);
    }
    if (found == held.end()) {
      differences.push_back({each.name, each.value, std::nullopt});
    } else if (each.value.as(found->value.type()) != found->value) {
      differences.push_back({found->name, each.value, found->value});
    }
  }
  std::ranges::sort(differences, {}, &ParameterDifference::name);
  return differences;
}

void write_json(base::JsonWriter& json, const std::optional<ParameterValue>& value) {
  if (!value) {
    json.null();
  } else if (value->type() == ParameterType::text) {
    json.value(value->to_text());
  } else if (value->type() == ParameterType::uint64) {
    json.value(value->bits());
  } else if (value->is_integer()) {
    json.value(base::parse_integer(value->to_text()));
  } else {
    // Going through text keeps a float's 0.1 from becoming 0.10000000149.
    json.value(base::parse_number(value->to_text()).value_or(value->number()));
  }
}

void write_differences(base::JsonWriter& json, std::span<const ParameterDifference> differences) {
  json.key("differences").begin_array();
  for (const auto& [name, a, b] : differences) {
    json.begin_object().member("name", name);
    write_json(json.key("a"), a);
    write_json(json.key("b"), b);
    json.end_object();
  }
  json.end_array();
}

std::string to_json(std::span<const ParameterDifference> differences) {
  std::string text;
  base::JsonWriter json(text);
  write_differences(json.begin_object(), differences);
  json.end_object();
  return text;
}

}  // namespace mavloom::service
