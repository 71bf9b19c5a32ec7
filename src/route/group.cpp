#include "route/group.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "wire/address_text.hpp"

namespace mavloom::route {
namespace {

constexpr std::size_t remembered_copies = 65536;

// What a frame says, without the sequence number and signature, which differ from port to port.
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
      passed_(remembered_copies) {}

void Group::add(const Link& link) { members_.push_back(&link); }

void Group::remove(const Link& link) {
  const std::size_t position = position_of(link);
  for (auto& [address, paths] : sources_) paths.remove_member(position);
  const std::uint32_t lower_bits = (1U << position) - 1;
  passed_.change_marks(
      [&](std::uint32_t bits) { return (bits & lower_bits) | (bits >> 1U & ~lower_bits); });
  std::erase(members_, &link);
}

std::size_t Group::position_of(const Link& link) const {
  return std::find(members_.begin(), members_.end(), &link) - members_.begin();
}

bool Group::awaits_copy(const Link& link, std::uint64_t key, Instant now) {
  return unmatched(position_of(link), key, now - SourcePaths::max_lag) != nullptr;
}

Fate Group::admit(const Link& link, wire::Frame frame, std::uint64_t key, Instant now) {
  const std::size_t member = position_of(link);
  const std::uint32_t bit = 1U << member;
  SourcePaths* paths = paths_of(frame, now);
  if (paths != nullptr && paths->is_repeat(member, key, now)) return DropReason::duplicate;
  const bool is_copy = match(member, key, now - SourcePaths::max_lag);
  Fate fate;
  if (paths != nullptr) {
    const auto sample = schedule::as_state(frame);
    const SourcePaths::Arrival arrival{member, frame.id(), sample, is_copy, now};
    if (const auto change = paths->observe(arrival)) report(frame.source(), *change, now);
    if (!is_copy && sample) {
      fate = paths->judge(arrival);
    } else if (!is_copy && !paths->carries_copies(now)) {
      const std::uint64_t content = content_key(frame);
      if (match(member, content, now - paths->twin_window(member))) {
        fate = DropReason::duplicate;
      } else {
        passed_.add(content, now, bit);
      }
    }
  }
  if (is_copy) return DropReason::duplicate;
  if (!fate) passed_.add(key, now, bit);
  return fate;
}

// The oldest, since a link keeps its order and the same bytes recur when the sequence wraps.
Sightings::Sighting* Group::unmatched(std::size_t member, std::uint64_t key, Instant since) {
  Sightings::Sighting* oldest = nullptr;
  passed_.for_each(key, since, [&](Sightings::Sighting& sighting) {
    if ((sighting.mark >> member & 1U) != 0) return false;
    oldest = &sighting;
    return true;
  });
  return oldest;
}

bool Group::match(std::size_t member, std::uint64_t key, Instant since) {
  Sightings::Sighting* sighting = unmatched(member, key, since);
  if (sighting != nullptr) sighting->mark |= 1U << member;
  return sighting != nullptr;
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
  // Every component behind a link fails over with it. Once is enough to say so.
  if (change == last_reported_ && now - last_report_ < std::chrono::seconds(3)) return;
  last_reported_ = change;
  last_report_ = now;

  using Cause = SourcePaths::Change::Cause;
  const std::string id = wire::to_text(source);
  const std::string& from = members_[change.from]->name;
  const std::string& to = members_[change.to]->name;
  if (change.cause == Cause::reboot) {
    on_notice_({Notice::Kind::reboot, fmt::format("group {}: {} has rebooted", name_, id)});
  } else if (change.cause == Cause::recovered) {
    on_notice_({Notice::Kind::failback,
                fmt::format("group {}: failback from {} to {} for {}", name_, from, to, id)});
  } else {
    on_notice_(
        {Notice::Kind::failover,
         fmt::format("group {}: failover from {} to {} for {}: {} {}", name_, from, to, id, from,
                     change.cause == Cause::silent ? "has fallen silent" : "lags behind")});
  }
}

}  // namespace mavloom::route
