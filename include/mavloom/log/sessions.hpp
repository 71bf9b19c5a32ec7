#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "mavloom/base/result.hpp"
#include "mavloom/log/columns.hpp"
#include "mavloom/log/contents.hpp"

// A record's stamps (`time_us`, `boot_us`) are what the file says. They may be corrupted or
// missing, and a tlog's are those of the receiver. A session gives each record its one time:
//
//     const auto sessions = log::read_sessions(reader);
//     for (const log::Record& record : reader.records())
//       if (sessions->front().holds(record.offset)) use(sessions->front().time_of(record).seconds);
//
// The analyser's report, the viewer, a selection by boot time and the exports all use this time.

namespace mavloom::log {

/// What a session's times count from.
enum class ClockKind : std::uint8_t {
  boot,     ///< They count from the autopilot's boot.
  log,      ///< They count from the first stamp, as the log does not give the time since boot.
  counted,  ///< They are estimated from the count of records, as the log has no time at all.
};

/// "boot", "log" or "counted".
std::string_view name_of(ClockKind kind);

/// A record's time in its session.
struct RecordTime {
  enum class Basis : std::uint8_t {
    stamp,       ///< Its stamp fits its place in the file.
    neighbours,  ///< Its stamp is stale or corrupted, so it takes the time of the records before.
    doubtful,    ///< Nothing confirms its stamp, which may be corrupted or follow a true pause.
    none,        ///< It comes before the log's first stamp, and is put at the session's beginning.
  };

  double seconds = 0;
  std::int64_t log_us = no_time;  ///< This is `Record::time_us`, or what replaces a bad one.
  Basis basis = Basis::stamp;
};

struct SessionTiming;

/// One vehicle from one boot to the next, as far as it was logged. Copies are cheap, any thread may
/// use them, and they do not need the log.
struct BootSession {
  /// The vehicle in a tlog. It is empty in an on-board log, and in a tlog without any vehicle.
  std::optional<wire::Address> source;
  ByteRange range;  ///< In a tlog, this holds the records of other senders too.
  ClockKind clock = ClockKind::boot;
  double begin_s = 0;  ///< The time of the vehicle's first record.
  double end_s = 0;    ///< Of its last or, before a reboot in a tlog, its last boot time.
  std::optional<std::int64_t> boot_utc_us;  ///< When the vehicle booted, by its GPS or clock.
  bool follows_reboot = false;              ///< The log shows the reboot that began it.
  /// The last sound stamp of the whole log. A tlog may go on after its vehicle has fallen silent.
  std::optional<std::int64_t> log_end_us;
  std::shared_ptr<const SessionTiming> timing;  ///< Without it, no record has a time.

  bool holds(std::uint64_t offset) const { return range.offset <= offset && offset < range.end(); }

  /// The time of any record that it holds, from any sender. Each call makes two binary searches.
  RecordTime time_of(const Record& record) const;
  RecordTime time_of(const RecordPlace& place) const;
};

/// Finds the session of each record, among those of its log.
class SessionLookup {
 public:
  /// `sessions` is what `read_sessions` gave, and so is not empty.
  explicit SessionLookup(std::vector<BootSession> sessions) : sessions_(std::move(sessions)) {}

  const std::vector<BootSession>& sessions() const { return sessions_; }

  /// A record belongs to its sender's session, or else to one of its sender's system. Any other,
  /// such as a ground station's, belongs to the first vehicle's that has a time since boot. This
  /// searches the sessions only when a sender's session changes.
  std::size_t index_of(const Record& record);

 private:
  std::vector<BootSession> sessions_;
  std::map<std::optional<wire::Address>, std::size_t> latest_by_sender_;
};

inline constexpr std::size_t max_sessions = 2000;

/// There is at least one. They come in the order of their senders, then of the file. It reads the
/// log once, and keeps 24 bytes for each tenth of a second and each boot time that a vehicle sent.
/// It fails if the log changes, or past `max_sessions`.
Result<std::vector<BootSession>> read_sessions(const Reader& reader);

}  // namespace mavloom::log
