#pragma once

#include <cstddef>
#include <string_view>

namespace mavloom::autopilot {

/// Whether a path is under ArduPilot's @PARAM, @SYS or @MISSION. Such a file is made anew for each
/// reader, so it has no true size or CRC32. It cannot be renamed, and one that is written takes
/// effect when it is closed.
bool is_generated_file(std::string_view path);

/// PX4 lists `.` and `..` as skipped entries without a name, as it does links and devices.
inline constexpr std::size_t nameless_skips_in_any_folder = 2;

}  // namespace mavloom::autopilot
