// The part of `Group` that judges arriving frames. `admit` asks, in this order:
// 1. Is it a byte-for-byte copy of a frame that another member carried? Then it is dropped, and its
//    delay measures this member's lag.
// 2. Is it a state sample? Then `SourcePaths` passes it if it is new.
// 3. Otherwise it is an event. It is dropped if another port has just said the same, or if it is an
//    answer that would mislead a client (group_requests.cpp).

#include "route/groups/group.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "mavloom/autopilot/sender.hpp"
#include "mavloom/messages/param_value.hpp"
#include "mavloom/wire/address_text.hpp"

namespace mavloom::route {
namespace {

constexpr std::size_t remembered_copies = 65536;
constexpr std::size_t remembered_sent_frames = 16384;

// The same failover within this time is not reported again.
constexpr Duration same_change_window = std::chrono::seconds(3);

// A hash of the frame's content without its sequence number and signature, which differ from port
// to port.
std::uint64_t content_key(wire::Frame frame) {
  wire::Bytes payload = frame.payload();
  while (!payload.empty() && payload.back() == 0) payload = payload.first(payload.size() - 1);
  const wire::Address source = frame.source();
  const std::uint64_t kind =
      std::uint64_t{source.system} << 32U | frame.id() << 8U | source.component;
  return fingerprint(payload) ^ (kind * 0x9E3779B97F4A7C15);
}

}  // namespace

Group::Group(std::string name, std::uint32_t serial, std::function<void(const Notice&)> on_notice)
    : name_(std::move(name)),
      serial_(serial),
      on_notice_(std::move(on_notice)),
      passed_(remembered_copies),
      sent_(remembered_sent_frames) {}

void Group::add(Link& link) {
  link.member = ++last_member_;
  members_.push_back(&link);
}

void Group::remove(const Link& link) {
  const std::size_t position = position_of(link);
  for (auto& [address, paths] : sources_) paths.remove_member(position);
  for (auto& [id, system] : systems_) system.dispatcher.forget(link.member);
  const std::uint32_t lower_bits = (1U << position) - 1;
  passed_.change_marks(
      [&](std::uint32_t bits) { return (bits & lower_bits) | (bits >> 1U & ~lower_bits); });
  std::erase(members_, &link);
}

std::size_t Group::position_of(const Link& link) const {
  return std::find(members_.begin(), members_.end(), &link) - members_.begin();
}

bool Group::awaits_copy(const Link& link, std::uint64_t key, Instant now) {
  return unmatched(position_of(link), key, now - OpenRequests::max_transit_time) != nullptr;
}

void Group::note_sent(wire::Frame frame, Instant now) {
  if (autopilot::is_ground_system(frame.source().system))
    sent_.add(fingerprint(frame.bytes()), now, 0);
}

bool Group::is_echo(std::uint64_t key, Instant now) {
  bool was_sent = false;
  sent_.for_each(key, now - 2 * OpenRequests::max_transit_time, [&](const RecentFrames::Entry&) {
    was_sent = true;
    return false;
  });
  return was_sent;
}

OptionalDrop Group::admit(const Link& link, wire::Frame frame, std::uint64_t key, Instant now) {
  const std::size_t member = position_of(link);
  SourcePaths* paths = paths_of(frame, now);
  if (paths != nullptr && paths->is_repeat(member, key, now)) return DropReason::duplicate;
  System* system = hear(link, frame, now);
  const auto sample = schedule::as_state(frame);
  // Separate ports send identical bytes when one's counter reaches a number that the other has
  // used. A sample that its clock shows to be fresh is therefore matched only against very recent
  // frames.
  const bool is_fresh_sample = sample && paths != nullptr && system != nullptr &&
                               !paths->carries_copies(now) &&
                               system->dispatcher.downlinks().is_prompt_by_clock(link.member, now);
  const Duration memory =
      is_fresh_sample ? Downlinks::tolerance * 2 : OpenRequests::max_transit_time;
  const bool is_copy = match_copy(system, member, frame, unmatched(member, key, now - memory), now);
  OptionalDrop drop_reason;
  if (paths != nullptr && system != nullptr) {
    Downlinks& downlinks = system->dispatcher.downlinks();
    const SourcePaths::Arrival arrival{member, frame.id(), sample, is_copy, now};
    if (const auto change = paths->observe(arrival)) report(frame.source(), *change, now);
    if (const auto lag = paths->clock_lag(member, now))
      downlinks.measure_by_clock(link.member, *lag, now);
    if (!is_copy && sample) {
      drop_reason = downlinks.is_behind_by_copies(link.member, now) ? DropReason::stale
                                                                    : paths->judge(arrival);
    } else if (!is_copy) {
      drop_reason = judge_event(*system, *paths, link, frame, now);
    }
  }
  if (is_copy) return DropReason::duplicate;
  // An event is remembered even if it was dropped, so that its copy is not taken for the answer to
  // another try.
  if (!drop_reason || (!sample && drop_reason != DropReason::duplicate))
    passed_.add(key, now, 1U << member);
  return drop_reason;
}

Group::System* Group::hear(const Link& link, wire::Frame frame, Instant now) {
  if (frame.spec() == nullptr && !systems_.contains(frame.source().system)) return nullptr;
  System& system = systems_[frame.source().system];
  system.dispatcher.downlinks().hear(link.member, frame, now);
  note_role(system, frame);
  return &system;
}

bool Group::match_copy(System* system, std::size_t member, wire::Frame frame,
                       RecentFrames::Entry* entry, Instant now) {
  if (entry == nullptr) return false;
  if (system != nullptr) {
    std::optional<MemberId> first;
    if (std::has_single_bit(entry->mark)) first = members_[std::countr_zero(entry->mark)]->member;
    system->dispatcher.downlinks().measure_by_copy(members_[member]->member, frame, first,
                                                   passed_.time_of(*entry), now);
  }
  entry->mark |= 1U << member;
  return true;
}

// Decides on a frame that is no state sample and no copy.
OptionalDrop Group::judge_event(System& system, SourcePaths& paths, const Link& link,
                                wire::Frame frame, Instant now) {
  if (paths.carries_copies(now)) return judge_exchange(system, link, frame, now);
  const std::size_t member = position_of(link);
  const std::uint64_t content = content_key(frame);
  // An autopilot echoes a parameter on all its ports, and an unmeasured link may be as late as any.
  const bool may_be_late =
      frame.is<msg::ParamValue>() && !system.dispatcher.downlinks().lag(link.member, now);
  const Duration window =
      may_be_late ? OpenRequests::max_transit_time : paths.duplicate_window(member);
  if (match(member, content, now - window)) return DropReason::duplicate;
  const OptionalDrop drop_reason = judge_exchange(system, link, frame, now);
  if (drop_reason != DropReason::stale) passed_.add(content, now, 1U << member);
  return drop_reason;
}

// The oldest entry of `key` that `member` has yet to carry. A link keeps its order, so that is the
// match when the same bytes recur after the sequence wraps.
RecentFrames::Entry* Group::unmatched(std::size_t member, std::uint64_t key, Instant since) {
  RecentFrames::Entry* oldest = nullptr;
  passed_.for_each(key, since, [&](RecentFrames::Entry& entry) {
    if ((entry.mark >> member & 1U) != 0) return false;
    oldest = &entry;
    return true;
  });
  return oldest;
}

bool Group::match(std::size_t member, std::uint64_t key, Instant since) {
  RecentFrames::Entry* entry = unmatched(member, key, since);
  if (entry != nullptr) entry->mark |= 1U << member;
  return entry != nullptr;
}

SourcePaths* Group::paths_of(wire::Frame frame, Instant now) {
  if (const auto found = sources_.find(frame.source()); found != sources_.end())
    return &found->second;
  if (frame.spec() == nullptr) return nullptr;
  if (sources_.size() >= max_sources && now >= next_purge_) {
    next_purge_ = now + std::chrono::seconds(1);
    std::erase_if(sources_, [&](const auto& each) { return each.second.is_forgotten(now); });
  }
  return sources_.size() < max_sources ? &sources_[frame.source()] : nullptr;
}

void Group::report(wire::Address source, const SourcePaths::Change& change, Instant now) {
  // All the components behind a link fail over together, so the same change is reported only once.
  if (change == last_reported_ && now - last_report_ < same_change_window) return;
  last_reported_ = change;
  last_report_ = now;

  using Reason = SourcePaths::Change::Reason;
  const std::string id = wire::to_text(source);
  const std::string& from = members_[change.from]->name;
  const std::string& to = members_[change.to]->name;
  if (change.cause == Reason::reboot) {
    on_notice_({Notice::Kind::reboot, fmt::format("group {}: {} has rebooted", name_, id)});
  } else if (change.cause == Reason::recovered) {
    on_notice_({Notice::Kind::failback,
                fmt::format("group {}: failback from {} to {} for {}", name_, from, to, id)});
  } else {
    on_notice_(
        {Notice::Kind::failover,
         fmt::format("group {}: failover from {} to {} for {}: {} {}", name_, from, to, id, from,
                     change.cause == Reason::silent ? "has fallen silent" : "lags behind")});
  }
}

}  // namespace mavloom::route
