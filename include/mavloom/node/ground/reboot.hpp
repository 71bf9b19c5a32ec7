#pragma once

#include "mavloom/node/ground.hpp"

namespace mavloom::node {

struct Rebooted {
  /// The vehicle's boot clock, as last read before the reboot and as first read after it.
  Duration clock_before{};
  Duration clock_after{};
  /// The time from the command until the vehicle was back.
  Duration took{};
};

/// Reboots a disarmed autopilot. It is confirmed when the boot clock has restarted and a heartbeat
/// has followed, which may take three times the host's patience. The link may go away meanwhile.
/// The command is repeated only if the clock shows that it has not been obeyed.
///
/// It runs the loop, so it cannot be called from a callback, and `Ground::cancel` ends the wait.
service::Outcome<Rebooted> reboot(Ground& ground, const service::RemoteComponent& vehicle);

}  // namespace mavloom::node
