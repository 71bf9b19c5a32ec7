#pragma once

#include <vector>

#include "analysis/flight/session_data.hpp"
#include "analysis/input/session_records.hpp"

namespace mavloom::analysis {

/// Gives `MotorOutputs::speeds`. The session's commands must have been read.
std::vector<TimeSeries> read_motor_speeds(const SessionRecords& records,
                                          const SessionData& session);

}  // namespace mavloom::analysis
