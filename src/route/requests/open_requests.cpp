#include "route/requests/open_requests.hpp"

#include <algorithm>

namespace mavloom::route {
namespace {

// No client times out as soon as this, so a write that follows sooner is pipelined with the first.
constexpr Duration longest_pipeline_gap = std::chrono::milliseconds(250);

}  // namespace

void OpenRequests::add(const Request& request, MemberId member, bool is_repeat, Instant now) {
  if (entries_.size() == capacity) {
    const Entry& oldest = entries_.front();
    std::erase_if(forgotten_writes_,
                  [&](const auto& each) { return now - each.second >= max_transit_time; });
    if (oldest.is_write()) forgotten_writes_[oldest.member] = oldest.sent_at;
    entries_.erase(entries_.begin());
  }
  for (auto earlier = entries_.rbegin();
       earlier != entries_.rend() && now - earlier->sent_at < longest_pipeline_gap; ++earlier) {
    earlier->is_pipelined |= request.kind == Request::Kind::write && !earlier->is_repeat &&
                             earlier->request.subject == request.subject &&
                             earlier->request.content != request.content;
  }
  entries_.push_back({.request = request,
                      .member = member,
                      .sent_at = now,
                      .number = ++last_number_,
                      .is_repeat = is_repeat});
}

std::vector<MemberId> OpenRequests::conflicts_with(const Request& write, Instant now) const {
  std::vector<MemberId> members;
  const auto add_member = [&](MemberId member) {
    if (std::ranges::count(members, member) == 0) members.push_back(member);
  };
  for (const Entry& entry : entries_) {
    const Request& earlier = entry.request;
    if (!entry.is_write() || earlier.subject != write.subject ||
        now - entry.sent_at >= max_transit_time)
      continue;
    if (earlier.content != write.content || earlier.is_undone_by_copy) add_member(entry.member);
  }
  for (const auto& [member, sent_at] : forgotten_writes_) {
    if (now - sent_at < max_transit_time) add_member(member);
  }
  return members;
}

bool OpenRequests::fits(const Request& request, const Answer& answer) {
  return request.subject == answer.subject && request.answered == Request::Answered::singly &&
         (!answer.step || request.step == answer.step) &&
         (request.component == 0 || request.component == answer.component);
}

bool OpenRequests::may_cause(const Request& request, const Answer& answer) {
  if (request.subject != parameter_list_subject) return fits(request, answer);
  return answer.index && (!request.index || request.index == answer.index) &&
         (request.component == 0 || request.component == answer.component);
}

bool OpenRequests::is_shown_by(const Entry& entry, const Answer& answer) {
  return answer.is_proof &&
         (!entry.is_write() || !answer.content || answer.content == entry.request.content);
}

std::optional<OpenRequests::Match> OpenRequests::match(const Answer& answer, Instant from,
                                                       Instant until,
                                                       std::optional<MemberId> port) const {
  std::optional<Match> found;
  std::size_t shown = 0;
  for (const Entry& entry : entries_) {
    // An echo identifies its probe, so its time needs no check.
    const bool is_in_time = answer.is_echo || (entry.sent_at > from && entry.sent_at <= until);
    if (!is_in_time || !fits(entry.request, answer)) continue;
    // A vehicle answers on the port that asked, but announces a changed parameter on every port.
    if (port && entry.member != port && !(entry.is_write() && answer.content)) continue;
    if (!found) found.emplace();
    const bool is_shown = is_shown_by(entry, answer);
    if (is_shown || shown == 0) found->likeliest = entry.member;
    if (is_shown) found->sent_at = shown++ == 0 ? std::optional(entry.sent_at) : std::nullopt;
  }
  return found;
}

std::optional<OpenRequests::Entry> OpenRequests::earliest_cause(const Answer& answer,
                                                                Instant from) const {
  std::optional<Entry> earliest;
  for (const Entry& entry : entries_) {
    if (entry.sent_at <= from || !may_cause(entry.request, answer) || !is_shown_by(entry, answer))
      continue;
    if (!earliest) earliest = entry;
    if (entry.member != earliest->member) return std::nullopt;
  }
  return earliest;
}

void OpenRequests::note_value(const Answer& answer) {
  if (!answer.content) return;
  for (Entry& entry : entries_) {
    if (!entry.is_write() || entry.is_value_seen || !fits(entry.request, answer)) continue;
    if (!is_shown_by(entry, answer)) return;
    entry.is_value_seen = true;
  }
}

template <class Predicate>
void OpenRequests::close_if(MemberId answer_member, Instant now, Predicate is_over) {
  for (const Entry& entry : entries_) {
    if (is_over(entry)) closed_.push_back({entry.request, answer_member, now, {}});
  }
  std::erase_if(entries_, is_over);
  while (closed_.size() > capacity) closed_.pop_front();
}

void OpenRequests::close_before(const Entry& landed, MemberId answer_member, Instant now) {
  close_if(answer_member, now, [&](const Entry& entry) {
    return entry.member == landed.member && entry.number < landed.number;
  });
}

void OpenRequests::close(const Entry& landed, MemberId answer_member, Instant now) {
  const bool has_more_answers =
      landed.request.subject == parameter_list_subject && !landed.request.index;
  if (has_more_answers) return;
  close_if(answer_member, now, [&](const Entry& entry) { return entry.number == landed.number; });
}

bool OpenRequests::take_second_echo(const Answer& answer, MemberId member, Instant since) {
  if (!answer.content) return false;
  for (auto each = closed_.rbegin(); each != closed_.rend() && each->closed_at > since; ++each) {
    if (each->request.kind != Request::Kind::write || each->request.content != answer.content ||
        !fits(each->request, answer) || each->answer_member == member ||
        std::ranges::count(each->also_echoed_by, member) > 0)
      continue;
    each->also_echoed_by.push_back(member);
    return true;
  }
  return false;
}

bool OpenRequests::is_closed_by_another(const Answer& answer, MemberId member,
                                        Instant since) const {
  for (auto each = closed_.rbegin(); each != closed_.rend() && each->closed_at > since; ++each) {
    if (each->answer_member != member && may_cause(each->request, answer)) return true;
  }
  return false;
}

}  // namespace mavloom::route
