#include "route/route_table.hpp"

#include <algorithm>
#include <utility>

namespace mavloom::route {
namespace {

const Route& newest_route(const Ways& ways) {
  return *std::max_element(
      ways.routes.begin(), ways.routes.end(),
      [](const Route& a, const Route& b) { return a.last_heard < b.last_heard; });
}

}  // namespace

const Ways* RouteTable::find(wire::Address address) const {
  const auto system = systems_.find(address.system);
  if (system == systems_.end()) return nullptr;
  for (const Ways& ways : system->second) {
    if (ways.address == address) return &ways;
  }
  return nullptr;
}

Ways* RouteTable::find_mutable(wire::Address address) { return const_cast<Ways*>(find(address)); }

Route* RouteTable::learn(Ways*& ways, wire::Address source, Port& port, Instant now) {
  ways = find_mutable(source);
  if (ways != nullptr) {
    for (Route& route : ways->routes) {
      if (route.port != &port) continue;
      route.last_heard = now;
      route.is_doubtful = false;
      return &route;
    }
  }
  const bool has_room = make_room(port, now);
  ways = find_mutable(source);
  if (!has_room) return nullptr;
  if (ways == nullptr) ways = &systems_[source.system].emplace_back(Ways{.address = source});
  ++size_;
  port.heard.push_back(source);
  return &ways->routes.emplace_back(Route{.port = &port, .last_heard = now});
}

void RouteTable::learn_from_copy(wire::Address source, Port& port, Instant heard) {
  Ways* ways = find_mutable(source);
  const auto is_sure = [&](const Route& route) {
    return route.port == &port && !route.is_doubtful && is_live(route, heard);
  };
  if (ways != nullptr && std::ranges::any_of(ways->routes, is_sure)) return;
  if (Route* route = learn(ways, source, port, heard)) route->is_doubtful = true;
}

bool RouteTable::make_room(const Port& port, Instant now) {
  const auto has_room = [&] {
    return size_ < max_routes && port.heard.size() < max_routes_per_port;
  };
  if (has_room() || now < next_purge_) return has_room();
  next_purge_ = now + std::chrono::seconds(1);

  // An autopilot's last known way is kept: it is how a command reaches a vehicle gone quiet.
  std::vector<std::pair<wire::Address, Port*>> expired;
  for (const auto& [system, components] : systems_) {
    for (const Ways& ways : components) {
      const Route* kept = ways.address.component == 1 ? &newest_route(ways) : nullptr;
      for (const Route& route : ways.routes) {
        if (!is_live(route, now) && &route != kept) expired.emplace_back(ways.address, route.port);
      }
    }
  }
  for (const auto& [address, owner] : expired) erase(address, *owner);
  return has_room();
}

void RouteTable::erase(wire::Address address, Port& port) {
  Ways& ways = *find_mutable(address);
  size_ -= std::erase_if(ways.routes, [&](const Route& route) { return route.port == &port; });
  std::erase(port.heard, address);
  if (ways.newest == &port) ways.newest = nullptr;
  std::erase_if(systems_[address.system], [](const Ways& each) { return each.routes.empty(); });
}

void RouteTable::forget(Port& port) {
  for (const wire::Address address : std::exchange(port.heard, {})) erase(address, port);
}

void RouteTable::append_ports(wire::Address target, Instant now, std::vector<Port*>& ports) const {
  const auto system = systems_.find(target.system);
  if (system == systems_.end()) return;
  for (const Ways& ways : system->second) {
    if (!target.includes(ways.address)) continue;
    const std::size_t before = ports.size();
    for (const Route& route : ways.routes) {
      if (is_live(route, now)) ports.push_back(route.port);
    }
    if (ports.size() > before) continue;
    // Stations often share an id, and those that fell silent together are all still there.
    const Route& newest = newest_route(ways);
    for (const Route& route : ways.routes) {
      if (route.last_heard == newest.last_heard ||
          (ways.is_on_ground && is_live(route, newest.last_heard)))
        ports.push_back(route.port);
    }
  }
}

bool RouteTable::is_last_known_way(const Port& port) const {
  return std::any_of(port.heard.begin(), port.heard.end(), [&](wire::Address address) {
    const Ways& ways = *find(address);
    const Instant latest = newest_route(ways).last_heard;
    return std::ranges::any_of(ways.routes, [&](const Route& route) {
      return route.port == &port && route.last_heard == latest;
    });
  });
}

}  // namespace mavloom::route
