#pragma once

#include <string>
#include <vector>

#include "mavloom/analysis/thresholds.hpp"
#include "mavloom/analysis/verdict_text.hpp"

// Calls of the analyser that several commands make, with the hints that name our flags.

namespace mavloom::app {

inline Result<std::vector<analysis::RuleOverride>> read_thresholds(const std::string& path) {
  return analysis::read_thresholds(path, "; --print-thresholds lists the rules");
}

inline std::string verdict_text(const analysis::Report& report, bool lists_every_rule) {
  return analysis::verdict_text(
      report, {.lists_every_rule = lists_every_rule,
               .unassessable_hint = " (--rules says why, and what would settle each)"});
}

}  // namespace mavloom::app
