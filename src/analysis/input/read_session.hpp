#pragma once

#include <vector>

#include "analysis/flight/session_data.hpp"
#include "analysis/input/session_records.hpp"

namespace mavloom::analysis {

class SignalReader;

/// Reads a log's sessions, and frees most of the content's tables as it goes. The result needs
/// neither the log nor its tables.
std::vector<SessionData> read_all_sessions(LogContent& content);

// These are the parts of `read_all_sessions`. Each needs those before it.
void read_parameter_histories(const SessionRecords& records, SessionData& session);
void read_notices(const SessionRecords& records, SessionData& session);
void identify_vehicle(const SessionRecords& records, SessionData& session);
void read_modes(const SessionRecords& records, SessionData& session);
void read_mission(const SessionRecords& records, SessionData& session);
void read_motors(const SessionRecords& records, SessionData& session);
void read_hazards(const SessionRecords& records, SessionData& session);
void read_link_quality(const SessionRecords& records, SignalReader& reader, SessionData& session);

}  // namespace mavloom::analysis
