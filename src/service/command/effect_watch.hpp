#pragma once

#include <optional>
#include <string>

#include "mavloom/service/outcome.hpp"
#include "service/command/observation.hpp"
#include "service/command/preparation.hpp"

namespace mavloom::service {

/// Judges from a vehicle's state and words whether it carries out a command that it has accepted.
class EffectWatch {
 public:
  EffectWatch(const Peer& peer, const Preparation& preparation);

  /// Takes the vehicle's frames from the first try on, since its words may come before its ack.
  void take(wire::Frame frame, Instant now);

  /// A takeoff has until `patience` has passed to show a climb.
  void note_accepted(Instant now, Duration patience);

  /// Empty while it is too early to say, which it is at most until `deadline`.
  std::optional<Verdict> verdict(Instant now) const;
  Instant deadline(Instant now) const;

  /// Whether the vehicle's height is awaited, and it has not sent one for a while.
  bool misses_height(Instant now) const;

 private:
  bool awaits_climb() const;
  std::optional<Verdict> climb_verdict(Instant now) const;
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
