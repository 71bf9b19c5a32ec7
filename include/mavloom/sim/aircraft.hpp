#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string_view>

#include "mavloom/base/time.hpp"
#include "mavloom/node/hub.hpp"
#include "mavloom/sim/scenario.hpp"

namespace mavloom::sim {

struct TelemetryRates {
  /// No stream is faster than this, in hertz of the aircraft's own time.
  double cap = 1000;
  /// How many seconds pass for the aircraft in one second of the loop's clock.
  double speed = 1;
};

/// Where the aircraft stands when it boots.
struct StartPoint {
  double latitude = 0;   ///< In degrees.
  double longitude = 0;  ///< In degrees.
  double altitude = 0;   ///< In metres above sea level.
};

struct AircraftOptions {
  wire::Address address{1, 1};
  FlightStack flight_stack = FlightStack::ardupilot;
  Scenario scenario;
  StartPoint home{47.397742, 8.545594, 488};
  /// If set, it arms this many seconds after its boot and flies its mission, with no station.
  std::optional<double> start_after;
  TelemetryRates rates;
  Condition condition;
  /// If set, its logs, its banner and AUTOPILOT_VERSION give this serial number of its board, in
  /// the form that the real autopilot uses.
  std::optional<std::uint64_t> board_id;
  /// The date and time of its boot, in the years 2000 to 2099. If empty, it is the loop's time.
  std::optional<WallTime> boot_time;

  // Each callback may be empty.

  /// Gets the bytes of each flight's onboard log, as they are written.
  std::function<void(std::string_view)> on_flight_log;
  /// Gets what the autopilot says to its stations.
  std::function<void(std::string_view)> on_text;
  std::function<void()> on_disarmed;
};

/// A simulated quadcopter on a hub, which must outlive it. It uses only the library's public
/// `Vehicle` and services, as any program would.
class Aircraft {
 public:
  Aircraft(node::Hub& hub, AircraftOptions options);
  Aircraft(const Aircraft&) = delete;
  Aircraft& operator=(const Aircraft&) = delete;
  ~Aircraft();

  bool is_armed() const;

  /// When the scenario's fault began, in seconds since boot. Empty until then.
  std::optional<double> fault_onset() const;

 private:
  friend struct AircraftInternals;
  class Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace mavloom::sim
