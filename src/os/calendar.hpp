#pragma once

#include <ctime>

namespace mavloom::os {

enum class TimeZone { utc, local };

/// The date and time of day. Unlike `std::localtime`, any thread may call it.
std::tm to_calendar(std::time_t unix_seconds, TimeZone zone);

}  // namespace mavloom::os
