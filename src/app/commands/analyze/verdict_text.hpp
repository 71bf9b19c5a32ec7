#pragma once

#include <string>

#include "mavloom/analysis/report.hpp"

namespace mavloom::app {

/// For a terminal: the causes of each flight, what triggered, and what the log cannot tell. With
/// `lists_every_rule`, the reason for each rule's state too.
std::string verdict_text(const analysis::Report& report, bool lists_every_rule);

/// A line for each flight.
std::string verdict_lines(const analysis::Report& report);

}  // namespace mavloom::app
