#include "mavloom/analysis/verdict_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <string_view>
#include <utility>
#include <vector>

#include "mavloom/base/text.hpp"
#include "mavloom/wire/address_text.hpp"

namespace mavloom::analysis {
namespace {

constexpr std::size_t verdict_width = 100;  // In columns, as is the next.
constexpr std::size_t list_margins = 6;

class VerdictLines {
 public:
  template <class... Values>
  void line(fmt::format_string<Values...> format, Values&&... values) {
    text += base::printable(fmt::format(format, std::forward<Values>(values)...)) + '\n';
  }

  // It breaks the lines between words.
  void paragraph(std::string_view first_indent, std::string_view indent, std::string_view words) {
    std::string row(first_indent);
    bool is_empty = true;
    for (const std::string_view word : base::split(words, ' ')) {
      if (!is_empty && row.size() + word.size() >= verdict_width)
        line("{}", std::exchange(row, indent));
      else if (!is_empty)
        row += ' ';
      row += word;
      is_empty = false;
    }
    line("{}", row);
  }

  void list(const std::vector<std::string_view>& words) {
    std::string row;
    for (const std::string_view word : words) {
      if (row.size() + word.size() + list_margins > verdict_width)
        line("   {}", std::exchange(row, ""));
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
  const auto triggered = count_in_state(flight, RuleState::triggered);
  return fmt::format("{} rule{} triggered, {} clear, {} unassessable", triggered,
                     triggered == 1 ? "" : "s", count_in_state(flight, RuleState::clear),
                     count_in_state(flight, RuleState::unassessable));
}

std::string cause_label(const Cause& cause) {
  return fmt::format("{}{} at {:.1f} s{}", name_of(cause.kind),
                     cause.motor ? fmt::format(" {}", *cause.motor) : "", cause.onset,
                     cause.confidence == Confidence::possible ? " (possible)" : "");
}

std::string byte_place(const Report& report, const std::vector<Evidence>& evidence) {
  if (evidence.empty()) return "";
  const Evidence& first = evidence.front();
  const std::string file =
      report.files.size() > 1 ? fmt::format(" of the {}", report.files[first.file].format) : "";
  return fmt::format(" [{}, byte {}{}]", first.message, first.offset, file);
}

bool was_judged(const Flight& flight) {
  return count_in_state(flight, RuleState::not_applicable) < std::ssize(flight.rules);
}

void add_argument_lines(VerdictLines& lines, const Report& report, const Cause& cause) {
  for (const auto& each : cause.supporting)
    lines.line("  + {}{}", each.text, byte_place(report, each.evidence));
  for (const auto& each : cause.against)
    lines.line("  - {}{}", each.text, byte_place(report, each.evidence));
}

void add_cause_lines(VerdictLines& lines, const Report& report, const Flight& flight) {
  if (flight.causes.empty()) lines.line("No cause found in what could be assessed.");
  for (const Cause& cause : flight.causes) {
    lines.line("Cause {}: {}. {}.", &cause - flight.causes.data() + 1, cause_label(cause),
               cause.summary);
    add_argument_lines(lines, report, cause);
    if (cause.ties_with_next) lines.line("  Its onset and the next one's are too close to order.");
  }
}

void add_warning_lines(VerdictLines& lines, const Report& report, const Flight& flight) {
  if (!flight.warnings.empty()) lines.text += '\n';
  for (const Cause& warning : flight.warnings) {
    lines.line("Warning: {}. {}.", name_of(warning.kind), warning.summary);
    add_argument_lines(lines, report, warning);
  }
}

void add_closing_lines(VerdictLines& lines, const Flight& flight) {
  std::vector<std::string_view> checks;
  for (const std::vector<Cause>* list : {&flight.causes, &flight.warnings}) {
    for (const Cause& each : *list) {
      if (std::ranges::count(checks, each.check) == 0) checks.emplace_back(each.check);
    }
  }
  if (!checks.empty() || !flight.not_examined.empty()) lines.text += '\n';
  if (!flight.not_examined.empty())
    lines.paragraph("", "  ",
                    fmt::format("Not examined: {}.", fmt::join(flight.not_examined, "; ")));
  if (!checks.empty()) lines.line("What to check:");
  for (const std::string_view check : checks) lines.paragraph("  * ", "    ", check);
}

void add_rule_lines(VerdictLines& lines, const Flight& flight, const VerdictOptions& options) {
  lines.text += '\n';
  lines.line("{}, {} not applicable", state_counts(flight),
             count_in_state(flight, RuleState::not_applicable));
  std::vector<std::string_view> unassessable;
  for (const RuleResult& rule : flight.rules) {
    if (rule.state == RuleState::triggered) {
      const RuleFinding& first = rule.findings.front();
      lines.line("  {:<21} {} at {:.1f} s: {}", rule.id, first.is_symptom ? "symptom" : "triggered",
                 first.span.begin, rule.reason);
    } else if (options.lists_every_rule) {
      lines.line("  {:<21} {}: {}{}{}", rule.id, name_of(rule.state), rule.reason,
                 rule.needs.empty() ? "" : "; needs ", rule.needs);
    } else if (rule.state == RuleState::unassessable) {
      unassessable.push_back(rule.id);
    }
  }
  if (unassessable.empty()) return;
  lines.line("  Unassessable{}:", options.unassessable_hint);
  lines.list(unassessable);
}

void add_flight_lines(VerdictLines& lines, const Report& report, std::size_t index,
                      const VerdictOptions& options) {
  const Flight& flight = report.flights[index];
  const SessionReport& session = report.sessions[flight.session];
  lines.text += '\n';
  lines.line("Flight {}: {}{}{}, armed from {:.1f} to {:.1f} s {}", index + 1,
             name_of(session.vehicle), session.source ? " " + wire::to_text(*session.source) : "",
             session.firmware.empty() ? "" : ", " + session.firmware, flight.armed.begin,
             flight.armed.end,
             session.clock == log::ClockKind::boot ? "after boot" : "into the log");
  lines.paragraph("", "", flight.story);
  if (was_judged(flight)) {
    lines.text += '\n';
    add_cause_lines(lines, report, flight);
  }
  add_warning_lines(lines, report, flight);
  if (was_judged(flight)) add_rule_lines(lines, flight, options);
  add_closing_lines(lines, flight);
}

}  // namespace

std::string verdict_text(const Report& report, const VerdictOptions& options) {
  VerdictLines lines;
  for (const ReportFile& file : report.files) {
    lines.line("{}: {}{}", file.name, file.format,
               file.damaged_bytes > 0 ? fmt::format(", {} bytes damaged", file.damaged_bytes) : "");
    if (file.packing) lines.paragraph("", "", "It is " + describe(*file.packing) + '.');
    if (file.format == log::name_of(log::Format::mavlink_raw))
      lines.line("It has no stamps, so only what lies between times since boot can be judged.");
    for (const std::string& limit : file.passed_limits)
      lines.line("It is past the limit of {}.", limit);
  }
  if (report.flights.empty()) lines.line("No flight: no vehicle is seen armed in it.");
  for (std::size_t i = 0; i < report.flights.size(); ++i)
    add_flight_lines(lines, report, i, options);
  return std::move(lines.text);
}

std::string verdict_lines(const Report& report) {
  VerdictLines lines;
  const std::string name = report.files.empty() ? "" : report.files.front().name;
  if (report.flights.empty()) lines.line("{}: no flight", name);
  for (const Flight& flight : report.flights) {
    std::vector<std::string> causes;
    causes.reserve(flight.causes.size());
    for (const Cause& cause : flight.causes) causes.push_back(cause_label(cause));
    if (causes.empty()) causes.emplace_back("no cause found");
    if (flight.flew && !flight.end_is_seen) causes.back() += " (the log ends first)";
    if (const std::size_t count = flight.warnings.size(); count > 0)
      causes.back() += fmt::format("; {} warning{}", count, count == 1 ? "" : "s");
    lines.line("{}: flight {}, {:.0f} s: {}", name, &flight - report.flights.data() + 1,
               flight.armed.length(),
               was_judged(flight)
                   ? fmt::format("{}; {}", fmt::join(causes, ", then "), state_counts(flight))
                   : "never left the ground");
  }
  return std::move(lines.text);
}

}  // namespace mavloom::analysis
