#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "mavloom/schedule/scheduler.hpp"
#include "mavloom/wire/frame.hpp"

namespace mavloom::schedule {

/// Why a `FrameQueue` gave a frame up.
enum class Loss : std::uint8_t {
  replaced,   ///< By newer state of the same source, message and instance.
  overtaken,  ///< Signed state that a receiver would now reject as a replay.
  cleared,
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

/// Holds others' frames, untouched, until a `Scheduler` gives them a turn. The newest sample of
/// each known state message is a stream; no other frame is ever replaced. Signed frames of one
/// sender and link id leave in the order they came. It needs no heap.
class FrameQueue {
 public:
  /// Holds one state. With all slots in use, further states queue in `Lane::other`.
  class Slot : Stream {
    friend class FrameQueue;

    bool is_starved() const;

    wire::FrameBuffer frame_;
    std::uint64_t key_ = 0;
    std::uint64_t instance_ = 0;
    std::uint64_t arrival_ = 0;
    Instant heard_;
    Instant heard_when_sent_;
    Slot* bucket_ = nullptr;  // The first slot whose key hashes to this one's index.
    Slot* same_hash_ = nullptr;
  };

  /// It must outlive the queue. A queued frame takes its size and `lane_overhead`.
  struct Memory {
    std::span<Slot> states;
    std::array<std::span<std::uint8_t>, lane_count> lanes;
  };
  static constexpr std::size_t lane_overhead = 16;

  class Owner {
   public:
    /// The frame is valid during the call, which must not use the queue.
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

  /// False if its lane is full. `tag` comes back with the frame.
  [[nodiscard]] bool push(wire::Frame frame, Instant now, std::uint8_t tag = 0);
  /// Queues it in a lane even if it is state.
  [[nodiscard]] bool push(wire::Frame frame, Lane lane, std::uint8_t tag = 0);

  struct Next {
    wire::Frame frame;  ///< Valid until the next `push`.
    Turn turn;          ///< Not the one given, if an older signed frame has to go first.
    std::uint8_t tag = 0;
    Lane lane = Lane::other;
  };

  /// What to send in a turn. Empty if there is nothing, or the stream is not the queue's.
  std::optional<Next> peek(Turn turn, Instant now);
  /// The frame has been sent, as `bytes` on the link. This tells the scheduler.
  void pop(const Next& next, std::size_t bytes);

  /// Gives up all frames.
  void clear();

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
  struct Queued {
    wire::Frame frame;
    std::uint64_t arrival;  // Its place in the order of arrival, and in the low byte its tag.
  };

  struct Fifo {
    std::span<std::uint8_t> memory;
    std::size_t begin = 0;
    std::size_t end = 0;

    bool empty() const { return begin == end; }
    Queued at(std::size_t offset) const;
    bool push(const Queued& queued);
    void pop();
  };

  Slot* slot_for(wire::Frame frame, std::uint64_t instance, Instant now);
  Slot* free_slot(Instant now);
  Slot*& bucket_of(std::uint64_t key, std::uint64_t instance);
  std::optional<Next> first_of(std::span<const Lane> lanes);
  Next front_of(Lane lane);
  std::uint64_t arrival_of(const Next& next) const;
  std::optional<Next> must_precede(const Next& next, bool is_urgent, Instant now);
  std::uint64_t stamp(std::uint8_t tag) { return ++arrivals_ << 8U | tag; }
  static Next held_by(Slot& slot);
  void drop(Slot& slot, Loss loss);
  void count_out(wire::Frame frame);
  Fifo& fifo(Lane lane) { return lanes_[static_cast<std::size_t>(lane)]; }

  Scheduler& scheduler_;
  Owner& owner_;
  std::span<Slot> slots_;
  std::array<Fifo, lane_count> lanes_;
  std::size_t slots_used_ = 0;
  std::size_t reuse_cursor_ = 0;
  std::size_t frames_ = 0;
  std::size_t bytes_ = 0;
  std::uint64_t arrivals_ = 0;
  std::array<std::uint64_t, lane_count> served_{};  // When each lane last sent, in frames.
  std::uint64_t departures_ = 0;
};

}  // namespace mavloom::schedule
