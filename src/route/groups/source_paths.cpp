// One member is active for each sender. Another takes over when the active one falls silent, or
// when the sender's clock shows that it lags. A preferred member takes its place back once it has
// been steady for a while.
//
// `judge` drops a sample that is older than the last one delivered of its kind. If the links come
// from separate ports, it also drops a standby member's sample for as long as the active member
// carries that stream. A fall of the sender's clock is a reboot, which forgets all deliveries.

#include "route/groups/source_paths.hpp"

#include <algorithm>

namespace mavloom::route {
namespace {

using namespace std::chrono_literals;

constexpr Duration failover_silence = 500ms;
constexpr Duration link_jitter = 250ms;
constexpr Duration failover_lag = 500ms;
constexpr Duration failback_lag = 250ms;
constexpr Duration failback_steadiness = 3s;
// A sample this much older than the one before it on the same link shows that the clock has stepped
// back, as reordering does not reach so far.
constexpr Duration clock_step = 1s;
// A stream that the active link has not carried for this long is taken from the others.
constexpr Duration stream_gap = 2500ms;
constexpr Duration duplicate_margin = 2s;
constexpr Duration repeat_window = 500ms;
// An older reading of the clock is not extrapolated, because a simulator's clock may run at another
// pace.
constexpr Duration clock_freshness = 2s;
constexpr unsigned copies_to_be_sure = 3;
constexpr std::size_t max_kinds = 512;

}  // namespace

bool SourcePaths::is_repeat(std::size_t member, std::uint64_t key, Instant now) {
  if (paths_.size() <= member) paths_.resize(member + 1);
  Path& path = paths_[member];
  for (const auto& [earlier, time] : path.latest_frames) {
    if (earlier == key && now - time < repeat_window) return true;
  }
  path.latest_frames[path.frame_count++ % path.latest_frames.size()] = {key, now};
  return false;
}

std::optional<SourcePaths::Change> SourcePaths::observe(const Arrival& arrival) {
  if (paths_.size() <= arrival.member) paths_.resize(arrival.member + 1);
  Path& path = paths_[arrival.member];
  if (arrival.now - std::exchange(last_heard_, arrival.now) >= link_jitter) {
    previous_burst_began_ = std::exchange(burst_began_, arrival.now);
  }
  path.copies_in_a_row = arrival.is_copy ? path.copies_in_a_row + 1 : 0;
  if (path.copies_in_a_row >= copies_to_be_sure) copies_until_ = arrival.now + max_lag;

  const bool rebooted = arrival.sample && arrival.sample->time && follow_clock(path, arrival);
  follow_liveness(path, arrival.now);
  if (rebooted) {
    active_ = arrival.member;
    return Change{Change::Reason::reboot, arrival.member, arrival.member};
  }
  return choose_active(arrival);
}

// Returns whether this is the first sign of a reboot.
bool SourcePaths::follow_clock(Path& path, const Arrival& arrival) {
  const Instant now = arrival.now;
  const Duration time = *arrival.sample->time;
  const Kind kind{arrival.id, arrival.sample->instance};
  Duration fall{};
  if (path.times.size() < max_kinds || path.times.contains(kind)) {
    fall = std::exchange(path.times[kind], time) - time;
  }
  if (!arrival.sample->is_boot_time) {
    // This time may fall without a reboot, as when a GPS receiver loses its fix.
    if (fall > clock_step && arrival.member == active_) deliveries_.erase(kind);
    return false;
  }

  const bool fell = fall > max_lag || (fall > clock_step && time < max_lag);
  if (fell) {
    path.times = {{kind, time}};
    path.clock.reset();
  }
  path.clock_runs |= path.clock && time > path.clock->reading;
  if (!path.clock || time >= path.clock->reading) path.clock = Clock{time, now};

  // A link that was down before the reboot shows no fall of the clock, only a time too old to be
  // explained by lag.
  const bool far_behind = arrival.member == active_ && delivered_clock_ &&
                          delivered_clock_->reading - path.clock->reading > max_lag;
  if (!fell && !far_behind) return false;
  if (std::exchange(path.awaits_reboot, false) && now - rebooted_at_ < max_lag) return false;

  for (Path& other : paths_) other.awaits_reboot = &other != &path && other.clock;
  rebooted_at_ = now;
  deliveries_.clear();
  delivered_clock_ = path.clock;
  return true;
}

void SourcePaths::follow_liveness(Path& path, Instant now) {
  const Duration lag = lag_of(path, now);
  if (!path.was_heard || is_silent(path, now) || lag > failback_lag) path.steady_since = now;
  if (lag >= path.peak_lag || now - path.peak_lag_at > max_lag) {
    path.peak_lag = std::min(lag, max_lag);
    path.peak_lag_at = now;
  }
  // Silence is measured against the other links, so that a slow sender is never taken for a fault.
  for (Path& other : paths_) other.others_heard_since = std::min(other.others_heard_since, now);
  path.others_heard_since = never;
  path.was_heard = true;
}

bool SourcePaths::is_quiet_beside_others(const Path& path, Instant now) {
  return path.others_heard_since != never && now - path.others_heard_since >= failover_silence;
}

// When the sender resumes after a pause, each link gets `link_jitter` to bring its first frame. A
// link that merely comes second then has missed nothing.
bool SourcePaths::is_silent(const Path& path, Instant now) const {
  return is_quiet_beside_others(path, now) &&
         (now - burst_began_ >= link_jitter || path.others_heard_since <= previous_burst_began_);
}

std::optional<SourcePaths::Change> SourcePaths::choose_active(const Arrival& arrival) {
  const Instant now = arrival.now;
  if (!active_) active_ = arrival.member;
  if (arrival.member == active_) return std::nullopt;
  Path& active = paths_[*active_];
  Path& candidate = paths_[arrival.member];

  const bool is_ahead = arrival.sample && arrival.sample->is_boot_time && active.clock &&
                        !is_before_reboot(candidate, now) &&
                        candidate.clock->reading - active.clock->at(now) > failover_lag;
  const bool has_recovered =
      arrival.member < *active_ && now - candidate.steady_since >= failback_steadiness;
  const bool has_fallen_silent = is_silent(active, now);
  if (!has_fallen_silent && !is_ahead && !has_recovered) return std::nullopt;

  const std::size_t from = *std::exchange(active_, arrival.member);
  if (has_fallen_silent) {
    active.has_failed = true;
    return Change{Change::Reason::silent, from, arrival.member};
  }
  if (std::exchange(candidate.has_failed, false)) {
    return Change{Change::Reason::recovered, from, arrival.member};
  }
  // It is not reported when the preferred link becomes active without an earlier failure.
  if (!is_ahead) return std::nullopt;
  active.has_failed = true;
  return Change{Change::Reason::lagging, from, arrival.member};
}

bool SourcePaths::is_before_reboot(const Path& path, Instant now) const {
  return path.awaits_reboot && now - rebooted_at_ < max_lag &&
         path.clock->reading > delivered_clock_->at(now) + clock_step;
}

// How far a link is behind what has been delivered.
Duration SourcePaths::lag_of(const Path& path, Instant now) const {
  if (!path.clock || !delivered_clock_) return {};
  if (is_before_reboot(path, now)) return max_lag;
  return std::max(Duration{}, delivered_clock_->reading - path.clock->at(now));
}

std::optional<Duration> SourcePaths::clock_lag(std::size_t member, Instant now) const {
  const Path& path = paths_[member];
  if (!path.clock || path.clock->read_at != now) return std::nullopt;
  const Duration behind_delivered = lag_of(path, now);
  std::optional<Duration> lag;
  for (const Path& other : paths_) {
    if (&other == &path || !other.clock_runs || now - other.clock->read_at > clock_freshness)
      continue;
    const Duration behind =
        is_before_reboot(other, now) ? Duration{} : other.clock->at(now) - path.clock->reading;
    lag = std::max({lag.value_or(Duration{}), behind, behind_delivered});
  }
  return lag;
}

OptionalDrop SourcePaths::judge(const Arrival& arrival) {
  const Instant now = arrival.now;
  const Path& path = paths_[arrival.member];
  if (lag_of(path, now) > failover_lag) return DropReason::stale;

  const Kind kind{arrival.id, arrival.sample->instance};
  const bool is_active = arrival.member == active_;
  const bool is_standby =
      !is_active && !carries_copies(now) && !is_quiet_beside_others(paths_[*active_], now);
  const auto found = deliveries_.find(kind);
  if (found != deliveries_.end()) {
    Delivery& last = found->second;
    if (is_active) last.last_on_active = now;
    if (is_older(last, arrival)) return DropReason::stale;
    if (is_standby && now - last.last_on_active < stream_gap) return DropReason::standby;
    if (repeats_other_port(last, arrival)) return DropReason::standby;
  }
  if (found != deliveries_.end() || deliveries_.size() < max_kinds) {
    Delivery& delivery = deliveries_[kind];
    delivery = {arrival.sample->time, now, arrival.member,
                is_active ? now : delivery.last_on_active};
    if (path.clock) delivery.sender_clock = path.clock->at(now);
  }
  const bool advances = arrival.sample->is_boot_time &&
                        (!delivered_clock_ || *arrival.sample->time > delivered_clock_->reading);
  if (advances) delivered_clock_ = Clock{*arrival.sample->time, now};
  return std::nullopt;
}

// Whether a sample without a time repeats one that another port has just delivered. The interval is
// measured by the sender's clock if that is known.
bool SourcePaths::repeats_other_port(const Delivery& last, const Arrival& arrival) const {
  if (carries_copies(arrival.now) || arrival.sample->time || last.member == arrival.member)
    return false;
  const std::optional<Clock>& clock = paths_[arrival.member].clock;
  if (arrival.now - last.at > max_lag) return false;
  const Duration since_last = clock && last.sender_clock
                                  ? clock->at(arrival.now) - *last.sender_clock
                                  : arrival.now - last.at;
  return since_last < failback_lag;
}

bool SourcePaths::is_older(const Delivery& last, const Arrival& arrival) const {
  if (!last.time || !arrival.sample->time) return false;
  const Duration time = *arrival.sample->time;
  const Duration age = arrival.now - last.at;
  // Some senders leave the time at zero, so an equal time does not hold a stream back for ever.
  if (time == *last.time)
    return last.member != arrival.member && age < duplicate_window(arrival.member);
  return time < *last.time && age < max_lag;
}

Duration SourcePaths::duplicate_window(std::size_t member) const {
  return paths_[member].peak_lag + duplicate_margin;
}

void SourcePaths::remove_member(std::size_t member) {
  if (member >= paths_.size()) return;
  paths_.erase(paths_.begin() + static_cast<std::ptrdiff_t>(member));
  if (active_ == member) active_.reset();
  if (active_ > member) --*active_;
  for (auto& [kind, delivery] : deliveries_) {
    if (delivery.member == member) delivery.member = paths_.max_size();
    if (delivery.member > member) --delivery.member;
  }
}

}  // namespace mavloom::route
