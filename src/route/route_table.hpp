#pragma once

#include <cstddef>
#include <cstdint>
#include <unordered_map>
#include <vector>

#include "route/topology.hpp"
#include "schedule/id_clash_detector.hpp"

namespace mavloom::route {

struct Route {
  Port* port = nullptr;
  Instant last_heard;
  schedule::IdClashDetector id_clash;
  /// Only copies of frames from other ports have come this way, so the port may merely echo them.
  bool is_doubtful = false;
};

/// The routes to one component.
struct ComponentRoutes {
  wire::Address address;
  std::vector<Route> routes;
  bool is_on_ground = false;
  /// How many times in a row its frames have changed ports, other than within one group.
  unsigned alternations = 0;
  Instant last_alternation;
  Port* newest = nullptr;
};

/// Where each component was heard.
class RouteTable {
 public:
  static constexpr std::size_t max_routes = 16384;
  static constexpr std::size_t max_routes_per_port = 4096;

  void set_timeout(Duration timeout) { timeout_ = timeout; }

  /// Creates or refreshes the route to `source` through `port`, and points `component` at all the
  /// routes of `source`. Returns null if the table is full of live routes, which are never evicted.
  Route* learn(ComponentRoutes*& component, wire::Address source, Port& port, Instant now);

  /// Adds a doubtful route, dated at `heard`, unless `port` already has a live one that is not
  /// doubtful.
  void learn_from_copy(wire::Address source, Port& port, Instant heard);

  void forget(Port& port);

  const ComponentRoutes* find(wire::Address address) const;

  /// Appends the ports that lead to `target`, whose component may be 0 for all.
  void append_ports(wire::Address target, Instant now, std::vector<Port*>& ports) const;

  bool is_live(const Route& route, Instant now) const { return now - route.last_heard < timeout_; }

  /// Whether some component was heard on `port`, and nowhere else since.
  bool is_last_known_route(const Port& port) const;

 private:
  ComponentRoutes* find_mutable(wire::Address address);
  bool make_room(const Port& port, Instant now);
  void erase(wire::Address address, Port& port);

  Duration timeout_{};
  std::unordered_map<std::uint32_t, std::vector<ComponentRoutes>> systems_;
  std::size_t size_ = 0;
  Instant next_purge_;
};

}  // namespace mavloom::route
