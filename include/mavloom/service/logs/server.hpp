#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "mavloom/autopilot/family.hpp"
#include "mavloom/service/files/storage.hpp"
#include "mavloom/service/service.hpp"

namespace mavloom::service {

struct LogServerOptions {
  /// The folder of the storage that holds the logs. While it is absent, there are no logs.
  std::string folder = "/";
  /// The lowest id. By default it follows `imitates`: 1 for ArduPilot, and 0 for any other.
  std::optional<std::uint16_t> first_id;
  /// Is asked before erasing. If it is empty, erasing is allowed.
  std::function<bool()> may_erase;
  /// The autopilot whose behaviour it copies. As PX4 it gives the newest log the first id, and is
  /// silent without logs, before the first listing and beyond a log's end.
  autopilot::Family imitates = autopilot::Family::other;
  /// While this gives true, no request is answered, as by ArduPilot while it is armed.
  std::function<bool()> is_busy;
};

/// Serves the .bin, .ulg, .tlog and .log files in one folder and in the folders directly
/// below it, numbered from the oldest. Stations on different channels are served side by side.
class LogServer {
 public:
  LogServer(Host& host, std::shared_ptr<Storage> storage, LogServerOptions options = {});

 private:
  std::unique_ptr<Service> service_;
};

}  // namespace mavloom::service
