#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <vector>

#include "analysis/engine/subject.hpp"
#include "analysis/input/session_reader.hpp"

namespace mavloom::analysis {

/// Makes `Report::compute_signals` for the flights of `report`. Their sessions are read again from
/// `reader`, or are `sessions` if that is null. `subjects` must outlive the result.
std::function<std::vector<Signal>(std::size_t flight)> signal_recomputer(
    std::vector<SessionData> sessions, std::shared_ptr<const SessionReader> reader,
    Subjects subjects, const Report& report);

}  // namespace mavloom::analysis
