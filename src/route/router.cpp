// `Router::route` takes a frame through three steps. `admit` applies the link's policy, drops loops
// and duplicates, learns the sender's route, and lets the link's group judge the frame. `broadcast`
// or `send_to_target` (fan_out.cpp) then offers it to the outputs. Last, the result is counted in
// the link's account.

#include "route/router.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "mavloom/autopilot/sender.hpp"
#include "mavloom/messages/heartbeat.hpp"
#include "mavloom/messages/setup_signing.hpp"
#include "mavloom/wire/address_text.hpp"
#include "route/routed_frame.hpp"
#include "schedule/message_kinds.hpp"

namespace mavloom::route {
namespace {

// A loop brings a frame back soon, while a deduplication period may be long.
constexpr std::size_t frames_remembered_for_loops = 16384;
constexpr std::size_t frames_remembered_for_deduplication = 32768;
constexpr Duration notice_interval = std::chrono::seconds(60);
constexpr std::size_t max_notices_per_interval = 64;
constexpr unsigned alternations_of_a_clash = 3;

// Notes whether an autopilot or a station is behind the port. That matters even if the link's
// options refuse its frames.
void note_role(Port& port, wire::Frame frame) {
  const auto heartbeat = frame.as<msg::Heartbeat>();
  if (!heartbeat) return;
  const autopilot::Role role = autopilot::role_of(frame.source().system, *heartbeat);
  port.leads_to_ground |= role == autopilot::Role::ground;
  port.leads_to_autopilot |= role == autopilot::Role::autopilot;
}

}  // namespace

Router::Router(Host host) : host_(std::move(host)), recent_frames_(frames_remembered_for_loops) {
  set_policy({});
}

void Router::set_policy(const RoutingPolicy& policy) {
  policy_ = policy;
  const std::size_t remembered = policy.deduplication_period > Duration{}
                                     ? frames_remembered_for_deduplication
                                     : frames_remembered_for_loops;
  if (recent_frames_.capacity() != remembered) recent_frames_ = RecentFrames(remembered);
  routes_.set_timeout(policy.route_timeout);
}

Link& Router::add_link(std::string name, LinkKind kind, LinkPolicy policy) {
  Link& link = *links_.emplace_back(std::make_unique<Link>(
      Link{.name = std::move(name), .kind = kind, .policy = std::move(policy)}));
  if (const std::string& group = link.policy.group; !group.empty()) {
    link.group = &groups_.try_emplace(group, group, ++last_serial_, host_.on_notice).first->second;
    link.group->add(link);
  }
  return link;
}

void Router::remove_link(Link& link) {
  while (!link.ports.empty()) remove_port(*link.ports.back());
  if (link.group != nullptr) {
    link.group->remove(link);
    if (link.group->members().empty()) groups_.erase(link.policy.group);
  }
  std::erase_if(links_, [&](const auto& each) { return each.get() == &link; });
}

Port& Router::add_port(Link& link, Output& output, std::string label, Instant now) {
  Port& port = *link.ports.emplace_back(std::make_unique<Port>(Port{.link = &link,
                                                                    .output = &output,
                                                                    .label = std::move(label),
                                                                    .serial = ++last_serial_,
                                                                    .opened = now,
                                                                    .connected = now}));
  ports_by_serial_[port.serial] = &port;
  return port;
}

void Router::remove_port(Port& port) {
  routes_.forget(port);
  ports_by_serial_.erase(port.serial);
  std::erase_if(port.link->ports, [&](const auto& each) { return each.get() == &port; });
}

void Router::reconnect(Port& port, Instant now) {
  port.connected = now;
  // Another device may have taken the station's place.
  port.leads_to_ground = false;
}

void Router::add_route(Port& port, wire::Address address, Instant now) {
  ComponentRoutes* component = nullptr;
  routes_.learn(component, address, port, now);
}

OptionalDrop Router::route(Port& from, wire::Frame frame, Instant now) {
  RoutedFrame routed{.from = from, .frame = frame, .now = now, .number = ++last_frame_number_};
  OptionalDrop drop_reason = admit(routed);
  if (!drop_reason) {
    from.last_offer = from.link->last_offer = routed.number;
    if (frame.target().system == 0) {
      broadcast(routed);
    } else {
      send_to_target(routed);
    }
    if (!routed.delivered && !from.link->policy.ends_here) drop_reason = routed.refusal;
  }
  if (drop_reason) warn_of_lost_write(routed, *drop_reason);
  count_frame(from.link->in, drop_reason, frame, now);
  return drop_reason;
}

OptionalDrop Router::route_to(Port& from, Port& to, wire::Frame frame, Instant now) {
  RoutedFrame routed{.from = from, .frame = frame, .now = now, .number = ++last_frame_number_};
  Group* group = to.link->group;
  if (group != nullptr && frame.target().system != 0 && group->steers(frame)) {
    // A client names the peer on which it found the vehicle, which may be the late one.
    find_targets(routed);
    offer_to_group(*group, routed);
  } else {
    offer(to, routed);
  }
  const OptionalDrop drop_reason = routed.delivered ? OptionalDrop() : routed.refusal;
  if (drop_reason == DropReason::in_doubt) warn_of_lost_write(routed, *drop_reason);
  count_frame(from.link->in, drop_reason, frame, now);
  return drop_reason;
}

DropReason Router::refuse(Port& from, wire::Frame frame, DropReason reason, Instant now) {
  note_role(from, frame);
  if (reason == DropReason::replayed) {
    const std::uint64_t key = fingerprint(frame.bytes());
    Group* group = from.link->group;
    RecentFrames::Entry* first = find_recent(key, now);
    if (group != nullptr && group->awaits_copy(*from.link, key, now)) {
      group->admit(*from.link, frame, key, now);
      add_route(from, frame.source(), now);
      from.has_spoken = true;
      reason = DropReason::duplicate;
    } else if (first != nullptr && judge_recurrence(from, frame, *first, now) == Recurrence::loop) {
      reason = DropReason::duplicate;
    }
  }
  count_frame(from.link->in, reason, frame, now);
  return reason;
}

OptionalDrop Router::admit(RoutedFrame& routed) {
  Port& from = routed.from;
  const Link& link = *from.link;
  const wire::Frame frame = routed.frame;
  from.has_spoken |= frame.spec() != nullptr;
  note_role(from, frame);
  if (link.policy.readonly) return DropReason::readonly;
  if (frame.id() == msg::SetupSigning::message_spec.id && link.kind != LinkKind::local) {
    return DropReason::setup_signing;
  }
  if (!link.policy.in.passes(frame)) return DropReason::filtered;

  const std::uint64_t key = fingerprint(frame.bytes());
  if (link.group != nullptr && link.group->is_echo(key, routed.now)) return DropReason::duplicate;
  RecentFrames::Entry* first = link.policy.keeps_copies ? nullptr : find_recent(key, routed.now);
  const Recurrence recurrence = first != nullptr && link.kind != LinkKind::local
                                    ? judge_recurrence(from, frame, *first, routed.now)
                                    : Recurrence::harmless;
  if (recurrence == Recurrence::loop) return DropReason::duplicate;
  OptionalDrop drop_reason;
  if (first != nullptr &&
      routed.now - recent_frames_.time_of(*first) < policy_.deduplication_period) {
    drop_reason = DropReason::duplicate;
  } else if (!link.policy.keeps_copies) {
    recent_frames_.add(
        key, routed.now,
        origin_of(from) | (recurrence == Recurrence::suspect ? loop_suspect_bit : 0));
  }
  // A radio's report teaches no route: every radio uses 51/68, and reports only on its own link.
  if (schedule::is_radio_report(frame.id())) return drop_reason;

  learn(routed);
  if (link.group != nullptr) {
    if (const OptionalDrop verdict = link.group->admit(link, frame, key, routed.now))
      drop_reason = verdict;
    plan_second_tries(*link.group);
  }
  return drop_reason;
}

void Router::learn(RoutedFrame& routed) {
  const wire::Frame frame = routed.frame;
  if (frame.spec() == nullptr) {
    routed.source = routes_.find(frame.source());
    return;
  }
  ComponentRoutes* component = nullptr;
  Route* route = routes_.learn(component, frame.source(), routed.from, routed.now);
  routed.source = component;
  if (route == nullptr) {
    if (should_notify(Notice::Kind::limit, 0, 0, routed.now)) {
      host_.on_notice(
          {Notice::Kind::limit,
           fmt::format("new senders on {} get no route: the limit is {} routes, {} a peer",
                       routed.from.label, RouteTable::max_routes,
                       RouteTable::max_routes_per_port)});
    }
    return;
  }
  if (const auto heartbeat = frame.as<msg::Heartbeat>()) {
    component->is_on_ground =
        autopilot::role_of(frame.source().system, *heartbeat) == autopilot::Role::ground;
  } else if (!component->is_on_ground && autopilot::is_autopilot_address(frame.source())) {
    routed.from.leads_to_autopilot = true;
  }
  watch_for_clash(*component, *route, routed);
}

void Router::watch_for_clash(ComponentRoutes& component, Route& route, const RoutedFrame& routed) {
  const Port& from = routed.from;
  const Port* before = std::exchange(component.newest, &routed.from);
  const bool id_clash = route.id_clash.observe(routed.frame) && from.link->kind != LinkKind::local;
  const bool alternated = before != nullptr && origin_of(*before) != origin_of(from);
  if (alternated) {
    if (routed.now - component.last_alternation > policy_.route_timeout) component.alternations = 0;
    ++component.alternations;
    component.last_alternation = routed.now;
  }
  const bool on_two_ports = alternated && component.alternations >= alternations_of_a_clash;
  if (!id_clash && !on_two_ports) return;
  if (!should_notify(Notice::Kind::id_clash, component.address.system, component.address.component,
                     routed.now)) {
    return;
  }
  const std::string id = wire::to_text(component.address);
  host_.on_notice(
      {Notice::Kind::id_clash,
       on_two_ports
           ? fmt::format("{} speaks on both {} and {}: give each component an id of its own, "
                         "or put redundant links in one group",
                         id, before->label, from.label)
           : fmt::format("two senders on {} use the id {}: give each an id of its own", from.label,
                         id)});
}

bool Router::should_notify(Notice::Kind kind, std::uint32_t first, std::uint32_t second,
                           Instant now) {
  const auto is_old = [&](const auto& each) { return now - each.second > notice_interval; };
  const auto last = recent_notices_.find({kind, first, second});
  if (last != recent_notices_.end() && !is_old(*last)) return false;
  std::erase_if(recent_notices_, is_old);
  return recent_notices_.size() < max_notices_per_interval &&
         recent_notices_.try_emplace({kind, first, second}, now).second;
}

}  // namespace mavloom::route
