#pragma once

#include <cstdint>

#include "mavloom/messages/enums/mav_autopilot.hpp"

namespace mavloom::autopilot {

/// The autopilots whose behaviour this layer knows. Any other is assumed to follow the
/// specification.
enum class Family : std::uint8_t { other, ardupilot, px4 };

/// The family that a heartbeat or a high-latency report claims.
Family family_of(msg::MavAutopilot autopilot);

}  // namespace mavloom::autopilot
