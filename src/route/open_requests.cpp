#include "route/open_requests.hpp"

#include <algorithm>

namespace mavloom::route {

void OpenRequests::add(const Request& request, MemberId member, Instant now) {
  if (entries_.size() == capacity) {
    const Entry& oldest = entries_.front();
    std::erase_if(forgotten_writes_,
                  [&](const auto& each) { return now - each.second >= longest_flight; });
    if (oldest.is_write()) forgotten_writes_[oldest.member] = oldest.sent_at;
    entries_.erase(entries_.begin());
  }
  entries_.push_back({.request = request, .member = member, .sent_at = now});
}

void OpenRequests::strand(MemberId member) {
  for (Entry& entry : entries_) entry.is_stranded |= entry.member == member && entry.is_write();
}

OpenRequests::Conflicts OpenRequests::conflicts_with(const Request& write, Instant now) const {
  Conflicts conflicts;
  const auto add_member = [&](MemberId member) {
    if (std::ranges::count(conflicts.members, member) == 0) conflicts.members.push_back(member);
  };
  for (const Entry& entry : entries_) {
    const Request& earlier = entry.request;
    if (!entry.is_write() || earlier.subject != write.subject ||
        now - entry.sent_at >= longest_flight)
      continue;
    if (earlier.content == write.content && !earlier.is_undone_by_copy) continue;
    add_member(entry.member);
    conflicts.is_stranded |= entry.is_stranded;
  }
  for (const auto& [member, sent_at] : forgotten_writes_) {
    if (now - sent_at < longest_flight) add_member(member);
  }
  return conflicts;
}

bool OpenRequests::fits(const Request& request, const Answer& answer) {
  return request.subject == answer.subject && request.answered == Request::Answered::singly &&
         (!answer.step || request.step == answer.step) &&
         (request.component == 0 || request.component == answer.component);
}

bool OpenRequests::may_have_drawn(const Entry& entry, const Answer& answer, Instant left_at) {
  // An echo names its probe, whenever it left.
  return fits(entry.request, answer) &&
         (answer.is_echo || (entry.sent_at <= left_at && left_at - entry.sent_at < longest_flight));
}

bool OpenRequests::is_shown_by(const Entry& entry, const Answer& answer) {
  return answer.is_proof &&
         (!entry.is_write() || !answer.content || answer.content == entry.request.content);
}

std::optional<OpenRequests::Match> OpenRequests::match(const Answer& answer,
                                                       Instant left_at) const {
  std::optional<Match> found;
  std::size_t shown = 0;
  bool is_on_one_link = true;
  for (const Entry& entry : entries_) {
    if (!may_have_drawn(entry, answer, left_at)) continue;
    if (!found) found.emplace();
    const bool is_shown = is_shown_by(entry, answer);
    if (is_shown || shown == 0) found->likeliest = entry.member;
    if (!is_shown) continue;
    if (shown++ == 0) found->earliest = entry;
    is_on_one_link &= entry.member == found->earliest->member;
  }
  if (!found) return found;
  if (!is_on_one_link) found->earliest.reset();
  found->is_certain = shown == 1;
  return found;
}

void OpenRequests::close_before(const Entry& landed) {
  std::erase_if(entries_, [&](const Entry& entry) {
    return entry.member == landed.member && entry.sent_at < landed.sent_at && !entry.is_stranded;
  });
}

void OpenRequests::close_one(const Answer& answer, Instant left_at) {
  auto closed = entries_.end();
  for (auto entry = entries_.begin(); entry != entries_.end(); ++entry) {
    if (!may_have_drawn(*entry, answer, left_at) || !is_shown_by(*entry, answer)) continue;
    if (closed == entries_.end() || (closed->is_stranded && !entry->is_stranded)) closed = entry;
  }
  if (closed != entries_.end()) entries_.erase(closed);
}

}  // namespace mavloom::route
