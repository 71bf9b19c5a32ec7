#pragma once

#include "analysis/engine/candidate.hpp"

namespace mavloom::analysis {

/// Adds a warning for each triggered rule, report and hazard that the diagnosis does not yet show,
/// puts the warnings in order, and says of each cause and warning what to check.
void complete_warnings(const Assessment& assessment, Subjects subjects, Diagnosis& diagnosis);

}  // namespace mavloom::analysis
