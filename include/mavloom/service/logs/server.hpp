#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include "mavloom/service/files/storage.hpp"
#include "mavloom/service/service.hpp"

namespace mavloom::service {

struct LogServerOptions {
  /// Stations expect 1 of a vehicle that says it is ArduPilot, and 0 of any other.
  std::uint16_t first_id = 0;
  /// Asked before erasing. If empty, erasing is allowed.
  std::function<bool()> may_erase;
};

/// Serves the .bin, .ulg, .tlog and .log files in a storage's root and in the folders directly
/// below it, numbered from the oldest. Stations on different channels are served side by side.
class LogServer {
 public:
  LogServer(Host& host, std::shared_ptr<Storage> storage, LogServerOptions options = {});

 private:
  std::unique_ptr<Service> service_;
};

}  // namespace mavloom::service
