#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "mavloom/autopilot/family.hpp"
#include "mavloom/base/result.hpp"
#include "mavloom/service/logs/client.hpp"

namespace mavloom::service {

/// Which of a vehicle's stored logs are wanted.
struct LogChoice {
  enum class Kind : std::uint8_t { latest, all, by_id };

  Kind kind = Kind::latest;
  std::uint16_t id = 0;  ///< Only for `Kind::by_id`.
};

/// Reads "latest", "all" or an id.
Result<LogChoice> parse_log_choice(std::string_view text);

/// Picks from what `LogClient::list` gave. An empty log is picked only by its id. It fails rather
/// than guess if the list does not tell which log is the latest.
Result<std::vector<autopilot::ListedLog>> choose_logs(
    std::vector<autopilot::ListedLog> oldest_first, LogChoice choice, autopilot::Family family);

/// Every name that `log_file_name` makes begins with this.
inline constexpr std::string_view log_file_prefix = "log-";

/// A name for a copy, such as "log-7-2021-09-28T15-46-09Z.bin", or "log-7.bin" without a time.
std::string log_file_name(const autopilot::ListedLog& log, autopilot::Family family);

}  // namespace mavloom::service
