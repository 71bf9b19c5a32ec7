#include "app/commands/analyze/verdict_text.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "mavloom/base/text.hpp"
#include "mavloom/wire/address_text.hpp"

namespace mavloom::app {
namespace {

using analysis::Cause;
using analysis::Flight;
using analysis::Report;
using analysis::RuleResult;
using analysis::RuleState;

constexpr std::size_t verdict_width = 100;

class VerdictPage {
 public:
  template <class... Values>
  void line(fmt::format_string<Values...> format, Values&&... values) {
    text += base::printable(fmt::format(format, std::forward<Values>(values)...)) + '\n';
  }

  void list(const std::vector<std::string_view>& words) {
    std::string row;
    for (const std::string_view word : words) {
      if (row.size() + word.size() + 6 > verdict_width) line("   {}", std::exchange(row, ""));
      row += fmt::format(" {}", word);
    }
    line("   {}", row);
  }

  std::string text;
};

auto count_in_state(const Flight& flight, RuleState state) {
  return std::ranges::count(flight.rules, state, &RuleResult::state);
}

std::string state_counts(const Flight& flight) {
  return fmt::format(
      "{} rules triggered, {} clear, {} unassessable", count_in_state(flight, RuleState::triggered),
      count_in_state(flight, RuleState::clear), count_in_state(flight, RuleState::unassessable));
}

std::string cause_label(const Cause& cause) {
  return fmt::format("{}{} at {:.1f} s{}", analysis::name_of(cause.kind),
                     cause.motor ? fmt::format(" {}", *cause.motor) : "", cause.onset,
                     cause.confidence == analysis::Confidence::possible ? " (possible)" : "");
}

std::string byte_place(const Report& report, const std::vector<analysis::Evidence>& evidence) {
  if (evidence.empty()) return "";
  const analysis::Evidence& first = evidence.front();
  const std::string file =
      report.files.size() > 1 ? fmt::format(" of the {}", report.files[first.file].format) : "";
  return fmt::format(" [{}, byte {}{}]", first.message, first.offset, file);
}

bool was_judged(const Flight& flight) {
  return count_in_state(flight, RuleState::not_applicable) < std::ssize(flight.rules);
}

void write_causes(VerdictPage& page, const Report& report, const Flight& flight) {
  if (flight.causes.empty()) page.line("No cause found in what could be assessed.");
  for (const Cause& cause : flight.causes) {
    page.line("Cause {}: {}. {}.", &cause - flight.causes.data() + 1, cause_label(cause),
              cause.summary);
    for (const auto& each : cause.supporting)
      page.line("  + {}{}", each.text, byte_place(report, each.evidence));
    for (const auto& each : cause.against)
      page.line("  - {}{}", each.text, byte_place(report, each.evidence));
    if (cause.ties_with_next) page.line("  Its onset and the next one's are too close to order.");
  }
}

void write_rules(VerdictPage& page, const Flight& flight, bool lists_every_rule) {
  page.text += '\n';
  page.line("{}, {} not applicable", state_counts(flight),
            count_in_state(flight, RuleState::not_applicable));
  std::vector<std::string_view> unassessable;
  for (const RuleResult& rule : flight.rules) {
    if (rule.state == RuleState::triggered) {
      const analysis::Finding& first = rule.findings.front();
      page.line("  {:<21} {} at {:.1f} s: {}", rule.id, first.is_symptom ? "symptom" : "triggered",
                first.span.begin, rule.reason);
    } else if (lists_every_rule) {
      page.line("  {:<21} {}: {}{}{}", rule.id, analysis::name_of(rule.state), rule.reason,
                rule.needs.empty() ? "" : "; needs ", rule.needs);
    } else if (rule.state == RuleState::unassessable) {
      unassessable.push_back(rule.id);
    }
  }
  if (unassessable.empty()) return;
  page.line("  Unassessable (--rules says why, and what would settle each):");
  page.list(unassessable);
}

void write_flight(VerdictPage& page, const Report& report, std::size_t index,
                  bool lists_every_rule) {
  const Flight& flight = report.flights[index];
  const analysis::Session& session = report.sessions[flight.session];
  page.text += '\n';
  page.line("Flight {}: {}{}{}, armed from {:.1f} to {:.1f} s {}", index + 1,
            analysis::name_of(session.vehicle),
            session.source ? " " + wire::to_text(*session.source) : "",
            session.firmware.empty() ? "" : ", " + session.firmware, flight.armed.begin,
            flight.armed.end,
            session.clock == analysis::Clock::boot ? "after boot" : "into the log");
  if (!was_judged(flight)) return page.line("It never left the ground.");
  if (!flight.flew) page.line("The log does not show whether it flew.");
  if (flight.flew && !flight.start_is_seen)
    page.line("The log begins after the start of the flight.");
  if (flight.flew && !flight.end_is_seen) page.line("The log ends before the flight does.");
  write_causes(page, report, flight);
  write_rules(page, flight, lists_every_rule);
}

}  // namespace

std::string verdict_text(const Report& report, bool lists_every_rule) {
  VerdictPage page;
  for (const analysis::File& file : report.files) {
    page.line("{}: {}{}", file.name, file.format,
              file.damaged_bytes > 0 ? fmt::format(", {} bytes damaged", file.damaged_bytes) : "");
    for (const std::string& limit : file.passed_limits)
      page.line("It is past the limit of {}.", limit);
  }
  if (report.flights.empty()) page.line("No flight: no vehicle is seen armed in it.");
  for (std::size_t i = 0; i < report.flights.size(); ++i)
    write_flight(page, report, i, lists_every_rule);
  return std::move(page.text);
}

std::string verdict_lines(const Report& report) {
  VerdictPage page;
  const std::string& name = report.files.front().name;
  if (report.flights.empty()) page.line("{}: no flight", name);
  for (const Flight& flight : report.flights) {
    std::vector<std::string> causes;
    causes.reserve(flight.causes.size());
    for (const Cause& cause : flight.causes) causes.push_back(cause_label(cause));
    if (causes.empty()) causes.emplace_back("no cause found");
    if (flight.flew && !flight.end_is_seen) causes.back() += " (the log ends first)";
    page.line("{}: flight {}, {:.0f} s: {}", name, &flight - report.flights.data() + 1,
              flight.armed.length(),
              was_judged(flight)
                  ? fmt::format("{}; {}", fmt::join(causes, ", then "), state_counts(flight))
                  : "never left the ground");
  }
  return std::move(page.text);
}

}  // namespace mavloom::app
