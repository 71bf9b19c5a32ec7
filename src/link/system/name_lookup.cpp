#include "link/system/name_lookup.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <mutex>
#include <system_error>

#include "mavloom/base/text.hpp"
#include "mavloom/os/signals.hpp"

namespace mavloom::link {
namespace {

using Hosts = std::vector<std::string>;

Result<Addresses> to_addresses(const Hosts& hosts, std::uint16_t port) {
  Addresses addresses;
  for (const std::string& host : hosts) {
    if (const auto address = os::SocketAddress::parse(host, port)) addresses.push_back(*address);
  }
  if (addresses.empty()) return fail(ErrorCode::not_found, "it has no address");
  std::ranges::stable_partition(
      addresses, [](const auto& one) { return one.family == os::AddressFamily::ipv4; });
  return addresses;
}

}  // namespace

std::optional<Addresses> known_addresses(const TransportConfig& config) {
  const bool is_localhost = base::equal_ignoring_case(config.address, "localhost");
  auto addresses =
      to_addresses(is_localhost ? Hosts{"127.0.0.1", "::1"} : Hosts{config.address}, config.port);
  return addresses ? std::optional(std::move(*addresses)) : std::nullopt;
}

struct NameLookup::Shared : std::enable_shared_from_this<Shared> {
  void finish(const std::string& name, Result<Addresses> result) {
    if (!result)
      result = fail(result.error().code,
                    fmt::format("cannot resolve {}: {}", name, result.error().message));
    const std::lock_guard lock(mutex);
    if (loop == nullptr) return;
    loop->post([self = shared_from_this(), result = std::move(result)] {
      if (self->loop != nullptr) self->on_done(result);
    });
  }

  std::mutex mutex;
  Loop* loop = nullptr;  // Null once nobody wants the answer.
  std::function<void(Result<Addresses>)> on_done;
};

NameLookup::NameLookup(PollingLoop& loop, const TransportConfig& config,
                       std::function<void(Result<Addresses>)> on_done)
    : shared_(std::make_shared<Shared>()) {
  shared_->loop = &loop;
  shared_->on_done = std::move(on_done);
  if (auto known = known_addresses(config)) {
    shared_->finish(config.address, std::move(*known));
    return;
  }
  try {
    os::start_thread_without_signals([shared = shared_, config, resolve = loop.options().resolve] {
      const auto hosts = resolve ? resolve(config.address) : os::resolve_host_name(config.address);
      shared->finish(config.address,
                     hosts ? to_addresses(*hosts, config.port) : fail(hosts.error()));
    }).detach();
  } catch (const std::system_error& error) {
    shared_->finish(config.address, fail(code_of_errno(error.code().value()), error.what()));
  }
}

NameLookup::~NameLookup() {
  const std::lock_guard lock(shared_->mutex);
  shared_->loop = nullptr;
}

}  // namespace mavloom::link
