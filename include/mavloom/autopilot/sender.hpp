#pragma once

#include <cstdint>

#include "mavloom/messages/heartbeat.hpp"
#include "mavloom/wire/address.hpp"

// What a sender is, by its address and its heartbeat.
namespace mavloom::autopilot {

enum class Role : std::uint8_t {
  ground,  ///< The pilot's station, or another program on the ground.
  autopilot,
  other,
};

Role role_of(std::uint32_t system, const msg::Heartbeat& heartbeat);

/// Whether programs on the ground have this system id by default.
bool is_ground_system(std::uint32_t system);

/// Whether a sender whose heartbeat has not been heard is likely to be an autopilot.
bool is_autopilot_address(wire::Address address);

}  // namespace mavloom::autopilot
