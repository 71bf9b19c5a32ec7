// A link's lag has three sources. The best is the sender's boot time in its messages. Without that,
// the delay between copies of one frame serves, unless the links come from separate ports. The
// round trip of a request gives an upper bound. A link that has just ended a silence is also taken
// to lag by that silence, until it is measured again.

#include "route/groups/downlinks.hpp"

#include <algorithm>
#include <utility>

#include "mavloom/messages/heartbeat.hpp"

namespace mavloom::route {
namespace {

// How long a gap counts as lag, if nothing measures the link meanwhile.
constexpr Duration gap_memory = std::chrono::seconds(3);
// How long a measurement is taken to hold.
constexpr Duration measurement_life = std::chrono::seconds(5);
// A link that carries only heartbeats is silent for up to this long without having turned late.
constexpr Duration longest_heartbeat_gap = std::chrono::milliseconds(1500);
constexpr Duration true_copy_memory = std::chrono::seconds(30);

}  // namespace

void Downlinks::hear(MemberId member, wire::Frame frame, Instant now) {
  Downlink& link = links_[member];
  if (now - link.last_heard > longest_heartbeat_gap) link.has_stayed_prompt = false;
  if (silence_of(link) >= tolerance) {
    link.gap = now - link.last_heard;
    link.gap_ended = now;
    link.last_copy_lag.reset();
  }
  for (auto& [id, other] : links_)
    other.others_heard_since = std::min(other.others_heard_since, now);
  link.others_heard_since = never;
  link.last_heard = last_heard_ = now;
  if (lag_of(link, now).value_or(Duration{}) < tolerance) link.last_prompt = now;
  if (frame.source().component == 1) compare_sequences(link, frame, now);
}

// Detects separate ports: one link brings a heartbeat under a sequence number that a live link used
// for another message.
void Downlinks::compare_sequences(Downlink& link, wire::Frame frame, Instant now) {
  const std::uint8_t sequence = frame.sequence();
  const bool is_heartbeat = frame.is<msg::Heartbeat>();
  link.other_messages[sequence] = !is_heartbeat;
  // The sequence numbers half a cycle back are forgotten. Several are cleared at once, as lost
  // frames would otherwise leave some set.
  constexpr unsigned half_turn = 128;
  constexpr unsigned forgotten_at_once = 8;
  for (unsigned i = 0; i < forgotten_at_once; ++i) {
    link.other_messages[static_cast<std::uint8_t>(sequence + half_turn + i)] = false;
  }
  if (!is_heartbeat || has_separate_ports_ || last_true_copy_ + true_copy_memory > now) return;
  const auto disagrees = [&](const auto& each) {
    return each.second.other_messages[sequence] && silence_of(each.second) < tolerance;
  };
  if (std::ranges::any_of(links_, disagrees)) note_separate_ports();
}

void Downlinks::note_separate_ports() {
  has_separate_ports_ = true;
  for (auto& [id, link] : links_) {
    if (std::exchange(link.last_copy_lag, std::nullopt) && !link.is_measured_by_clock)
      link.lag.reset();
  }
}

void Downlinks::set_lag(Downlink& link, Duration lag, Instant now) {
  link.lag = lag;
  link.measured_at = now;
  link.is_measured_by_clock = false;
  link.gap = {};
}

void Downlinks::measure_by_clock(MemberId member, Duration lag, Instant now) {
  Downlink& link = links_[member];
  set_lag(link, lag, now);
  link.is_measured_by_clock = link.has_clock = true;
}

void Downlinks::measure_by_copy(MemberId member, wire::Frame copy, std::optional<MemberId> first,
                                Instant first_seen, Instant now) {
  Downlink& link = links_[member];
  // A link's lag cannot rise without a gap, so these bytes come from another port and match by
  // chance.
  if (link.has_stayed_prompt && now - first_seen > longest_heartbeat_gap)
    return note_separate_ports();
  if (!copy.is<msg::Heartbeat>()) {
    has_separate_ports_ = false;
    last_true_copy_ = now;
  }
  // The same bytes recur when the sequence wraps. A recent measurement by clock therefore wins, and
  // the lag is the lesser of what the last two copies show.
  if (has_separate_ports_ ||
      (link.is_measured_by_clock && now - link.measured_at < measurement_life))
    return;
  const Duration lag = now - first_seen;
  const Duration agreed = std::min(lag, std::exchange(link.last_copy_lag, lag).value_or(lag));
  set_lag(link, agreed, now);

  const auto leader = first ? links_.find(*first) : links_.end();
  if (leader == links_.end() ||
      first_seen < std::max(leader->second.measured_at, leader->second.gap_ended))
    return;
  set_lag(leader->second, {}, first_seen);
  leader->second.last_copy_lag = Duration{};
}

void Downlinks::limit_lag(MemberId member, Duration round_trip, Instant now) {
  Downlink& link = links_[member];
  if (link.last_copy_lag && !link.is_measured_by_clock && link.lag > round_trip + tolerance)
    note_separate_ports();
  // A long round trip may be the uplink's fault, so it only lowers a lag, and sets an unknown one
  // only if it is short.
  if (round_trip < lag_of(link, now).value_or(tolerance)) set_lag(link, round_trip / 2, now);
}

std::optional<Duration> Downlinks::lag_of(const Downlink& link, Instant now) {
  if (link.gap == Duration{} || now - link.gap_ended >= gap_memory) return link.lag;
  return std::max(link.gap, link.lag.value_or(Duration{}));
}

std::optional<Duration> Downlinks::lag(MemberId member, Instant now) const {
  const auto found = links_.find(member);
  return found == links_.end() ? std::nullopt : lag_of(found->second, now);
}

bool Downlinks::is_lag_reliable(MemberId member, Instant now) const {
  const Downlink& link = links_.at(member);
  return link.lag &&
         (link.has_clock || link.has_stayed_prompt || last_true_copy_ + true_copy_memory > now);
}

bool Downlinks::is_prompt_by_clock(MemberId member, Instant now) const {
  const Downlink& link = links_.at(member);
  return link.is_measured_by_clock && now - link.measured_at < measurement_life &&
         lag_of(link, now) < tolerance;
}

Duration Downlinks::least_live_lag(Instant now) const {
  std::optional<Duration> least;
  for (const auto& [id, link] : links_) {
    if (silence_of(link) >= tolerance) continue;
    const Duration lag = lag_of(link, now).value_or(Duration{});
    least = std::min(lag, least.value_or(lag));
  }
  return least.value_or(Duration{});
}

// Silence runs from the other links' first frame to their latest, and not to the present, so that a
// link that carries only heartbeats may lose one.
Duration Downlinks::silence_of(const Downlink& link) const {
  const bool is_between_heartbeats = link.has_stayed_prompt && !link.has_clock &&
                                     last_heard_ - link.last_heard <= longest_heartbeat_gap;
  return link.others_heard_since == never || is_between_heartbeats
             ? Duration{}
             : last_heard_ - link.others_heard_since;
}

Duration Downlinks::silence(MemberId member) const {
  const auto found = links_.find(member);
  return found == links_.end() ? Duration::max() : silence_of(found->second);
}

Instant Downlinks::last_heard(MemberId member) const {
  const auto found = links_.find(member);
  return found == links_.end() ? Instant{} : found->second.last_heard;
}

Instant Downlinks::last_prompt(MemberId member) const {
  const auto found = links_.find(member);
  return found == links_.end() ? Instant{} : found->second.last_prompt;
}

bool Downlinks::was_alone(MemberId member, Instant left_at, Instant now) const {
  const Duration own_lag = lag(member, now).value_or(Duration::max());
  return std::ranges::all_of(links_, [&](const auto& each) {
    const auto& [id, other] = each;
    return id == member || lag_of(other, now).value_or(Duration{}) >= own_lag ||
           (silence_of(other) >= tolerance && other.last_heard <= left_at);
  });
}

bool Downlinks::is_behind_by_copies(MemberId member, Instant now) const {
  const Downlink& link = links_.at(member);
  if (!link.lag || link.is_measured_by_clock || now - link.measured_at >= measurement_life)
    return false;
  const Instant left_at = now - *link.lag;
  return std::ranges::any_of(links_, [&](const auto& each) {
    const Downlink& other = each.second;
    return other.lag && *other.lag + tolerance < *link.lag &&
           other.last_heard - *other.lag > left_at;
  });
}

}  // namespace mavloom::route
