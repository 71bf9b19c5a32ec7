// The part of `Router` that picks the outputs for a frame that has been admitted.

#include <algorithm>

#include "mavloom/messages/heartbeat.hpp"
#include "route/routed_frame.hpp"
#include "schedule/message_kinds.hpp"

namespace mavloom::route {
namespace {

bool forwards(const Link& link, wire::MessageId id) {
  return link.policy.forward &&
         (link.policy.forward_heartbeats || id != msg::Heartbeat::message_spec.id);
}

bool may_hold_autopilot(const Port& port) {
  return port.leads_to_autopilot || (port.link->kind == LinkKind::serial && !port.leads_to_ground);
}

// Whether they are different links of one group.
bool are_redundant(const Link& a, const Link& b) {
  return a.group != nullptr && a.group == b.group && &a != &b;
}

}  // namespace

void Router::broadcast(RoutedFrame& routed) {
  const Link& origin = *routed.from.link;
  for (const auto& link : links_) {
    if ((link.get() == &origin && origin.policy.isolate) || are_redundant(*link, origin)) continue;
    if (link->group != nullptr && link.get() != &origin) {
      offer_to_group(*link->group, routed);
      continue;
    }
    for (const auto& port : link->ports) {
      if (!port->dormant) offer(*port, routed);
    }
  }
}

bool Router::find_targets(const RoutedFrame& routed) {
  const wire::Address target = routed.frame.target();
  targets_.clear();
  routes_.append_ports(target, routed.now, targets_);
  if (targets_.empty() && policy_.reach_unheard_components) {
    routes_.append_ports({target.system, 0}, routed.now, targets_);
  }
  const bool has_route = !targets_.empty();
  if (policy_.sniffer_system != 0) {
    routes_.append_ports({policy_.sniffer_system, 0}, routed.now, targets_);
  }
  return has_route;
}

void Router::send_to_target(RoutedFrame& routed) {
  const Link& origin = *routed.from.link;
  const bool has_route = find_targets(routed);
  for (Port* port : targets_) {
    if (are_redundant(*port->link, origin)) continue;
    if (port->link->group != nullptr && port->link != &origin) {
      offer_to_group(*port->link->group, routed);
    } else {
      offer(*port, routed);
    }
  }
  if (origin.policy.ends_here) return;
  for (const auto& link : links_) {
    if (link->last_offer == routed.number || link->ports.empty()) continue;
    count_frame(link->out, has_route ? DropReason::routed_elsewhere : DropReason::no_route,
                routed.frame, routed.now);
  }
}

bool Router::offer(Port& port, RoutedFrame& routed) {
  if (port.last_offer == routed.number) return false;
  if (routed.from.link->policy.ends_here && port.link->kind != LinkKind::local) return false;
  port.last_offer = port.link->last_offer = routed.number;

  OptionalDrop drop_reason = reason_to_refuse(port, routed);
  if (!drop_reason) drop_reason = port.output->deliver(routed.frame, *routed.from.link, routed.now);
  count_frame(port.link->out, drop_reason, routed.frame, routed.now);
  if (drop_reason) {
    routed.refusal = std::max(routed.refusal, *drop_reason);
  } else {
    routed.delivered = true;
    if (port.link->group != nullptr) port.link->group->note_sent(routed.frame, routed.now);
  }
  return !drop_reason;
}

OptionalDrop Router::reason_to_refuse(const Port& port, const RoutedFrame& routed) const {
  const Link& origin = *routed.from.link;
  const Link& link = *port.link;
  const wire::MessageId id = routed.frame.id();
  const bool is_forwarding = origin.kind != LinkKind::local && link.kind != LinkKind::local;

  if (is_forwarding && (!forwards(origin, id) || !forwards(link, id))) {
    return DropReason::not_forwarded;
  }
  if (schedule::is_radio_report(id) && may_hold_autopilot(port)) return DropReason::radio_status;
  if (link.policy.wait_for_peer && !port.has_spoken) return DropReason::waiting_for_peer;
  if (!link.policy.out.passes(routed.frame)) return DropReason::filtered;
  if (is_forwarding && hears_source(port, routed)) return DropReason::source_is_there;
  if (origin.kind == LinkKind::replay && !may_hear_replay(port, routed.frame, routed.now)) {
    return DropReason::replay;
  }
  return std::nullopt;
}

bool Router::hears_source(const Port& port, const RoutedFrame& routed) const {
  const ComponentRoutes* source = routed.source;
  if (source == nullptr) return false;
  // Two stations left at their default id are two senders, and should still hear each other.
  if (source->is_on_ground && source->alternations > 1) return false;
  return std::any_of(source->routes.begin(), source->routes.end(), [&](const Route& route) {
    return (route.port == &port || are_redundant(*route.port->link, *port.link)) &&
           !route.is_doubtful && routes_.is_live(route, routed.now);
  });
}

}  // namespace mavloom::route
