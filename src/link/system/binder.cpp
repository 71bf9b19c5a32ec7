#include "link/system/binder.hpp"

#include <fmt/core.h>

#include "mavloom/base/text.hpp"
#include "mavloom/link/host_port.hpp"

namespace mavloom::link {
namespace {

bool waits_for_interface(int error) {
  return error == EADDRNOTAVAIL || error == ENODEV || error == ENETDOWN || error == ENETUNREACH;
}

}  // namespace

Binder::Binder(Reactor& reactor, const TransportConfig& config, StateReporter& report,
               std::function<int(const SocketAddress&)> bind, std::function<void()> on_bound)
    : reactor_(reactor),
      config_(config),
      report_(report),
      bind_(std::move(bind)),
      on_bound_(std::move(on_bound)),
      timer_(reactor.make_timer([this] { proceed(); })) {}

Result<> Binder::begin() {
  if (const auto addresses = known_addresses(config_)) {
    const int error = bind_any(*addresses);
    if (error != 0 && !waits_for_interface(error)) return fail(ErrorCode::io, describe(error));
  }
  timer_->set(reactor_.now());
  return {};
}

int Binder::bind_any(const Addresses& addresses) {
  int error = 0;
  for (const SocketAddress& address : addresses) {
    error = bind_(address);
    if (!waits_for_interface(error) && error != EAFNOSUPPORT) break;
  }
  is_bound_ = error == 0;
  return error;
}

std::string Binder::describe(int error) const {
  const bool sends = config_.scheme == Scheme::udp_out || config_.scheme == Scheme::udp_broadcast;
  return fmt::format("cannot {} {} {}: {}", sends ? "send to" : "listen on",
                     config_.scheme == Scheme::tcp_in ? "TCP" : "UDP",
                     host_and_port(config_.address, config_.port), base::system_error_text(error));
}

void Binder::proceed() {
  if (is_bound_) {
    report_(State::up, "");
    return on_bound_();
  }
  if (!std::exchange(has_reported_, true)) report_(State::connecting, "");
  lookup_.emplace(reactor_, config_, [this](const auto& addresses) { on_resolved(addresses); });
}

void Binder::on_resolved(const Result<Addresses>& addresses) {
  const int error = addresses ? bind_any(*addresses) : 0;
  if (is_bound_) return proceed();
  timer_->set(reactor_.now() + back_off_.next());
  report_(State::connecting, addresses ? describe(error) : addresses.error().message);
}

}  // namespace mavloom::link
