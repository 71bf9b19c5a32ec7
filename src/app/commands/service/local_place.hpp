#pragma once

#include <memory>
#include <string>

#include "app/cli/command.hpp"
#include "app/cli/output_option.hpp"
#include "mavloom/service/files/storage.hpp"
#include "mavloom/service/outcome.hpp"

namespace mavloom::app {

/// A file or folder that the user named, as a storage and a name in it.
struct LocalPlace {
  std::shared_ptr<service::Storage> storage;
  std::string name;
  std::string path;  ///< For messages.
};

/// The user's own symbolic links on the way to it are followed.
Result<LocalPlace> local_place(const std::string& path);

bool is_local_folder(const std::string& path);

/// What follows the last `/`, without trailing ones.
std::string last_name_of(std::string_view path);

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
