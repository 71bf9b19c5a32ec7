#pragma once

#include "analysis/engine/subject.hpp"
#include "analysis/input/read_logs.hpp"
#include "mavloom/analysis/analyze.hpp"

namespace mavloom::analysis {

/// Finds the flights of each session and judges them. It takes the sessions from `logged`, fills in
/// all of the report but its files, and fails past `max_flights`.
Result<Report> build_report(LoggedSessions& logged, Subjects subjects, const Options& options);

}  // namespace mavloom::analysis
