#include "os/calendar.hpp"

namespace mavloom::os {

std::tm to_calendar(std::time_t unix_seconds, TimeZone zone) {
  std::tm parts{};
  (zone == TimeZone::local ? ::localtime_r : ::gmtime_r)(&unix_seconds, &parts);
  return parts;
}

}  // namespace mavloom::os
