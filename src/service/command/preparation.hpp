#pragma once

#include <cstdint>
#include <optional>

#include "mavloom/autopilot/command_preparation.hpp"
#include "mavloom/autopilot/vehicle.hpp"
#include "mavloom/service/command/command.hpp"
#include "mavloom/service/host.hpp"
#include "mavloom/service/outcome.hpp"

// These operations learn what must be known of a vehicle before it is commanded.
namespace mavloom::service {

/// Every command passes through this lane, so that none overtakes one that is still being prepared.
inline constexpr const char* preparation_lane = "command preparation";

struct Preparation {
  autopilot::PreparedCommand prepared;
  autopilot::VehicleState vehicle;
};

Operation prepare_for_vehicle(Host& host, const Peer& peer, const Command& command,
                              const autopilot::VehicleState& known, bool force,
                              Callbacks<Preparation> callbacks);

struct Identification {
  autopilot::Firmware firmware = autopilot::Firmware::unknown;
  msg::Heartbeat heartbeat;  // The latest that was heard.
};

/// The banner shows in the message window of every station, so `quietly` first tries without it.
enum class Asking : std::uint8_t { quickly, quietly };

/// Finds out which firmware a vehicle runs. It asks only if the heartbeat leaves a doubt. Without
/// an answer, the heartbeat's type decides.
Operation identify_firmware(Host& host, const Peer& peer, const msg::Heartbeat& heartbeat,
                            Callbacks<Identification> callbacks, Asking asking = Asking::quickly);

}  // namespace mavloom::service
