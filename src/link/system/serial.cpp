#include <fmt/core.h>
#include <unistd.h>

#include <optional>

#include "link/retry.hpp"
#include "link/state_reporter.hpp"
#include "link/system/serial_port.hpp"
#include "link/system/stream_peer.hpp"
#include "mavloom/base/text.hpp"

namespace mavloom::link {
namespace {

constexpr std::size_t serial_queue_limit = 64 * 1024;

class SerialTransport final : public Transport {
 public:
  SerialTransport(Reactor& reactor, const TransportConfig& config, TransportListener& listener)
      : reactor_(reactor),
        config_(config),
        listener_(listener),
        report_(listener),
        open_timer_(reactor.make_timer([this] { start(); })),
        scan_timer_(reactor.make_timer([this] { scan(); })) {}

  Result<> begin() {
    if (config_.bauds.empty())
      return fail(ErrorCode::invalid_argument, "a serial link needs a baud rate");
    if (const auto failure = open_port(); failure && failure->is_permanent) {
      return fail(ErrorCode::io, fmt::format("cannot open {}: {}", base::printable(config_.address),
                                             failure->cause));
    }
    open_timer_->set(reactor_.now());
    return {};
  }

 private:
  class Line final : public StreamPeer {
   public:
    explicit Line(SerialTransport& owner)
        : StreamPeer(owner.reactor_, owner.port_->descriptor(), owner.config_.address,
                     {serial_queue_limit, "device unplugged"},
                     [&owner](const std::string& cause) { owner.on_lost(cause); }),
          owner_(owner) {}
    ~Line() override { finish(); }

    std::size_t driver_bytes() const override { return owner_.port_->unsent_bytes(); }
    void confirm() override {
      if (std::exchange(owner_.is_scanning_, false)) owner_.scan_timer_->set(owner_.reactor_.now());
    }

   private:
    ssize_t write_some(wire::Bytes bytes) override {
      return ::write(owner_.port_->descriptor(), bytes.data(), bytes.size());
    }

    SerialTransport& owner_;
  };

  std::optional<SerialPort::Failure> open_port() {
    auto port = SerialPort::open(config_.address);
    if (!port) return port.error();
    port_.emplace(std::move(*port));
    const Result<> configured = use_baud_from(0);
    if (configured) return std::nullopt;
    port_.reset();
    return SerialPort::Failure{configured.error().message};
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
    opened_at_ = reactor_.now();
    is_scanning_ = config_.bauds.size() > 1;
    line_.emplace(*this);
    announce();
    line_->introduce(listener_);
  }

  void scan() {
    // If no rate can be set, the device has gone, and reading will say so.
    if (is_scanning_ && !use_baud_from(baud_index_ + 1)) return;
    announce();
  }

  void announce() {
    const std::uint32_t baud = config_.bauds[baud_index_];
    if (is_scanning_) {
      scan_timer_->set(reactor_.now() + reactor_.options().time_per_baud);
      return report_(State::connecting, "searching for the baud rate");
    }
    report_(State::up, config_.bauds.size() > 1 ? fmt::format("{} baud", baud) : "");
  }

  void on_lost(const std::string& cause) {
    scan_timer_->set(never);
    line_.reset();
    port_->discard();
    port_.reset();
    back_off_.reset_if_stable(reactor_.now() - opened_at_);
    retry(cause);
  }

  void retry(const std::string& cause) {
    open_timer_->set(reactor_.now() + back_off_.next());
    report_(State::down, cause);
  }

  Reactor& reactor_;
  TransportConfig config_;
  TransportListener& listener_;
  StateReporter report_;
  BackOff back_off_{std::chrono::seconds(1)};
  std::unique_ptr<Timer> open_timer_;
  std::unique_ptr<Timer> scan_timer_;
  Instant opened_at_;
  std::size_t baud_index_ = 0;
  bool is_scanning_ = false;
  std::optional<SerialPort> port_;
  std::optional<Line> line_;
};

}  // namespace

Opened open_serial(Reactor& reactor, const TransportConfig& config, TransportListener& listener) {
  return begin_transport<SerialTransport>(reactor, config, listener);
}

}  // namespace mavloom::link
