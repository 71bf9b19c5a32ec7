#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "mavloom/service/files/storage.hpp"
#include "mavloom/service/host.hpp"
#include "mavloom/service/outcome.hpp"

namespace mavloom::service {

struct LogInfo {
  std::uint16_t id = 0;    ///< From 1 on ArduPilot, from 0 on PX4. It shifts when logs are deleted.
  std::uint32_t size = 0;  ///< May be approximate.
  std::uint32_t time = 0;  ///< Unix seconds; 0 if unknown.

  friend bool operator==(const LogInfo&, const LogInfo&) = default;
};

/// A vehicle's stored logs. Operations run one after another, and may outlive the client. ArduPilot
/// answers none of them while it is armed.
class LogClient {
 public:
  LogClient(Host& host, const Peer& vehicle) : host_(&host), vehicle_(vehicle) {}

  /// Oldest first. Progress is in entries.
  Operation list(Callbacks<std::vector<LogInfo>> callbacks) const;

  /// Fetches a listed log as `path`.part, which becomes `path` when it is whole. What an earlier
  /// try left there is kept if samples of it match: this protocol has no checksum for a whole log.
  /// Progress is in bytes.
  Operation download(const LogInfo& log, std::shared_ptr<Storage> storage, std::string path,
                     Callbacks<Transferred> callbacks) const;

  /// Erases all of them, and confirms that by a listing.
  Operation erase(Callbacks<> callbacks) const;

 private:
  Host* host_;
  Peer vehicle_;
};

}  // namespace mavloom::service
