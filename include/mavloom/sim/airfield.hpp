#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "mavloom/sim/aircraft.hpp"

namespace mavloom::sim {

struct AirfieldOptions {
  AircraftOptions aircraft;
  /// The radio model lies between the aircraft and the hub. The scenario `weak-radio` always has
  /// it.
  bool has_radio = false;
  /// A station on the hub sends heartbeats, and reads the parameters, the mission and PX4's
  /// metadata.
  bool has_station = false;
  /// May be empty. Gets the frames of the aircraft's link as the ground sees them, for a tlog.
  /// Their times run as fast as the aircraft lives.
  std::function<void(wire::Frame, WallTime)> on_frame;
  /// The share of frames that `on_frame` misses.
  double tlog_loss = 0;
  std::function<void(const node::Notice&)> on_notice;
};

/// Sets `options` up to hand `write` the bytes of the log that a file of this name would hold:
/// .tlog for what the ground heard, or .bin or .ulg for the onboard log. A .ulg makes the aircraft
/// PX4. An unknown ending is `ErrorCode::unsupported`.
Result<> direct_log(AirfieldOptions& options, std::string_view name,
                    std::function<void(std::string_view)> write);

/// An aircraft and its link to the ground, in real or simulated time. Its loop must outlive it.
///
///     auto field = Airfield::open(loop, {.aircraft = {.flavour = Flavour::px4}});
///     if (!field) return report(field.error());
///     node::Ground ground((*field)->hub());
class Airfield {
 public:
  static Result<std::unique_ptr<Airfield>> open(node::EventLoop& loop, AirfieldOptions options);
  Airfield(const Airfield&) = delete;
  Airfield& operator=(const Airfield&) = delete;
  ~Airfield();

  /// The ground's end, to which stations and their links are added.
  node::Hub& hub();
  const Aircraft& aircraft() const;

 private:
  class Parts;

  Airfield(node::EventLoop& loop, AirfieldOptions options);

  std::unique_ptr<Parts> parts_;
};

/// Whether `count` aircraft can each have `link`. They cannot share a serial port, and each needs a
/// listening port of its own.
bool has_room_for_swarm(const node::LinkConfig& link, unsigned count);

/// Opens `count` airfields, 10 m apart in rows of ten, each with its own copy of `links`. System
/// ids, seeds and listening ports rise from those given. Only the first aircraft gives texts, and
/// notices that are no warnings.
Result<std::vector<std::unique_ptr<Airfield>>> open_swarm(
    node::EventLoop& loop, const AirfieldOptions& options,
    const std::vector<node::LinkConfig>& links, unsigned count);

/// Flies the aircraft's own mission in simulated time, until a little after it has disarmed.
/// Returns the fault's onset in seconds since boot, if it began.
Result<std::optional<double>> fly_in_simulated_time(AirfieldOptions options);

}  // namespace mavloom::sim
