#include "route/groups/uplinks.hpp"

#include <algorithm>

namespace mavloom::route {
namespace {

constexpr Duration answer_margin = std::chrono::milliseconds(50);
constexpr Duration least_time_between_misses = std::chrono::milliseconds(500);
constexpr unsigned misses_of_a_failure = 4;
constexpr unsigned missed_writes_of_a_failure = 2;
constexpr Duration lasting_silence = std::chrono::seconds(2);

}  // namespace

const Uplinks::Uplink& Uplinks::link(MemberId member) const {
  static constexpr Uplink unused;
  const auto found = links_.find(member);
  return found == links_.end() ? unused : found->second;
}

void Uplinks::sent(MemberId member, Request::Kind kind, Instant now) {
  Uplink& uplink = links_[member];
  if (kind == Request::Kind::probe) {
    uplink.last_probed = now;
    uplink.unechoed_since = std::min(uplink.unechoed_since, now);
    return;
  }
  const Duration spacing = std::max(timeout(member, now), least_time_between_misses);
  if (uplink.unanswered > 0 && now - uplink.last_counted < spacing) return;
  ++uplink.unanswered;
  if (kind == Request::Kind::write) ++uplink.unanswered_writes;
  uplink.unanswered_since = std::min(uplink.unanswered_since, now);
  uplink.last_counted = now;
}

void Uplinks::answered(MemberId member, Instant now) {
  last_answer_ = now;
  const auto found = links_.find(member);
  if (found == links_.end()) return;
  Uplink& uplink = found->second;
  uplink.unanswered = uplink.unanswered_writes = 0;
  uplink.unanswered_since = uplink.unechoed_since = never;
}

void Uplinks::prove(MemberId member, Instant sent_at, bool is_probe, Instant now) {
  echoes_probes_ |= is_probe;
  const auto found = links_.find(member);
  if (found == links_.end()) return;
  found->second.round_trip = now - sent_at;
  found->second.proven_for = sent_at;
}

Duration Uplinks::round_trip(MemberId member, Instant now) const {
  const Duration lag = downlinks_.lag(member, now).value_or(Duration{});
  return std::max(
      {link(member).round_trip.value_or(Duration{}), 2 * lag, downlinks_.least_live_lag(now)});
}

Duration Uplinks::timeout(MemberId member, Instant now) const {
  const Duration expected = round_trip(member, now);
  const Duration margin = std::min(expected, prompt_round_trip) + answer_margin;
  return expected + (link(member).round_trip ? margin : prompt_round_trip);
}

bool Uplinks::has_prompt_link(Instant now) const {
  return std::ranges::any_of(links_, [&](const auto& each) {
    return each.second.round_trip &&
           rating(each.first, Request::Kind::probe, now) < UplinkRating::late;
  });
}

UplinkRating Uplinks::rating(MemberId member, Request::Kind kind, Instant now) const {
  const Uplink& uplink = link(member);
  const Instant overdue = now - timeout(member, now);
  const Instant waiting_since =
      std::min(uplink.unanswered_since, echoes_probes_ ? uplink.unechoed_since : never);
  const bool has_missed = waiting_since <= overdue;
  const bool another_has_answered = has_missed && last_answer_ > waiting_since;

  const unsigned misses =
      uplink.unanswered - (uplink.unanswered > 0 && uplink.last_counted > overdue ? 1 : 0);
  // A read may go unanswered because the vehicle lacks what it asks for. Missed reads alone
  // therefore do not rate the link as failing for a write, which would send that up a slower link.
  const bool is_sure = kind == Request::Kind::read || another_has_answered ||
                       uplink.unanswered_writes >= missed_writes_of_a_failure;
  if (misses >= misses_of_a_failure && is_sure) return UplinkRating::failing;

  // The uplink may work on a link whose downlink has failed.
  const Duration silence = downlinks_.silence(member);
  const bool works_unheard =
      uplink.round_trip && !has_missed &&
      uplink.proven_for > downlinks_.last_heard(member) + Downlinks::tolerance;
  if (silence >= lasting_silence && !works_unheard) return UplinkRating::silent;
  if (downlinks_.lag(member, now) > Downlinks::tolerance || uplink.round_trip > prompt_round_trip) {
    return UplinkRating::late;
  }
  if (has_missed && (!uplink.round_trip || another_has_answered)) return UplinkRating::doubtful;
  if (silence >= Downlinks::tolerance)
    return works_unheard ? UplinkRating::untried : UplinkRating::quiet;
  if (!uplink.round_trip) return UplinkRating::untried;
  return has_missed ? UplinkRating::missed : UplinkRating::proven;
}

}  // namespace mavloom::route
