// The part of `Router` that keeps a replay from autopilots.

#include <algorithm>

#include "mavloom/autopilot/message_use.hpp"
#include "mavloom/autopilot/sender.hpp"
#include "route/router.hpp"

namespace mavloom::route {
namespace {

bool has_autopilot_peer(const Link& link) {
  return std::ranges::any_of(link.ports, [](const auto& port) { return port->leads_to_autopilot; });
}

bool is_known_route_to_autopilot(const Port& port) {
  const Link& link = *port.link;
  if (link.kind == LinkKind::local) {
    return std::ranges::any_of(port.heard, autopilot::is_autopilot_address);
  }
  if (port.leads_to_autopilot || link.group == nullptr) return port.leads_to_autopilot;
  return std::ranges::any_of(link.group->members(),
                             [](const Link* member) { return has_autopilot_peer(*member); });
}

// A station's heartbeat does not end the wait, as the peer may be a router with an autopilot behind
// it too.
bool is_being_identified(const Port& port, Instant now) {
  const LinkKind kind = port.link->kind;
  return (kind == LinkKind::network || kind == LinkKind::serial) &&
         now - port.connected < Router::time_to_identify;
}

}  // namespace

bool Router::may_hear_replay(const Port& port, wire::Frame frame, Instant now) {
  if (is_known_route_to_autopilot(port) || is_being_identified(port, now)) return false;
  if (port.leads_to_ground || port.link->kind == LinkKind::local) return true;
  // A peer that has not said what it is may be a station that only listens, or an autopilot.
  return port.link->kind != LinkKind::serial && frame.spec() != nullptr &&
         autopilot::use_of(*frame.spec()) != autopilot::MessageUse::sensor;
}

bool Router::is_identifying_peers(Instant now) const {
  return std::ranges::any_of(ports_by_serial_, [&](const auto& each) {
    return is_being_identified(*each.second, now) && !is_known_route_to_autopilot(*each.second);
  });
}

}  // namespace mavloom::route
