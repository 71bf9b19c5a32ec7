#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "mavloom/schedule/lane_queue.hpp"
#include "mavloom/schedule/scheduler.hpp"
#include "mavloom/wire/frame.hpp"

namespace mavloom::schedule {

/// Why a `FrameQueue` dropped a frame.
enum class Loss : std::uint8_t {
  replaced,     ///< Newer state took its place, or another frame repeats or outdates it.
  overtaken,    ///< It was signed, and a later frame of its sender had to go first.
  cleared,      ///< `clear` was called.
  crowded_out,  ///< Its transfer filled the lane, and a smaller one needed room.
};

/// The queues of frames that are not state. The first three are events, and the others bulk.
enum class Lane : std::uint8_t {
  command,   ///< Commands and their acks.
  reply,     ///< Texts, corrections, and the requests and replies of services.
  control,   ///< Sticks and setpoints.
  transfer,  ///< Files, logs and parameter values.
  other,     ///< All else, unknown ids included.
};
inline constexpr std::size_t lane_count = 5;

Lane lane_of(wire::MessageId id);

/// Holds forwarded frames, unchanged, until a `Scheduler` gives them a turn. It needs no heap.
///
/// Each known state message is a stream, of which only the newest sample is kept. Transfers take
/// turns, and a piece of one that is repeated while it still waits is sent only once.
///
/// Signed frames of one sender and link id leave in the order in which they came. A transfer's
/// frames are dropped if they would hold back that sender's heartbeat, position or acks for more
/// than about half a second.
class FrameQueue {
 public:
  /// Holds one state. With all slots in use, further states queue in `Lane::other`.
  class Slot : Stream {
    friend class FrameQueue;

    bool is_starved() const;
    bool is_vital() const;

    wire::FrameBuffer frame_;
    std::uint64_t key_ = 0;
    std::uint64_t instance_ = 0;
    std::uint64_t arrival_ = 0;
    Instant heard_;
    Instant waits_since_;
    Instant heard_when_sent_;
    Slot* bucket_ = nullptr;  // The first slot whose key hashes to this one's index.
    Slot* same_hash_ = nullptr;
    std::uint8_t tag_ = 0;
  };

  /// The queue's storage, which must outlive it. A frame in a lane takes its size plus
  /// `lane_overhead`.
  struct Memory {
    std::span<Slot> states;
    std::array<std::span<std::uint8_t>, lane_count> lanes;
  };
  static constexpr std::size_t lane_overhead = detail::LaneQueue::overhead;

  class Owner {
   public:
    /// Receives each frame that is dropped. The frame is valid during the call, which must not use
    /// the queue.
    virtual void on_loss(wire::Frame frame, Loss loss) = 0;
    /// May change the priority, minimum rate or kind of a state that is new to the queue.
    virtual void adjust(wire::Frame /*first*/, StreamSettings& /*settings*/) {}

   protected:
    ~Owner() = default;
  };

  FrameQueue(Scheduler& scheduler, const Memory& memory, Owner& owner);
  FrameQueue(const FrameQueue&) = delete;
  FrameQueue& operator=(const FrameQueue&) = delete;
  ~FrameQueue();

  /// Copies a frame into the queue. Returns false if its lane is full. `tag` is the caller's, and
  /// comes back in `Next`.
  [[nodiscard]] bool push(wire::Frame frame, Instant now, std::uint8_t tag = 0);
  /// Queues a frame in `lane`, even if it is state.
  [[nodiscard]] bool push(wire::Frame frame, Lane lane, std::uint8_t tag = 0);
  /// Queues a signed frame that the caller can sign anew, so that it keeps no order with others.
  [[nodiscard]] bool push_to_sign_anew(wire::Frame frame, Instant now, std::uint8_t tag = 0);

  struct Next {
    wire::Frame frame;  ///< Valid until the next `push`.
    Turn turn;          ///< It differs from the turn given if a signed frame must go first.
    std::uint8_t tag = 0;
    Lane lane = Lane::other;
    bool needs_new_signature = false;  ///< It came by `push_to_sign_anew`.
    std::size_t offset = 0;            ///< Its place in its lane.
  };

  /// What to send in a turn. Empty if there is nothing, or the stream is not the queue's.
  std::optional<Next> peek(Turn turn, Instant now);
  /// Removes the frame that `peek` gave, and tells the scheduler that it took `bytes` on the link.
  void pop(const Next& next, std::size_t bytes);

  /// Drops all frames, and reports each to the owner.
  void clear();

  /// Whether `stream` is one of the queue's states.
  bool holds(const Stream* stream) const;
  /// Whether any lane holds a frame.
  bool has_backlog() const;
  std::size_t frames() const { return frames_; }
  std::size_t bytes() const { return bytes_; }

  /// Calls `visit(source, id, stream)` for each state that the queue knows.
  template <class Visit>
  void for_each_state(Visit visit) const {
    for (const Slot& slot : slots_.first(slots_used_)) {
      visit(wire::Address{static_cast<std::uint32_t>(slot.key_ >> 32U),
                          static_cast<std::uint8_t>(slot.key_ >> 24U)},
            static_cast<wire::MessageId>(slot.key_ & 0xFFFFFFU), static_cast<const Stream&>(slot));
    }
  }

 private:
  using Entry = detail::LaneQueue::Entry;

  bool enqueue(wire::Frame frame, Lane lane, std::uint8_t tag, bool keeps_order);
  bool merge_repeat(wire::Frame frame, detail::LaneQueue::Label label);
  void drop_outdated_by(wire::Frame frame);
  bool make_room_for(std::size_t flow);
  Slot* slot_for(wire::Frame frame, std::uint64_t instance, Instant now);
  Slot* free_slot(Instant now);
  Slot*& bucket_of(std::uint64_t key, std::uint64_t instance);
  std::optional<Next> first_of(std::span<const Lane> lanes);
  static Turn turn_of(Lane lane);
  static Next queued_in(Lane lane, const Entry& entry);
  static Next held_by(Slot& slot);
  std::uint64_t arrival_of(const Next& next) const;
  void note_time(Instant now);
  void drop(Slot& slot, Loss loss);
  void drop(Lane lane, const Entry& entry, Loss loss);
  void count_out(wire::Frame frame);
  detail::LaneQueue& queue_of(Lane lane) { return lanes_[static_cast<std::size_t>(lane)]; }

  // These keep signed frames in order (signed_order.cpp).
  bool holds_its_place(const Slot& slot, Instant now) const;
  Next in_signed_order(Next next, Instant now);
  Next most_urgent(const Next& next, Instant now);
  std::optional<Next> event_before(const Next& next);
  Slot* state_before(const Next& next, Instant now);
  void drop_what_delays(const Next& next, Instant now);
  void drop_state_before(const Next& next);
  template <class Visit>
  void for_each_before(const Next& next, Lane lane, Visit visit);
  Duration time_before(const Next& next, Lane lane);
  Duration backlog_before(const Next& next);
  Duration wait_of(const Next& next, Instant now) const;
  static bool is_vital(const Next& next);

  Scheduler& scheduler_;
  Owner& owner_;
  std::span<Slot> slots_;
  std::array<detail::LaneQueue, lane_count> lanes_;
  std::size_t slots_used_ = 0;
  std::size_t reuse_cursor_ = 0;
  std::size_t frames_ = 0;
  std::size_t bytes_ = 0;
  std::optional<Instant> start_;
  std::uint64_t arrivals_ = 0;  // The microseconds since `start_`, raised by one for each frame.
  std::uint64_t last_ordered_arrival_ = 0;          // Of a signed frame in a lane.
  std::array<std::uint64_t, lane_count> served_{};  // When each lane last sent, in frames.
  std::uint64_t departures_ = 0;
};

}  // namespace mavloom::schedule
