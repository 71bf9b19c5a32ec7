// The part of `Dispatcher` that learns from answers, and drops those that would mislead.
//
// MAVLink's answers do not say which try they answer. `judge` estimates from the link's lag when
// the answer left the vehicle, and matches it with the open requests to rate their links. It drops
// the answer as `stale` if it is older than another link's answer or than the latest request, and
// as `in_doubt` if a client would take it for the outcome of another write.

#include <algorithm>

#include "route/requests/dispatcher.hpp"

namespace mavloom::route {
namespace {

// A measured lag may be wrong by this much.
constexpr Duration lag_error = std::chrono::milliseconds(100);

}  // namespace

// Estimates when a frame that comes down `member` now left the vehicle.
Instant Dispatcher::time_of_leaving(MemberId member, const History* history, Instant now) const {
  if (const std::optional<Duration> lag = downlinks_.lag(member, now)) {
    return now - std::max(*lag - lag_error, Duration{});
  }
  // An unmeasured link may have any lag. The worst is assumed if another link is in use and works,
  // and none if this link is needed.
  const bool is_spare =
      history != nullptr && history->member && history->member != member &&
      uplinks_.rating(*history->member, Request::Kind::read, now) <= UplinkRating::untried;
  return is_spare ? now - OpenRequests::max_transit_time : now;
}

void Dispatcher::credit(History& history, MemberId member, Instant now) {
  uplinks_.answered(member, now);
  if (history.member == member) history.unanswered_since = never;
}

// Closes the earliest request that can have caused the answer, since a later one may still be under
// way. The estimate of lag is not used to narrow the choice, because a write that is closed in
// error can still arrive and undo a later one.
OptionalDrop Dispatcher::settle(const Answer& answer, const History* history, MemberId member,
                                Instant asked_after, Instant now) {
  // A vehicle echoes a write on all its ports, and that must not close a repeat of it too.
  const bool closes_nothing =
      answer.is_bulk ||
      open_.take_second_echo(answer, member, now - OpenRequests::max_transit_time);
  const auto landed = closes_nothing ? std::nullopt : open_.earliest_cause(answer, asked_after);
  if (landed) {
    open_.close_before(*landed, member, now);
    left_after_[member] = std::max(left_after_[member], landed->sent_at);
    if (now - landed->sent_at < Downlinks::tolerance) downlinks_.note_prompt_answer(member);
  }
  open_.note_value(answer);
  const bool is_in_doubt = history != nullptr && is_contested(answer, *history, asked_after, now);
  if (landed) open_.close(*landed, member, now);
  return is_in_doubt ? OptionalDrop(DropReason::in_doubt) : std::nullopt;
}

OptionalDrop Dispatcher::judge(const Answer& answer, MemberId member, Instant now) {
  const auto find = [&](Subject subject) {
    const auto found = histories_.find(subject);
    return found == histories_.end() ? nullptr : &found->second;
  };
  History* history = find(answer.subject);
  const Instant left_at = time_of_leaving(member, history, now);

  // Lag is relative, and all the links may be late together. Only earlier answers therefore bound
  // this one's age.
  const Instant left_after = std::max(left_after_[member], now - OpenRequests::max_transit_time);
  const Instant asked_after = left_after - OpenRequests::max_transit_time;

  const auto port = downlinks_.has_separate_ports() ? std::optional(member) : std::nullopt;
  const std::optional<OpenRequests::Match> match =
      answer.is_bulk ? std::nullopt : open_.match(answer, asked_after, left_at, port);
  History* bulk = answer.content   ? find(parameter_list_subject)
                  : answer.is_bulk ? history
                                   : nullptr;
  if (!match && bulk != nullptr && bulk->unanswered_since <= left_at)
    credit(*bulk, *bulk->member, now);

  const bool is_stale =
      is_overtaken(answer, history, member, left_at == now ? now : left_at - 2 * lag_error) ||
      (history != nullptr && is_late(*history, member, left_at, now));
  const bool may_be_stale = is_stale || (!downlinks_.is_lag_reliable(member, now) &&
                                         is_overtaken(answer, history, member, left_after));
  OptionalDrop drop_reason = DropReason::stale;
  if (!may_be_stale) {
    drop_reason = settle(answer, history, member, asked_after, now);
  } else if (!is_stale && history != nullptr && history->is_settled_value(answer) &&
             !is_contested(answer, *history, asked_after, now)) {
    drop_reason.reset();  // It passes as harmless, but closes no request.
  }
  if (match) {
    if (match->sent_at) {
      uplinks_.prove(match->likeliest, *match->sent_at, answer.is_echo, now);
      downlinks_.limit_lag(member, now - *match->sent_at, now);
    }
    uplinks_.answered(match->likeliest, now);
    if (history != nullptr) credit(*history, match->likeliest, now);
  }
  if (answer.is_echo && match && match->sent_at) {
    // A slow echo would spoil the client's measurement of time, and a prompt link gives it better
    // ones.
    const bool is_slow = now - *match->sent_at > Uplinks::prompt_round_trip;
    if (is_slow && uplinks_.has_prompt_link(now)) drop_reason = DropReason::stale;
  }
  if (history == nullptr) return drop_reason;

  // The recovery's own answer would have come long ago, so this one is to an earlier write that has
  // only now arrived.
  history->is_recovery_undone |= match && answer.is_proof && history->latest.is_recovery &&
                                 history->was_sent_despite_conflict &&
                                 now - history->last_sent > retry_delay;
  if (!may_be_stale) {
    history->last_value = answer.content;
    history->last_answered = now;
    history->last_answer_member = member;
  }
  return drop_reason;
}

bool Dispatcher::is_recovery_undone(Subject subject) const {
  const auto found = histories_.find(subject);
  return found != histories_.end() && found->second.is_recovery_undone;
}

// Whether another link has shown something newer than an answer that left at `left_at`.
bool Dispatcher::is_overtaken(const Answer& answer, const History* history, MemberId member,
                              Instant left_at) const {
  // An echo identifies its probe, and the pieces of a download are the same on every link.
  if (answer.is_echo || answer.is_bulk) return false;
  return (history != nullptr && left_at < history->last_answered &&
          member != history->last_answer_member) ||
         open_.is_closed_by_another(answer, member, left_at);
}

// Whether the answer left before the subject's latest request, which another link can answer.
bool Dispatcher::is_late(const History& history, MemberId member, Instant left_at,
                         Instant now) const {
  if (left_at >= history.last_asked) return false;
  // An answer on the link in use is not late: if that link lags, all its answers are older than the
  // latest try.
  const bool is_in_use = history.member == member && left_at >= history.on_member_since;
  return !is_in_use && !downlinks_.was_alone(member, left_at, now);
}

// Whether a client would take the answer for the outcome of a write that it is not, or of one that
// may yet be undone.
bool Dispatcher::is_contested(const Answer& answer, const History& history, Instant asked_after,
                              Instant now) const {
  if (!answer.confirms || !history.last_write) return false;
  const Request& latest = *history.last_write;
  const bool fits_latest =
      latest.part != Request::Part::whole || OpenRequests::fits(latest, answer);
  if (!fits_latest) return false;
  if (history.is_write_refused && !answer.content && history.latest.kind == Request::Kind::write)
    return true;
  return std::ranges::any_of(open_.entries(), [&](const OpenRequests::Entry& entry) {
    return entry.sent_at > asked_after && is_contested_by(entry, answer, history, now);
  });
}

bool Dispatcher::is_contested_by(const OpenRequests::Entry& entry, const Answer& answer,
                                 const History& history, Instant now) const {
  const Request& earlier = entry.request;
  const Request& latest = *history.last_write;
  if (!entry.is_write()) {
    // The old value, read before the write, would pass for the vehicle's refusal of the new one.
    return answer.content && answer.content != latest.content &&
           OpenRequests::may_cause(earlier, answer) && entry.sent_at <= history.last_write_at &&
           history.latest.kind == Request::Kind::write;
  }
  if (earlier.subject != answer.subject) return false;
  const bool differs = earlier.content != latest.content;
  if (now - entry.sent_at >= OpenRequests::max_transit_time) {
    // The earlier write is too old to arrive now, but its answer may still come. So may the value
    // from before it, which would confirm a write that goes back to that value.
    if (!differs || !OpenRequests::fits(earlier, answer)) return false;
    if (answer.content == latest.content)
      return entry.member == history.write_member && !entry.is_value_seen;
    return !answer.content || history.latest.kind == Request::Kind::write;
  }
  if (entry.member == history.write_member && differs) {
    // The earlier write may have been lost or merely delayed, so the answer may be to either
    // write.
    return !entry.is_pipelined && OpenRequests::fits(earlier, answer);
  }
  if (answer.content) {
    // The value is about to change, unless it is the very one that is under way.
    const bool is_left = entry.member != history.member &&
                         uplinks_.rating(entry.member, earlier.kind, now) > UplinkRating::untried;
    return answer.content != earlier.content && (differs || is_left);
  }
  return differs && (earlier.part == Request::Part::whole || OpenRequests::fits(latest, answer) ||
                     OpenRequests::fits(earlier, answer));
}

}  // namespace mavloom::route
