#pragma once

#include <optional>

#include "mavloom/node/ground.hpp"
#include "node/shaping/radio_bridge.hpp"
#include "sim/aircraft.hpp"
#include "sim/world/noise.hpp"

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

/// An aircraft and the way down from it, in real or simulated time.
class Airfield final : node::Observer {
 public:
  static Result<std::unique_ptr<Airfield>> open(node::EventLoop& loop, AirfieldOptions options);

  /// Where stations' links are to be added.
  node::Hub& hub() { return ground_hub_ ? *ground_hub_ : air_hub_; }
  const Aircraft& aircraft() const { return *aircraft_; }

 private:
  Airfield(node::EventLoop& loop, AirfieldOptions options);

  Result<> join_hubs();
  void fade_radio();
  void start_station();
  void on_frame(const node::Crossing& at, wire::Frame frame) override;
  void on_sent(const node::Crossing& at, wire::Frame frame) override { on_frame(at, frame); }

  node::EventLoop& loop_;
  AirfieldOptions options_;
  WallTime start_ = loop_.wall_time();
  Noise noise_;
  node::Hub air_hub_;
  std::optional<node::Hub> ground_hub_;
  node::LinkId downlink_ = 0;
  std::unique_ptr<node::RadioBridge> radio_;
  double fading_ = 0;
  std::optional<Aircraft> aircraft_;
  std::optional<node::Ground> station_;
  std::vector<service::Operation> station_work_;
  node::Subscription fader_;
  node::Subscription recording_;
};

/// Flies the aircraft's own mission in simulated time, until a little after it has disarmed.
/// Returns the fault's onset in seconds since boot, if it began.
Result<std::optional<double>> fly_in_simulated_time(AirfieldOptions options);

}  // namespace mavloom::sim
