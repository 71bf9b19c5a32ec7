#pragma once

#include <functional>
#include <string>

#include "mavloom/autopilot/manoeuvre.hpp"
#include "mavloom/service/outcome.hpp"
#include "mavloom/service/status/client.hpp"

namespace mavloom::service {

struct FlightOptions {
  /// If false, the operation ends when the vehicle is seen to have begun.
  bool waits = true;
  /// Passes the bounds on a target, and the least height for flight on wings. The autopilot's own
  /// checks stay.
  bool force = false;
  /// Gets a line on how far the vehicle has come, such as "is 12.0 m from the target".
  std::function<void(const std::string&)> on_account;
};

/// Flies ArduPilot's and PX4's copters, planes, VTOLs and rovers, each with the modes and commands
/// that it needs. `status` must outlive the client; operations may outlive both.
class FlightClient {
 public:
  explicit FlightClient(const StatusClient& status) : status_(&status) {}

  /// Is confirmed when the vehicle's state shows the manoeuvre done, and the value then says so in
  /// words. It fails as `unsupported` if this vehicle cannot, and as `mismatch` if a pilot or a
  /// failsafe takes over. It is unconfirmed if the vehicle falls silent, or comes no closer, for
  /// the host's patience. Cancelling ends the wait, and not the manoeuvre.
  Operation fly(const autopilot::Manoeuvre& manoeuvre, Callbacks<std::string> callbacks,
                FlightOptions options = {}) const;

 private:
  const StatusClient* status_;
};

}  // namespace mavloom::service
