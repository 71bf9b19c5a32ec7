#include <algorithm>
#include <chrono>
#include <functional>

#include "mavloom/log/tlog_frames.hpp"
#include "mavloom/monitor/monitor.hpp"
#include "mavloom/node/inspect.hpp"

namespace mavloom::node {
namespace {

// A live view takes its snapshots this often, and the link's rates are measured between them.
constexpr Duration tlog_sampling_period = std::chrono::milliseconds(250);

// Turns a tlog's stamps, which may step either way, into a time that never goes back.
class StampClock {
 public:
  void advance(WallTime stamp) {
    const auto count = static_cast<std::uint64_t>(stamp.time_since_epoch().count());
    if (latest_us_ && count < *latest_us_ && *latest_us_ - count < disorder_us) return;
    if (latest_us_ && count > *latest_us_ && now_ < last_instant) {
      now_ += std::chrono::microseconds(std::min(count - *latest_us_, longest_step_us));
    }
    latest_us_ = count;
  }

  Instant now() const { return now_; }

 private:
  // Two writers' records may be a little out of order. A longer step back is the clock being set.
  static constexpr std::uint64_t disorder_us = 1'000'000;
  static constexpr std::uint64_t longest_step_us = 3'600'000'000;
  static constexpr Instant last_instant{Duration::max() / 2};

  std::optional<std::uint64_t> latest_us_;
  Instant now_;
};

/// A record or a damaged range of a tlog, as what once arrived on the link.
struct LoggedArrival {
  Instant time;  ///< It never goes back, though stamps do.
  std::size_t bytes = 0;
  /// Without a `spec()` if its id is unknown, or if `is_other_dialect`. Empty for damage.
  std::optional<wire::Frame> frame;
  bool is_other_dialect = false;
};

void warn_of_gaps_in_time(const log::ByteSource& file, const log::TlogFrames& frames,
                          const TlogInspectionOptions& options) {
  if (!options.on_warning) return;
  if (file.packing() != nullptr && file.packing()->is_cut_short)
    options.on_warning(file.name() + " is incomplete: its packed data is cut short");
  if (!frames.has_stamps()) {
    options.on_warning(file.name() +
                       " has no stamps: times and rates are by the vehicle's own clock, if it sent "
                       "that, and show no delay on the link");
  }
}

/// Where the reading of a log ended.
struct LoggedEnd {
  Instant time;
  bool has_stamps = true;
};

// Goes through a tlog, or through the first part that the options allow.
Result<LoggedEnd> read_arrivals(const std::string& path, const TlogInspectionOptions& options,
                                const std::function<void(const LoggedArrival&)>& on_arrival) {
  const auto opened = log::open_tlog(path, options.dialect.table());
  if (!opened) return fail(opened.error());
  log::ByteSource& file = **opened;
  log::TlogFrames scanner(file, options.dialect.table());
  warn_of_gaps_in_time(file, scanner, options);
  const auto unless_changed = [&](Instant end) {
    return file.check().map([&] { return LoggedEnd{end, scanner.has_stamps()}; });
  };
  const std::optional<Duration>& limit = options.limit;
  StampClock clock;
  while (const std::optional<log::TlogEntry> entry = scanner.next()) {
    if (entry->frame) clock.advance(entry->time);
    if (limit && clock.now() > Instant(*limit)) return unless_changed(Instant(*limit));
    LoggedArrival arrival{clock.now(), entry->length, entry->frame};
    if (entry->damage == log::Damage::Kind::dialect_difference) {
      arrival.frame = entry->other_dialect_frame;
      arrival.is_other_dialect = true;
    }
    if (arrival.frame) arrival.bytes = arrival.frame->size();
    on_arrival(arrival);
  }
  return unless_changed(clock.now());
}

}  // namespace

Result<monitor::Snapshot> inspect_tlog(const std::string& path,
                                       const TlogInspectionOptions& options) {
  monitor::Monitor monitor(options.dialect);
  monitor::LinkTotals totals;
  Instant next_sample;
  const auto observe = [&](const LoggedArrival& arrival) {
    if (arrival.time >= next_sample) {
      monitor.sample(totals, arrival.time);
      next_sample = arrival.time + tlog_sampling_period;
    }
    totals.rx_bytes += arrival.bytes;
    if (!arrival.frame) {
      ++totals.parse_errors;
    } else if (arrival.is_other_dialect) {
      monitor.observe_unreadable(*arrival.frame, arrival.time);
    } else {
      monitor.observe(*arrival.frame, arrival.time);
    }
  };
  return read_arrivals(path, options, observe).map([&](const LoggedEnd& end) {
    monitor::Snapshot snapshot = monitor.snapshot(totals, end.time);
    for (monitor::Row& row : snapshot.rows) {
      if (!end.has_stamps) row.jitter.reset();
    }
    snapshot.link = path;
    return snapshot;
  });
}

Result<monitor::Diagnosis> diagnose_tlog(const std::string& path,
                                         const monitor::DoctorOptions& doctor,
                                         const TlogInspectionOptions& options) {
  monitor::Doctor examination(options.dialect, doctor);
  const auto observe = [&](const LoggedArrival& arrival) {
    if (!arrival.frame) {
      examination.observe_damage(arrival.bytes, 1, arrival.time);
    } else if (arrival.is_other_dialect) {
      examination.observe_other_dialect(*arrival.frame, arrival.time);
    } else {
      examination.observe(*arrival.frame, arrival.time);
    }
  };
  return read_arrivals(path, options, observe).map([&](const LoggedEnd& end) {
    monitor::Diagnosis diagnosis = examination.diagnose(end.time);
    if (!end.has_stamps) {
      diagnosis.cannot_tell.emplace_back(
          "When frames arrived: a raw capture has no stamps. Give the tlog of the same flight.");
    }
    return diagnosis;
  });
}

}  // namespace mavloom::node
