#pragma once

#include <span>
#include <vector>

#include "analysis/engine/subject.hpp"
#include "mavloom/analysis/analyze.hpp"

namespace mavloom::analysis {

/// Finds the flights of each session and judges them, up to `threads` at once. It fills in all of
/// the report but its files, and fails past `max_flights`.
Result<Report> build_report(std::vector<SessionData> sessions, Subjects subjects,
                            std::span<const RuleOverride> overrides, unsigned threads);

}  // namespace mavloom::analysis
