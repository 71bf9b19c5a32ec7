#pragma once

#include "analysis/history.hpp"
#include "mavloom/autopilot/vehicle.hpp"

namespace mavloom::analysis {

/// A tlog's last heartbeat, with only its type and autopilot. Other logs say the same in their way.
msg::Heartbeat claimed_identity(const Stretch& stretch, const History& history);

/// By the log's banner, or failing that by its parameters, heartbeat and streams. Needs the
/// notices.
autopilot::Firmware logged_firmware(const Stretch& stretch, const History& history);

}  // namespace mavloom::analysis
