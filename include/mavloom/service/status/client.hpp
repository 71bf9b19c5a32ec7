#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "mavloom/autopilot/status_tracker.hpp"
#include "mavloom/service/discovery/component.hpp"
#include "mavloom/service/host.hpp"
#include "mavloom/service/rate/lacking_streams.hpp"

namespace mavloom::service {

struct StatusOptions {
  /// The least rate of position and attitude. The rest comes about once a second.
  double motion_hz = 2;
  /// How many of PX4's earlier events are fetched for the texts. ArduPilot keeps none.
  std::size_t earlier_texts = 0;
  /// Gets each text, and each event in words.
  std::function<void(const autopilot::VehicleText&)> on_text;
};

/// This program's latest order that may change the vehicle's mode. It may take effect after it was
/// cancelled, and the next manoeuvre must not take that for a pilot's doing.
struct ModeOrder {
  std::vector<std::string> modes;  ///< Those that it may lead to.
  Instant time{};
};

/// Follows one vehicle's status, and asks for the streams that it lacks, as `StreamKeeper` does. On
/// a high-latency link it asks for nothing.
class StatusClient {
 public:
  StatusClient(Host& host, const RemoteComponent& vehicle, StatusOptions options = {});
  StatusClient(const StatusClient&) = delete;
  StatusClient& operator=(const StatusClient&) = delete;
  ~StatusClient();

  Host& host() const;
  /// The vehicle, with its latest heartbeat.
  RemoteComponent vehicle() const;
  autopilot::VehicleStatus status() const;

  /// The tracker may be kept beyond the client, and then hears nothing more.
  std::shared_ptr<const autopilot::StatusTracker> tracker() const;

  /// Whoever gives an order notes it here. This too may be kept beyond the client.
  std::shared_ptr<ModeOrder> latest_order() const;

  /// Whether the status is as whole as this vehicle will make it.
  bool is_complete() const;

  /// Keeps one more stream coming.
  void need(const StreamNeed& need);

 private:
  class Follower;
  std::unique_ptr<Follower> follower_;
};

}  // namespace mavloom::service
