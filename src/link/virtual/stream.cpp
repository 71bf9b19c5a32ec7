#include <fmt/core.h>

#include "link/retry.hpp"
#include "link/state_reporter.hpp"
#include "link/virtual/network.hpp"
#include "mavloom/link/host_port.hpp"

namespace mavloom::link {

/// One end of a TCP connection.
class VirtualConnection : public std::enable_shared_from_this<VirtualConnection> {
 public:
  /// `on_closed` destroys it.
  VirtualConnection(VirtualNetwork& network, ModelledPath& path, std::function<void()> on_closed)
      : network_(network), path_(path), on_closed_(std::move(on_closed)), watch_(network, [this] {
          if (path_.is_unplugged()) close();
        }) {}

  ~VirtualConnection() {
    if (!peer_) return;
    peer_->write();
    network_.at(std::max(network_.now, peer_->last_arrival()), [other = other_] {
      if (const auto end = other.lock()) end->close();
    });
  }

  bool start(const std::weak_ptr<VirtualConnection>& other, Way way, std::string address,
             TransportListener& listener) {
    other_ = other;
    auto deliver = [other](wire::Bytes bytes) {
      const auto end = other.lock();
      if (end && end->peer_->listener != nullptr) end->peer_->listener->on_bytes(bytes, false);
    };
    peer_ = std::make_unique<VirtualPeer>(
        network_, VirtualPeer::Route{&path_, way, std::move(address), std::move(deliver), true});
    peer_->listener = listener.on_peer(*peer_);
    return peer_->listener != nullptr;
  }

  void close() {
    const auto self = shared_from_this();
    peer_->close("connection closed");
    on_closed_();
  }

 private:
  VirtualNetwork& network_;
  ModelledPath& path_;
  std::function<void()> on_closed_;
  PathTimer watch_;
  std::weak_ptr<VirtualConnection> other_;
  std::unique_ptr<VirtualPeer> peer_;
};

class VirtualTcpListener final : public Transport {
 public:
  VirtualTcpListener(VirtualNetwork& network, std::uint16_t port, TransportListener& listener)
      : network_(network),
        port_(port != 0 ? port : network.free_port()),
        listener_(listener),
        report_(listener),
        start_timer_(network.timers.make_timer([this] { report_(State::up, ""); })) {
    network.tcp_ports.emplace(port_, this);
    start_timer_->set(network.now);
  }
  ~VirtualTcpListener() override { network_.tcp_ports.erase(port_); }

  std::uint16_t local_port() const override { return port_; }

  std::weak_ptr<VirtualConnection> accept(const std::weak_ptr<VirtualConnection>& client,
                                          ModelledPath& path) {
    report_(State::up, "");
    const std::uint16_t port = network_.free_port();
    const auto end =
        std::make_shared<VirtualConnection>(network_, path, [this, port] { clients_.erase(port); });
    if (end->start(client, Way::outbound, host_and_port("127.0.0.1", port), listener_)) {
      clients_.emplace(port, end);
    }
    return end;
  }

 private:
  VirtualNetwork& network_;
  std::uint16_t port_;
  TransportListener& listener_;
  StateReporter report_;
  std::unique_ptr<Timer> start_timer_;
  std::map<std::uint16_t, std::shared_ptr<VirtualConnection>> clients_;
};

class VirtualTcpClient final : public Transport {
 public:
  VirtualTcpClient(VirtualNetwork& network, const TransportConfig& config,
                   TransportListener& listener)
      : network_(network),
        config_(config),
        listener_(listener),
        report_(listener),
        back_off_(config.max_retry_interval),
        timer_(network.timers.make_timer([this] { connect(); })) {
    timer_->set(network.now);
  }

 private:
  void connect() {
    ModelledPath& path = network_.path_of(config_);
    const auto server = network_.tcp_ports.find(config_.port);
    if (server == network_.tcp_ports.end() || path.is_unplugged()) {
      return retry(State::connecting, "Connection refused");
    }
    connection_ = std::make_shared<VirtualConnection>(
        network_, path, [this] { retry(State::down, "connection closed"); });
    const auto other = server->second->accept(connection_, path);
    back_off_.reset();
    report_(State::up, "");
    const std::string address = host_and_port(config_.address, config_.port);
    if (!connection_->start(other, Way::inbound, address, listener_)) connection_->close();
  }

  void retry(State state, const std::string& cause) {
    connection_.reset();
    const bool gives_up = config_.max_retry_interval <= Duration::zero();
    if (!gives_up) timer_->set(network_.now + back_off_.next());
    report_(gives_up ? State::down : state, cause);
  }

  VirtualNetwork& network_;
  TransportConfig config_;
  TransportListener& listener_;
  StateReporter report_;
  BackOff back_off_;
  std::unique_ptr<Timer> timer_;
  std::shared_ptr<VirtualConnection> connection_;
};

class VirtualSerial final : public Transport {
 public:
  VirtualSerial(VirtualNetwork& network, const std::string& device, std::size_t end,
                TransportListener& listener)
      : network_(network),
        device_(device),
        end_(end),
        listener_(listener),
        report_(listener),
        watch_(network, [this] { follow_plug(); }) {
    network.devices[device][end] = this;
    watch_.set(network.now);
  }
  ~VirtualSerial() override { network_.devices[device_][end_] = nullptr; }

 private:
  void follow_plug() {
    ModelledPath& path = network_.path(device_);
    if (path.is_unplugged()) {
      if (peer_) peer_->close("device unplugged");
      peer_.reset();
      return report_(State::down, "No such file or directory");
    }
    if (peer_) return;
    auto deliver = [&other = network_.devices[device_][1 - end_]](wire::Bytes bytes) {
      if (other == nullptr || !other->peer_ || other->peer_->listener == nullptr) return;
      other->peer_->listener->on_bytes(bytes, false);
    };
    const Way way = end_ == 0 ? Way::outbound : Way::inbound;
    peer_ =
        std::make_unique<VirtualPeer>(network_, VirtualPeer::Route{&path, way, device_, deliver});
    report_(State::up, "");
    peer_->listener = listener_.on_peer(*peer_);
  }

  VirtualNetwork& network_;
  std::string device_;
  std::size_t end_;
  TransportListener& listener_;
  StateReporter report_;
  PathTimer watch_;
  std::unique_ptr<VirtualPeer> peer_;
};

Opened open_virtual_tcp_out(VirtualLoop& loop, const OpenRequest& request) {
  return std::make_unique<VirtualTcpClient>(network_of(loop), request.config, request.listener);
}

Opened open_virtual_tcp_in(VirtualLoop& loop, const OpenRequest& request) {
  VirtualNetwork& network = network_of(loop);
  const std::uint16_t port = request.config.port;
  if (network.tcp_ports.contains(port)) {
    return fail(ErrorCode::busy,
                fmt::format("cannot listen on TCP port {}: Address already in use", port));
  }
  return std::make_unique<VirtualTcpListener>(network, port, request.listener);
}

Opened open_virtual_serial(VirtualLoop& loop, const OpenRequest& request) {
  VirtualNetwork& network = network_of(loop);
  const std::string& device = request.config.address;
  const auto& ends = network.devices[device];
  const std::size_t end = ends[0] == nullptr ? 0 : 1;
  if (ends[end] != nullptr)
    return fail(ErrorCode::busy, fmt::format("both ends of {} are open", device));
  return std::make_unique<VirtualSerial>(network, device, end, request.listener);
}

}  // namespace mavloom::link
