#pragma once

#include <functional>
#include <memory>

#include "mavloom/node/hub.hpp"
#include "sim/link/telemetry.hpp"
#include "sim/world/world.hpp"

namespace mavloom::sim {

struct AircraftOptions {
  wire::Address address{1, 1};
  Flavour flavour = Flavour::ardupilot;
  Scenario scenario;
  Place home{47.397742, 8.545594, 488};
  /// If set, it arms this many seconds after its boot and flies its mission, with no station.
  std::optional<double> start_after;
  TelemetryRates rates;
  /// Each of these may be empty.
  std::function<void(std::string_view)> on_flight_log;
  std::function<void(std::string_view)> on_text;
  std::function<void()> on_disarmed;
};

/// A simulated quadcopter on a hub, which must outlive it. It uses only the library's public
/// `Vehicle` and services, as any program would.
class Aircraft {
 public:
  Aircraft(node::Hub& hub, AircraftOptions options);
  ~Aircraft();

  const World& world() const;
  const Autopilot& autopilot() const;

 private:
  class Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace mavloom::sim
