#include "mavloom/autopilot/station.hpp"

namespace mavloom::autopilot {

bool counts_as_station(Family family, std::uint32_t sender_system,
                       const msg::Heartbeat& heartbeat) {
  const bool by_system = sender_system == station_system;
  const bool by_type = heartbeat.type == msg::MavType::gcs;
  if (family == Family::ardupilot) return by_system;
  return family == Family::px4 ? by_type : by_system || by_type;
}

msg::Heartbeat ground_heartbeat(bool is_station) {
  return {.type = is_station ? msg::MavType::gcs : msg::MavType::generic,
          .autopilot = msg::MavAutopilot::invalid,
          .system_status = msg::MavState::active};
}

}  // namespace mavloom::autopilot
