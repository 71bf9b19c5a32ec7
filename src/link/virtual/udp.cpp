#include <fmt/core.h>

#include "link/retry.hpp"
#include "link/virtual/network.hpp"
#include "mavloom/link/host_port.hpp"
#include "mavloom/link/scheme_traits.hpp"

namespace mavloom::link {

/// A UDP link of any scheme. A sender is known by its port.
class VirtualUdp final : public Transport {
 public:
  VirtualUdp(VirtualNetwork& network, const TransportConfig& config, TransportListener& listener)
      : network_(network),
        config_(config),
        listener_(listener),
        port_(is_listener() && config.port != 0 ? config.port : network.free_port()),
        start_timer_(network.timers.make_timer([this] { start(); })) {
    network.udp_ports.emplace(port_, this);
    if (traits_of(config).joins_group) network.udp_ports.emplace(config.port, this);
    start_timer_->set(network.now);
  }
  ~VirtualUdp() override {
    std::erase_if(network_.udp_ports, [this](const auto& entry) { return entry.second == this; });
  }

  std::uint16_t local_port() const override { return is_listener() ? port_ : 0; }
  bool is_member() const { return traits_of(config_).joins_group; }

 private:
  class Sender final : public VirtualPeer {
   public:
    Sender(VirtualUdp& owner, std::uint16_t port, Route route)
        : VirtualPeer(owner.network_, std::move(route)), owner_(owner), port_(port) {}

    bool send(wire::Bytes frame) override {
      return medium() != nullptr ? medium()->send(frame) : VirtualPeer::send(frame);
    }
    Peer* medium() const override { return owner_.destination_.get(); }
    bool is_connectionless() const override { return true; }
    void forget() override {
      write();
      const std::uint16_t port = port_;
      owner_.senders_.erase(port);
    }

   private:
    VirtualUdp& owner_;
    std::uint16_t port_;
  };

  struct Followed {
    std::uint16_t port = 0;
    Instant until;
  };

  bool is_listener() const { return traits_of(config_).listens; }

  VirtualPeer::Route route_to(std::uint16_t port, ModelledPath& path, Way way, std::string address,
                              std::shared_ptr<Followed> followed = nullptr) const {
    auto deliver = [&network = network_, &path, port, from = port_,
                    followed = std::move(followed)](wire::Bytes bytes) {
      const bool follows = followed && network.now < followed->until;
      const auto [first, last] = network.udp_ports.equal_range(follows ? followed->port : port);
      for (auto entry = first; entry != last; ++entry) entry->second->receive(from, path, bytes);
    };
    return {&path, way, std::move(address), std::move(deliver)};
  }

  void start() {
    start_timer_.reset();
    listener_.on_state(State::up, "");
    if (is_listener()) return;
    destination_ = std::make_unique<VirtualPeer>(
        network_, route_to(config_.port, network_.path_of(config_), Way::inbound,
                           host_and_port(config_.address, config_.port), followed_));
    destination_->listener = listener_.on_peer(*destination_);
  }

  void receive(std::uint16_t from, ModelledPath& path, wire::Bytes bytes) {
    if (start_timer_) start();
    if (from == port_ && !is_listener()) return;
    if (config_.follow_sender) *followed_ = {from, network_.now + follow_timeout};
    const bool is_reply = traits_of(config_).has_one_destination && from == config_.port;
    PeerListener* peer_listener = is_reply ? destination_->listener : listener_of(from, path);
    if (peer_listener != nullptr) peer_listener->on_bytes(bytes, true);
  }

  PeerListener* listener_of(std::uint16_t port, ModelledPath& path) {
    if (const auto known = senders_.find(port); known != senders_.end()) {
      return known->second->listener;
    }
    auto sender = std::make_unique<Sender>(
        *this, port, route_to(port, path, Way::outbound, host_and_port("127.0.0.1", port)));
    sender->listener = listener_.on_peer(*sender);
    if (sender->listener == nullptr) return nullptr;
    return senders_.emplace(port, std::move(sender)).first->second->listener;
  }

  VirtualNetwork& network_;
  TransportConfig config_;
  TransportListener& listener_;
  std::uint16_t port_;
  std::unique_ptr<Timer> start_timer_;
  std::shared_ptr<Followed> followed_ = std::make_shared<Followed>();
  std::unique_ptr<VirtualPeer> destination_;
  std::map<std::uint16_t, std::unique_ptr<Sender>> senders_;
};

Opened open_virtual_udp(VirtualLoop& loop, const OpenRequest& request) {
  VirtualNetwork& network = network_of(loop);
  const TransportConfig& config = request.config;
  const auto holder = network.udp_ports.find(config.port);
  if (holder != network.udp_ports.end() &&
      (traits_of(config).listens ||
       (traits_of(config).joins_group && !holder->second->is_member()))) {
    return fail(ErrorCode::busy,
                fmt::format("cannot listen on UDP port {}: Address already in use", config.port));
  }
  return std::make_unique<VirtualUdp>(network, config, request.listener);
}

}  // namespace mavloom::link
