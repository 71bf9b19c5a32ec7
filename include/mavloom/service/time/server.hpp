#pragma once

#include "mavloom/autopilot/family.hpp"
#include "mavloom/service/service.hpp"

namespace mavloom::service {

/// Answers TIMESYNC with the time since `boot`, which should be that of its messages' timestamps.
class TimeServer final : public Service {
 public:
  /// If it imitates ArduPilot, its answers name no target.
  TimeServer(Host& host, Instant boot, autopilot::Family imitates = autopilot::Family::other);

 private:
  void on_frame(wire::Frame frame, const Peer& from) override;

  Instant boot_;
  autopilot::Family imitates_;
};

}  // namespace mavloom::service
