#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "mavloom/sim/aircraft.hpp"

namespace mavloom::sim {

struct SimulationOptions {
  AircraftOptions aircraft;
  /// The radio model lies between the aircraft and the hub. The scenario `weak-radio` always has
  /// it.
  bool has_radio = false;
  /// A station on the hub sends heartbeats, and reads the parameters, the mission and PX4's
  /// metadata.
  bool has_station = false;
  /// Gets the frames of the aircraft's link as the ground sees them, for a tlog. Their times run at
  /// the aircraft's speed. It may be empty.
  std::function<void(wire::Frame, WallTime)> on_frame;
  /// The share of frames that `on_frame` misses.
  double tlog_loss = 0;
  std::function<void(const node::Notice&)> on_notice;
};

/// Sets `options` up to hand `write` the bytes of the log that a file of this name would hold:
/// .tlog for what the ground heard, or .bin or .ulg for the onboard log. A .ulg makes the aircraft
/// PX4. An unknown ending is `ErrorCode::unsupported`.
Result<> direct_log(SimulationOptions& options, std::string_view name,
                    std::function<void(std::string_view)> write);

/// An aircraft and its link to the ground, in real or simulated time. Its loop must outlive it.
///
///     auto simulation = Simulation::open(loop, {.aircraft = {.flight_stack = FlightStack::px4}});
///     if (!simulation) return report(simulation.error());
///     node::Ground ground((*simulation)->hub());
class Simulation {
 public:
  /// A condition or a boot time that is out of range is `ErrorCode::invalid_argument`.
  static Result<std::unique_ptr<Simulation>> open(node::EventLoop& loop, SimulationOptions options);
  Simulation(const Simulation&) = delete;
  Simulation& operator=(const Simulation&) = delete;
  ~Simulation();

  /// The ground's end, to which stations and their links are added.
  node::Hub& hub();
  const Aircraft& aircraft() const;

 private:
  class Parts;

  Simulation(node::EventLoop& loop, SimulationOptions options);

  std::unique_ptr<Parts> parts_;
};

/// Whether `count` aircraft can each have `link`. They cannot share a serial port, and each needs a
/// listening port of its own.
bool has_room_for_swarm(const node::LinkConfig& link, unsigned count);

/// Opens `count` simulations, 10 m apart in rows of ten, each with its own copy of `links`. System
/// ids, board ids, seeds and listening ports rise from those given. Only the first aircraft gives
/// texts, and notices that are no warnings.
Result<std::vector<std::unique_ptr<Simulation>>> open_swarm(
    node::EventLoop& loop, const SimulationOptions& options,
    const std::vector<node::LinkConfig>& links, unsigned count);

/// Flies the aircraft's own mission in simulated time, until a little after it has disarmed.
/// One that never disarms is cut off, with a warning to `on_notice`.
/// Returns the fault's onset in seconds since boot, if it began.
Result<std::optional<double>> fly_in_simulated_time(SimulationOptions options);

}  // namespace mavloom::sim
