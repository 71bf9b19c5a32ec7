#pragma once

#include <string>

#include "mavloom/analysis/report.hpp"

// A report for a person. The text is whole lines, and is safe to show in a terminal.

namespace mavloom::analysis {

struct VerdictOptions {
  /// Gives the reason for every rule's state, and what would settle an unassessable one.
  bool lists_every_rule = false;
  /// Otherwise unassessable rules are only named. This follows the word "Unassessable", to say how
  /// your user gets the reasons.
  std::string unassessable_hint{};
};

/// For each flight: its story, its causes and warnings with their evidence, the rules that
/// triggered, what the log cannot settle, and what to check.
std::string verdict_text(const Report& report, const VerdictOptions& options = {});

/// One line for each flight, beginning with the log's name.
std::string verdict_lines(const Report& report);

}  // namespace mavloom::analysis
