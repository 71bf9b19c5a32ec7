#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "mavloom/autopilot/family.hpp"

namespace mavloom::autopilot {

/// How an autopilot speaks the log protocol.
struct LogTraits {
  std::uint16_t first_id = 0;

  /// False for PX4, which numbers its logs in the order of their folders' entries.
  bool numbers_by_age = true;

  /// PX4 does not answer a request for the list when it has no logs.
  bool is_silent_without_logs = false;

  /// PX4 sends no data until it has been asked for the list since it started.
  bool needs_listing = false;

  /// PX4 sends no empty chunk for a request at or beyond a log's end.
  bool is_silent_beyond_end = false;

  std::string_view file_ending = ".bin";
};

LogTraits log_traits(Family family);

/// A stored log, as a vehicle lists it.
struct ListedLog {
  std::uint16_t id = 0;    ///< From 1 on ArduPilot, from 0 on PX4. It shifts as logs come and go.
  std::uint32_t size = 0;  ///< May be approximate.
  std::uint32_t time = 0;  ///< Unix seconds; 0 if unknown.
  /// It was the last of its list, so it may still have been written.
  bool was_last = false;

  friend bool operator==(const ListedLog& a, const ListedLog& b) {
    return a.id == b.id && a.size == b.size && a.time == b.time;
  }
};

/// Whether the log's time came from a clock that was set. Without one, a file system gives 1970,
/// 1980 or 2000.
bool is_dated(const ListedLog& log);

/// Sorts a whole list by time. If a log has no date and the ids count from 1, it sorts by id: such
/// ids are ArduPilot's, which follow the logs' age.
void sort_oldest_first(std::vector<ListedLog>& logs);

/// The newest log of a sorted list that is not empty, or null. ArduPilot gives the size 0 to a log
/// that it has only just begun, and to one whose file is gone.
const ListedLog* newest_log(const std::vector<ListedLog>& oldest_first);

/// Whether two entries with the same id can be the same log. `after` comes from a later list, which
/// has `count` logs.
bool may_be_same_log(const ListedLog& before, const ListedLog& after, std::uint16_t count);

}  // namespace mavloom::autopilot
