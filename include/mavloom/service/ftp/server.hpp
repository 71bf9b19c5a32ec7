#pragma once

#include <memory>

#include "mavloom/service/files/storage.hpp"
#include "mavloom/service/service.hpp"

namespace mavloom::service {

struct FtpServerOptions {
  bool read_only = false;
};

/// Serves a storage to any number of stations, each with sessions of its own.
class FtpServer {
 public:
  static constexpr std::size_t max_sessions = 16;

  FtpServer(Host& host, std::shared_ptr<Storage> storage, FtpServerOptions options = {});

 private:
  std::unique_ptr<Service> service_;
};

}  // namespace mavloom::service
