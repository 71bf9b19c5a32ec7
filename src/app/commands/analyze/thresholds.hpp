#pragma once

#include <string>
#include <vector>

#include "mavloom/analysis/analyze.hpp"

namespace mavloom::app {

/// A file of `[rule.id]` sections, with `threshold` and `hold` keys.
Result<std::vector<analysis::RuleOverride>> read_thresholds(const std::string& path);

/// Every rule's defaults as such a file, all commented out.
std::string default_thresholds_text();

}  // namespace mavloom::app
