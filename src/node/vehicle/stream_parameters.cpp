#include <fmt/core.h>

#include <tuple>

#include "mavloom/node/vehicle_parameters.hpp"
#include "node/shaping/stream_modes.hpp"

namespace mavloom::node {

Result<> StreamParameters::add(const std::vector<LinkId>& links) {
  const std::size_t number = added_++;
  for (const schedule::StreamGroup& group : schedule::ardupilot_groups()) {
    const Setting setting{fmt::format("MAV{}_{}", number + 1, group.parameter),
                          fmt::format("SR{}_{}", number, group.parameter), &group, links};
    // These are 32-bit integers, since PX4's stations know no other kind.
    for (const std::string& name : {setting.name, setting.old_name}) {
      Result<> declared =
          server_.declare({name, std::int32_t{-1}}, {.min = -1, .max = max_stream_hz});
      if (!declared) return declared;
    }
    settings_.push_back(setting);
    if (const double hz = server_.get(setting.name)->number(); hz >= 0) apply(setting, hz);
  }
  return {};
}

void StreamParameters::on_changed(const service::Parameter& parameter) {
  for (const Setting& setting : settings_) {
    if (parameter.name != setting.name && parameter.name != setting.old_name) continue;
    apply(setting, parameter.value.number());
    // This cannot fail: both names are declared, with one type.
    std::ignore = server_.set(parameter.name == setting.name ? setting.old_name : setting.name,
                              parameter.value);
  }
}

void StreamParameters::apply(const Setting& setting, double hz) {
  for (const wire::MessageId id : members_of(*setting.group)) {
    for (const LinkId link : setting.links) {
      vehicle_.set_rate(link, id, hz < 0 ? std::nullopt : std::optional(hz));
    }
  }
}

}  // namespace mavloom::node
