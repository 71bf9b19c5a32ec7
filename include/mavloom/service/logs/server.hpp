#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "mavloom/service/files/storage.hpp"
#include "mavloom/service/service.hpp"

namespace mavloom::service {

struct LogServerOptions {
  /// In the storage. While it is absent, there are no logs.
  std::string folder = "/";
  /// Stations expect 1 of a vehicle that says it is ArduPilot, and 0 of any other.
  std::uint16_t first_id = 0;
  /// Asked before erasing. If empty, erasing is allowed.
  std::function<bool()> may_erase;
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
