#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "mavloom/wire/frame.hpp"

namespace mavloom::schedule::detail {

/// The frames of one lane of a `FrameQueue`, in order of arrival, in the caller's memory. Each
/// belongs to a flow. The flows take turns by bytes, and any frame can be taken out.
class LaneQueue {
 public:
  static constexpr std::size_t overhead = 16;
  /// Further flows queue together in the last one.
  static constexpr std::size_t max_flows = 8;

  struct Label {
    std::uint64_t arrival : 51 = 0;  ///< In microseconds, and different for every frame.
    std::uint64_t tag : 8 = 0;
    std::uint64_t flow : 3 = 0;
    std::uint64_t keeps_order : 1 = 0;  ///< It is signed, and will leave with that signature.
    std::uint64_t is_gone : 1 = 0;
  };

  /// Valid until the next `push`.
  struct Entry {
    wire::Frame frame;
    Label label;
    std::size_t offset = 0;

    std::size_t end() const { return offset + overhead + frame.size(); }
  };

  void use(std::span<std::uint8_t> memory) { memory_ = memory; }

  bool empty() const { return used_ == 0; }
  bool has_ordered_frames() const { return ordered_frames_ != 0; }
  std::size_t capacity() const { return memory_.size(); }

  /// The flow that frames with this key join.
  std::size_t flow_for(std::uint64_t key);
  /// Records that the flow's transfer has reached `position`, and returns whether it had been there
  /// or beyond before.
  bool goes_back(std::size_t flow, std::uint64_t position);
  std::size_t largest_flow() const;
  /// The memory that a flow takes.
  std::size_t size_of(std::size_t flow) const { return flows_[flow].used; }

  /// Appends a frame. Returns false if there is no room.
  bool push(wire::Frame frame, Label label);
  /// Puts a frame of the same size in the place of `entry`.
  void overwrite(const Entry& entry, wire::Frame frame, std::uint8_t tag);
  void remove(const Entry& entry);
  /// Removes an entry that was sent, and counts its bytes against its flow.
  void take(const Entry& entry);

  /// The oldest frame of the flow whose turn it is. The lane must not be empty.
  Entry next() const;
  Entry at(std::size_t offset) const;

  /// Calls `visit(entry)`, oldest first, for as long as it returns true. It may remove the entry.
  template <class Visit>
  void for_each(Visit visit) const {
    for (std::size_t offset = begin_; offset < end_;) {
      const Entry entry = at(offset);
      if (!entry.label.is_gone && !visit(entry)) return;
      offset = entry.end();
    }
  }

 private:
  struct Flow {
    std::uint64_t key = 0;
    std::uint64_t served = 0;  // Bytes sent, counted from a start that all flows share.
    std::uint64_t next_position = 0;
    std::size_t first = 0;
    std::size_t used = 0;
  };

  void write(std::size_t offset, wire::Frame frame, Label label);
  void compact();

  std::span<std::uint8_t> memory_;
  std::array<Flow, max_flows> flows_{};
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
  std::size_t used_ = 0;
  std::size_t ordered_frames_ = 0;
  // The `served` of the flow that had the last turn. A new flow starts here.
  std::uint64_t served_ = 0;
};

}  // namespace mavloom::schedule::detail
