#include "report/session_clock.hpp"

#include <algorithm>
#include <deque>
#include <limits>
#include <map>

#include "mavloom/log/columns.hpp"

namespace mavloom::report {
namespace {

// A stale or corrupted time would stretch the axis until the flight is a sliver.
constexpr double max_time_outside_session = 2;
// Anchors lie about a second apart. Much more is a silence or a jump, over which no record is
// spread.
constexpr double max_spread_time = 5;

}  // namespace

std::vector<SessionClock> SessionClock::of_all(const analysis::Report& report,
                                               std::span<const analysis::Input> logs) {
  std::vector<SessionClock> clocks(report.sessions.size());
  for (std::size_t i = 0; i < clocks.size(); ++i) {
    const analysis::Session& session = report.sessions[i];
    SessionClock& clock = clocks[i];
    clock.allowed_ = {std::max(session.span.begin - max_time_outside_session, 0.0),
                      std::max(session.span.end, 0.0) + max_time_outside_session};
    // A station goes on recording after its vehicle has fallen silent.
    if (session.source) clock.allowed_ = {0, std::numeric_limits<double>::max()};
    if (session.clock_pairs.empty()) {
      clock.anchor_to_signals(report, i);
    } else {
      const auto [log_us, time] = session.clock_pairs.front();
      clock.anchors_.push_back({session.first_offset, log_us, time});
    }
  }
  for (std::size_t file = 0; file < logs.size(); ++file) {
    if (logs[file].reader.format() == log::Format::tlog)
      find_anchors(report, file, logs[file].reader, clocks);
  }
  return clocks;
}

void SessionClock::anchor_to_signals(const analysis::Report& report, std::size_t session) {
  const analysis::Session& whole = report.sessions[session];
  goes_by_offset_ = true;
  anchors_ = {{whole.first_offset, 0, whole.span.begin}, {whole.end_offset, 0, whole.span.end}};
  for (const analysis::Flight& flight : report.flights) {
    if (flight.session != session) continue;
    for (const analysis::Signal& signal : flight.signal_list) {
      for (const auto& point : signal.points) anchors_.push_back({point.offset, 0, point.time});
    }
  }
  std::ranges::stable_sort(anchors_, {}, &Anchor::offset);
}

// A station's clock may step back, so a stamp alone does not say where in the file a pair lies.
void SessionClock::find_anchors(const analysis::Report& report, std::size_t file,
                                const log::Reader& tlog, std::vector<SessionClock>& clocks) {
  struct Sought {
    std::size_t session;
    analysis::Session::ClockPair pair;
  };
  std::map<std::optional<wire::Address>, std::deque<Sought>> sought;
  for (std::size_t i = 0; i < clocks.size(); ++i) {
    const analysis::Session& session = report.sessions[i];
    for (std::size_t n = 1; session.file == file && n < session.clock_pairs.size(); ++n)
      sought[session.source].push_back({i, session.clock_pairs[n]});
  }
  for (const log::Record& record : tlog.records()) {
    const auto found = sought.find(record.source);
    if (found == sought.end() || found->second.empty()) continue;
    const auto [session, pair] = found->second.front();
    if (record.time_us != pair.log_us || record.offset < report.sessions[session].first_offset)
      continue;
    clocks[session].anchors_.push_back({record.offset, pair.log_us, pair.time});
    found->second.pop_front();
  }
}

double SessionClock::time_of(std::uint64_t offset, std::int64_t log_us) const {
  return std::clamp(unbounded_time_of(offset, log_us), allowed_.begin, allowed_.end);
}

bool SessionClock::is_stray(std::uint64_t offset, std::int64_t log_us) const {
  const double time = unbounded_time_of(offset, log_us);
  return time < allowed_.begin || time > allowed_.end || (log_us == 0 && !goes_by_offset_);
}

double SessionClock::unbounded_time_of(std::uint64_t offset, std::int64_t log_us) const {
  if (!goes_by_offset_ && log_us == log::no_time) return std::numeric_limits<double>::lowest();
  const auto next =
      std::ranges::upper_bound(anchors_.begin() + 1, anchors_.end(), offset, {}, &Anchor::offset);
  const Anchor& last = next[-1];
  const auto since_last = [&](std::uint64_t at, std::int64_t us) {
    if (goes_by_offset_) return static_cast<double>(at - last.offset);
    return (static_cast<double>(us) - static_cast<double>(last.log_us)) / 1e6;
  };
  const double elapsed = since_last(offset, log_us);
  double time = last.time + (goes_by_offset_ ? 0 : elapsed);
  if (next != anchors_.end()) {
    // The two clocks need not run at one speed: a simulator's do not.
    const double between = since_last(next->offset, next->log_us);
    const double step = next->time - last.time;
    if (between > 0 && (goes_by_offset_ || step < max_spread_time))
      time = last.time + step * elapsed / between;
    time = std::min(time, next->time);
  }
  if (&last != &anchors_.front()) time = std::max(time, last.time);
  return time;
}

}  // namespace mavloom::report
