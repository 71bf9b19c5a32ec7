// The part of `FrameQueue` that keeps signed frames in order.
//
// A receiver rejects a signed frame that is older than one it has seen from the same sender and
// link id. So each older frame that waits must either go first or be dropped. Sending them all
// first would let a transfer delay the "vital" frames: heartbeats, positions and events.
//
// `in_signed_order` starts from the frame whose turn it is, and:
// 1. gives the turn to a vital state that is running out of time;
// 2. drops the older frames in lanes, if the frame has waited too long for them;
// 3. moves to an older event or state that is worth keeping;
// 4. sends the oldest frame that still waits in a lane before the chosen one.
//
// Older state that was not kept is dropped when the chosen frame is sent.

#include <algorithm>
#include <array>
#include <chrono>

#include "mavloom/messages/mission_item.hpp"
#include "mavloom/messages/mission_item_int.hpp"
#include "mavloom/schedule/frame_queue.hpp"
#include "mavloom/wire/signing.hpp"
#include "schedule/message_kinds.hpp"
#include "schedule/seconds.hpp"

namespace mavloom::schedule {
namespace {

using namespace std::chrono_literals;

// Heartbeats come a second apart, so the next three limits keep the newest one under 2 s old.

// Older state goes before a vital frame only while that frame's wait, plus the time to send the
// lanes' older frames, fits in this time.
constexpr Duration comfortable_wait = 450ms;
// Once a frame has waited this long, the older frames in lanes may be dropped.
constexpr Duration longest_wait_for_lanes = 500ms;
// Once a vital frame has waited this long, older state that is not vital is dropped too.
constexpr Duration longest_wait_for_state = 650ms;

// A lane that needs longer than this to empty is flooded. A client's batch of requests takes less.
constexpr Duration flood_time = 1s;

// A late vital frame still waits for a lane that can be emptied in the time given here. Replies get
// the longest, because clients ask again for the pieces of a transfer and for mission items, but
// nobody asks again for a text.
struct SparedLane {
  Lane lane;
  Duration time;
};
constexpr std::array spared_lanes = {
    SparedLane{Lane::reply, flood_time}, SparedLane{Lane::control, 200ms},
    SparedLane{Lane::transfer, 100ms}, SparedLane{Lane::other, 100ms}};

bool is_mission_item(wire::Frame frame) {
  return frame.is<msg::MissionItemInt>() || frame.is<msg::MissionItem>();
}

/// Whether a receiver compares the timestamps of the two. `one` is signed.
bool share_replay_state(wire::Frame one, wire::Frame other) {
  return other.is_signed() && one.source() == other.source() &&
         wire::signature_link_id(one) == wire::signature_link_id(other);
}

}  // namespace

// Whether the state has gone unsent for nearly the interval of its minimum rate.
bool FrameQueue::Slot::is_starved() const {
  const float min_hz = std::max(settings().min_hz, StreamSettings().min_hz);
  return seconds_of(heard_ - heard_when_sent_) * min_hz > 0.9F;
}

bool FrameQueue::Slot::is_vital() const {
  return settings().kind == StreamKind::timed || is_position(frame_.frame().id());
}

// Whether a queued signed sample stays, and newer ones are dropped. Otherwise each new sample would
// queue behind more of the transfer, and none would ever reach the front.
bool FrameQueue::holds_its_place(const Slot& slot, Instant now) const {
  return slot.arrival_ < last_ordered_arrival_ && slot.frame_.frame().is_signed() &&
         slot.is_due(now) && has_backlog();
}

// Visits the frames of `lane` that must leave before `next`, oldest first.
template <class Visit>
void FrameQueue::for_each_before(const Next& next, Lane lane, Visit visit) {
  if (!queue_of(lane).has_ordered_frames()) return;
  const std::uint64_t arrival = arrival_of(next);
  queue_of(lane).for_each([&](const Entry& entry) {
    if (entry.label.arrival >= arrival) return false;
    return !entry.label.keeps_order || !share_replay_state(next.frame, entry.frame) || visit(entry);
  });
}

// The time to send the frames of `lane` that must leave before `next`. The sum stops once it
// exceeds `flood_time`.
Duration FrameQueue::time_before(const Next& next, Lane lane) {
  Duration time{};
  for_each_before(next, lane, [&](const Entry& entry) {
    time += time_to_send(entry.frame.size(), scheduler_.capacity());
    return time <= flood_time;
  });
  return time;
}

Duration FrameQueue::backlog_before(const Next& next) {
  return time_before(next, Lane::transfer) + time_before(next, Lane::other);
}

Duration FrameQueue::wait_of(const Next& next, Instant now) const {
  if (next.turn.stream != nullptr) return now - static_cast<Slot*>(next.turn.stream)->waits_since_;
  return now - *start_ - std::chrono::microseconds(arrival_of(next));
}

bool FrameQueue::is_vital(const Next& next) {
  return next.turn.stream != nullptr ? static_cast<Slot*>(next.turn.stream)->is_vital()
                                     : next.turn.kind == Turn::Kind::event;
}

FrameQueue::Next FrameQueue::in_signed_order(Next next, Instant now) {
  next = most_urgent(next, now);
  drop_what_delays(next, now);
  if (const std::optional<Next> event = event_before(next)) {
    next = *event;
    drop_what_delays(next, now);
  }
  if (Slot* const state = state_before(next, now)) {
    next = held_by(*state);
    drop_what_delays(next, now);
  }
  // Each lane is searched only for frames that are older than the oldest found so far.
  for (std::size_t i = 0; i < lane_count; ++i) {
    const auto lane = static_cast<Lane>(i);
    for_each_before(next, lane, [&](const Entry& entry) {
      next = queued_in(lane, entry);
      return false;
    });
  }
  return next;
}

// A vital state that is running out of time takes the turn of any frame of its sender.
FrameQueue::Next FrameQueue::most_urgent(const Next& next, Instant now) {
  Slot* longest = nullptr;
  for (Slot& slot : slots_.first(slots_used_)) {
    if (slot.frame_.empty() || !slot.is_vital() || !slot.is_due(now)) continue;
    if (!share_replay_state(next.frame, slot.frame_.frame())) continue;
    if (longest == nullptr || slot.waits_since_ < longest->waits_since_) longest = &slot;
  }
  if (longest == nullptr) return next;
  const Next vital = held_by(*longest);
  const Duration wait = wait_of(vital, now);
  if (is_vital(next) && wait_of(next, now) >= wait) return next;
  return wait + backlog_before(vital) > comfortable_wait ? vital : next;
}

// The oldest command or reply that must leave before the vital state `next`. The scheduler gives a
// heartbeat its turn first, but the older ack or text has less time left.
std::optional<FrameQueue::Next> FrameQueue::event_before(const Next& next) {
  std::optional<Next> oldest;
  if (next.turn.stream == nullptr || !is_vital(next)) return oldest;
  for (const Lane lane : {Lane::command, Lane::reply}) {
    for_each_before(oldest.value_or(next), lane, [&](const Entry& entry) {
      oldest = queued_in(lane, entry);
      return false;
    });
  }
  return oldest;
}

void FrameQueue::drop_what_delays(const Next& next, Instant now) {
  if (next.turn.kind == Turn::Kind::bulk || wait_of(next, now) < longest_wait_for_lanes) return;
  const bool vital = is_vital(next);
  if (!vital && scheduler_.is_bulk_owed_a_turn()) return;
  for (const auto& [lane, spared_time] : spared_lanes) {
    const bool holds_events = turn_of(lane).kind == Turn::Kind::event;
    if (holds_events && (!vital || next.turn.stream == nullptr)) continue;
    const bool is_spared = time_before(next, lane) <= (vital ? spared_time : flood_time);
    if (is_spared && lane != Lane::reply) continue;
    for_each_before(next, lane, [&, from = lane](const Entry& entry) {
      if (!is_spared || is_mission_item(entry.frame)) drop(from, entry, Loss::overtaken);
      return true;
    });
  }
}

// The oldest state that must be sent before `next`, and not dropped, or null. State that is due is
// not dropped for other state, or slow streams would never get through. Starved state is not
// dropped for a heartbeat either, as one may follow every sample of it.
FrameQueue::Slot* FrameQueue::state_before(const Next& next, Instant now) {
  bool keeps_due = true;
  bool keeps_starved = true;
  if (is_vital(next)) {
    const Duration wait = wait_of(next, now);
    const Duration backlog = backlog_before(next);
    keeps_starved = wait < longest_wait_for_state;
    if (wait >= longest_wait_for_lanes || backlog > flood_time) {
      // Dropping state would no longer save the transfer, but starved state has the first claim on
      // the time that is left.
      keeps_due =
          keeps_starved && std::ranges::none_of(slots_.first(slots_used_), [&](const Slot& slot) {
            return !slot.frame_.empty() && slot.is_due(now) && slot.is_starved() &&
                   !slot.is_vital() && share_replay_state(next.frame, slot.frame_.frame());
          });
    } else {
      const bool has_time = wait + backlog <= comfortable_wait;
      // On a link with room for all state, none is dropped merely to send a heartbeat sooner.
      const bool has_room = next.turn.stream != nullptr && scheduler_.multiplier() >= 1;
      const bool goes_at_once =
          backlog == Duration::zero() && !has_room && !is_position(next.frame.id());
      keeps_due = !goes_at_once && has_time;
    }
  }
  Slot* oldest = nullptr;
  std::uint64_t arrival = arrival_of(next);
  for (Slot& slot : slots_.first(slots_used_)) {
    if (slot.frame_.empty() || slot.arrival_ >= arrival) continue;
    const bool keeps_its_place = slot.settings().kind == StreamKind::timed ||
                                 (slot.is_due(now) && (keeps_due || slot.is_vital() ||
                                                       (keeps_starved && slot.is_starved())));
    if (!keeps_its_place || !share_replay_state(next.frame, slot.frame_.frame())) continue;
    oldest = &slot;
    arrival = slot.arrival_;
  }
  return oldest;
}

void FrameQueue::drop_state_before(const Next& next) {
  const std::uint64_t arrival = arrival_of(next);
  for (Slot& slot : slots_.first(slots_used_)) {
    if (slot.frame_.empty() || slot.arrival_ >= arrival) continue;
    if (!share_replay_state(next.frame, slot.frame_.frame())) continue;
    drop(slot, Loss::overtaken);
    scheduler_.skip({.stream = &slot});
  }
}

}  // namespace mavloom::schedule
