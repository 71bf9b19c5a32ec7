#include "service/pacing/paced_window.hpp"

#include <algorithm>

namespace mavloom::service {
namespace {

template <class Iterator>
Instant earliest_deadline(Iterator request, Iterator end) {
  Instant time = never;
  for (; request != end; ++request) time = std::min(time, request->retry.deadline());
  return time;
}

}  // namespace

std::optional<std::uint64_t> PacedWindow::take_repeat(Instant now) {
  notice_stall(now);
  if (time_for_repeat() > now) return std::nullopt;
  const auto due = std::find_if(open_.cbegin(), first_in_flight(),
                                [&](const Request& each) { return each.retry.deadline() <= now; });
  if (due == first_in_flight()) return std::nullopt;
  Request repeat = *due;
  repeat.tried_since += now - repeat.retry.deadline();
  remove(due);
  launch(repeat, now);
  return repeat.number;
}

void PacedWindow::add(std::uint64_t number, Instant now) {
  launch({number, Retry(round_trip_, Duration::max()), now, now}, now);
}

void PacedWindow::answer(std::uint64_t number, Instant now) {
  const auto request = find(number);
  if (request == open_.end()) return;
  // The answer to a repeat may be the first try's, unless that was overtaken and so is lost. It
  // then tells nothing of the requests sent between the tries, but does bound the round trip.
  const bool is_first_try = request->retry.tries() == 1;
  const bool was_lost = !is_first_try && request->first_sent < overtaken_before_;
  if (is_first_try) overtaken_before_ = std::max(overtaken_before_, request->first_sent);
  if (is_first_try || was_lost) missed_ = std::max(missed_, request - open_.begin());
  if (!was_lost) request->retry.answered(now);
  rate_.count(now);
  if (request->mark) rate_.measure(*request->mark, is_first_try);
  remove(request);
}

void PacedWindow::drop(std::uint64_t number) {
  if (const auto request = find(number); request != open_.end()) remove(request);
}

void PacedWindow::postpone(std::uint64_t number, Instant now) {
  const auto request = find(number);
  if (request == open_.end()) return;
  request->retry.progressed(now);
  request->tried_since = now;
}

Duration PacedWindow::time_tried(std::uint64_t number, Instant now) const {
  return now - std::ranges::find(open_, number, &Request::number)->tried_since;
}

void PacedWindow::clear() {
  open_.clear();
  missed_ = 0;
}

bool PacedWindow::is_open(std::uint64_t number) const {
  return std::ranges::find(open_, number, &Request::number) != open_.end();
}

std::optional<std::uint64_t> PacedWindow::lowest_open() const {
  if (open_.empty()) return std::nullopt;
  return std::ranges::min_element(open_, {}, &Request::number)->number;
}

Instant PacedWindow::deadline(bool has_new_request) const {
  return std::min({time_of_stall(),
                   std::max(earliest_deadline(open_.begin(), first_in_flight()), time_for_repeat()),
                   has_new_request ? time_for_new_request() : never});
}

PacedWindow::Requests::iterator PacedWindow::find(std::uint64_t number) {
  return std::ranges::find(open_, number, &Request::number);
}

std::size_t PacedWindow::limit() const { return std::clamp(rate_.most_in_flight(), least_, most_); }

Instant PacedWindow::time_for_repeat() const {
  if (in_flight() < least_) return {};
  return in_flight() < limit() ? next_turn_ : never;
}

// Missed requests may only be late, so they too hold back new ones when there are many.
Instant PacedWindow::time_for_new_request() const {
  return open_.size() < 2 * limit() ? time_for_repeat() : never;
}

// Overdue requests may only be waiting in a queue. A widened window can make one that the round
// trip does not show yet, and answers that still come are a sign of one.
Instant PacedWindow::time_of_stall() const {
  const Duration unseen_queue = limit() > least_ ? AnswerRate::longest_queue : Duration{};
  const Instant overdue = later(earliest_deadline(first_in_flight(), open_.end()), unseen_queue);
  return std::max(overdue, rate_.last_answer() + round_trip_.timeout() / 2);
}

void PacedWindow::notice_stall(Instant now) {
  if (now < time_of_stall()) return;
  const auto is_overdue = [&](const Request& each) { return each.retry.deadline() <= now; };
  missed_ = open_.rend() - std::find_if(open_.rbegin(), open_.rend(), is_overdue);
  rate_.forget();
  for (Request& request : open_) request.mark.reset();
}

// Turns that a late timer has let pass are made up, but by no more than `least` at once.
void PacedWindow::launch(Request request, Instant now) {
  request.retry.sent(now);
  request.mark = rate_.mark(now, in_flight() == 0);
  open_.push_back(request);
  const Duration spacing = rate_.spacing();
  const Duration longest_lag = spacing * static_cast<Duration::rep>(least_ - 1);
  next_turn_ = std::clamp(next_turn_, now - longest_lag, now) + spacing;
}

void PacedWindow::remove(Requests::const_iterator request) {
  if (request < first_in_flight()) --missed_;
  open_.erase(request);
}

}  // namespace mavloom::service
