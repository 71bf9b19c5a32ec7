// The part of `Group` that deals with requests and their answers.

#include <algorithm>
#include <map>

#include "mavloom/autopilot/sender.hpp"
#include "route/groups/group.hpp"

namespace mavloom::route {
namespace {

// A request is not sent again once it is this old: its sender may have changed its mind.
constexpr Duration second_try_life = std::chrono::milliseconds(4500);
constexpr std::size_t max_second_tries = 256;
constexpr std::size_t max_arrived_writes = 4096;

}  // namespace

bool Group::is_on_ground(std::uint32_t system) const {
  const auto found = systems_.find(system);
  if (found != systems_.end() && found->second.autopilot) return false;
  return autopilot::is_ground_system(system) ||
         (found != systems_.end() && found->second.has_station);
}

void Group::note_role(System& system, wire::Frame frame) {
  const auto heartbeat = frame.as<msg::Heartbeat>();
  if (!heartbeat) return;
  const autopilot::Role role = autopilot::role_of(frame.source().system, *heartbeat);
  // Only the type GCS marks a station here. A device on the vehicle may have the generic type, and
  // writes to it must be steered.
  system.has_station |= heartbeat->type == msg::MavType::gcs;
  if (role == autopilot::Role::autopilot) system.autopilot = heartbeat;
}

bool Group::steers(wire::Frame frame) const {
  if (members_.size() < 2) return false;
  if (const std::uint32_t target = frame.target().system; target != 0) {
    return !is_on_ground(target) && request_in(frame, {});
  }
  // An autopilot's broadcasts are reports and not requests, as is everything sent to a group that
  // has only stations behind it.
  if (autopilot::is_autopilot_address(frame.source()) || !request_in(frame, {})) return false;
  return systems_.empty() ||
         !std::ranges::all_of(systems_, [&](const auto& each) { return is_on_ground(each.first); });
}

Dispatcher::Members Group::member_ids() const {
  Dispatcher::Members ids;
  ids.reserve(members_.size());
  for (const Link* link : members_) ids.push_back(link->member);
  return ids;
}

const Link& Group::link_of(MemberId member) const {
  return **std::ranges::find(members_, member, &Link::member);
}

DropReason Group::steer(wire::Frame frame, std::uint32_t sender, const Send& send, Instant now) {
  // A broadcast is dispatched for each vehicle, but goes up any one link only once.
  std::map<MemberId, bool> taken;
  const Dispatcher::Send send_once = [&](MemberId member) {
    const auto [found, is_new] = taken.try_emplace(member);
    if (is_new) found->second = send(link_of(member));
    return found->second;
  };
  DropReason reason = DropReason::other_uplink;
  const auto send_to = [&](std::uint32_t id, System& system) {
    const std::optional<Request> request =
        request_in(frame, system.autopilot.value_or(msg::Heartbeat{}));
    if (!request) return;
    using enum Dispatcher::Outcome;
    const auto outcome =
        system.dispatcher.dispatch(*request, member_ids(), frame.is_signed(), send_once, now);
    if (outcome == refused) reason = DropReason::in_doubt;
    second_tries_.erase({id, request->subject});
    const bool is_kept = outcome == sent_first || (outcome == sent && request->is_recovery);
    if (!is_kept || (second_tries_.size() >= max_second_tries && !request->is_recovery)) return;
    const Instant due = outcome == sent_first ? now + Dispatcher::retry_delay : never;
    second_tries_[{id, request->subject}] = {wire::FrameBuffer(frame), sender, now, due,
                                             request->is_recovery};
    deadline_ = std::min(deadline_, due);
  };

  const std::uint32_t target = frame.target().system;
  bool has_vehicle = false;
  for (auto& [id, system] : systems_) {
    if (target != 0 ? id != target : is_on_ground(id)) continue;
    has_vehicle = true;
    send_to(id, system);
  }
  if (!has_vehicle) send_to(target, unheard_);
  return reason;
}

void Group::try_again(Instant now, const SendAgain& send) {
  deadline_ = never;
  for (auto each = second_tries_.begin(); each != second_tries_.end();) {
    const auto [system, subject] = each->first;
    SecondTry& waiting = each->second;
    const auto found = systems_.find(system);
    if (waiting.due <= now) {
      const auto send_up = [&](MemberId member) {
        return send(link_of(member), waiting.frame.frame(), waiting.sender);
      };
      const bool must_wait = found != systems_.end() && found->second.dispatcher.try_again(
                                                            subject, member_ids(), send_up, now) ==
                                                            Dispatcher::Outcome::not_yet;
      const Instant next = now + Dispatcher::retry_delay;
      waiting.due = must_wait && next - waiting.first_sent <= second_try_life ? next : never;
    }
    deadline_ = std::min(deadline_, waiting.due);
    // A return or landing is kept for as long as an earlier write may still arrive and undo it.
    const bool is_kept =
        waiting.is_recovery && now - waiting.first_sent < OpenRequests::max_transit_time;
    each = waiting.due != never || is_kept ? std::next(each) : second_tries_.erase(each);
  }
}

OptionalDrop Group::judge_exchange(System& system, const Link& link, wire::Frame frame,
                                   Instant now) {
  if (is_on_ground(frame.source().system)) return judge_arriving_write(system, link, frame, now);
  const std::optional<Answer> answer = answer_in(frame);
  if (!answer) return std::nullopt;
  const OptionalDrop drop_reason = system.dispatcher.judge(*answer, link.member, now);
  if (system.dispatcher.is_recovery_undone(answer->subject)) {
    const auto recovery = second_tries_.find({frame.source().system, answer->subject});
    if (recovery != second_tries_.end()) deadline_ = recovery->second.due = now;
  }
  return drop_reason;
}

// Drops a station's write that was sent before one that another link has already brought. This runs
// on the vehicle's side, as the router on the ground may send everything up every link.
OptionalDrop Group::judge_arriving_write(System& system, const Link& link, wire::Frame frame,
                                         Instant now) {
  const std::optional<Request> request = request_in(frame, {});
  if (!request ||
      (request->kind != Request::Kind::write && request->kind != Request::Kind::setpoint))
    return std::nullopt;
  const Duration lag = system.dispatcher.downlinks().lag(link.member, now).value_or(Duration{});
  const std::pair key(frame.target().system, request->subject);
  const auto last = arrived_writes_.find(key);
  if (last != arrived_writes_.end() && last->second.member != link.member &&
      now - lag < last->second.arrived_at) {
    return DropReason::stale;
  }
  if (last == arrived_writes_.end() && arrived_writes_.size() >= max_arrived_writes) {
    arrived_writes_.erase(std::ranges::min_element(
        arrived_writes_, {}, [](const auto& each) { return each.second.arrived_at; }));
  }
  arrived_writes_[key] = {now, link.member};
  return std::nullopt;
}

}  // namespace mavloom::route
