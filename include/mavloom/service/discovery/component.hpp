#pragma once

#include <optional>

#include "mavloom/autopilot/high_latency.hpp"
#include "mavloom/messages/heartbeat.hpp"
#include "mavloom/service/service.hpp"

namespace mavloom::service {

inline bool is_armed(const msg::Heartbeat& heartbeat) {
  return has(heartbeat.base_mode, msg::MavModeFlag::safety_armed);
}

/// A component, as it was last heard.
struct RemoteComponent {
  Peer peer;
  msg::Heartbeat heartbeat;
  Instant last_heard{};
  wire::Version version = wire::Version::v2;

  /// The component is known only from its high-latency reports. `heartbeat` then holds its type,
  /// autopilot and mode, and whether it is armed only if the reports show that.
  bool is_high_latency = false;
  /// False for a component that was named but sends no heartbeat. `heartbeat` then says nothing.
  bool has_described_itself = true;
  Instant first_heard{};
  std::optional<autopilot::HighLatencyReading> report{};  ///< The last, if `is_high_latency`.

  /// False for stations, cameras, gimbals and the like.
  bool is_autopilot() const {
    return heartbeat.autopilot != msg::MavAutopilot::invalid && heartbeat.type != msg::MavType::gcs;
  }

  /// Companions and gimbals often leave `autopilot` at zero, which means "generic".
  bool is_flight_controller() const {
    return is_autopilot() &&
           (heartbeat.autopilot != msg::MavAutopilot::generic || peer.address.component == 1);
  }
};

}  // namespace mavloom::service
