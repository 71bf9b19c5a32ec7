#include "sim/link/parameters.hpp"

#include <algorithm>
#include <cmath>

#include "sim/link/packed_parameters.hpp"
#include "sim/link/parameter_metadata.hpp"
#include "sim/must.hpp"

namespace mavloom::sim {
namespace {

// In the order of `service::mission_types`.
constexpr std::array<std::string_view, 3> list_length_names = {"MIS_TOTAL", "FENCE_TOTAL",
                                                               "RALLY_TOTAL"};

// FENCE_TOTAL is of an older protocol, which counts a return point and the first vertex twice.
std::int32_t length_of(service::MissionType type, const autopilot::MissionItems& items) {
  constexpr std::int32_t fewest_vertices = 3;
  const auto length = static_cast<std::int32_t>(
      items.size() - std::ranges::count(items, msg::MavCmd::nav_fence_return_point,
                                        &autopilot::MissionItem::command));
  if (type != service::MissionType::fence) return length;
  return length < fewest_vertices ? 0 : length + 2;
}

}  // namespace

Parameters::Parameters(service::Host& host, Autopilot& autopilot, World& world,
                       service::MissionServer& missions)
    : autopilot_(autopilot),
      world_(world),
      missions_(missions),
      server_(host, {.encoding = autopilot.is_px4() ? service::ParameterEncoding::bytewise
                                                    : service::ParameterEncoding::cast,
                     .announces_hash = autopilot.is_px4(),
                     .on_changed = [this](const service::Parameter& changed) { use(changed); },
                     .imitates = family_of(autopilot.flight_stack())}) {
  for (const SettingName& each : setting_names(autopilot.flight_stack())) {
    declare(each.name, autopilot.settings.*each.value / each.scale, each.is_integer, {});
  }
  for (const FixedSetting& each : fixed_settings(autopilot.flight_stack()))
    declare(each.name, each.value, each.is_integer, {.read_only = true});
  declare(autopilot.is_px4() ? "MAV_SYS_ID" : "SYSID_THISMAV", host.address().system, true,
          {.read_only = true});
  if (!autopilot.is_px4()) {
    for (const std::string_view name : list_length_names) declare(name, 0, true, {.min = 0});
  }
  declare("SIM_WIND_SPD", world.mean_wind.length(), false, {.min = 0, .max = 40});
  declare("SIM_WIND_DIR", degrees(world.mean_wind.bearing()) + 180, false, {.min = 0, .max = 360});
  defaults_ = server_.all();
  server_.set_booted();
}

std::string Parameters::metadata() const {
  return autopilot_.is_px4() ? px4_parameter_metadata(defaults_) : "";
}

std::shared_ptr<service::Storage> Parameters::with_packed_list(
    std::shared_ptr<service::Storage> files) const {
  if (autopilot_.is_px4()) return files;
  return add_packed_parameters(std::move(files), [this] {
    service::PackedParameters list{server_.all()};
    for (const service::Parameter& each : defaults_) list.defaults.push_back(each.value);
    return list;
  });
}

void Parameters::declare(std::string_view name, double value, bool is_integer,
                         const service::ParameterRules& rules) {
  must(server_.declare(
      {std::string(name), is_integer ? service::ParameterValue(static_cast<std::int32_t>(value))
                                     : service::ParameterValue(static_cast<float>(value))},
      rules));
}

void Parameters::count_list(service::MissionType type) {
  if (autopilot_.is_px4()) return;
  must(server_.set(list_length_names.at(static_cast<std::size_t>(type)),
                   length_of(type, missions_.items(type))));
}

void Parameters::use(const service::Parameter& changed) {
  const double value = changed.value.number();
  for (const SettingName& each : setting_names(autopilot_.flight_stack())) {
    // As the real autopilots do, it stores any value, and limits it only where it is used.
    if (each.name == changed.name && !std::isnan(value))
      autopilot_.settings.*each.value = std::clamp(value, each.min, each.max) * each.scale;
  }
  for (const service::MissionType type : service::mission_types) {
    if (changed.name != list_length_names.at(static_cast<std::size_t>(type))) continue;
    // Writing a length truncates the list. A fence can only be cleared, by writing 0.
    if (type == service::MissionType::fence && value != 0) continue;
    autopilot::MissionItems items = missions_.items(type);
    items.resize(std::min(static_cast<std::size_t>(value), items.size()));
    if (!missions_.replace(type, items)) count_list(type);
  }
  if (!changed.name.starts_with("SIM_WIND_")) return;
  const auto number = [&](std::string_view name) { return server_.get(name)->number(); };
  world_.mean_wind =
      Rotation::about(down * radians(number("SIM_WIND_DIR")))({-number("SIM_WIND_SPD"), 0, 0});
}

}  // namespace mavloom::sim
