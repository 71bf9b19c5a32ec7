#include "mavloom/autopilot/parameter_catalogue.hpp"
#include "mavloom/node/described_parameter.hpp"
#include "targets.hpp"

namespace mavloom::fuzz {
namespace {

void use_parameter_catalogue(const autopilot::ParameterCatalogue& catalogue) {
  for (const autopilot::ParameterDescription& each : catalogue.all()) {
    require(catalogue.find(each.name) == &each, "a description is found by its name");
    require(!each.default_value || each.allows(*each.default_value), "a default is allowed");
    for (const auto& [value, name] : each.values) {
      require(each.allows(value), "a named value is allowed");
      (void)each.value_named(name);
    }
    for (const auto& [bit, name] : each.bits) {
      require(bit <= autopilot::NamedBit::highest, "a bit fits a parameter");
      (void)each.value_named(name + "|" + name);
    }
    const std::string text = node::to_text({each.name, each.max, each.min, each});
    require(text.find('\x1B') == std::string::npos, "a description cannot command a terminal");
  }
}

}  // namespace

void parameter_metadata(wire::Bytes input) {
  const auto catalogue = autopilot::ParameterCatalogue::read_metadata(text_of(input));
  if (!catalogue) return require(!catalogue.error().message.empty(), "a refusal has a cause");
  use_parameter_catalogue(*catalogue);
  const auto again = autopilot::ParameterCatalogue::read_metadata(catalogue->write_metadata({}));
  require(again ? again->all().size() == catalogue->all().size()
                : again.error().code == ErrorCode::limit_exceeded,
          "metadata reads back");
}

void pdef_xml(wire::Bytes input) {
  const auto catalogues = autopilot::ParameterCatalogue::read_pdef(text_of(input));
  if (!catalogues) return require(!catalogues.error().message.empty(), "a refusal has a cause");
  for (const autopilot::ParameterCatalogue& each : *catalogues) {
    require(autopilot::find_pdef_firmware(each.firmware()) != nullptr, "its firmware is known");
    use_parameter_catalogue(each);
  }
}

}  // namespace mavloom::fuzz
