#include "mavloom/autopilot/sender.hpp"

#include "mavloom/autopilot/station.hpp"

namespace mavloom::autopilot {
namespace {

constexpr std::uint32_t radio_system = 51;

}  // namespace

Role role_of(std::uint32_t system, const msg::Heartbeat& heartbeat) {
  // Old stations name an autopilot in their heartbeat too.
  if (heartbeat.type == msg::MavType::gcs) return Role::ground;
  if (heartbeat.autopilot == msg::MavAutopilot::invalid) {
    // mLRS sends a generic heartbeat, from the system id that radios use.
    if (system == radio_system) return Role::other;
    return is_ground_system(system) || heartbeat.type == msg::MavType::generic ? Role::ground
                                                                               : Role::other;
  }
  return system == station_system ? Role::other : Role::autopilot;
}

bool is_ground_system(std::uint32_t system) {
  return system == station_system || system == ground_tool_system;
}

bool is_autopilot_address(wire::Address address) {
  return address.component == 1 && !is_ground_system(address.system);
}

}  // namespace mavloom::autopilot
