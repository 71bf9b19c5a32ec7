#include "analysis/flight/signals.hpp"
#include "analysis/input/read_session.hpp"
#include "analysis/input/signals/signal_reader.hpp"
#include "analysis/subjects/attitude/attitude.hpp"
#include "analysis/subjects/link/link.hpp"

namespace mavloom::analysis {
namespace {

// At each record of `basis`: the share of the sender's frames that went missing in the last
// seconds.
Points measure_frame_loss(const Points& basis, const SenderFrameCounts& marks) {
  constexpr double window_s = 4;
  std::size_t begin_hint = 0;
  std::size_t end_hint = 0;
  std::size_t first = 0;
  return transformed(basis, [&](const Reading& record) {
    while (first + 1 < basis.size() && basis.time(first + 1) <= record.time - window_s) ++first;
    const FrameCount from = marks.at(basis.offset(first), begin_hint);
    const FrameCount to = marks.at(basis.offset(record.index), end_hint);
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
    const log::CompactTable& table = each->second;
    if (table.source->system == records.source()->system) continue;
    std::vector<std::uint64_t> offsets;
    const std::size_t end_row = table.first_row_from(session.report.end_offset);
    for (std::size_t row = table.first_row_from(session.report.first_offset); row < end_row; ++row)
      offsets.push_back(table.offsets[row]);
    // One sender without heartbeats in this session says as much as any number of them.
    if (!offsets.empty() || session.station_heartbeats.empty())
      session.station_heartbeats.push_back(std::move(offsets));
  }
}

}  // namespace

void read_link_quality(const SessionRecords& records, SignalReader& reader, SessionData& session) {
  if (!records.source()) return;
  add_frame_loss(records, reader, session);
  add_station_heartbeats(records, session);
}

}  // namespace mavloom::analysis
