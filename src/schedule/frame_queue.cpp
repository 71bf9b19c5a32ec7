#include "mavloom/schedule/frame_queue.hpp"

#include <algorithm>
#include <cstring>
#include <functional>

#include "mavloom/messages/heartbeat.hpp"
#include "mavloom/wire/signing.hpp"
#include "schedule/message_kinds.hpp"
#include "schedule/seconds.hpp"

namespace mavloom::schedule {
namespace {

struct LaneHeader {
  std::uint64_t arrival;
  const wire::MessageSpec* spec;
};
static_assert(sizeof(LaneHeader) <= FrameQueue::lane_overhead);

constexpr std::array all_lanes = {Lane::command, Lane::reply, Lane::control, Lane::transfer,
                                  Lane::other};

Turn turn_of(Lane lane) { return {lane <= Lane::control ? Turn::Kind::event : Turn::Kind::bulk}; }

/// Whether a receiver compares the timestamps of the two. `one` is signed.
bool share_replay_state(wire::Frame one, wire::Frame other) {
  return other.is_signed() && one.source() == other.source() &&
         wire::signature_link_id(one) == wire::signature_link_id(other);
}

}  // namespace

bool FrameQueue::Slot::is_starved() const {
  const float min_hz = std::max(settings().min_hz, StreamSettings().min_hz);
  return seconds_of(heard_ - heard_when_sent_) * min_hz > 0.9F;
}

FrameQueue::Queued FrameQueue::Fifo::at(std::size_t offset) const {
  LaneHeader header{};
  std::memcpy(&header, &memory[offset], sizeof header);
  return {{&memory[offset + lane_overhead], header.spec}, header.arrival};
}

bool FrameQueue::Fifo::push(const Queued& queued) {
  const std::size_t size = lane_overhead + queued.frame.size();
  // Moving the queue for less than an eighth of its memory would cost too much for each frame.
  if (end + size > memory.size() && begin != 0 && begin >= memory.size() / 8) {
    std::memmove(memory.data(), &memory[begin], end - begin);
    end -= begin;
    begin = 0;
  }
  if (end + size > memory.size()) return false;
  const LaneHeader header{queued.arrival, queued.frame.spec()};
  std::memcpy(&memory[end], &header, sizeof header);
  std::memcpy(&memory[end + lane_overhead], queued.frame.bytes().data(), queued.frame.size());
  end += size;
  return true;
}

void FrameQueue::Fifo::pop() {
  begin += lane_overhead + at(begin).frame.size();
  if (empty()) begin = end = 0;
}

FrameQueue::FrameQueue(Scheduler& scheduler, const Memory& memory, Owner& owner)
    : scheduler_(scheduler), owner_(owner), slots_(memory.states) {
  for (std::size_t i = 0; i < lane_count; ++i) lanes_[i].memory = memory.lanes[i];
  for (Slot& slot : slots_) {
    slot.bucket_ = nullptr;
    slot.frame_ = {};
  }
}

FrameQueue::~FrameQueue() {
  for (Slot& slot : slots_.first(slots_used_)) scheduler_.remove(slot);
}

bool FrameQueue::push(wire::Frame frame, Instant now, std::uint8_t tag) {
  const std::optional<StateSample> state = as_state(frame);
  Slot* const slot = state ? slot_for(frame, state->instance, now) : nullptr;
  if (slot == nullptr) return push(frame, lane_of(frame.id()), tag);
  if (!slot->frame_.empty()) drop(*slot, Loss::replaced);
  slot->frame_ = wire::FrameBuffer(frame);
  slot->arrival_ = stamp(tag);
  slot->heard_ = now;
  ++frames_;
  bytes_ += frame.size();
  scheduler_.on_sample(*slot, now);
  return true;
}

bool FrameQueue::push(wire::Frame frame, Lane lane, std::uint8_t tag) {
  if (!fifo(lane).push({frame, stamp(tag)})) return false;
  ++frames_;
  bytes_ += frame.size();
  turn_of(lane).kind == Turn::Kind::event ? scheduler_.on_event() : scheduler_.on_bulk();
  return true;
}

bool FrameQueue::has_backlog() const {
  return std::any_of(lanes_.begin(), lanes_.end(), [](const Fifo& lane) { return !lane.empty(); });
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
  owner_.adjust(frame, settings);
  settings.interval = {};
  scheduler_.set(*slot, settings, now);
  return slot;
}

FrameQueue::Slot* FrameQueue::free_slot(Instant now) {
  if (slots_used_ < slots_.size()) return &slots_[slots_used_++];
  for (int tries = 0; tries < 8; ++tries) {
    Slot& slot = slots_[reuse_cursor_++ % slots_.size()];
    if (!slot.frame_.empty() || now - slot.heard_ < std::chrono::seconds(5)) continue;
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
  if (!next) return next;

  const bool is_urgent =
      turn.kind == Turn::Kind::event ||
      (turn.stream != nullptr && turn.stream->settings().kind == StreamKind::timed);
  while (next->frame.is_signed()) {
    const std::optional<Next> older = must_precede(*next, is_urgent, now);
    if (!older) break;
    next = older;
  }
  return next;
}

// The lanes take turns.
std::optional<FrameQueue::Next> FrameQueue::first_of(std::span<const Lane> lanes) {
  std::optional<Lane> best;
  const auto served = [&](Lane lane) { return served_[static_cast<std::size_t>(lane)]; };
  for (const Lane lane : lanes) {
    if (!fifo(lane).empty() && (!best || served(lane) < served(*best))) best = lane;
  }
  if (!best) return std::nullopt;
  return front_of(*best);
}

FrameQueue::Next FrameQueue::front_of(Lane lane) {
  const Queued front = fifo(lane).at(fifo(lane).begin);
  return {front.frame, turn_of(lane), static_cast<std::uint8_t>(front.arrival), lane};
}

FrameQueue::Next FrameQueue::held_by(Slot& slot) {
  return {slot.frame_.frame(), {.stream = &slot}, static_cast<std::uint8_t>(slot.arrival_)};
}

std::uint64_t FrameQueue::arrival_of(const Next& next) const {
  if (next.turn.stream != nullptr) return static_cast<const Slot*>(next.turn.stream)->arrival_;
  const Fifo& lane = lanes_[static_cast<std::size_t>(next.lane)];
  return lane.at(lane.begin).arrival;
}

// State that is due is not given up for other state, or the slow streams would never get through.
// Nor is starved state given up for a heartbeat, which may follow on every one of its samples.
std::optional<FrameQueue::Next> FrameQueue::must_precede(const Next& next, bool is_urgent,
                                                         Instant now) {
  std::optional<Next> oldest;
  std::uint64_t arrival = arrival_of(next);
  for (Slot& slot : slots_.first(slots_used_)) {
    if (slot.frame_.empty() || slot.arrival_ >= arrival) continue;
    const bool keeps_its_place = slot.settings().kind == StreamKind::timed ||
                                 (slot.is_due(now) && (!is_urgent || slot.is_starved()));
    if (!keeps_its_place) continue;
    if (!share_replay_state(next.frame, slot.frame_.frame())) continue;
    oldest = held_by(slot);
    arrival = slot.arrival_;
  }
  for (const Lane lane : all_lanes) {
    const Fifo& queue = fifo(lane);
    for (std::size_t offset = queue.begin; offset != queue.end;) {
      const Queued queued = queue.at(offset);
      if (queued.arrival >= arrival) break;
      if (share_replay_state(next.frame, queued.frame)) {
        oldest = front_of(lane);
        arrival = queued.arrival;
        break;
      }
      offset += lane_overhead + queued.frame.size();
    }
  }
  return oldest;
}

void FrameQueue::pop(const Next& next, std::size_t bytes) {
  if (next.frame.is_signed()) {
    const std::uint64_t arrival = arrival_of(next);
    for (Slot& slot : slots_.first(slots_used_)) {
      if (slot.frame_.empty() || slot.arrival_ >= arrival) continue;
      if (!share_replay_state(next.frame, slot.frame_.frame())) continue;
      drop(slot, Loss::overtaken);
      scheduler_.skip({.stream = &slot});
    }
  }
  count_out(next.frame);
  if (next.turn.stream != nullptr) {
    auto& slot = static_cast<Slot&>(*next.turn.stream);
    slot.frame_ = {};
    slot.heard_when_sent_ = slot.heard_;
  } else {
    fifo(next.lane).pop();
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
  for (Fifo& lane : lanes_) {
    for (; !lane.empty(); lane.pop()) {
      count_out(lane.at(lane.begin).frame);
      owner_.on_loss(lane.at(lane.begin).frame, Loss::cleared);
    }
  }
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
