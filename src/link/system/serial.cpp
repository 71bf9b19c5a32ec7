#include <fmt/core.h>

#include <optional>

#include "link/retry.hpp"
#include "link/state_reporter.hpp"
#include "link/system/stream_peer.hpp"
#include "mavloom/base/text.hpp"
#include "os/serial_port.hpp"

namespace mavloom::link {
namespace {

constexpr std::size_t serial_queue_limit = 64 * 1024;

class SerialTransport final : public Transport {
 public:
  SerialTransport(PollingLoop& loop, const TransportConfig& config, TransportListener& listener)
      : loop_(loop),
        config_(config),
        listener_(listener),
        report_(listener),
        open_timer_(loop.make_timer([this] { start(); })),
        scan_timer_(loop.make_timer([this] { scan(); })) {}

  Result<> begin() {
    if (config_.bauds.empty())
      return fail(ErrorCode::invalid_argument, "a serial link needs a baud rate");
    // A device that is missing, forbidden or busy may come right, so it is tried again.
    if (const auto failure = open_port(); failure && failure->is_permanent) {
      return fail(
          ErrorCode::unsupported,
          fmt::format("cannot open {}: {}", base::printable(config_.address), failure->cause));
    }
    open_timer_->set(loop_.now());
    return {};
  }

 private:
  class SerialPeer final : public StreamPeer {
   public:
    explicit SerialPeer(SerialTransport& owner)
        : StreamPeer(owner.loop_, *owner.port_, owner.config_.address,
                     {serial_queue_limit, "device unplugged"},
                     [&owner](const std::string& cause) { owner.on_lost(cause); }),
          owner_(owner) {}

    void confirm() override {
      if (std::exchange(owner_.is_scanning_, false)) owner_.scan_timer_->set(owner_.loop_.now());
    }

   private:
    SerialTransport& owner_;
  };

  std::optional<os::SerialPort::Failure> open_port() {
    auto port = os::SerialPort::open(config_.address);
    if (!port) return port.error();
    port_.emplace(std::move(*port));
    const Result<> configured = use_baud_from(0);
    if (configured) return std::nullopt;
    port_.reset();
    return os::SerialPort::Failure{configured.error().message};
  }

  /// Passes over rates that the device cannot do.
  Result<> use_baud_from(std::size_t first) {
    Result<> configured;
    for (std::size_t i = 0; i < config_.bauds.size(); ++i) {
      baud_index_ = (first + i) % config_.bauds.size();
      configured = port_->configure(config_.bauds[baud_index_], config_.flow_control);
      if (configured) break;
    }
    return configured;
  }

  void start() {
    if (const auto failure = port_ ? std::nullopt : open_port()) return retry(failure->cause);
    opened_at_ = loop_.now();
    is_scanning_ = config_.bauds.size() > 1;
    peer_.emplace(*this);
    announce();
    peer_->introduce(listener_);
  }

  void scan() {
    // If no rate can be set, the device has gone, and reading will say so.
    if (is_scanning_ && !use_baud_from(baud_index_ + 1)) return;
    announce();
  }

  void announce() {
    const std::uint32_t baud = config_.bauds[baud_index_];
    if (is_scanning_) {
      scan_timer_->set(loop_.now() + loop_.options().time_per_baud);
      return report_(State::connecting, "searching for the baud rate");
    }
    report_(State::up, config_.bauds.size() > 1 ? fmt::format("{} baud", baud) : "");
  }

  void on_lost(const std::string& cause) {
    scan_timer_->set(never);
    peer_.reset();
    port_->discard();
    port_.reset();
    back_off_.reset_if_stable(loop_.now() - opened_at_);
    retry(cause);
  }

  void retry(const std::string& cause) {
    open_timer_->set(loop_.now() + back_off_.next());
    report_(State::down, cause);
  }

  PollingLoop& loop_;
  TransportConfig config_;
  TransportListener& listener_;
  StateReporter report_;
  BackOff back_off_{std::chrono::seconds(1)};
  std::unique_ptr<Timer> open_timer_;
  std::unique_ptr<Timer> scan_timer_;
  Instant opened_at_;
  std::size_t baud_index_ = 0;
  bool is_scanning_ = false;
  std::optional<os::SerialPort> port_;
  std::optional<SerialPeer> peer_;
};

}  // namespace

Opened open_serial(PollingLoop& loop, const OpenRequest& request) {
  return begin_transport<SerialTransport>(loop, request);
}

}  // namespace mavloom::link
