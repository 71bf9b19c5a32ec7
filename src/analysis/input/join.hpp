#pragma once

#include "analysis/flight/session_data.hpp"

namespace mavloom::analysis {

/// Whether a tlog's session and an on-board one are of the same boot of the same vehicle.
bool is_same_boot(const SessionData& received, const SessionData& onboard);

/// Fills in the on-board session from the tlog's, or the reverse if only the tlog has the end of
/// the flight.
SessionData join(SessionData received, SessionData onboard);

}  // namespace mavloom::analysis
