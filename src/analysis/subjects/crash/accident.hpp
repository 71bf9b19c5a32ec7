#pragma once

#include <vector>

#include "analysis/engine/candidate.hpp"

namespace mavloom::analysis::subjects::crash {

inline bool is_no_pirouette(const Excursion& spin, const FlightOutcome& outcome) {
  constexpr double lasting_spin_s = 3;  // A pilot's pirouette is over sooner.
  return spin.span.length() >= lasting_spin_s || outcome.has_crashed();
}

/// Finds the upsets, the impact, and where the accident began.
void find_outcome(const Assessment& assessment, FlightOutcome& outcome);

/// Adds a loss of control that nothing before it accounts for.
void find_unexplained(const Assessment& assessment, std::vector<Candidate>& candidates);

}  // namespace mavloom::analysis::subjects::crash
