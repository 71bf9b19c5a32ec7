#pragma once

#include "analysis/flight/armed_period.hpp"

namespace mavloom::analysis {

/// Fills in all but the armed time of a period. Times in the air that it already has are kept.
void find_time_in_air(const SessionData& session, ArmedPeriod& period);

}  // namespace mavloom::analysis
