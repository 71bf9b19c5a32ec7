#pragma once

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "mavloom/service/ftp/client.hpp"
#include "mavloom/service/ftp/server.hpp"
#include "mavloom/service/logs/client.hpp"
#include "mavloom/service/logs/server.hpp"
#include "service/support/stored.hpp"

// A client and its server, on a link of their own.

namespace mavloom::test {

struct FtpPair {
  explicit FtpPair(const Conditions& conditions = {}, service::FtpOptions options = {},
                   std::shared_ptr<service::Storage> served = service::make_memory_storage())
      : link(conditions),
        remote(std::move(served)),
        client(link.ground(), VirtualLink::to_vehicle, options) {}

  service::Outcome<service::Transferred> download(const std::string& path) {
    return link.await<service::Transferred>(
        [&](const auto& then) { client.download(path, local, "copy", then); });
  }
  service::Outcome<service::Transferred> upload(const std::string& path, const Content& content) {
    return link.await<service::Transferred>(
        [&](const auto& then) { client.write(path, content, then); });
  }
  service::Outcome<std::vector<service::FileEntry>> list(const std::string& path) {
    return link.await<std::vector<service::FileEntry>>(
        [&](const auto& then) { client.list(path, then); });
  }
  service::Outcome<> change(service::Operation (service::FtpClient::*method)(const std::string&,
                                                                             service::Callbacks<>),
                            const std::string& path) {
    return link.await([&](const auto& then) { (client.*method)(path, then); });
  }
  service::Outcome<> rename(const std::string& from, const std::string& to) {
    return link.await([&](const auto& then) { client.rename(from, to, then); });
  }
  service::Outcome<> truncate(const std::string& path, std::uint32_t size) {
    return link.await([&](const auto& then) { client.truncate(path, size, then); });
  }
  void cut_after(int frames) {
    link.filter = [frames](wire::Frame) mutable { return frames-- > 0; };
  }

  VirtualLink link;
  std::shared_ptr<service::Storage> remote;
  std::shared_ptr<service::Storage> local = service::make_memory_storage();
  service::FtpServer server{link.vehicle(), remote};
  service::FtpClient client;
};

struct LogPair {
  explicit LogPair(const Conditions& conditions = {}, service::LogServerOptions options = {})
      : link(conditions), server(link.vehicle(), remote, std::move(options)) {}

  service::Outcome<std::vector<autopilot::ListedLog>> list() {
    return link.await<std::vector<autopilot::ListedLog>>(
        [&](const auto& then) { client.list(then); });
  }
  service::Outcome<service::Transferred> download(const autopilot::ListedLog& log = {}) {
    return link.await<service::Transferred>(
        [&](const auto& then) { client.download(log, local, "copy", then); });
  }
  service::Outcome<> erase() {
    return link.await([&](const auto& then) { client.erase(then); });
  }

  VirtualLink link;
  std::shared_ptr<service::Storage> remote = service::make_memory_storage();
  std::shared_ptr<service::Storage> local = service::make_memory_storage();
  service::LogServer server;
  service::LogClient client{link.ground(), VirtualLink::to_vehicle};
};

}  // namespace mavloom::test
