#pragma once

#include "analysis/input/read_session.hpp"
#include "mavloom/autopilot/vehicle.hpp"

namespace mavloom::analysis {

/// What the vehicle claims to be, as a heartbeat with only its type and autopilot. A tlog gives its
/// last heartbeat, and other logs say the same in their own way.
msg::Heartbeat claimed_identity(const SessionRecords& records, const SessionData& session);

/// Tells the firmware by the log's banner or, failing that, by its parameters, heartbeat and
/// streams. The session's notices must have been read.
autopilot::Firmware logged_firmware(const SessionRecords& records, const SessionData& session);

}  // namespace mavloom::analysis
