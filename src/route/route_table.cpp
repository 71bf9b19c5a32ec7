#include "route/route_table.hpp"

#include <algorithm>
#include <utility>

namespace mavloom::route {
namespace {

const Route& newest_route(const ComponentRoutes& component) {
  return *std::max_element(
      component.routes.begin(), component.routes.end(),
      [](const Route& a, const Route& b) { return a.last_heard < b.last_heard; });
}

}  // namespace

const ComponentRoutes* RouteTable::find(wire::Address address) const {
  const auto system = systems_.find(address.system);
  if (system == systems_.end()) return nullptr;
  for (const ComponentRoutes& component : system->second) {
    if (component.address == address) return &component;
  }
  return nullptr;
}

ComponentRoutes* RouteTable::find_mutable(wire::Address address) {
  return const_cast<ComponentRoutes*>(find(address));
}

Route* RouteTable::learn(ComponentRoutes*& component, wire::Address source, Port& port,
                         Instant now) {
  component = find_mutable(source);
  if (component != nullptr) {
    for (Route& route : component->routes) {
      if (route.port != &port) continue;
      route.last_heard = now;
      route.is_doubtful = false;
      return &route;
    }
  }
  const bool has_room = make_room(port, now);
  component = find_mutable(source);
  if (!has_room) return nullptr;
  if (component == nullptr)
    component = &systems_[source.system].emplace_back(ComponentRoutes{.address = source});
  ++size_;
  port.heard.push_back(source);
  return &component->routes.emplace_back(Route{.port = &port, .last_heard = now});
}

void RouteTable::learn_from_copy(wire::Address source, Port& port, Instant heard) {
  ComponentRoutes* component = find_mutable(source);
  const auto is_sure = [&](const Route& route) {
    return route.port == &port && !route.is_doubtful && is_live(route, heard);
  };
  if (component != nullptr && std::ranges::any_of(component->routes, is_sure)) return;
  if (Route* route = learn(component, source, port, heard)) route->is_doubtful = true;
}

bool RouteTable::make_room(const Port& port, Instant now) {
  const auto has_room = [&] {
    return size_ < max_routes && port.heard.size() < max_routes_per_port;
  };
  if (has_room() || now < next_purge_) return has_room();
  next_purge_ = now + std::chrono::seconds(1);

  // An autopilot's last known route is kept, so that a command can still reach a silent vehicle.
  std::vector<std::pair<wire::Address, Port*>> expired;
  for (const auto& [system, components] : systems_) {
    for (const ComponentRoutes& component : components) {
      const Route* kept = component.address.component == 1 ? &newest_route(component) : nullptr;
      for (const Route& route : component.routes) {
        if (!is_live(route, now) && &route != kept)
          expired.emplace_back(component.address, route.port);
      }
    }
  }
  for (const auto& [address, owner] : expired) erase(address, *owner);
  return has_room();
}

void RouteTable::erase(wire::Address address, Port& port) {
  ComponentRoutes& component = *find_mutable(address);
  size_ -= std::erase_if(component.routes, [&](const Route& route) { return route.port == &port; });
  std::erase(port.heard, address);
  if (component.newest == &port) component.newest = nullptr;
  std::erase_if(systems_[address.system],
                [](const ComponentRoutes& each) { return each.routes.empty(); });
}

void RouteTable::forget(Port& port) {
  for (const wire::Address address : std::exchange(port.heard, {})) erase(address, port);
}

void RouteTable::append_ports(wire::Address target, Instant now, std::vector<Port*>& ports) const {
  const auto system = systems_.find(target.system);
  if (system == systems_.end()) return;
  for (const ComponentRoutes& component : system->second) {
    if (!target.includes(component.address)) continue;
    const std::size_t before = ports.size();
    for (const Route& route : component.routes) {
      if (is_live(route, now)) ports.push_back(route.port);
    }
    if (ports.size() > before) continue;
    // With no live route, the last known one is used. Stations often share an id, so for a station
    // all the routes that were live at that time are used.
    const Route& newest = newest_route(component);
    for (const Route& route : component.routes) {
      if (route.last_heard == newest.last_heard ||
          (component.is_on_ground && is_live(route, newest.last_heard)))
        ports.push_back(route.port);
    }
  }
}

bool RouteTable::is_last_known_route(const Port& port) const {
  return std::any_of(port.heard.begin(), port.heard.end(), [&](wire::Address address) {
    const ComponentRoutes& component = *find(address);
    const Instant latest = newest_route(component).last_heard;
    return std::ranges::any_of(component.routes, [&](const Route& route) {
      return route.port == &port && route.last_heard == latest;
    });
  });
}

}  // namespace mavloom::route
