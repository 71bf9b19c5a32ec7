#pragma once

#include <string>
#include <vector>

#include "analysis/input/imu/session_tables.hpp"

namespace mavloom::analysis::imu {

/// The types and fields that the functions below read.
log::TableQuery table_query();

/// Every stream of IMU samples in the session, however slow.
std::vector<Stream> read_streams(const SessionTables& session);
void add_ardupilot_streams(const SessionTables& session, std::vector<Stream>& streams);
void add_px4_streams(const SessionTables& session, std::vector<Stream>& streams);

MotorSpeeds read_speeds(const SessionTables& session);

/// Tells the user which parameters make this firmware log all its gyro's samples.
std::string logging_advice(const SessionReport& session, bool is_received);

}  // namespace mavloom::analysis::imu
