#pragma once

#include <memory>

#include "mavloom/autopilot/setpoint.hpp"
#include "mavloom/service/outcome.hpp"
#include "mavloom/service/status/client.hpp"

namespace mavloom::service {

struct SetpointOptions {
  /// How often the setpoint is repeated.
  double hz = 20;
  /// The vehicle is stopped if the program gives no sign of life for this long.
  Duration stall_timeout = std::chrono::seconds(1);
};

/// Steers a vehicle by a setpoint that it keeps repeating. `status` must outlive it.
///
/// When the program stalls, or the vehicle is no longer heard, it stops the vehicle and makes it
/// hold. When a pilot or a failsafe changes the mode, it falls silent. Either way it takes no
/// further setpoint until `release` is called.
class SetpointStream {
 public:
  explicit SetpointStream(const StatusClient& status, const SetpointOptions& options = {});
  SetpointStream(const SetpointStream&) = delete;
  SetpointStream& operator=(const SetpointStream&) = delete;
  ~SetpointStream();

  /// Replaces the setpoint, and returns `state`. The first one puts the vehicle into the mode that
  /// follows setpoints. One that is refused stops the vehicle.
  Completion set(const autopilot::Setpoint& setpoint);

  /// Gives a sign of life, as `set` does.
  void keep_alive();

  /// Is confirmed while the vehicle shows the mode that follows the setpoint, or if there is none.
  /// It is unconfirmed, as `busy`, until then. Otherwise it says why the stream has ended.
  Completion state() const;

  /// Whether the vehicle depends on this stream.
  bool is_steering() const;

  /// Stops the vehicle, so that it can be given a manoeuvre.
  void release();

  /// Notes that a manoeuvre of this program has chosen the present mode, so setpoints may leave it.
  void note_own_mode();

  /// Ends the stream, as a stall does. `is_steering` turns false once the vehicle holds.
  void hold();

 private:
  class Streamer;
  std::unique_ptr<Streamer> streamer_;
};

}  // namespace mavloom::service
