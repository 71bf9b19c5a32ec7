#pragma once

#include "analysis/flight/session_data.hpp"
#include "analysis/input/session_records.hpp"

namespace mavloom::analysis {

/// The session's parameters must have been read.
AircraftIdentity read_identity(const SessionRecords& records, const SessionData& session);

}  // namespace mavloom::analysis
