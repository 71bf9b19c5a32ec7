#include "mavloom/autopilot/logs.hpp"

#include <algorithm>

namespace mavloom::autopilot {

LogTraits log_traits(Family family) {
  if (family == Family::ardupilot) return {.first_id = 1};
  if (family != Family::px4) return {};
  return {.numbers_by_age = false,
          .is_silent_without_logs = true,
          .needs_listing = true,
          .is_silent_beyond_end = true,
          .file_ending = ".ulg"};
}

bool is_dated(const ListedLog& log) {
  constexpr std::uint32_t start_of_2009_unix_s = 1'230'768'000;  // MAVLink's first year.
  return log.time >= start_of_2009_unix_s;
}

void sort_oldest_first(std::vector<ListedLog>& logs) {
  std::ranges::sort(logs, {}, &ListedLog::id);
  const auto lacks_date = [](const ListedLog& log) { return log.size > 0 && !is_dated(log); };
  if (logs.empty() || (logs.front().id > 0 && std::ranges::any_of(logs, lacks_date))) return;
  std::ranges::stable_sort(logs, {}, &ListedLog::time);
}

const ListedLog* newest_log(const std::vector<ListedLog>& oldest_first) {
  const auto newest = std::find_if(oldest_first.rbegin(), oldest_first.rend(),
                                   [](const ListedLog& log) { return log.size > 0; });
  return newest == oldest_first.rend() ? nullptr : &*newest;
}

// The log that is being written grows between two lists. On PX4 it may have any id. On ArduPilot it
// is the last, and is listed with the present time until it is closed, and with its file's time
// after that.
bool may_be_same_log(const ListedLog& before, const ListedLog& after, std::uint16_t count) {
  if (after.size < before.size) return false;
  if (before.time == 0 || after.id == count) return true;
  // ArduPilot may begin its next log some seconds after a landing.
  if (before.was_last && after.id + 1 == count) return true;
  return after.size > before.size ? after.time >= before.time : after.time == before.time;
}

}  // namespace mavloom::autopilot
