#include <algorithm>

#include "analysis/flight/signals.hpp"
#include "analysis/input/read_session.hpp"
#include "analysis/input/signals/signal_reader.hpp"
#include "analysis/subjects/attitude/attitude.hpp"
#include "analysis/subjects/link/link.hpp"

namespace mavloom::analysis {
namespace {

// Finds the count of frames at a record. It is fastest if each record follows the one before.
class FrameCountFinder {
 public:
  explicit FrameCountFinder(std::span<const FrameCount> marks) : marks_(marks) {}

  FrameCount at(std::uint64_t offset) {
    if (last_ + 1 < marks_.size() && marks_[last_ + 1].offset == offset) {
      ++last_;
    } else if (last_ >= marks_.size() || marks_[last_].offset != offset) {
      const auto near = std::ranges::lower_bound(marks_, offset, {}, &FrameCount::offset);
      last_ = static_cast<std::size_t>(near - marks_.begin());
    }
    return last_ == marks_.size() ? FrameCount() : marks_[last_];
  }

 private:
  std::span<const FrameCount> marks_;
  std::size_t last_ = 0;
};

// At each record of `basis`: the share of the sender's frames that went missing in the last
// seconds.
Points measure_frame_loss(const Points& basis, std::span<const FrameCount> marks) {
  constexpr double window_s = 4;
  FrameCountFinder at_begin(marks);
  FrameCountFinder at_end(marks);
  std::size_t first = 0;
  return transformed(basis, [&](const Reading& record) {
    while (first + 1 < basis.size() && basis.time(first + 1) <= record.time - window_s) ++first;
    const FrameCount from = at_begin.at(basis.offset(first));
    const FrameCount to = at_end.at(basis.offset(record.index));
    const auto lost = static_cast<double>(to.lost - from.lost);
    const double share = percent * lost / (lost + static_cast<double>(to.received - from.received));
    // Across a doubt the count is only a least value, which can show a weak link but no good one.
    return to.doubts == from.doubts || share > *rules::link_weak.threshold ? share : unknown_value;
  });
}

// Frames are counted at each ATTITUDE and HEARTBEAT, and the more frequent of the two is taken.
void add_frame_loss(const SessionRecords& records, SignalReader& reader, SessionData& session) {
  const FrameCounts& frame_counts = records.content().frame_counts;
  const auto found = frame_counts.find(*records.source());
  const TimeSeries* basis = session.find(signals::roll);
  const bool has_attitude = basis != nullptr && basis->source->origin.message == "ATTITUDE" &&
                            basis->points.size() > session.points(signals::armed).size();
  if (!has_attitude) basis = session.find(signals::armed);
  if (found == frame_counts.end() || basis == nullptr) return;
  TimeSeries loss{measure_frame_loss(basis->points, found->second), basis->source};
  if (has_attitude) {
    // The loss has nothing to do with the roll, so its evidence quotes the record's time.
    RecordSet& attitudes = reader.records_of("ATTITUDE");
    if (auto times = attitudes.source_for({"time_boot_ms"})) loss.source = std::move(times);
  }
  session.logged.emplace(signals::frame_loss, std::move(loss));
}

void add_station_heartbeats(const SessionRecords& records, SessionData& session) {
  for (auto [each, end] = records.content().tables.equal_range("HEARTBEAT"); each != end; ++each) {
    const log::Table& table = each->second;
    if (table.source->system == records.source()->system) continue;
    const auto first = std::ranges::lower_bound(table.offsets, session.report.first_offset);
    const auto last = std::ranges::lower_bound(table.offsets, session.report.end_offset);
    // One sender without heartbeats in this session says as much as any number of them.
    if (first != last || session.station_heartbeats.empty())
      session.station_heartbeats.emplace_back(first, last);
  }
}

}  // namespace

void read_link_quality(const SessionRecords& records, SignalReader& reader, SessionData& session) {
  if (!records.source()) return;
  add_frame_loss(records, reader, session);
  add_station_heartbeats(records, session);
}

}  // namespace mavloom::analysis
