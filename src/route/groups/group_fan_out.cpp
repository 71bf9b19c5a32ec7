// The part of `Router` that offers a frame to the links of a group.

#include <algorithm>
#include <cstdint>
#include <utility>

#include "route/routed_frame.hpp"

namespace mavloom::route {

// Visits the ports of `member` that have a route to the target. If none has, it visits all that are
// not dormant, because a link whose downlink has failed may still carry frames up.
template <class Visit>
void Router::for_each_port_through(const Link& member, const RoutedFrame& routed, Visit visit) {
  const auto leads_to_target = [&](const auto& port) {
    return std::ranges::find(targets_, port.get()) != targets_.end();
  };
  const bool has_route =
      routed.frame.target().system != 0 && std::ranges::any_of(member.ports, leads_to_target);
  for (const auto& port : member.ports) {
    if (has_route ? leads_to_target(port) : !port->dormant) visit(*port);
  }
}

void Router::offer_to_group(Group& group, RoutedFrame& routed) {
  if (std::exchange(group.last_offer, routed.number) == routed.number) return;
  const auto send = [&](const Link& member) {
    bool is_taken = false;
    for_each_port_through(member, routed, [&](Port& port) { is_taken |= offer(port, routed); });
    return is_taken;
  };
  if (!group.steers(routed.frame)) {
    for (const Link* member : group.members()) send(*member);
    return;
  }
  const DropReason reason = group.steer(routed.frame, routed.from.serial, send, routed.now);
  for (const Link* member : group.members()) {
    for_each_port_through(*member, routed, [&](Port& port) {
      if (std::exchange(port.last_offer, routed.number) == routed.number) return;
      port.link->last_offer = routed.number;
      count_frame(port.link->out, reason, routed.frame, routed.now);
    });
  }
  if (reason == DropReason::in_doubt) routed.refusal = reason;
  plan_second_tries(group);
}

void Router::plan_second_tries(const Group& group) {
  if (group.deadline() >= deadline_) return;
  deadline_ = group.deadline();
  host_.wake_at(deadline_);
}

void Router::on_deadline(Instant now) {
  deadline_ = never;
  for (auto& [name, group] : groups_) {
    group.try_again(now, [&](const Link& member, wire::Frame frame, std::uint32_t sender) {
      const auto from = ports_by_serial_.find(sender);
      if (from == ports_by_serial_.end()) return false;
      RoutedFrame routed{.from = *from->second,
                         .frame = frame,
                         .now = now,
                         .number = ++last_frame_number_,
                         .source = routes_.find(frame.source())};
      find_targets(routed);
      for_each_port_through(member, routed, [&](Port& port) { offer(port, routed); });
      return routed.delivered;
    });
    plan_second_tries(group);
  }
}

}  // namespace mavloom::route
