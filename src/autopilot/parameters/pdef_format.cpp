// ArduPilot's apm.pdef.xml has a group of parameters for each firmware under <vehicles>, and the
// groups that they share under <libraries>. Today's files describe one firmware, and old ones all.

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <pugixml.hpp>

#include "mavloom/autopilot/parameter_catalogue.hpp"
#include "mavloom/base/encoding.hpp"
#include "mavloom/base/text.hpp"

namespace mavloom::autopilot {
namespace {

std::optional<double> pdef_number(std::string_view text) {
  text = base::trim(text);
  if (text.starts_with('+')) text.remove_prefix(1);
  return base::parse_number(text);
}

std::string_view pdef_field(pugi::xml_node param, const char* name) {
  return base::trim(param.find_child_by_attribute("field", "name", name).child_value());
}

bool is_pdef_flag_set(pugi::xml_node param, const char* name) {
  const std::string_view text = pdef_field(param, name);
  return text == "1" || base::equal_ignoring_case(text, "true");
}

// The field is "0:Roll,1:Pitch". Only newer files repeat it as elements.
std::vector<NamedBit> read_pdef_bits(std::string_view field) {
  std::vector<NamedBit> bits;
  for (const std::string_view item : base::split(field, ',')) {
    const std::size_t colon = item.find(':');
    const auto bit = base::integer_between(base::trim(item.substr(0, colon)), 0, NamedBit::highest);
    if (!bit || colon == std::string_view::npos) continue;
    bits.push_back({static_cast<unsigned>(*bit), std::string(base::trim(item.substr(colon + 1)))});
  }
  return bits;
}

ParameterDescription read_pdef_param(pugi::xml_node param) {
  // A firmware's own parameters are named like "ArduCopter:RTL_ALT".
  const std::string_view name = param.attribute("name").value();
  ParameterDescription parameter{
      .name = std::string(base::trim(name.substr(name.rfind(':') + 1))),
      .title = param.attribute("humanName").value(),
      .description = param.attribute("documentation").value(),
      .unit = std::string(pdef_field(param, "Units")),
      .bits = read_pdef_bits(pdef_field(param, "Bitmask")),
      .needs_reboot = is_pdef_flag_set(param, "RebootRequired"),
      .is_measured = is_pdef_flag_set(param, "Calibration") || is_pdef_flag_set(param, "Volatile")};
  const std::string_view range = pdef_field(param, "Range");
  if (const std::size_t blank = range.find_first_of(" \t"); blank != std::string_view::npos) {
    parameter.min = pdef_number(range.substr(0, blank));
    parameter.max = pdef_number(range.substr(blank));
  }
  for (const pugi::xml_node value : param.child("values").children("value")) {
    if (const auto code = pdef_number(value.attribute("code").value()))
      parameter.values.push_back({*code, std::string(base::trim(value.child_value()))});
  }
  if (!parameter.bits.empty()) return parameter;
  for (const pugi::xml_node bit : param.child("bitmask").children("bit")) {
    if (const auto code =
            base::integer_between(bit.attribute("code").value(), 0, NamedBit::highest))
      parameter.bits.push_back({static_cast<unsigned>(*code), bit.child_value()});
  }
  return parameter;
}

void read_pdef_group(pugi::xml_node group, std::vector<ParameterDescription>& into) {
  for (const pugi::xml_node param : group.children("param")) {
    if (!param.attribute("name").empty()) into.push_back(read_pdef_param(param));
  }
}

Firmware firmware_of_pdef_group(std::string_view name) {
  if (name == "APMrover2") return Firmware::rover;  // This was Rover's name before 4.1.
  for (const PdefFirmware& each : pdef_firmwares()) {
    if (name == each.title || base::equal_ignoring_case(name, each.keyword)) return each.firmware;
  }
  return Firmware::unknown;
}

}  // namespace

Result<std::vector<ParameterCatalogue>> ParameterCatalogue::read_pdef(std::string_view file) {
  if (file.size() > max_pdef_bytes) {
    return fail(ErrorCode::limit_exceeded,
                fmt::format("it is larger than the limit of {} MiB", max_pdef_bytes >> 20U));
  }
  const std::string text = base::normalize_text(file);
  pugi::xml_document document;
  const auto parsed =
      document.load_buffer(text.data(), text.size(), pugi::parse_default, pugi::encoding_utf8);
  if (!parsed) {
    const std::string_view before(text.data(), std::min<std::size_t>(parsed.offset, text.size()));
    return fail(ErrorCode::invalid_data,
                fmt::format("line {}: malformed XML: {}", std::ranges::count(before, '\n') + 1,
                            base::to_lower(parsed.description())));
  }
  const pugi::xml_node root = document.document_element();
  if (std::string_view(root.name()) != "paramfile") {
    return fail(ErrorCode::invalid_data,
                fmt::format("not an apm.pdef.xml: the root element is <{:.40}>, not <paramfile>",
                            root.name()));
  }
  std::map<Firmware, std::vector<ParameterDescription>> described;
  for (const pugi::xml_node group : root.child("vehicles").children("parameters")) {
    const Firmware firmware = firmware_of_pdef_group(group.attribute("name").value());
    if (firmware != Firmware::unknown) read_pdef_group(group, described[firmware]);
  }
  if (described.empty()) {
    return fail(ErrorCode::unsupported,
                "it names none of ArduPilot's vehicles, such as ArduCopter, under <vehicles>");
  }
  std::vector<ParameterCatalogue> catalogues;
  for (auto& [firmware, descriptions] : described) {
    for (const pugi::xml_node group : root.child("libraries").children("parameters"))
      read_pdef_group(group, descriptions);
    catalogues.emplace_back(firmware, std::move(descriptions));
  }
  return catalogues;
}

}  // namespace mavloom::autopilot
