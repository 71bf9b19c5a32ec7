// The part of `Dispatcher` that sends requests. The link depends on the kind of request:
// - A probe goes up each link in turn, to rate it.
// - A stream of setpoints, or a request that is not understood, keeps to one link while that works.
// - A read or a write takes the best-rated link (`choose`). It stays there during a transfer or
//   while it awaits an answer, and moves to another after `retry_delay` without one.
// - A write is also checked against the writes still under way (`links_for_write`). It then follows
//   them up their link, or is refused.

#include "route/requests/dispatcher.hpp"

#include <algorithm>
#include <iterator>
#include <tuple>
#include <utility>

namespace mavloom::route {
namespace {

// Setpoints that come closer together than this are a stream.
constexpr Duration longest_stream_gap = std::chrono::milliseconds(1500);
// A transfer that has paused for this long is over.
constexpr Duration transfer_memory = std::chrono::seconds(30);
constexpr Duration probe_interval = std::chrono::seconds(1);
constexpr Duration bad_link_probe_interval = std::chrono::seconds(5);

bool is_among(const Dispatcher::Members& members, std::optional<MemberId> member) {
  return member && std::ranges::count(members, *member) > 0;
}

bool is_same_request(const Request& first, const Request& second) {
  return first.kind == second.kind && first.step == second.step && first.content == second.content;
}

}  // namespace

void Dispatcher::forget(MemberId member) {
  left_after_.erase(member);
  downlinks_.forget(member);
  uplinks_.forget(member);
}

Dispatcher::History& Dispatcher::history_of(Subject subject, Instant now) {
  if (histories_.size() >= max_subjects && !histories_.contains(subject)) {
    // Half of the table is evicted at once, so that this search is seldom needed.
    std::vector<Instant> times;
    times.reserve(histories_.size());
    for (const auto& [key, history] : histories_) times.push_back(history.last_asked);
    const auto middle = times.begin() + max_subjects / 2;
    std::ranges::nth_element(times, middle);
    std::erase_if(histories_, [&](const auto& each) { return each.second.last_asked <= *middle; });
  }
  History& history = histories_[subject];
  if (history.last_asked + 2 * OpenRequests::max_transit_time < now) history = {};
  return history;
}

void Dispatcher::expire(Instant now) {
  open_.remove_if([&](const OpenRequests::Entry& entry) {
    if (now - entry.sent_at >= 2 * OpenRequests::max_transit_time) return true;
    // Such a write is never answered, so it counts as arrived if its link stayed prompt.
    return entry.request.answered == Request::Answered::not_at_all &&
           downlinks_.last_prompt(entry.member) >= entry.sent_at + retry_delay &&
           uplinks_.rating(entry.member, Request::Kind::write, now) != UplinkRating::doubtful;
  });
}

// Gives all the frames of one upload the same content, so that they conflict with any other upload
// but not with each other.
void Dispatcher::number_upload(Request& request, History& history) {
  if (request.part == Request::Part::whole) return;
  if (request.part == Request::Part::piece) {
    history.opening.reset();
  } else if (std::exchange(history.opening, request.content) != request.content) {
    history.upload = ++last_upload_;
  }
  request.content = history.upload;
}

Dispatcher::Outcome Dispatcher::dispatch(Request request, const Members& members, bool is_signed,
                                         const Send& send, Instant now) {
  using enum Request::Kind;
  if (request.kind == other) {
    send_stream(request, false, members, send, now);
    return Outcome::sent;
  }
  expire(now);
  if (request.kind == probe) {
    send_probe(request, members, send, now);
    return Outcome::sent;
  }
  History& history = history_of(request.subject, now);
  const bool follows_closely = std::exchange(history.last_asked, now) + longest_stream_gap > now;
  if (request.kind == setpoint && (follows_closely || !request.is_lone_target)) {
    // A signed stream takes only one link. Copies on a faster link would advance the sender's
    // timestamp, and the vehicle would then refuse its commands as replays.
    send_stream(request, follows_closely && !is_signed, members, send, now);
    return Outcome::sent;
  }
  if (request.kind == setpoint) request.kind = write;

  number_upload(request, history);
  const bool is_repeat =
      history.unanswered_since != never && is_same_request(history.latest, request);
  if (request.answered == Request::Answered::not_at_all && !is_repeat)
    history.unanswered_since = never;
  history.latest = request;
  history.is_recovery_undone = false;
  const Outcome outcome = send_request(request, history, members, is_repeat, send, now);
  return outcome == Outcome::sent && request.is_repeatable && !is_repeat ? Outcome::sent_first
                                                                         : outcome;
}

Dispatcher::Outcome Dispatcher::try_again(Subject subject, const Members& members, const Send& send,
                                          Instant now) {
  const auto found = histories_.find(subject);
  if (found == histories_.end()) return Outcome::sent;
  History& history = found->second;
  const Request request = history.latest;
  if (std::exchange(history.is_recovery_undone, false)) {
    // The recovery keeps to its link if that works, because the link that delivered the late write
    // may look prompt again merely for having answered.
    const bool stays = is_among(members, history.member) &&
                       uplinks_.rating(*history.member, request.kind, now) <= UplinkRating::untried;
    const MemberId best =
        stays ? *history.member : best_of(members, request.kind, history.member, now);
    if (uplinks_.rating(best, request.kind, now) <= UplinkRating::untried && send(best)) {
      history.last_sent = now;
      record(request, best, true, now);
    }
    return Outcome::sent;
  }
  if (history.unanswered_since == never) return Outcome::sent;
  const MemberId chosen = choose(request, history, members, now);
  const Members links = request.kind == Request::Kind::write
                            ? links_for_write(request, history, chosen, members, true, now)
                            : Members{chosen};
  const auto is_present = [&](MemberId member) { return member == history.member; };
  if (std::ranges::all_of(links, is_present)) return Outcome::not_yet;
  return send_request(request, history, members, true, send, now);
}

Dispatcher::Outcome Dispatcher::send_request(const Request& request, History& history,
                                             Members members, bool is_repeat, const Send& send,
                                             Instant now) {
  const bool is_write = request.kind == Request::Kind::write;
  if (is_write) {
    history.last_write = request;
    history.last_write_at = now;
    history.write_member.reset();
  }
  // A link that is down or filters the frame does not take it, and then the next is tried.
  while (!members.empty()) {
    const MemberId chosen = choose(request, history, members, now);
    const Members links = is_write
                              ? links_for_write(request, history, chosen, members, is_repeat, now)
                              : Members{chosen};
    if (is_write) history.is_write_refused = links.empty();
    if (links.empty()) return Outcome::refused;
    const MemberId first = links.front();
    if (!send(first)) {
      std::erase(members, first);
      continue;
    }
    // An answer is credited to the link that was recorded last.
    history.was_sent_despite_conflict =
        links.size() > 1 && !open_.conflicts_with(request, now).empty();
    if (!history.was_sent_despite_conflict) record(request, first, is_repeat, now);
    for (const MemberId member : links) {
      if (member != first && is_among(members, member) && send(member))
        record(request, member, is_repeat, now);
    }
    if (history.was_sent_despite_conflict) record(request, first, is_repeat, now);
    if (std::exchange(history.member, first) != first) {
      history.on_member_since = now;
      history.unanswered_since = never;
    }
    // A write that expects no answer counts as unanswered too, so that it can change links if its
    // sender repeats it.
    if (is_write || request.answered != Request::Answered::not_at_all) {
      history.unanswered_since = std::min(history.unanswered_since, now);
    }
    history.last_sent = now;
    if (is_write && links.size() == 1) history.write_member = first;
    break;
  }
  return Outcome::sent;
}

Dispatcher::Members Dispatcher::links_for_write(const Request& write, const History& history,
                                                MemberId chosen, const Members& members,
                                                bool is_repeat, Instant now) const {
  const auto rating = [&](MemberId member) { return uplinks_.rating(member, write.kind, now); };
  const auto with = [&](const Members& others) {
    Members links{chosen};
    std::ranges::copy_if(others, std::back_inserter(links),
                         [&](MemberId each) { return each != chosen; });
    return links;
  };
  // A return or a landing does not wait to learn which link works.
  const bool is_overdue =
      is_repeat && uplinks_.has_answers() && history.unanswered_since <= now - 2 * retry_delay;
  const bool is_cut_off =
      rating(chosen) == UplinkRating::quiet || rating(chosen) > UplinkRating::late;
  if (write.is_recovery && (is_overdue || is_cut_off)) return with(members);

  const Members conflicts = open_.conflicts_with(write, now);
  if (conflicts.empty()) return {chosen};
  const MemberId holder = conflicts.front();
  if (conflicts.size() == 1 && is_among(members, holder)) {
    // A write that follows the earlier one up the same link cannot be undone by it.
    const bool is_usable =
        rating(holder) <= UplinkRating::untried && !(write.is_recovery && is_repeat);
    const bool is_unsuspected = !uplinks_.has_answers() && !is_repeat &&
                                !downlinks_.is_quiet(holder) &&
                                rating(holder) != UplinkRating::late;
    if (holder == chosen || is_usable || is_unsuspected) return {holder};
  }
  // A recovery also follows the earlier writes up their links, so that it arrives last. So does any
  // write to a vehicle that has never answered, as no answer would ever end the wait.
  if (write.is_recovery || !uplinks_.has_answers()) return with(conflicts);
  return {};
}

void Dispatcher::record(const Request& request, MemberId member, bool is_repeat, Instant now) {
  if (request.answered != Request::Answered::not_at_all) uplinks_.sent(member, request.kind, now);
  if (request.answered == Request::Answered::singly || request.kind == Request::Kind::write ||
      request.subject == parameter_list_subject) {
    open_.add(request, member, is_repeat, now);
  }
}

// An answer rates a link only if its request took no other, so probes go up the links in turn.
void Dispatcher::send_probe(const Request& probe, Members members, const Send& send, Instant now) {
  const auto order = [&](MemberId member) {
    const UplinkRating rating = uplinks_.rating(member, probe.kind, now);
    const Instant last = uplinks_.last_probed(member);
    const bool is_due =
        last + (rating >= UplinkRating::late ? bad_link_probe_interval : probe_interval) <= now;
    return std::tuple(is_due ? last : never, rating >= UplinkRating::late,
                      uplinks_.awaits_echo(member), rating);
  };
  while (!members.empty()) {
    const MemberId member = std::ranges::min(members, {}, order);
    if (send(member)) return record(probe, member, false, now);
    std::erase(members, member);
  }
}

void Dispatcher::send_stream(const Request& request, bool may_take_several, Members members,
                             const Send& send, Instant now) {
  const auto rating = [&](MemberId member) { return uplinks_.rating(member, request.kind, now); };
  while (!members.empty()) {
    const bool stays =
        is_among(members, stream_member_) && rating(*stream_member_) <= UplinkRating::missed;
    const MemberId member =
        stays ? *stream_member_ : best_of(members, request.kind, stream_member_, now);
    std::erase(members, member);
    if (!send(member)) continue;
    stream_member_ = member;
    break;
  }
  // Nothing answers a stream, so the failure of its link would go unseen. It therefore also goes up
  // the other proven links.
  for (const MemberId member : members) {
    if (may_take_several && rating(member) == UplinkRating::proven) send(member);
  }
}

MemberId Dispatcher::choose(const Request& request, const History& history, const Members& members,
                            Instant now) const {
  const auto rating = [&](MemberId member) { return uplinks_.rating(member, request.kind, now); };
  if (!is_among(members, history.member))
    return best_of(members, request.kind, stream_member_, now);
  const MemberId present = *history.member;
  const bool is_waiting = history.unanswered_since != never;
  const Duration waited = is_waiting ? now - history.unanswered_since : Duration{};

  if (request.is_transfer && now - history.last_sent < transfer_memory) {
    // A download makes a radio lag, which is no reason to begin it again on another link.
    const bool is_busy =
        request.kind == Request::Kind::read && rating(present) == UplinkRating::late;
    if (waited < 2 * retry_delay && (rating(present) <= UplinkRating::untried || is_busy))
      return present;
  }
  if (waited >= retry_delay && members.size() > 1) {
    Members others = members;
    std::erase(others, present);
    const MemberId other = best_of(others, request.kind, std::nullopt, now);
    if (rating(other) <= UplinkRating::untried) return other;
  }
  if (is_waiting && rating(present) <= UplinkRating::untried) return present;
  return best_of(members, request.kind, present, now);
}

MemberId Dispatcher::best_of(const Members& members, Request::Kind kind,
                             std::optional<MemberId> present, Instant now) const {
  return std::ranges::min(members, {}, [&](MemberId member) {
    const UplinkRating rating = uplinks_.rating(member, kind, now);
    Duration cost{};
    if (rating == UplinkRating::failing) {
      cost = uplinks_.last_miss(member).time_since_epoch();  // Failing links take turns.
    } else if (rating == UplinkRating::late) {
      cost = uplinks_.round_trip(member, now) / (member == present ? 2 : 1);
    } else if (rating != UplinkRating::proven && member == present) {
      cost = Duration::min();
    }
    return std::pair(rating, cost);
  });
}

}  // namespace mavloom::route
