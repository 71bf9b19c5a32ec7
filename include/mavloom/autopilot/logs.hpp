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

  friend bool operator==(const ListedLog&, const ListedLog&) = default;
};

/// Whether the time came from a clock that was set. Without one, a file system gives 1970, 1980 or
/// 2000.
bool is_dated(const ListedLog& log);

/// Sorts a whole list by time. Ids that count from 1 are ArduPilot's, which follow the logs' age,
/// so those decide if a log has no date.
void sort_oldest_first(std::vector<ListedLog>& logs);

/// The newest of a sorted list that holds anything, or null. ArduPilot lists a log that it has
/// only just begun, and a number whose file is gone, with size 0.
const ListedLog* newest_log(const std::vector<ListedLog>& oldest_first);

/// Whether two entries for one id, the second listed later among `count` logs, can be of one log.
bool may_be_same_log(const ListedLog& before, const ListedLog& after, std::uint16_t count);

}  // namespace mavloom::autopilot
