#pragma once

#include <functional>
#include <map>
#include <vector>

#include "mavloom/messages/autopilot_version.hpp"
#include "mavloom/service/command/client.hpp"
#include "mavloom/service/discovery/component.hpp"

namespace mavloom::service {

/// Tracks which components are present, from their heartbeats or high-latency reports. It sends
/// nothing.
class Discovery final : public Service {
 public:
  static constexpr Duration lost_after = std::chrono::seconds(5);
  static constexpr Duration high_latency_lost_after = std::chrono::minutes(4);
  static constexpr std::size_t max_components = 4096;

  explicit Discovery(Host& host);

  /// The components that are present, in the order of their addresses.
  std::vector<RemoteComponent> components() const;
  std::optional<RemoteComponent> find(wire::Address address) const;

  /// One flight controller for each system, in the order of their addresses. A sender that names an
  /// airframe and a generic autopilot counts whatever its component id, as INAV and Betaflight
  /// need, once its system has shown no likelier one for 2 s.
  std::vector<RemoteComponent> flight_controllers() const;

  /// How many heartbeats were ignored because `max_components` were known.
  std::uint64_t ignored() const { return ignored_; }

  std::function<void(const RemoteComponent&)> on_found;
  std::function<void(const RemoteComponent&)> on_changed;  ///< Its heartbeat differs from the last.
  std::function<void(const RemoteComponent&)> on_lost;

 private:
  void on_frame(wire::Frame frame, const Peer& from) override;
  Instant deadline() const override { return next_check_; }
  void on_deadline() override;

  std::map<wire::Address, RemoteComponent> components_;
  std::map<wire::Address, autopilot::HighLatencyDetector> latencies_;
  Instant next_check_ = never;
  std::uint64_t ignored_ = 0;
};

/// Asks one component about itself. Operations may outlive the client.
class DiscoveryClient {
 public:
  DiscoveryClient(Host& host, const Peer& peer) : host_(&host), peer_(peer) {}

  /// Fetches AUTOPILOT_VERSION, which holds the capabilities.
  Operation version(Callbacks<msg::AutopilotVersion> callbacks, CommandOptions options = {}) const;

  /// Measures one round trip with PING. PX4 answers PING; ArduPilot answers only TIMESYNC.
  Operation ping(Callbacks<Duration> callbacks) const;

 private:
  Host* host_;
  Peer peer_;
};

}  // namespace mavloom::service
