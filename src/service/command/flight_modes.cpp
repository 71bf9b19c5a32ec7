#include "mavloom/autopilot/modes.hpp"
#include "mavloom/service/command/control.hpp"

namespace mavloom::service {

std::vector<FlightMode> flight_modes(const msg::Heartbeat& heartbeat) {
  std::vector<FlightMode> modes;
  for (const autopilot::NamedMode& mode :
       autopilot::modes_of(autopilot::likely_firmware(heartbeat))) {
    modes.push_back({std::string(mode.name), mode.custom_mode});
  }
  return modes;
}

std::optional<std::uint32_t> find_flight_mode(const msg::Heartbeat& heartbeat,
                                              std::string_view name) {
  return autopilot::find_mode(autopilot::likely_firmware(heartbeat), name);
}

std::string flight_mode_name(const msg::Heartbeat& heartbeat) {
  return autopilot::mode_name(autopilot::likely_firmware(heartbeat), heartbeat.custom_mode);
}

}  // namespace mavloom::service
