#pragma once

#include <optional>
#include <string>

#include "mavloom/service/outcome.hpp"
#include "service/command/observation.hpp"
#include "service/command/preparation.hpp"

namespace mavloom::service {

/// Judges whether a vehicle carries out a command that it has accepted.
///
/// An autopilot may ack a command and then ignore it. After the ack, the watch waits for a text
/// that says so, and for a new heartbeat whose state would explain it. If neither does, the command
/// is confirmed, but a takeoff only once the vehicle has climbed.
class EffectWatch {
 public:
  EffectWatch(const Peer& peer, const Preparation& preparation);

  /// Takes the vehicle's frames from the first try on, since a text may come before the ack.
  void take(wire::Frame frame, Instant now);

  /// A takeoff has until `patience` has passed to show a climb.
  void note_accepted(Instant now, Duration patience);

  /// The verdict, or nothing while it is too early to say. Ask again at `deadline`.
  std::optional<Completion> verdict(Instant now) const;
  Instant deadline(Instant now) const;

  /// Whether the vehicle's height is awaited, and it has not sent one for a while.
  bool misses_height(Instant now) const;

 private:
  bool awaits_climb() const;
  std::optional<Completion> climb_verdict(Instant now) const;
  std::string accepted_but(const std::string& reason) const;

  Peer peer_;
  Command sent_;
  std::optional<double> takeoff_height_;
  autopilot::VehicleState vehicle_;
  std::optional<double> first_height_;
  AckOrder order_;
  std::optional<std::string> said_;
  std::optional<Instant> accepted_at_;
  Instant climb_due_ = never;
  Instant last_height_{};
  bool has_new_heartbeat_ = false;
};

}  // namespace mavloom::service
