#pragma once

#include <string>

#include "app/cli/command.hpp"
#include "app/cli/output_option.hpp"
#include "mavloom/service/files/storage.hpp"
#include "mavloom/service/outcome.hpp"

namespace mavloom::app {

/// "2021-09-28T15:46:09Z".
std::string whole_seconds_text(std::int64_t unix_seconds);

/// "PATH: 12 bytes", with the count of files and what was there already.
std::string transfer_line(std::string_view path, const service::Transferred& done);

/// Prints that line if anything was copied, and gives the command's outcome.
Outcome transfer_outcome(service::Outcome<service::Transferred> copied, std::string_view path);

service::IfDifferent if_different(const OutputOption& option);

/// Ends the message about a file that was in the way.
inline constexpr std::string_view overwrite_advice = "; add --overwrite to replace it";

}  // namespace mavloom::app
