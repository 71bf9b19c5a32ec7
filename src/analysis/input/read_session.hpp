#pragma once

#include <span>

#include "analysis/flight/session_data.hpp"
#include "analysis/input/session_records.hpp"

namespace mavloom::analysis {

class SignalReader;

/// Reads one of `all_records`, which are all of a log's. The result needs neither the log nor its
/// tables. If the log's content is given as `used_up`, each of its tables is freed once its signals
/// are made, so that tables and signals never fill the memory at the same time.
SessionData read_session(std::span<const SessionRecords> all_records, std::size_t index,
                         LogContent* used_up = nullptr);

// These are the parts of `read_session`. Each needs those before it.
void read_parameter_histories(const SessionRecords& records, SessionData& session);
void read_notices(const SessionRecords& records, SessionData& session);
void identify_vehicle(const SessionRecords& records, SessionData& session);
void read_modes(const SessionRecords& records, SessionData& session);
void read_mission(const SessionRecords& records, SessionData& session);
void read_motors(const SessionRecords& records, SessionData& session);
void read_hazards(const SessionRecords& records, SessionData& session);
void read_link_quality(const SessionRecords& records, SignalReader& reader, SessionData& session);

}  // namespace mavloom::analysis
