#pragma once

#include <cstdint>

#include "mavloom/wire/frame.hpp"

namespace mavloom::autopilot {

/// What a message is to an autopilot that hears it.
enum class MessageUse : std::uint8_t {
  telemetry,  ///< It reports on its sender, and has no target.
  request,    ///< It asks something of its target.
  input,      ///< It is meant for a vehicle, though it names none, as GPS_RTCM_DATA is.
  sensor,     ///< An autopilot reports it, and also flies by it when another sends it.
  report,     ///< It has a target, and yet asks for nothing, as COMMAND_ACK does.
};

MessageUse use_of(const wire::MessageSpec& spec);

/// Whether it is a measurement that an autopilot steers by, and takes for new whenever it comes.
bool is_flown_by(const wire::MessageSpec& spec);

}  // namespace mavloom::autopilot
