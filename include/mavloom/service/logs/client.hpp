#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "mavloom/autopilot/logs.hpp"
#include "mavloom/service/files/storage.hpp"
#include "mavloom/service/host.hpp"
#include "mavloom/service/outcome.hpp"

namespace mavloom::service {

/// Lists, downloads and erases a vehicle's stored logs. Operations run one after another, and may
/// outlive the client. ArduPilot answers none of them while it is armed.
class LogClient {
 public:
  LogClient(Host& host, const Peer& vehicle) : host_(&host), vehicle_(vehicle) {}

  /// Lists the logs oldest first, which on PX4 is not the order of the ids; `autopilot::newest_log`
  /// picks from the list. PX4 is silent when it has no logs, which takes some seconds to tell from
  /// loss. Progress is in entries.
  Operation list(Callbacks<std::vector<autopilot::ListedLog>> callbacks) const;

  /// Fetches a listed log as `path`.part, which becomes `path` when it is whole. This protocol has
  /// no checksum for a whole log, so samples decide whether an earlier try's part or copy is kept,
  /// and whether all that came is of one log. `FailureKind::mismatch` says that the id has come to
  /// mean another log: list them again. Progress is in bytes.
  Operation download(const autopilot::ListedLog& log, std::shared_ptr<Storage> storage,
                     std::string path, Callbacks<Transferred> callbacks,
                     IfDifferent if_different = IfDifferent::refuse) const;

  /// The first of `paths` that is a copy of the log, by its size and samples, if any is.
  Operation find_copy(const autopilot::ListedLog& log, std::shared_ptr<Storage> storage,
                      std::vector<std::string> paths,
                      Callbacks<std::optional<std::string>> callbacks) const;

  /// Erases all logs, and confirms that by a listing. It first waits up to 10 s for a heartbeat,
  /// and without `force` refuses a vehicle that is armed.
  Operation erase(Callbacks<> callbacks, bool force = false) const;

 private:
  Host* host_;
  Peer vehicle_;
};

}  // namespace mavloom::service
