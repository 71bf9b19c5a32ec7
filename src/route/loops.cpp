// The part of `Router` that tells a frame in a loop from one that its sender merely repeats.
//
// Each frame is remembered for `loop_memory`, with the port or group that it came from. The same
// bytes from another origin are a loop, unless a restarted client explains them. The same bytes
// from the same origin are a repeat, unless the frame is already suspected of looping.

#include <fmt/core.h>

#include <algorithm>

#include "mavloom/wire/address_text.hpp"
#include "route/routed_frame.hpp"

namespace mavloom::route {
namespace {

// No client restarts faster than this, so a broadcast that a new peer repeats sooner is in a loop.
constexpr Duration least_restart_time = std::chrono::milliseconds(250);

}  // namespace

RecentFrames::Entry* Router::find_recent(std::uint64_t key, Instant now) {
  RecentFrames::Entry* last = nullptr;
  const Instant since = now - std::max(loop_memory, policy_.deduplication_period);
  recent_frames_.for_each(key, since, [&](RecentFrames::Entry& entry) {
    last = &entry;
    return false;
  });
  return last;
}

Router::Recurrence Router::judge_recurrence(Port& from, wire::Frame frame,
                                            RecentFrames::Entry& first, Instant now) {
  const std::uint32_t origin = first.mark & ~loop_suspect_bit;
  if (origin == origin_of(from)) {
    // A sender may repeat itself, and does when its sequence wraps.
    if (first.mark == origin || from.link->group != nullptr || continues_sequence(from, frame)) {
      return Recurrence::harmless;
    }
    warn_of_loop(origin, from, frame.source(), now);
    return Recurrence::loop;
  }

  const auto found = ports_by_serial_.find(origin);
  const Port* port = found == ports_by_serial_.end() ? nullptr : found->second;
  const auto is_origin = [&](const auto& each) { return each.second.serial() == origin; };
  if (port == nullptr && std::ranges::none_of(groups_, is_origin)) return Recurrence::harmless;

  // A client that restarts comes back as a new peer, and sends the same bytes as before. Another
  // router that has just closed a loop looks the same, so the frame passes, but as a suspect.
  const Instant first_time = recent_frames_.time_of(first);
  const bool is_newcomer = port != nullptr && port->link == from.link && from.opened >= first_time;
  if (is_newcomer && (frame.target().system != 0 || now - first_time >= least_restart_time)) {
    return Recurrence::suspect;
  }
  // The copy still teaches a route: two stations with one id may send identical frames, and both
  // need their replies.
  const ComponentRoutes* component = routes_.find(frame.source());
  if (component != nullptr && (is_newcomer || component->is_on_ground)) {
    routes_.learn_from_copy(frame.source(), from, first_time);
  }
  first.mark |= loop_suspect_bit;
  warn_of_loop(origin, from, frame.source(), now);
  return Recurrence::loop;
}

bool Router::continues_sequence(const Port& from, wire::Frame frame) const {
  const ComponentRoutes* component = routes_.find(frame.source());
  return component != nullptr && std::ranges::any_of(component->routes, [&](const Route& route) {
           return route.port == &from && route.id_clash.expects(frame.sequence());
         });
}

void Router::warn_of_loop(std::uint32_t first, const Port& from, wire::Address source,
                          Instant now) {
  const std::uint32_t second = origin_of(from);
  if (!should_notify(Notice::Kind::loop, std::min(first, second), std::max(first, second), now))
    return;
  if (first == second) {
    return host_.on_notice(
        {Notice::Kind::loop,
         fmt::format("frames from {} come round to it again, and are dropped: a loop",
                     from.label)});
  }
  std::string label;
  if (const auto port = ports_by_serial_.find(first); port != ports_by_serial_.end()) {
    label = port->second->label;
  }
  for (const auto& [name, group] : groups_) {
    if (group.serial() == first) label = "group " + name;
  }
  host_.on_notice(
      {Notice::Kind::loop,
       fmt::format("frames from {} arrive again on {}, and are dropped there as duplicates: "
                   "a loop or an echo, or two components with the same id, {}. If both lead "
                   "to the same systems, put them in one group",
                   label, from.label, wire::to_text(source))});
}

}  // namespace mavloom::route
