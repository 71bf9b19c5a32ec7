#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "mavloom/analysis/analyze.hpp"
#include "mavloom/base/result.hpp"

// A threshold file has a section for each rule that it changes:
//
//     [vibration.high]
//     threshold = 45   # In the rule's unit.
//     hold = 2         # In seconds.

namespace mavloom::analysis {

/// The overrides in such a text, for `Options::overrides`. Its lines end in `\n`. An error begins
/// with "NAME:LINE". `rule_hint` is appended to the error for a section that names no rule that can
/// be changed, to say where your user finds the rules.
Result<std::vector<RuleOverride>> parse_thresholds(std::string_view text, const std::string& name,
                                                   std::string_view rule_hint = {});

/// The same from a file of up to 4 MiB, as any editor saves it.
Result<std::vector<RuleOverride>> read_thresholds(const std::string& path,
                                                  std::string_view rule_hint = {});

/// A threshold file with every rule that can be changed, and its defaults commented out.
std::string default_thresholds_text();

}  // namespace mavloom::analysis
