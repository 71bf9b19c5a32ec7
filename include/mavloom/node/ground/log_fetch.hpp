#pragma once

#include <functional>
#include <string>
#include <vector>

#include "mavloom/node/ground.hpp"
#include "mavloom/node/ground/local_path.hpp"
#include "mavloom/service/logs/choice.hpp"

namespace mavloom::node {

/// One try at one log.
struct FetchedLog {
  autopilot::ListedLog log;
  std::string path;  ///< Where the copy is, or was to be.
  service::Outcome<service::Transferred> transfer;
};

struct LogFetchOptions {
  service::LogChoice choice;
  /// Replaces a file with other content. Without this, a named file is kept and the fetch fails,
  /// and a log that goes into a folder takes a name that is free.
  bool overwrite = false;

  // Each callback may be empty.

  /// Progress is in entries.
  std::function<void(service::Progress)> on_listing;
  /// Progress is in bytes.
  std::function<void(const std::string& path, service::Progress)> on_download;
  /// Tells how each try ended. An error ends the fetch as cancelled.
  std::function<Result<>(const FetchedLog&)> on_log;
  /// Tells of a failure that the outcome will not show, because the fetch starts afresh or a later
  /// failure takes its place.
  std::function<void(const service::Completion&)> on_setback;
};

/// Opens `path` as a folder if it is one or is empty, and otherwise as a file. It fails if `choice`
/// or a final `/` needs a folder and there is none, so that this is known before a link is opened.
Result<LocalPath> open_log_destination(const std::string& path, service::LogChoice choice);

/// Lists a vehicle's logs, and downloads the chosen ones to `destination`, which is a folder that
/// exists, or else the file for one log. In a folder, a log is named by
/// `service::log_file_name`, and is not fetched if a copy is there already, even under another id.
/// A download that was cut short resumes. If the ids shift meanwhile, it starts afresh, at most
/// twice. A log that the vehicle cannot read does not keep the others from being fetched.
///
/// It is confirmed if every chosen log has its copy. The value always has each try, in order. It
/// blocks as `Ground::await` does, and `Ground::cancel` ends it.
service::Outcome<std::vector<FetchedLog>> fetch_logs(Ground& ground,
                                                     const service::RemoteComponent& vehicle,
                                                     const LocalPath& destination,
                                                     const LogFetchOptions& options = {});

}  // namespace mavloom::node
