#pragma once

#include <span>
#include <string>

#include "app/cli/command.hpp"
#include "mavloom/analysis/analyze.hpp"

namespace mavloom::app {

/// Checks a JSON report against the logs that it was made from, and prints what it found.
Outcome verify_report(const std::string& report_path, std::span<const analysis::Input> logs);

}  // namespace mavloom::app
