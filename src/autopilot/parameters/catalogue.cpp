#include <algorithm>
#include <utility>

#include "mavloom/autopilot/parameter_catalogue.hpp"

namespace mavloom::autopilot {
namespace {

void widen_description(ParameterDescription& first, const ParameterDescription& second) {
  first.min = first.min && second.min ? std::min(first.min, second.min) : std::nullopt;
  first.max = first.max && second.max ? std::max(first.max, second.max) : std::nullopt;
  first.needs_reboot = first.needs_reboot || second.needs_reboot;
  first.has_only_named_values = first.has_only_named_values && first.values == second.values;
  // A name that stands for another number in the second description must not be used for either.
  if (first.values != second.values) {
    if (first.values.empty())
      first.values = second.values;
    else if (!second.values.empty())
      first.values.clear();
  }
  if (first.bits != second.bits) {
    if (first.bits.empty())
      first.bits = second.bits;
    else if (!second.bits.empty())
      first.bits.clear();
  }
}

}  // namespace

ParameterCatalogue::ParameterCatalogue(Firmware firmware,
                                       std::vector<ParameterDescription> descriptions)
    : firmware_(firmware) {
  std::vector<ParameterDescription*> order;
  order.reserve(descriptions.size());
  for (ParameterDescription& each : descriptions) order.push_back(&each);
  // The addresses keep descriptions of one name in the order in which they were given.
  std::ranges::sort(order, [](const ParameterDescription* a, const ParameterDescription* b) {
    return a->name != b->name ? a->name < b->name : a < b;
  });
  descriptions_.reserve(order.size());
  for (ParameterDescription* each : order) {
    if (each->name.empty()) continue;
    // No value could pass a range whose ends are swapped.
    if (each->min && each->max && *each->min > *each->max) each->min = each->max = std::nullopt;
    if (!descriptions_.empty() && descriptions_.back().name == each->name) {
      widen_description(descriptions_.back(), *each);
    } else {
      descriptions_.push_back(std::move(*each));
    }
  }
}

const ParameterDescription* ParameterCatalogue::find(std::string_view name) const {
  const auto found = std::ranges::partition_point(
      descriptions_, [&](const ParameterDescription& each) { return each.name < name; });
  return found != descriptions_.end() && found->name == name ? &*found : nullptr;
}

std::span<const PdefFirmware> pdef_firmwares() {
  static constexpr PdefFirmware firmwares[] = {{Firmware::copter, "copter", "ArduCopter"},
                                               {Firmware::plane, "plane", "ArduPlane"},
                                               {Firmware::rover, "rover", "Rover"},
                                               {Firmware::sub, "sub", "ArduSub"},
                                               {Firmware::tracker, "tracker", "AntennaTracker"},
                                               {Firmware::blimp, "blimp", "Blimp"}};
  return firmwares;
}

const PdefFirmware* find_pdef_firmware(Firmware firmware) {
  const std::span<const PdefFirmware> all = pdef_firmwares();
  const auto found = std::ranges::find(all, firmware, &PdefFirmware::firmware);
  return found == all.end() ? nullptr : &*found;
}

}  // namespace mavloom::autopilot
