// The half of `Dispatcher` that learns from answers, and holds back those that would mislead.

#include <algorithm>

#include "route/dispatcher.hpp"

namespace mavloom::route {
namespace {

// A measured lag may be too long by this much.
constexpr Duration lag_error = std::chrono::milliseconds(100);

}  // namespace

Instant Dispatcher::time_of_leaving(MemberId member, const History* history, Instant now) const {
  if (const std::optional<Duration> lag = downlinks_.lag(member, now)) {
    return now - std::max(*lag - lag_error, Duration{});
  }
  // An unmeasured link may be as late as any, so it is believed only where it is needed.
  const bool is_spare = history != nullptr && history->member && history->member != member &&
                        !downlinks_.is_quiet(*history->member);
  return is_spare ? now - OpenRequests::longest_flight : now;
}

void Dispatcher::credit(History& history, MemberId member, Instant now) {
  uplinks_.answered(member, now);
  if (history.member == member) history.unanswered_since = never;
}

Fate Dispatcher::judge(const Answer& answer, MemberId member, Instant now) {
  const auto find = [&](Subject subject) {
    const auto found = histories_.find(subject);
    return found == histories_.end() ? nullptr : &found->second;
  };
  History* history = find(answer.subject);
  const Instant left_at = time_of_leaving(member, history, now);

  const std::optional<OpenRequests::Match> match =
      answer.is_bulk ? std::nullopt : open_.match(answer, left_at);
  History* bulk = answer.content   ? find(parameter_list_subject)
                  : answer.is_bulk ? history
                                   : nullptr;
  if (!match && bulk != nullptr && bulk->unanswered_since <= left_at)
    credit(*bulk, *bulk->member, now);

  if (match && match->earliest) open_.close_before(*match->earliest);
  Fate fate;
  if (history != nullptr && is_late(*history, member, left_at, now)) {
    fate = DropReason::stale;
  } else if (history != nullptr && is_contested(answer, *history, left_at, now)) {
    fate = DropReason::in_doubt;
  }
  if (match) {
    if (match->earliest) open_.close_one(answer, left_at);
    if (match->is_certain) {
      uplinks_.prove(match->likeliest, match->earliest->sent_at, answer.is_echo, now);
      downlinks_.limit_lag(member, now - match->earliest->sent_at, now);
    }
    uplinks_.answered(match->likeliest, now);
    if (history != nullptr) credit(*history, match->likeliest, now);
  }
  if (answer.is_echo && match && match->is_certain) {
    // Whoever measures time has had, or will get, a truer echo by the prompt link.
    const bool is_slow = now - match->earliest->sent_at > Uplinks::prompt_round_trip;
    if (is_slow && uplinks_.has_prompt_link(now)) fate = DropReason::stale;
  }
  if (history == nullptr) return fate;

  // The answer to the recovery itself has long come, so this one is to an earlier write.
  history->is_recovery_undone |= match && answer.is_proof && history->latest.is_recovery &&
                                 history->has_chased && now - history->last_sent > patience;
  if (!fate) {
    history->last_answered = now;
    history->last_answer_member = member;
  }
  return fate;
}

bool Dispatcher::is_recovery_undone(Subject subject) const {
  const auto found = histories_.find(subject);
  return found != histories_.end() && found->second.is_recovery_undone;
}

// Whether the answer left before something that has since been asked or delivered.
bool Dispatcher::is_late(const History& history, MemberId member, Instant left_at,
                         Instant now) const {
  if (left_at == now) return false;
  if (left_at < history.last_answered && member != history.last_answer_member) return true;
  if (left_at >= history.last_asked) return false;
  // Where a late link is the one in use, all answers are older than the latest try.
  const bool is_in_use = history.member == member && left_at >= history.on_member_since;
  return !is_in_use && !downlinks_.was_alone(member, left_at, now);
}

// Whether a client would take the answer for the outcome of a write that it is not, or of one that
// may yet be undone.
bool Dispatcher::is_contested(const Answer& answer, const History& history, Instant left_at,
                              Instant now) const {
  if (!answer.confirms || !history.last_write) return false;
  const Request& latest = *history.last_write;
  const bool fits_latest =
      latest.part != Request::Part::whole || OpenRequests::fits(latest, answer);
  if (!fits_latest) return false;
  return std::ranges::any_of(open_.entries(), [&](const OpenRequests::Entry& entry) {
    const Request& earlier = entry.request;
    if (earlier.subject != answer.subject ||
        left_at - entry.sent_at >= OpenRequests::longest_flight)
      return false;
    const Standing standing = uplinks_.standing(entry.member, earlier.kind, now);
    if (!entry.is_write()) {
      // The old value, read before the write, would pass for the vehicle's refusal of the new one.
      return answer.content && answer.content != latest.content && standing > Standing::untried &&
             entry.sent_at <= history.last_write_at && history.latest.kind == Request::Kind::write;
    }
    const bool differs = earlier.content != latest.content;
    if (entry.member == history.write_member && differs) {
      // On a prompt link, an earlier write without an answer is lost.
      const Duration longest_wait = uplinks_.round_trip(entry.member, now) * 3 / 2;
      return standing >= Standing::late && now - entry.sent_at < longest_wait &&
             OpenRequests::fits(earlier, answer);
    }
    if (answer.content) {
      // The value is about to change, unless it is the very one that is under way.
      const bool is_left = entry.member != history.member && standing > Standing::untried;
      return answer.content != earlier.content && (differs || is_left);
    }
    return differs && (earlier.part == Request::Part::whole || OpenRequests::fits(latest, answer) ||
                       OpenRequests::fits(earlier, answer));
  });
}

}  // namespace mavloom::route
