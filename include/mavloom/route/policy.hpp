#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "mavloom/base/time.hpp"
#include "mavloom/wire/frame.hpp"

namespace mavloom::route {

/// An id passes if `allow` is empty or holds it, and `block` does not.
struct IdFilter {
  std::vector<std::uint32_t> allow;
  std::vector<std::uint32_t> block;

  bool passes(std::uint32_t id) const;
  friend bool operator==(const IdFilter&, const IdFilter&) = default;
};

/// A frame passes if its message, source system and source component all do.
struct Filter {
  IdFilter messages;
  IdFilter systems;
  IdFilter components;

  bool passes(wire::Frame frame) const;
  friend bool operator==(const Filter&, const Filter&) = default;
};

/// What may pass over one link.
struct LinkPolicy {
  /// Links with the same group name are redundant paths to the same systems. Empty means no group.
  std::string group;
  /// The link only watches: nothing that arrives on it goes anywhere.
  bool readonly = false;
  /// The link's peers do not get each other's broadcasts.
  bool isolate = false;
  /// If false, the link talks only with this program's own components.
  bool forward = true;
  /// If false, heartbeats are not forwarded to or from the link.
  bool forward_heartbeats = true;
  /// Nothing is sent to a peer before a valid frame has come from it.
  bool wait_for_peer = false;
  Filter in;
  Filter out;
  /// This program is the reader of what arrives, as an inspector is. Frames are offered to no other
  /// link, and count as delivered.
  bool ends_here = false;
  /// Equal frames are all taken, and none is remembered. It saves time where nothing can loop, as
  /// on a hub's only link.
  bool keeps_copies = false;

  friend bool operator==(const LinkPolicy&, const LinkPolicy&) = default;
};

/// The routing settings that apply to all links.
struct RoutingPolicy {
  /// A route expires this long after its last frame, unless it is the last one known to its target.
  Duration route_timeout = std::chrono::seconds(5);
  /// If true, a frame for a component that was never heard goes wherever its system was heard.
  bool reach_unheard_components = true;
  /// A frame identical to one this recent is dropped, even from the same peer.
  Duration deduplication_period{};
  /// Peers on which this system was heard also get frames addressed to others. 0 for none.
  std::uint32_t sniffer_system = 0;

  friend bool operator==(const RoutingPolicy&, const RoutingPolicy&) = default;
};

}  // namespace mavloom::route
