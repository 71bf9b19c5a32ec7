#include "service/text/warning_summary.hpp"

#include <algorithm>
#include <iterator>

#include "mavloom/autopilot/px4_events.hpp"
#include "mavloom/base/text.hpp"

namespace mavloom::service {

using autopilot::EventRole;

WarningSummary::WarningSummary(const std::vector<VehicleMessage>& messages,
                               autopilot::EventCatalogue catalogue)
    : catalogue_(std::move(catalogue)) {
  autopilot::EventInterpreter interpreter(catalogue_);
  for (std::size_t position = 0; position < messages.size(); ++position) {
    if (const auto* text = std::get_if<StatusText>(&messages[position])) {
      texts_.emplace_back(position, *text);
    } else if (const auto* event = std::get_if<msg::Event>(&messages[position])) {
      autopilot::InterpretedEvent taken = interpreter.take(*event);
      if (taken.role == EventRole::report_end) {
        if (auto report = interpreter.report()) reports_.push_back(std::move(*report));
      }
      const bool is_warning = taken.is_news && taken.role != EventRole::check &&
                              autopilot::severity_of(*event) <= msg::MavSeverity::warning;
      if (!is_warning) continue;
      if (taken.words)
        taken.text = taken.words->message;  // Its checks become remarks of their own.
      warnings_.emplace_back(position, std::move(taken));
    } else {
      interpreter.note_gap();
    }
  }
}

bool WarningSummary::lacks_report() const {
  return reports_.empty() && !questions_in_events().empty();
}

Remarks WarningSummary::remarks(const std::optional<CheckQuestion>& question) const {
  std::vector<CheckQuestion> questions = questions_in_events();
  if (question) questions.push_back(*question);
  std::vector<std::string> checks;
  for (const CheckQuestion& each : questions)
    std::ranges::move(answer(each), std::back_inserter(checks));

  std::vector<PlacedText> said = text_warnings(!checks.empty() && catalogue_.size() > 0);
  std::ranges::move(event_warnings(), std::back_inserter(said));
  std::ranges::sort(said, {}, &PlacedText::position);

  Remarks remarks;
  const auto add = [&](std::string_view text, std::size_t limit) {
    std::string line = base::printable(base::trim(text));
    if (remarks.size() < limit && !line.empty() && std::ranges::count(remarks, line) == 0)
      remarks.push_back(std::move(line));
  };
  // The checks are the reason for the failure, so other warnings must leave room for them.
  constexpr std::size_t most = RemarkCollector::max_remarks;
  for (const PlacedText& each : said) add(each.text, most - std::min(checks.size(), most / 2));
  for (const std::string& check : checks) add(check, most);
  return remarks;
}

std::vector<WarningSummary::PlacedText> WarningSummary::text_warnings(bool has_checks) const {
  std::vector<PlacedText> said;
  for (const auto& entry : texts_) {
    const StatusText& text = entry.second;
    const bool repeats_event = std::ranges::any_of(warnings_, [&](const auto& warning) {
      const autopilot::InterpretedEvent& event = warning.second;
      return event.words &&
             autopilot::repeats_event(text.text, text.severity, event.event, event.text);
    });
    if (!repeats_event && !(has_checks && autopilot::is_also_sent_as_check(text.text)))
      said.push_back({entry.first, text.text});
  }
  return said;
}

// An event whose words are unknown is left out if a text repeats it.
std::vector<WarningSummary::PlacedText> WarningSummary::event_warnings() const {
  std::vector<PlacedText> said;
  for (const auto& warning : warnings_) {
    const autopilot::InterpretedEvent& event = warning.second;
    const bool is_repeated_by_text = std::ranges::any_of(texts_, [&](const auto& text) {
      return autopilot::repeats_event(text.second.text, text.second.severity, event.event, {});
    });
    if (event.words || !is_repeated_by_text) said.push_back({warning.first, event.text});
  }
  return said;
}

std::vector<CheckQuestion> WarningSummary::questions_in_events() const {
  std::vector<CheckQuestion> questions;
  for (const auto& [position, event] : warnings_) {
    if (event.words && event.role == EventRole::message_with_checks) {
      questions.push_back(
          {CheckQuestion::Refused::mode, static_cast<std::uint32_t>(event.words->first_argument)});
    }
  }
  return questions;
}

// Every report counts, since some checks run only at the attempt to arm. One in which the request
// would be granted holds only warnings, which are not the reason.
std::vector<std::string> WarningSummary::answer(const CheckQuestion& question) const {
  const auto group = catalogue_.mode_group_of(question.custom_mode);
  std::vector<std::string> checks;
  for (const autopilot::CheckReport& report : reports_) {
    const std::uint64_t granted =
        question.refused == CheckQuestion::Refused::arming ? report.can_arm : report.can_run;
    if (group && (granted & *group) != 0) continue;
    for (const autopilot::FailingCheck& check : report.failing_in(group)) {
      if (std::ranges::count(checks, check.text) == 0) checks.push_back(check.text);
    }
  }
  return checks;
}

}  // namespace mavloom::service
