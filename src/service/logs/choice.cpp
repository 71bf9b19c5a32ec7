#include "mavloom/service/logs/choice.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>

#include "mavloom/base/text.hpp"

namespace mavloom::service {

Result<LogChoice> parse_log_choice(std::string_view text) {
  if (text == "latest") return LogChoice{LogChoice::Kind::latest};
  if (text == "all") return LogChoice{LogChoice::Kind::all};
  if (const auto id = base::integer_between(text, 0, UINT16_MAX))
    return LogChoice{LogChoice::Kind::by_id, static_cast<std::uint16_t>(*id)};
  return fail(ErrorCode::invalid_argument,
              fmt::format("'{}' is not a log's id, latest or all", text));
}

Result<std::vector<autopilot::ListedLog>> choose_logs(
    std::vector<autopilot::ListedLog> oldest_first, LogChoice choice, autopilot::Family family) {
  std::vector<autopilot::ListedLog> logs = std::move(oldest_first);
  if (choice.kind == LogChoice::Kind::by_id && !logs.empty()) {
    const auto named = std::ranges::find(logs, choice.id, &autopilot::ListedLog::id);
    if (named != logs.end()) return std::vector{*named};
    const auto [first, last] = std::ranges::minmax(logs, {}, &autopilot::ListedLog::id);
    return fail(ErrorCode::not_found, fmt::format("the vehicle has logs {} to {}, and no {}",
                                                  first.id, last.id, choice.id));
  }
  const autopilot::ListedLog* newest = autopilot::newest_log(logs);
  if (newest == nullptr) return fail(ErrorCode::not_found, "the vehicle has no logs");
  const autopilot::ListedLog latest = *newest;
  std::erase_if(logs, [](const autopilot::ListedLog& log) { return log.size == 0; });
  if (choice.kind == LogChoice::Kind::all) return logs;
  if (!autopilot::log_traits(family).numbers_by_age &&
      !std::ranges::all_of(logs, autopilot::is_dated) && logs.size() > 1) {
    return fail(
        ErrorCode::unsupported,
        "the latest cannot be told, as PX4's ids are in no order and not every log has a date: "
        "give an id from 'logs list', or all");
  }
  return std::vector{latest};
}

std::string log_file_name(const autopilot::ListedLog& log, autopilot::Family family) {
  std::string name = fmt::format("{}{}", log_file_prefix, log.id);
  if (log.time > 0) {
    const std::chrono::sys_seconds time{std::chrono::seconds(log.time)};
    const auto midnight = std::chrono::floor<std::chrono::days>(time);
    const std::chrono::year_month_day date(midnight);
    const std::chrono::hh_mm_ss clock(time - midnight);
    name += fmt::format("-{:04}-{:02}-{:02}T{:02}-{:02}-{:02}Z", static_cast<int>(date.year()),
                        static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()),
                        clock.hours().count(), clock.minutes().count(), clock.seconds().count());
  }
  return name.append(autopilot::log_traits(family).file_ending);
}

}  // namespace mavloom::service
