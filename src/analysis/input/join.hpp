#pragma once

#include <optional>

#include "analysis/flight/session_data.hpp"

namespace mavloom::analysis {

/// It is empty unless a tlog's session and an on-board one can be of the same boot of the same
/// vehicle. Flights along one route may all pass for that, and the true pair then has the lowest.
std::optional<double> mismatch_if_same_boot(const SessionData& received,
                                            const SessionData& onboard);

/// Fills in the on-board session from the tlog's, or the reverse if only the tlog has the end of
/// the flight.
SessionData join(SessionData received, SessionData onboard);

}  // namespace mavloom::analysis
