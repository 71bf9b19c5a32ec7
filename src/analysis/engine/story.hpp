#pragma once

#include <string>
#include <vector>

#include "analysis/engine/assessment.hpp"

namespace mavloom::analysis {

/// The worst that happened in a flight with these causes.
Outcome outcome_of(const Assessment& assessment, const std::vector<Cause>& causes);

/// A few sentences on a flight whose outcome and causes are known.
std::string story_of(const Assessment& assessment, const Flight& flight);

/// The subjects of which no rule could judge half the flight, and the parts for which there are no
/// rules.
std::vector<std::string> parts_not_examined(const Flight& flight, autopilot::VehicleKind vehicle,
                                            Subjects subjects);

}  // namespace mavloom::analysis
