// The parameter metadata of MAVLink's component metadata protocol.

#include <algorithm>

#include "autopilot/metadata_json.hpp"
#include "mavloom/autopilot/parameter_catalogue.hpp"
#include "mavloom/base/json_writer.hpp"
#include "mavloom/base/text.hpp"

namespace mavloom::autopilot {
namespace {

std::optional<double> json_number(const nlohmann::json& object, std::string_view name) {
  const nlohmann::json& member = json_member(object, name);
  return member.is_number() ? std::optional(member.get<double>()) : std::nullopt;
}

ParameterDescription read_described_parameter(const nlohmann::json& entry) {
  ParameterDescription parameter{
      .name = json_text(entry, "name"),
      .title = json_text(entry, "shortDesc"),
      .description = std::string(base::trim(json_text(entry, "longDesc"))),
      .unit = json_text(entry, "units"),
      .min = json_number(entry, "min"),
      .max = json_number(entry, "max"),
      .default_value = json_number(entry, "default"),
      .needs_reboot = json_member(entry, "rebootRequired") == true,
      .is_measured = json_member(entry, "volatile") == true};
  for (const nlohmann::json& each : json_elements(entry, "values")) {
    if (const auto value = json_number(each, "value"))
      parameter.values.push_back({*value, json_text(each, "description")});
  }
  for (const nlohmann::json& each : json_elements(entry, "bitmask")) {
    const double bit = json_number(each, "index").value_or(-1);
    if (bit >= 0 && bit <= NamedBit::highest)
      parameter.bits.push_back({static_cast<unsigned>(bit), json_text(each, "description")});
  }
  // A float with named values, such as a rate that can be "Disabled", takes others too.
  parameter.has_only_named_values = !parameter.values.empty() && parameter.bits.empty() &&
                                    !parameter.min && !parameter.max &&
                                    json_text(entry, "type") != "Float";
  return parameter;
}

void write_described_parameter(base::JsonWriter& json, const ParameterDescription& parameter,
                               bool is_integer) {
  json.begin_object()
      .member("name", parameter.name)
      .member("type", is_integer ? "Int32" : "Float")
      .member("shortDesc", parameter.title);
  if (!parameter.description.empty()) json.member("longDesc", parameter.description);
  if (!parameter.unit.empty()) json.member("units", parameter.unit);
  if (parameter.min) json.member("min", parameter.min);
  if (parameter.max) json.member("max", parameter.max);
  if (parameter.default_value) json.member("default", parameter.default_value);
  if (parameter.needs_reboot) json.member("rebootRequired", true);
  if (parameter.is_measured) json.member("volatile", true);
  if (!parameter.values.empty()) {
    json.key("values").begin_array();
    for (const auto& [value, name] : parameter.values)
      json.begin_object().member("value", value).member("description", name).end_object();
    json.end_array();
  }
  if (!parameter.bits.empty()) {
    json.key("bitmask").begin_array();
    for (const auto& [bit, name] : parameter.bits)
      json.begin_object().member("index", bit).member("description", name).end_object();
    json.end_array();
  }
  json.end_object();
}

}  // namespace

Result<ParameterCatalogue> ParameterCatalogue::read_metadata(std::string_view file) {
  const auto json = parse_metadata_json(file);
  if (!json) return fail(json.error());
  if (!json_member(*json, "parameters").is_array())
    return fail(ErrorCode::invalid_data, "the parameter metadata has no list 'parameters'");
  std::vector<ParameterDescription> descriptions;
  for (const nlohmann::json& entry : json_elements(*json, "parameters")) {
    if (!json_text(entry, "name").empty()) descriptions.push_back(read_described_parameter(entry));
  }
  return ParameterCatalogue(Firmware::unknown, std::move(descriptions));
}

std::string ParameterCatalogue::write_metadata(std::span<const std::string> integers) const {
  std::string text;
  base::JsonWriter json(text);
  json.begin_object().member("version", 1).key("parameters").begin_array();
  for (const ParameterDescription& each : descriptions_)
    write_described_parameter(json, each, std::ranges::count(integers, each.name) > 0);
  json.end_array().end_object();
  return text;
}

}  // namespace mavloom::autopilot
