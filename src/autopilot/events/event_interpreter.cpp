#include "mavloom/autopilot/event_interpreter.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "mavloom/autopilot/px4_events.hpp"

namespace mavloom::autopilot {
namespace {

std::string event_by_number(const msg::Event& event, EventRole role) {
  const std::string arguments = argument_digits(event);
  return fmt::format("event {}{}{}{}", event.id,
                     role == EventRole::check ? ", a failing check" : "",
                     arguments.empty() ? "" : ", arguments ", arguments);
}

}  // namespace

std::vector<FailingCheck> CheckReport::failing_in(std::optional<std::uint64_t> mode_group) const {
  std::vector<FailingCheck> failing = checks;
  std::erase_if(failing, [&](const FailingCheck& check) {
    return mode_group && (check.mode_groups & *mode_group) == 0;
  });
  // Of two equally severe checks, the one that applies to fewer modes is more likely the obstacle.
  std::ranges::stable_sort(failing, {}, [](const FailingCheck& check) {
    return std::pair(check.severity, std::popcount(check.mode_groups));
  });
  return failing;
}

InterpretedEvent EventInterpreter::take(const msg::Event& event) {
  InterpretedEvent taken{event, catalogue_.words_of(event)};
  const std::optional<EventWords>& words = taken.words;
  taken.role = words ? words->role : role_by_id(event.id);
  taken.text = words ? words->message : event_by_number(event, taken.role);
  const std::uint64_t part = words ? words->first_argument : event.arguments[0];

  switch (taken.role) {
    case EventRole::message_with_checks:
      add_reasons(taken);
      [[fallthrough]];
    case EventRole::message:
      taken.is_news = severity_of(event).has_value();
      break;
    case EventRole::report_start:
      open_ = words ? CheckReport{words->can_arm, words->can_run} : CheckReport{};
      open_part_ = part;
      break;
    case EventRole::check:
      take_check(taken);
      break;
    case EventRole::report_end:
      if (open_ && part == open_part_ && part < max_parts) parts_[part] = std::move(*open_);
      open_.reset();
      break;
    case EventRole::other:
      break;
  }
  return taken;
}

void EventInterpreter::note_gap() {
  open_.reset();
  parts_.clear();
}

std::optional<CheckReport> EventInterpreter::report() const {
  if (parts_.empty()) return std::nullopt;
  CheckReport whole{UINT64_MAX, UINT64_MAX};
  for (const auto& [number, part] : parts_) {
    whole.can_arm &= part.can_arm;
    whole.can_run &= part.can_run;
    whole.checks.insert(whole.checks.end(), part.checks.begin(), part.checks.end());
  }
  return whole;
}

EventRole EventInterpreter::role_by_id(std::uint32_t id) const {
  if (id == px4_event_id(px4_report_start)) return EventRole::report_start;
  if (id == px4_event_id(px4_report_end)) return EventRole::report_end;
  return open_ ? EventRole::check : EventRole::message;
}

void EventInterpreter::take_check(InterpretedEvent& check) {
  const auto severity = severity_of(check.event);
  if (!severity) return;
  FailingCheck failing{check.text, *severity};
  if (check.words) failing.mode_groups = check.words->first_argument;

  const auto before = parts_.find(open_part_);
  check.is_news = before == parts_.end() ||
                  std::ranges::none_of(before->second.checks, [&](const FailingCheck& known) {
                    return known.text == failing.text && known.mode_groups == failing.mode_groups;
                  });
  if (open_ && open_->checks.size() < max_checks) open_->checks.push_back(std::move(failing));
  const std::string modes = catalogue_.modes_of(check.event);
  check.is_for_some_modes = !modes.empty();
  if (check.is_for_some_modes) check.text += " (for " + modes + ')';
}

void EventInterpreter::add_reasons(InterpretedEvent& message) const {
  const auto mode_group =
      catalogue_.mode_group_of(static_cast<std::uint32_t>(message.words->first_argument));
  const auto latest = report();
  if (!mode_group || !latest) return;
  std::string separator = message.text.ends_with(':') ? " " : ": ";
  for (const FailingCheck& check : latest->failing_in(mode_group)) {
    if (message.text.size() > EventCatalogue::max_text_bytes) break;
    message.text += std::exchange(separator, "; ") + check.text;
  }
}

}  // namespace mavloom::autopilot
