// A `FrameQueue` stores frames in two ways. A state message has a slot, found by a hash of its
// source, id, target and instance. The slot holds only the newest sample, and is a stream of the
// scheduler. Every other frame waits in the `LaneQueue` of its lane.
//
// In a stream's turn, `peek` gives that slot's frame. In an event's turn it gives a command if one
// waits, and otherwise alternates between replies and control. In a bulk turn it alternates between
// transfers and the rest. signed_order.cpp may then put an older signed frame first.

#include "mavloom/schedule/frame_queue.hpp"

#include <algorithm>
#include <chrono>
#include <functional>

#include "mavloom/messages/heartbeat.hpp"
#include "schedule/message_kinds.hpp"
#include "schedule/transfers.hpp"

namespace mavloom::schedule {
namespace {

// With all slots in use, a new state looks at this many for an idle one.
constexpr int slots_tried_for_reuse = 8;
// An empty slot whose state has not been heard for this long is idle.
constexpr Duration slot_idle_time = std::chrono::seconds(5);

constexpr std::array all_lanes = {Lane::command, Lane::reply, Lane::control, Lane::transfer,
                                  Lane::other};

// The minimum rate of the position. Thinning skips whole samples, so a minimum of 1 Hz would leave
// gaps of 2 s in a stream that comes at 1 Hz.
constexpr float least_position_hz = 1.5F;
// A signed position needs more, as it may also wait behind a transfer, and ArduPilot slows its
// streams during one.
constexpr float least_signed_position_hz = 2.5F;

}  // namespace

FrameQueue::FrameQueue(Scheduler& scheduler, const Memory& memory, Owner& owner)
    : scheduler_(scheduler), owner_(owner), slots_(memory.states) {
  for (std::size_t i = 0; i < lane_count; ++i) lanes_[i].use(memory.lanes[i]);
  for (Slot& slot : slots_) {
    slot.bucket_ = nullptr;
    slot.frame_ = {};
  }
}

FrameQueue::~FrameQueue() {
  for (Slot& slot : slots_.first(slots_used_)) scheduler_.remove(slot);
}

bool FrameQueue::push(wire::Frame frame, Instant now, std::uint8_t tag) {
  note_time(now);
  const std::optional<StateSample> state = as_state(frame);
  Slot* const slot = state ? slot_for(frame, state->instance, now) : nullptr;
  if (slot == nullptr) return push(frame, lane_of(frame.id()), tag);
  if (slot->frame_.empty() || !slot->is_due(now)) slot->waits_since_ = now;
  if (!slot->frame_.empty() && holds_its_place(*slot, now)) {
    owner_.on_loss(frame, Loss::overtaken);
  } else {
    if (!slot->frame_.empty()) drop(*slot, Loss::replaced);
    slot->frame_ = wire::FrameBuffer(frame);
    slot->arrival_ = ++arrivals_;
    slot->tag_ = tag;
    ++frames_;
    bytes_ += frame.size();
  }
  slot->heard_ = now;
  scheduler_.on_sample(*slot, now);
  return true;
}

bool FrameQueue::push(wire::Frame frame, Lane lane, std::uint8_t tag) {
  return enqueue(frame, lane, tag, frame.is_signed());
}

bool FrameQueue::push_to_sign_anew(wire::Frame frame, Instant now, std::uint8_t tag) {
  note_time(now);
  return enqueue(frame, lane_of(frame.id()), tag, false);
}

void FrameQueue::note_time(Instant now) {
  if (!start_) start_ = now;
  if (now <= *start_) return;
  arrivals_ = std::max<std::uint64_t>(arrivals_, (now - *start_) / std::chrono::microseconds(1));
}

bool FrameQueue::enqueue(wire::Frame frame, Lane lane, std::uint8_t tag, bool keeps_order) {
  const bool is_transfer = lane == Lane::transfer;
  if (is_transfer && may_outdate_pieces(frame)) drop_outdated_by(frame);
  detail::LaneQueue& queue = queue_of(lane);
  const detail::LaneQueue::Label label{
      .arrival = ++arrivals_,
      .tag = tag,
      .flow = queue.flow_for(is_transfer ? transfer_key(frame) : 0),
      .keeps_order = keeps_order};
  if (is_transfer && merge_repeat(frame, label)) return true;
  if (!queue.push(frame, label) &&
      !(is_transfer && make_room_for(label.flow) && queue.push(frame, label))) {
    return false;
  }
  if (keeps_order) last_ordered_arrival_ = label.arrival;
  ++frames_;
  bytes_ += frame.size();
  turn_of(lane).kind == Turn::Kind::event ? scheduler_.on_event() : scheduler_.on_bulk();
  return true;
}

// Merges a piece of a transfer with a queued copy of it, and returns whether there was one. A
// client that hears nothing asks again, and a second station starts the list again. Without
// merging, each repeat would lengthen the queue whose delay caused it.
bool FrameQueue::merge_repeat(wire::Frame frame, detail::LaneQueue::Label label) {
  detail::LaneQueue& queue = queue_of(Lane::transfer);
  const std::optional<std::uint64_t> position = position_in_transfer(frame);
  if (!position || !queue.goes_back(label.flow, *position)) return false;
  std::optional<Entry> same;
  queue.for_each([&](const Entry& entry) {
    if (entry.label.flow != label.flow) return true;
    if (repeats_piece(frame, entry.frame)) {
      same = entry;
    } else if (same && separates_pieces(entry.frame, frame)) {
      same.reset();
    }
    return true;
  });
  if (!same) return false;
  if (label.keeps_order || same->label.keeps_order) {
    // A signed frame must not overtake others, so the new frame is dropped and the queued one
    // stays. That is right only if their payloads are equal.
    if (!std::ranges::equal(frame.payload(), same->frame.payload())) return false;
    owner_.on_loss(frame, Loss::replaced);
  } else {
    owner_.on_loss(same->frame, Loss::replaced);
    queue.overwrite(*same, frame, label.tag);
  }
  return true;
}

void FrameQueue::drop_outdated_by(wire::Frame frame) {
  queue_of(Lane::transfer).for_each([&](const Entry& entry) {
    if (outdates_piece(frame, entry.frame)) drop(Lane::transfer, entry, Loss::replaced);
    return true;
  });
}

// Drops the newest frames of the largest transfer, if that is much larger than `flow`. It frees an
// eighth of the lane, which is the least for which `LaneQueue::push` compacts.
bool FrameQueue::make_room_for(std::size_t flow) {
  detail::LaneQueue& queue = queue_of(Lane::transfer);
  const std::size_t largest = queue.largest_flow();
  const std::size_t step = queue.capacity() / 8;
  if (queue.size_of(largest) <= queue.size_of(flow) + 2 * step) return false;
  const std::size_t kept = queue.size_of(largest) - step;
  std::size_t passed = 0;
  queue.for_each([&](const Entry& entry) {
    if (entry.label.flow != largest) return true;
    passed += entry.end() - entry.offset;
    if (passed > kept) drop(Lane::transfer, entry, Loss::crowded_out);
    return true;
  });
  return true;
}

bool FrameQueue::has_backlog() const {
  return !std::ranges::all_of(lanes_, &detail::LaneQueue::empty);
}

FrameQueue::Slot*& FrameQueue::bucket_of(std::uint64_t key, std::uint64_t instance) {
  const auto hash =
      static_cast<std::uint32_t>(((key + 977 * instance) * 0x9E3779B97F4A7C15) >> 32U);
  return slots_[hash % slots_.size()].bucket_;
}

FrameQueue::Slot* FrameQueue::slot_for(wire::Frame frame, std::uint64_t instance, Instant now) {
  if (slots_.empty()) return nullptr;
  const wire::Address source = frame.source();
  const std::uint64_t key =
      std::uint64_t{source.system} << 32U | std::uint64_t{source.component} << 24U | frame.id();
  // State sent to one receiver does not replace what was sent to another.
  instance ^= std::uint64_t{frame.target().system << 8U | frame.target().component} << 48U;
  Slot*& bucket = bucket_of(key, instance);
  for (Slot* slot = bucket; slot != nullptr; slot = slot->same_hash_) {
    if (slot->key_ == key && slot->instance_ == instance) return slot;
  }

  Slot* const slot = free_slot(now);
  if (slot == nullptr) return nullptr;
  slot->key_ = key;
  slot->instance_ = instance;
  slot->heard_when_sent_ = now;
  slot->same_hash_ = bucket;
  bucket = slot;
  StreamSettings settings{.frame_size = static_cast<std::uint16_t>(frame.size())};
  if (frame.is<msg::Heartbeat>()) settings.kind = StreamKind::timed;
  if (is_position(frame.id())) {
    settings.min_hz = frame.is_signed() ? least_signed_position_hz : least_position_hz;
  }
  owner_.adjust(frame, settings);
  settings.interval = {};
  scheduler_.set(*slot, settings, now);
  return slot;
}

FrameQueue::Slot* FrameQueue::free_slot(Instant now) {
  if (slots_used_ < slots_.size()) return &slots_[slots_used_++];
  for (int tries = 0; tries < slots_tried_for_reuse; ++tries) {
    Slot& slot = slots_[reuse_cursor_++ % slots_.size()];
    if (!slot.frame_.empty() || now - slot.heard_ < slot_idle_time) continue;
    Slot** link = &bucket_of(slot.key_, slot.instance_);
    while (*link != &slot) link = &(*link)->same_hash_;
    *link = slot.same_hash_;
    scheduler_.remove(slot);
    return &slot;
  }
  return nullptr;
}

bool FrameQueue::holds(const Stream* stream) const {
  const std::less<> before;
  return slots_used_ != 0 && !before(stream, static_cast<const Stream*>(&slots_.front())) &&
         !before(static_cast<const Stream*>(&slots_[slots_used_ - 1]), stream);
}

std::optional<FrameQueue::Next> FrameQueue::peek(Turn turn, Instant now) {
  note_time(now);
  std::optional<Next> next;
  if (turn.kind == Turn::Kind::event) {
    next = first_of(std::span(all_lanes).first(1));
    if (!next) next = first_of(std::span(all_lanes).subspan(1, 2));
  } else if (turn.kind == Turn::Kind::bulk) {
    next = first_of(std::span(all_lanes).last(2));
  } else if (holds(turn.stream)) {
    auto& slot = static_cast<Slot&>(*turn.stream);
    if (!slot.frame_.empty()) next = held_by(slot);
  }
  if (!next || !next->frame.is_signed() || next->needs_new_signature) return next;
  return in_signed_order(*next, now);
}

// The next frame of whichever of these lanes has gone longest without sending.
std::optional<FrameQueue::Next> FrameQueue::first_of(std::span<const Lane> lanes) {
  std::optional<Lane> best;
  const auto served = [&](Lane lane) { return served_[static_cast<std::size_t>(lane)]; };
  for (const Lane lane : lanes) {
    if (!queue_of(lane).empty() && (!best || served(lane) < served(*best))) best = lane;
  }
  if (!best) return std::nullopt;
  return queued_in(*best, queue_of(*best).next());
}

Turn FrameQueue::turn_of(Lane lane) {
  return {lane <= Lane::control ? Turn::Kind::event : Turn::Kind::bulk};
}

FrameQueue::Next FrameQueue::queued_in(Lane lane, const Entry& entry) {
  return {.frame = entry.frame,
          .turn = turn_of(lane),
          .tag = static_cast<std::uint8_t>(entry.label.tag),
          .lane = lane,
          .needs_new_signature = entry.frame.is_signed() && !entry.label.keeps_order,
          .offset = entry.offset};
}

FrameQueue::Next FrameQueue::held_by(Slot& slot) {
  return {slot.frame_.frame(), {.stream = &slot}, slot.tag_};
}

std::uint64_t FrameQueue::arrival_of(const Next& next) const {
  if (next.turn.stream != nullptr) return static_cast<const Slot*>(next.turn.stream)->arrival_;
  return lanes_[static_cast<std::size_t>(next.lane)].at(next.offset).label.arrival;
}

void FrameQueue::pop(const Next& next, std::size_t bytes) {
  if (next.frame.is_signed() && !next.needs_new_signature) drop_state_before(next);
  count_out(next.frame);
  if (next.turn.stream != nullptr) {
    auto& slot = static_cast<Slot&>(*next.turn.stream);
    slot.frame_ = {};
    slot.heard_when_sent_ = slot.heard_;
  } else {
    queue_of(next.lane).take(queue_of(next.lane).at(next.offset));
    served_[static_cast<std::size_t>(next.lane)] = ++departures_;
  }
  scheduler_.sent(next.turn, bytes);
}

void FrameQueue::clear() {
  for (Slot& slot : slots_.first(slots_used_)) {
    if (slot.frame_.empty()) continue;
    drop(slot, Loss::cleared);
    scheduler_.skip({.stream = &slot});
  }
  for (const Lane lane : all_lanes) {
    queue_of(lane).for_each([&](const Entry& entry) {
      drop(lane, entry, Loss::cleared);
      return true;
    });
  }
}

void FrameQueue::drop(Lane lane, const Entry& entry, Loss loss) {
  count_out(entry.frame);
  owner_.on_loss(entry.frame, loss);
  queue_of(lane).remove(entry);
}

void FrameQueue::drop(Slot& slot, Loss loss) {
  count_out(slot.frame_.frame());
  owner_.on_loss(slot.frame_.frame(), loss);
  slot.frame_ = {};
}

void FrameQueue::count_out(wire::Frame frame) {
  --frames_;
  bytes_ -= frame.size();
}

}  // namespace mavloom::schedule
