#include "link/system/bind_retrier.hpp"

#include <fmt/core.h>

#include <cerrno>

#include "mavloom/base/text.hpp"
#include "mavloom/link/host_port.hpp"
#include "mavloom/link/scheme_traits.hpp"

namespace mavloom::link {
namespace {

bool waits_for_interface(int error) {
  return error == EADDRNOTAVAIL || error == ENODEV || error == ENETDOWN || error == ENETUNREACH;
}

}  // namespace

BindRetrier::BindRetrier(PollingLoop& loop, const TransportConfig& config, StateReporter& report,
                         std::function<int(const os::SocketAddress&)> bind,
                         std::function<void()> on_bound)
    : loop_(loop),
      config_(config),
      report_(report),
      bind_(std::move(bind)),
      on_bound_(std::move(on_bound)),
      timer_(loop.make_timer([this] { proceed(); })) {}

Result<> BindRetrier::begin() {
  if (const auto addresses = known_addresses(config_)) {
    const int error = bind_any(*addresses);
    if (error != 0 && !waits_for_interface(error))
      return fail(code_of_errno(error), describe(error));
  }
  timer_->set(loop_.now());
  return {};
}

int BindRetrier::bind_any(const Addresses& addresses) {
  int error = 0;
  for (const os::SocketAddress& address : addresses) {
    error = bind_(address);
    if (!waits_for_interface(error) && error != EAFNOSUPPORT) break;
  }
  is_bound_ = error == 0;
  return error;
}

std::string BindRetrier::describe(int error) const {
  const SchemeTraits& traits = traits_of(config_);
  const bool sends = traits.has_one_destination || traits.broadcasts;
  return fmt::format("cannot {} {} {}: {}", sends ? "send to" : "listen on",
                     traits.is_connection ? "TCP" : "UDP",
                     host_and_port(config_.address, config_.port), base::system_error_text(error));
}

void BindRetrier::proceed() {
  if (is_bound_) {
    report_(State::up, "");
    return on_bound_();
  }
  if (!std::exchange(has_reported_, true)) report_(State::connecting, "");
  lookup_.emplace(loop_, config_, [this](const auto& addresses) { on_resolved(addresses); });
}

void BindRetrier::on_resolved(const Result<Addresses>& addresses) {
  const int error = addresses ? bind_any(*addresses) : 0;
  if (is_bound_) return proceed();
  timer_->set(loop_.now() + back_off_.next());
  report_(State::connecting, addresses ? describe(error) : addresses.error().message);
}

}  // namespace mavloom::link
