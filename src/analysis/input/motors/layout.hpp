#pragma once

#include <string_view>
#include <vector>

#include "analysis/flight/session_data.hpp"

// Where a session's motors sit and which outputs drive them, by its parameters and texts.

namespace mavloom::analysis {

inline constexpr int max_outputs = 16;

/// Both count from 1. If the log gives no output the motor's function, motor n is on output n. The
/// result is 0 if that output is known to do something else.
int output_of_motor(const SessionData& session, int motor);

/// The start of the names of the parameters of PX4's outputs to its motors, such as "PWM_AUX".
std::string_view px4_motor_bank(const SessionData& session);

/// Those of PX4's first rotors that point upwards.
std::vector<MotorPlace> px4_motor_places(const SessionData& session);

/// One for each of the session's motors, or none.
std::vector<MotorPlace> motor_places(const SessionData& session);

}  // namespace mavloom::analysis
