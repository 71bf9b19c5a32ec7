#include "service/text/heard.hpp"

#include <algorithm>
#include <iterator>

#include "mavloom/autopilot/px4_events.hpp"
#include "mavloom/base/text.hpp"

namespace mavloom::service {

using autopilot::EventRole;

HeardReading::HeardReading(const std::vector<Heard>& heard, autopilot::EventCatalogue catalogue)
    : catalogue_(std::move(catalogue)) {
  autopilot::EventInterpreter interpreter(catalogue_);
  for (std::size_t position = 0; position < heard.size(); ++position) {
    if (const auto* text = std::get_if<StatusText>(&heard[position])) {
      texts_.emplace_back(position, *text);
    } else if (const auto* event = std::get_if<msg::Event>(&heard[position])) {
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

bool HeardReading::lacks_report() const {
  return reports_.empty() && !questions_in_events().empty();
}

Remarks HeardReading::remarks(const std::optional<CheckQuestion>& question) const {
  std::vector<CheckQuestion> questions = questions_in_events();
  if (question) questions.push_back(*question);
  std::vector<std::string> checks;
  for (const CheckQuestion& each : questions)
    std::ranges::move(answer(each), std::back_inserter(checks));

  std::vector<Said> said = said_in_texts(!checks.empty() && catalogue_.size() > 0);
  std::ranges::move(said_in_events(), std::back_inserter(said));
  std::ranges::sort(said, {}, &Said::position);

  Remarks remarks;
  const auto add = [&](std::string_view text, std::size_t limit) {
    std::string line = base::printable(base::trim(text));
    if (remarks.size() < limit && !line.empty() && std::ranges::count(remarks, line) == 0)
      remarks.push_back(std::move(line));
  };
  // A talkative vehicle must leave room for the checks, which are the reason.
  constexpr std::size_t most = RemarkCollector::max_remarks;
  for (const Said& each : said) add(each.text, most - std::min(checks.size(), most / 2));
  for (const std::string& check : checks) add(check, most);
  return remarks;
}

std::vector<HeardReading::Said> HeardReading::said_in_texts(bool has_checks) const {
  std::vector<Said> said;
  for (const auto& heard : texts_) {
    const StatusText& text = heard.second;
    const bool repeats_event = std::ranges::any_of(warnings_, [&](const auto& warning) {
      const autopilot::InterpretedEvent& event = warning.second;
      return event.words &&
             autopilot::repeats_event(text.text, text.severity, event.event, event.text);
    });
    if (!repeats_event && !(has_checks && autopilot::is_also_sent_as_check(text.text)))
      said.push_back({heard.first, text.text});
  }
  return said;
}

// An event without words gives way to its twin, which has them.
std::vector<HeardReading::Said> HeardReading::said_in_events() const {
  std::vector<Said> said;
  for (const auto& warning : warnings_) {
    const autopilot::InterpretedEvent& event = warning.second;
    const bool has_twin = std::ranges::any_of(texts_, [&](const auto& text) {
      return autopilot::repeats_event(text.second.text, text.second.severity, event.event, {});
    });
    if (event.words || !has_twin) said.push_back({warning.first, event.text});
  }
  return said;
}

std::vector<CheckQuestion> HeardReading::questions_in_events() const {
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
std::vector<std::string> HeardReading::answer(const CheckQuestion& question) const {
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
