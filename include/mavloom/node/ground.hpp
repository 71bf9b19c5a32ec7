#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "mavloom/node/hub.hpp"
#include "mavloom/service/discovery/component.hpp"
#include "mavloom/service/host.hpp"
#include "mavloom/service/outcome.hpp"

namespace mavloom::service {
class Discovery;
}

namespace mavloom::node {

struct GroundOptions {
  /// Our address. System 0 means 254, which differs from the pilot's station, or 255 if
  /// `is_station`. Component 0 means one that is free on the link: `host().address()` tells which,
  /// and it changes if another program turns out to use it.
  wire::Address address{};
  /// Whether to send a heartbeat each second. A listening vehicle learns of us by it, and a SiK
  /// radio reports only when it hears one.
  bool sends_heartbeat = true;
  /// How long an operation goes on without progress.
  Duration patience = service::Host::default_patience;
  /// Whether the autopilot is to count us as a ground station. Our presence then holds off its
  /// failsafe for a lost station, and our leaving sets it off.
  bool is_station = false;
};

struct VehicleQuery {
  /// System 0 is any system, and component 0 is its autopilot. A component other than 1 that is
  /// named with its system need not send a heartbeat: after 2.5 s it is taken on trust.
  wire::Address target;
  /// Without a target system, the search listens a little longer, and fails if there are several
  /// vehicles.
  bool must_be_alone = true;
  Duration timeout = std::chrono::seconds(10);
  /// Whether the target's system 0 means a device that calls itself so. Otherwise such a device is
  /// found only if there is no other vehicle. See `Host::allow_system_zero`.
  bool names_system_zero = false;
  /// Whether a named autopilot on a high-latency link is taken on trust too, without its report.
  /// It may be silent there until it is commanded to report. Nothing is then known of its state.
  bool trusts_silent_autopilot = false;
};

/// Someone who has sent a frame, with or without a heartbeat.
struct HeardSender {
  service::Peer peer;
  wire::MessageId last_message = 0;
  Instant last_heard{};
};

/// A program on the ground, on a `Hub`, which must outlive it. Clients and servers are made with
/// its `host()`, and may come and go while it runs. Use it from its loop's thread.
///
///     Ground ground(hub);
///     const auto vehicle = ground.find_vehicle();
///     if (!vehicle) return report(vehicle.message);
///     service::ControlClient control(ground.host(), vehicle.value);
///     const auto arm = [&](auto done) { return control.arm(done); };
///     if (const auto armed = ground.await<msg::Heartbeat>(arm); !armed) report(armed.message);
class Ground {
 public:
  explicit Ground(Hub& hub, const GroundOptions& options = {});
  Ground(const Ground&) = delete;
  Ground& operator=(const Ground&) = delete;
  ~Ground();

  Hub& hub() const;
  service::Host& host() const;
  service::Discovery& discovery() const;

  /// Everyone who has been heard, by address. Unlike `discovery`, it has those without a heartbeat.
  std::vector<HeardSender> senders() const;

  /// The address that our heartbeat is sent from. It is our own, unless ArduPilot would take a
  /// heartbeat from that for its station's.
  wire::Address heartbeat_address() const;

  /// Waits for a vehicle's heartbeat, and makes sure that no other program talks to that vehicle
  /// with our address. The form without callbacks blocks, as `await` does.
  service::Operation find_vehicle(const VehicleQuery& query,
                                  service::Callbacks<service::RemoteComponent> callbacks);
  service::Outcome<service::RemoteComponent> find_vehicle(const VehicleQuery& query = {});

  /// The blocking form of any operation: `begin` takes `Callbacks<T>` and returns the `Operation`.
  /// It runs the loop meanwhile, so it cannot be called from a callback.
  template <class T = service::Nothing, class Begin>
  service::Outcome<T> await(Begin&& begin,
                            std::function<void(service::Progress)> on_progress = {}) {
    if (hub().loop().is_running()) {
      return {
          service::failed(service::FailureKind::busy, "await cannot be called from a callback")};
    }
    service::Outcome<T> result{service::unconfirmed(service::FailureKind::cancelled,
                                                    "stopped before the outcome was known")};
    const auto on_done = [&](service::Outcome<T> outcome) {
      result = std::move(outcome);
      end_wait();
    };
    wait(begin(service::Callbacks<T>{on_done, std::move(on_progress)}));
    result.message = explain_silence(result).message;
    return result;
  }

  /// Adds the likely reason to a `no_answer` verdict: a key that is missing or wrong, an autopilot
  /// that obeys only its station's id, or a link that is readonly, one-way or lost. Any other
  /// verdict stays as it is, and so does one of a vehicle that answers other requests. System 0
  /// means the vehicle that was last sent a request.
  ///
  /// It sends nothing and does not wait, so a callback may use it. `await` and `find_vehicle` call
  /// it themselves, and a second call adds nothing.
  service::Completion explain_silence(service::Completion verdict,
                                      wire::Address vehicle = {}) const;

  /// While the result lives, our heartbeat is of a ground station's type, as PX4 sends its texts to
  /// no other. PX4's failsafe for a lost station counts it too, so use it only while disarmed.
  Subscription pose_as_station();
  bool is_station() const;

  /// Cancels what `await` waits for, or the next one if none does; a second call stops waiting for
  /// its outcome. It stops the loop, so it also ends a plain `run`. Any thread may call this.
  /// The jobs in `node/ground/` take `EventLoop::stop` for the same.
  void cancel();

  /// Runs the loop for a tenth of a second, so that what was just sent can leave a serial port
  /// before the link is closed. It is for messages that nothing acknowledges.
  void let_frames_leave();

 private:
  struct Parts;

  void wait(service::Operation operation);
  void end_wait();

  std::unique_ptr<Parts> parts_;
};

}  // namespace mavloom::node
