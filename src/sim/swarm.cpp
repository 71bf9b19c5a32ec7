#include <cstdlib>
#include <utility>

#include "mavloom/link/scheme_traits.hpp"
#include "mavloom/sim/simulation.hpp"
#include "sim/internals.hpp"

namespace mavloom::sim {
namespace {

constexpr double swarm_spacing_m = 10;
constexpr int aircraft_per_row = 10;

bool is_listener(const node::LinkConfig& link) { return link::traits_of(link.transport).listens; }

SimulationOptions options_of_member(SimulationOptions options, unsigned index) {
  AircraftOptions& aircraft = options.aircraft;
  aircraft.address.system += index;
  aircraft.scenario.seed += index;
  if (aircraft.board_id) *aircraft.board_id += index;
  const std::div_t position = std::div(static_cast<int>(index), aircraft_per_row);
  const Place home =
      place_of(aircraft.home)
          .moved({position.quot * swarm_spacing_m, position.rem * swarm_spacing_m, 0});
  aircraft.home = {home.latitude, home.longitude, home.altitude};
  if (index == 0) return options;
  aircraft.on_text = {};
  options.on_notice = [notify = std::move(options.on_notice)](const node::Notice& notice) {
    if (notify && notice.level == node::Notice::Level::warning) notify(notice);
  };
  return options;
}

}  // namespace

bool has_room_for_swarm(const node::LinkConfig& link, unsigned count) {
  if (count <= 1) return true;
  if (link::traits_of(link.transport).is_serial) return false;
  return !is_listener(link) || std::uint64_t{link.transport.port} + count - 1 <= UINT16_MAX;
}

Result<std::vector<std::unique_ptr<Simulation>>> open_swarm(
    node::EventLoop& loop, const SimulationOptions& options,
    const std::vector<node::LinkConfig>& links, unsigned count) {
  if (count > 1 && std::uint64_t{options.aircraft.address.system} + count > 255)
    return fail(ErrorCode::invalid_argument, "a swarm's system ids must stay below 255");
  for (const node::LinkConfig& link : links) {
    if (!has_room_for_swarm(link, count))
      return fail(ErrorCode::invalid_argument,
                  link::to_string(link.transport) + " has no room for a swarm");
  }
  std::vector<std::unique_ptr<Simulation>> simulations;
  for (unsigned index = 0; index < count; ++index) {
    auto simulation = Simulation::open(loop, options_of_member(options, index));
    if (!simulation) return fail(simulation.error());
    for (node::LinkConfig link : links) {
      if (is_listener(link) && link.transport.port != 0) link.transport.port += index;
      if (const auto added = (*simulation)->hub().add_link(link); !added)
        return fail(added.error());
    }
    simulations.push_back(std::move(*simulation));
  }
  return simulations;
}

}  // namespace mavloom::sim
