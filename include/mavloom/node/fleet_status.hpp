#pragma once

#include <memory>
#include <vector>

#include "mavloom/autopilot/status.hpp"
#include "mavloom/node/ground.hpp"

namespace mavloom::node {

/// Follows the status of every vehicle that a `Ground` hears, as `service::StatusClient` does of
/// one, and measures each one's loss. The ground must outlive it.
class FleetStatus {
 public:
  /// `target` narrows it to one system, unless that is 0.
  explicit FleetStatus(Ground& ground, wire::Address target = {});
  FleetStatus(const FleetStatus&) = delete;
  FleetStatus& operator=(const FleetStatus&) = delete;
  ~FleetStatus();

  /// In the order of their addresses. A vehicle that falls silent stays, as lost.
  std::vector<autopilot::VehicleStatus> statuses();

  /// Whether each status is as whole as its vehicle will make it.
  bool is_complete() const;

 private:
  class Follower;
  std::unique_ptr<Follower> follower_;
};

}  // namespace mavloom::node
