#include "service/command/effect_watch.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "mavloom/autopilot/command_effect.hpp"
#include "mavloom/messages/global_position_int.hpp"
#include "service/messaging.hpp"

namespace mavloom::service {
namespace {

constexpr Duration time_for_words = std::chrono::milliseconds(500);
constexpr Duration time_for_state = std::chrono::seconds(3);
constexpr Duration height_period = std::chrono::seconds(1);

// On the ground, an estimate of height wanders by some decimetres.
constexpr double sure_climb_m = 1;

}  // namespace

EffectWatch::EffectWatch(const Peer& peer, const Preparation& preparation)
    : peer_(peer),
      sent_(preparation.prepared.command),
      takeoff_height_(preparation.prepared.takeoff_height),
      vehicle_(preparation.vehicle),
      first_height_(preparation.vehicle.height),
      order_(sent_.id) {}

void EffectWatch::take(wire::Frame frame, Instant now) {
  if (!said_) said_ = autopilot::why_ignored(sent_.id, frame);
  if (order_.is_stale(frame, now)) return;
  vehicle_.take(frame);
  if (frame.is<msg::GlobalPositionInt>()) last_height_ = now;
  if (!first_height_) first_height_ = vehicle_.height;
  if (accepted_at_ && frame.is<msg::Heartbeat>()) has_new_heartbeat_ = true;
}

void EffectWatch::note_accepted(Instant now, Duration patience) {
  accepted_at_ = now;
  last_height_ = now;
  climb_due_ = now + std::max(patience, time_for_state);
}

bool EffectWatch::awaits_climb() const { return autopilot::is_takeoff(sent_.id) && first_height_; }

bool EffectWatch::misses_height(Instant now) const {
  return accepted_at_ && awaits_climb() && now >= last_height_ + height_period;
}

Instant EffectWatch::deadline(Instant now) const {
  if (!accepted_at_) return never;
  if (now < *accepted_at_ + time_for_words) return *accepted_at_ + time_for_words;
  const Instant end = *accepted_at_ + time_for_state;
  if (!awaits_climb()) return end;
  return std::min({now < end ? end : never, now + height_period, climb_due_});
}

std::optional<Completion> EffectWatch::verdict(Instant now) const {
  if (!accepted_at_) return std::nullopt;
  if (said_) return failed(FailureKind::mismatch, accepted_but(*said_));
  if (now < *accepted_at_ + time_for_words) return std::nullopt;
  // A heartbeat from before the command may show what the command has since changed.
  const auto reason =
      has_new_heartbeat_ ? autopilot::why_ignored(sent_.id, vehicle_) : std::nullopt;
  if ((reason || !has_new_heartbeat_) && now < *accepted_at_ + time_for_state) return std::nullopt;
  if (reason) {
    // PX4 keeps a takeoff until it is armed, so a takeoff may still happen.
    const bool may_follow = autopilot::is_takeoff(sent_.id);
    return Completion{may_follow ? Status::unconfirmed : Status::failed, FailureKind::mismatch,
                      accepted_but(*reason)};
  }
  if (!has_new_heartbeat_) {
    if (const auto earlier = autopilot::why_ignored(sent_.id, vehicle_);
        earlier && !awaits_climb()) {
      return unconfirmed(FailureKind::no_answer,
                         accepted_but("when it was last heard it " + *earlier));
    }
  }
  if (awaits_climb()) return climb_verdict(now);
  if (!autopilot::is_takeoff(sent_.id)) return confirmed();
  return confirmed("the vehicle reports no height, so its climb was not seen");
}

std::optional<Completion> EffectWatch::climb_verdict(Instant now) const {
  const double height = *vehicle_.height;
  if (takeoff_height_ && *first_height_ > *takeoff_height_ + sure_climb_m) {
    return failed(FailureKind::mismatch,
                  accepted_but(fmt::format("was already {:.0f} m above home", *first_height_)));
  }
  const bool is_there = takeoff_height_ && height >= std::max(*takeoff_height_ - sure_climb_m,
                                                              *takeoff_height_ * 3 / 4);
  if (is_there || height >= *first_height_ + sure_climb_m) return confirmed();
  if (now < climb_due_) return std::nullopt;
  return unconfirmed(FailureKind::mismatch,
                     accepted_but(fmt::format("showed no climb in {:.0f} s, and may yet take off",
                                              to_seconds(now - *accepted_at_))));
}

std::string EffectWatch::accepted_but(const std::string& reason) const {
  return fmt::format("{} accepted {}, but {}", to_text(peer_), command_name(sent_.id), reason);
}

}  // namespace mavloom::service
