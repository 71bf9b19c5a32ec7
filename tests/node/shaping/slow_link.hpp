#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "mavloom/monitor/doctor.hpp"
#include "mavloom/node/ground.hpp"
#include "mavloom/signing/key.hpp"
#include "node/bench.hpp"
#include "support/files.hpp"

namespace mavloom::test {

struct BusyVehicleOptions {
  bool signs = false;
  /// Of each of its 14 streams, which come together as ArduPilot's do.
  int stream_hz = 4;
  /// How many frames of a transfer it sends every 10 ms.
  std::size_t transfer_pace = 100;
};

/// An autopilot on a fast link. It serves parameters, a file, a log and a mission, at a pace that
/// takes no notice of a slow link further on.
class BusyVehicle {
 public:
  static constexpr std::uint16_t parameter_count = 600;
  static constexpr std::uint32_t file_size = 15000;
  static constexpr std::uint16_t mission_count = 300;

  static std::uint8_t file_byte(std::uint32_t offset) { return 1 + offset % 251; }

  BusyVehicle(link::VirtualLoop& loop, const std::string& spelling, BusyVehicleOptions options);

  /// These begin a transfer unasked.
  void send_parameters();
  void send_log(std::uint32_t offset, std::uint32_t count, std::uint32_t log_size = file_size);
  void send_mission();

  template <wire::TypedMessage T>
  void say(const T& message) {
    send(frame_of(message, autopilot, sequence_++));
  }

 private:
  void tick();
  void send(const wire::FrameBuffer& frame);
  void hear(wire::Frame frame);
  void serve_file(wire::Frame frame);
  void send_parameter(std::uint16_t index);

  link::VirtualLoop& loop_;
  BusyVehicleOptions options_;
  Probe probe_;
  wire::Parser parser_{wire::builtin_messages()};
  wire::SigningState signer_{signing::key_from_passphrase("test"), signing::sha256, {}};
  std::unique_ptr<link::Timer> timer_;
  std::deque<std::function<void()>> transfer_;
  std::uint8_t sequence_ = 0;
  int ticks_ = 0;
};

/// What the far end of the slow link sees of the vehicle.
class GroundView final : public node::Observer {
 public:
  void on_frame(const node::Crossing& at, wire::Frame frame) override;

  /// The oldest that the newest one has been.
  Duration heartbeat_age{};
  Duration position_age{};
  Duration ack_delay{};
  std::size_t attitudes = 0;
  std::size_t parameter_values = 0;
  monitor::Doctor doctor{dialect::Dialect::builtin(), {}};

 private:
  std::optional<Instant> heartbeat_;
  std::optional<Instant> position_;
};

/// A vehicle, the router of `HubBench`, a slow link, and a second router with stations on it.
class SlowLink : public HubBench {
 protected:
  struct Setup {
    BusyVehicleOptions vehicle;
    int budget = 2400;
    double loss = 0;
    bool router_has_key = false;
  };

  void start(const Setup& setup);
  /// A station at the far end, and the vehicle as it sees it.
  node::Ground& add_station();
  static service::RemoteComponent vehicle_component() { return {{autopilot}, vehicle_beat}; }
  /// Runs until `is_done`, and returns how long that took.
  Duration time_until(const std::function<bool()>& is_done);
  /// The routers' warnings of two senders, or of a signature.
  std::size_t complaints() const { return notices_with("two senders") + notices_with("dropped"); }
  node::LinkStatistics far_statistics() const { return far_hub.statistics().links.at(0); }

  TempFolder folder;
  std::optional<BusyVehicle> vehicle;
  node::Hub far_hub{loop, noting()};
  GroundView view;
  node::Subscription viewing = far_hub.observe(view);
  std::deque<node::Ground> stations;
};

}  // namespace mavloom::test
