#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "mavloom/base/result.hpp"

namespace mavloom::os {

std::int64_t process_id();

/// Lets the process open as many files at once as the system allows it, and returns that number.
std::uint64_t raise_open_file_limit();

/// Sets the name that `ps` shows, of 15 characters at most. Call it on the main thread.
void set_process_name(const char* name);

/// Makes this process run the program `name` of its own program's folder. The first argument is the
/// name that it runs under. It returns only if that fails.
Error replace_with_program_beside(const std::string& name, std::vector<std::string> arguments);

/// Whether the process runs in a graphical session, in which a browser could open.
bool has_desktop();

/// Asks the user's browser to show `url`, and does not wait. False if nothing could be started.
bool open_in_browser(const std::string& url);

enum class SystemLogLevel : std::uint8_t { error, warning, info, debug };

/// Writes a line to syslog. It may block while the system's logger is behind.
void write_to_system_log(SystemLogLevel level, const std::string& line);

}  // namespace mavloom::os
