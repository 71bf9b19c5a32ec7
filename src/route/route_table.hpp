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
  /// Only copies of frames from elsewhere have come this way, so it may be an echo.
  bool is_doubtful = false;
};

/// The ways to one component.
struct ComponentRoutes {
  wire::Address address;
  std::vector<Route> routes;
  bool is_on_ground = false;
  /// How often in a row it has spoken on a port that is not redundant with the one before.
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

  /// The route to `source` through `port`, made fresh. Null if the table is full of live routes,
  /// which are never pushed out.
  Route* learn(ComponentRoutes*& component, wire::Address source, Port& port, Instant now);

  /// A doubtful route, as old as the frame that was copied, unless there is a live one.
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
