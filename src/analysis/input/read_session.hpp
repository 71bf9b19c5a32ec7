#pragma once

#include <span>

#include "analysis/flight/session_data.hpp"
#include "analysis/stretch.hpp"

namespace mavloom::analysis {

class SignalReader;

/// Reads one of a log's sessions. It also looks at the next, for a reboot. The result needs neither
/// the log nor its tables.
SessionData read_session(std::span<const Stretch> stretches, std::size_t index);

// These are the parts of `read_session`. Each needs those before it.
void read_notices(const Stretch& stretch, SessionData& session);
void identify_vehicle(const Stretch& stretch, SessionData& session);
void read_modes(const Stretch& stretch, SessionData& session);
void read_mission(const Stretch& stretch, SessionData& session);
void read_motor_outputs(const Stretch& stretch, SessionData& session);
void read_link_quality(const Stretch& stretch, SignalReader& reader, SessionData& session);

}  // namespace mavloom::analysis
