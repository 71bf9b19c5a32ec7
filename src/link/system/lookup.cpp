#include "link/system/lookup.hpp"

#include <fmt/core.h>
#include <netdb.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <mutex>
#include <system_error>
#include <thread>

#include "mavloom/base/text.hpp"

namespace mavloom::link {
namespace {

using Hosts = std::vector<std::string>;

Result<Hosts> ask_system_resolver(const std::string& name) {
  const addrinfo hints{.ai_socktype = SOCK_DGRAM};
  addrinfo* found = nullptr;
  const int error = getaddrinfo(name.c_str(), nullptr, &hints, &found);
  if (error == EAI_SYSTEM) return fail(code_of_errno(errno), base::system_error_text(errno));
  if (error != 0) return fail(ErrorCode::not_found, gai_strerror(error));
  Hosts hosts;
  for (const addrinfo* entry = found; entry != nullptr; entry = entry->ai_next) {
    SocketAddress address;
    if (entry->ai_addrlen > sizeof address) continue;
    std::memcpy(&address.v6, entry->ai_addr, entry->ai_addrlen);
    hosts.push_back(address.host());
  }
  freeaddrinfo(found);
  return hosts;
}

Result<Addresses> to_addresses(const Hosts& hosts, std::uint16_t port) {
  Addresses addresses;
  for (const std::string& host : hosts) {
    if (const auto address = SocketAddress::parse(host, port)) addresses.push_back(*address);
  }
  if (addresses.empty()) return fail(ErrorCode::not_found, "it has no address");
  std::ranges::stable_partition(addresses, [](const auto& one) { return one.family() == AF_INET; });
  return addresses;
}

}  // namespace

std::optional<Addresses> known_addresses(const TransportConfig& config) {
  const bool is_localhost = base::equal_ignoring_case(config.address, "localhost");
  auto addresses =
      to_addresses(is_localhost ? Hosts{"127.0.0.1", "::1"} : Hosts{config.address}, config.port);
  return addresses ? std::optional(std::move(*addresses)) : std::nullopt;
}

struct Lookup::Shared : std::enable_shared_from_this<Shared> {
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

Lookup::Lookup(Reactor& reactor, const TransportConfig& config,
               std::function<void(Result<Addresses>)> on_done)
    : shared_(std::make_shared<Shared>()) {
  shared_->loop = &reactor;
  shared_->on_done = std::move(on_done);
  if (auto known = known_addresses(config)) {
    shared_->finish(config.address, std::move(*known));
    return;
  }
  try {
    std::thread([shared = shared_, config, resolve = reactor.options().resolve] {
      sigset_t all;
      sigfillset(&all);
      pthread_sigmask(SIG_BLOCK, &all, nullptr);
      const auto hosts = resolve ? resolve(config.address) : ask_system_resolver(config.address);
      shared->finish(config.address,
                     hosts ? to_addresses(*hosts, config.port) : fail(hosts.error()));
    }).detach();
  } catch (const std::system_error& error) {
    shared_->finish(config.address, fail(ErrorCode::io, error.what()));
  }
}

Lookup::~Lookup() {
  const std::lock_guard lock(shared_->mutex);
  shared_->loop = nullptr;
}

}  // namespace mavloom::link
