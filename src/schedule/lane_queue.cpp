// The lane's memory holds a header and a frame for each entry, in order of arrival. Removing an
// entry only marks it as gone, and `compact` closes the holes when the end of the memory is
// reached. The flows share the lane by fair queueing: the one that has been served the fewest bytes
// is next.

#include "mavloom/schedule/lane_queue.hpp"

#include <algorithm>
#include <cstring>

namespace mavloom::schedule::detail {
namespace {

struct LaneHeader {
  LaneQueue::Label label;
  const wire::MessageSpec* spec = nullptr;
};
static_assert(sizeof(LaneHeader) <= LaneQueue::overhead);

}  // namespace

std::size_t LaneQueue::flow_for(std::uint64_t key) {
  constexpr std::size_t shared = max_flows - 1;
  std::size_t unused = shared;
  for (std::size_t i = 0; i < shared; ++i) {
    if (flows_[i].key == key && flows_[i].used != 0) return i;
    if (flows_[i].used == 0 && (unused == shared || flows_[i].key == key)) unused = i;
  }
  // Earlier frames with this key may be in the shared flow, and must not be overtaken.
  if (flows_[shared].used != 0) return shared;
  Flow& flow = flows_[unused];
  flow = {.key = key, .served = flow.key == key ? std::max(flow.served, served_) : served_};
  return unused;
}

bool LaneQueue::goes_back(std::size_t flow, std::uint64_t position) {
  if (position < flows_[flow].next_position) return true;
  flows_[flow].next_position = position + 1;
  return false;
}

std::size_t LaneQueue::largest_flow() const {
  const auto* largest = std::max_element(
      flows_.begin(), flows_.end(), [](const Flow& a, const Flow& b) { return a.used < b.used; });
  return static_cast<std::size_t>(largest - flows_.begin());
}

LaneQueue::Entry LaneQueue::at(std::size_t offset) const {
  LaneHeader header;
  std::memcpy(&header, &memory_[offset], sizeof header);
  return {{&memory_[offset + overhead], header.spec}, header.label, offset};
}

void LaneQueue::write(std::size_t offset, wire::Frame frame, Label label) {
  const LaneHeader header{label, frame.spec()};
  std::memcpy(&memory_[offset], &header, sizeof header);
  std::memmove(&memory_[offset + overhead], frame.bytes().data(), frame.size());
}

bool LaneQueue::push(wire::Frame frame, Label label) {
  const std::size_t size = overhead + frame.size();
  // Compacting moves the whole queue, so it is done only when it frees an eighth of the memory.
  if (end_ + size > memory_.size() && end_ != used_ && end_ - used_ >= memory_.size() / 8) {
    compact();
  }
  if (end_ + size > memory_.size()) return false;
  write(end_, frame, label);
  Flow& flow = flows_[label.flow];
  if (flow.used == 0) flow.first = end_;
  flow.used += size;
  used_ += size;
  end_ += size;
  ordered_frames_ += label.keeps_order;
  return true;
}

void LaneQueue::compact() {
  std::size_t kept = 0;
  for (std::size_t offset = begin_; offset < end_;) {
    const Entry entry = at(offset);
    const std::size_t size = entry.end() - offset;
    if (!entry.label.is_gone) {
      if (Flow& flow = flows_[entry.label.flow]; flow.first == offset) flow.first = kept;
      std::memmove(&memory_[kept], &memory_[offset], size);
      kept += size;
    }
    offset += size;
  }
  begin_ = 0;
  end_ = kept;
}

void LaneQueue::overwrite(const Entry& entry, wire::Frame frame, std::uint8_t tag) {
  Label label = entry.label;
  label.tag = tag;
  write(entry.offset, frame, label);
}

void LaneQueue::remove(const Entry& entry) {
  Label label = entry.label;
  label.is_gone = 1;
  write(entry.offset, entry.frame, label);
  const std::size_t size = entry.end() - entry.offset;
  Flow& flow = flows_[label.flow];
  flow.used -= size;
  used_ -= size;
  ordered_frames_ -= label.keeps_order;
  if (empty()) {
    begin_ = end_ = 0;
    return;
  }
  while (at(begin_).label.is_gone) begin_ = at(begin_).end();
  if (flow.used == 0) return;
  Entry first = at(flow.first);
  while (first.label.is_gone || first.label.flow != label.flow) first = at(first.end());
  flow.first = first.offset;
}

void LaneQueue::take(const Entry& entry) {
  // A signed frame may leave out of turn, so served_ follows the flow whose turn it was, which need
  // not be that of `entry`.
  served_ = flows_[next().label.flow].served;
  flows_[entry.label.flow].served += entry.frame.size();
  remove(entry);
}

LaneQueue::Entry LaneQueue::next() const {
  const Flow* best = &flows_[largest_flow()];
  for (const Flow& flow : flows_) {
    if (flow.used == 0 || flow.served > best->served) continue;
    if (flow.served < best->served || flow.first < best->first) best = &flow;
  }
  return at(best->first);
}

}  // namespace mavloom::schedule::detail
