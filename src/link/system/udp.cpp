#include <algorithm>
#include <unordered_map>

#include "link/system/binder.hpp"
#include "link/system/reply_filter.hpp"
#include "link/system/udp_socket.hpp"

namespace mavloom::link {
namespace {

// So that one peer which has gone, and whose datagrams wait for ARP, cannot block the others.
constexpr int shared_send_buffer_size = 1 << 20;

SocketResult join_group(const SocketAddress& group) {
  auto socket = bind_socket(group, SOCK_DGRAM, true);
  if (!socket) return socket;
  int status = 0;
  if (group.family() == AF_INET) {
    const ip_mreq request{.imr_multiaddr = group.v4.sin_addr};
    status = setsockopt(socket->get(), IPPROTO_IP, IP_ADD_MEMBERSHIP, &request, sizeof request);
  } else {
    const ipv6_mreq request{group.v6.sin6_addr, group.v6.sin6_scope_id};
    status = setsockopt(socket->get(), IPPROTO_IPV6, IPV6_JOIN_GROUP, &request, sizeof request);
  }
  if (status != 0) return last_error();
  return socket;
}

SocketResult bind_sender(const SocketAddress& destination, bool stays_on_loopback) {
  const char* v4_host = stays_on_loopback ? "127.0.0.1" : "0.0.0.0";
  const char* v6_host = stays_on_loopback ? "::1" : "::";
  const auto local = SocketAddress::parse(destination.family() == AF_INET ? v4_host : v6_host, 0);
  auto socket = bind_socket(*local, SOCK_DGRAM, false);
  if (socket) set_option(socket->get(), SOL_SOCKET, SO_BROADCAST, 1);
  return socket;
}

/// Any of the four UDP schemes.
class UdpTransport final : public Transport {
 public:
  UdpTransport(Reactor& reactor, const TransportConfig& config, TransportListener& listener)
      : reactor_(reactor),
        config_(config),
        is_named_(!known_addresses(config)),
        listener_(listener),
        report_(listener),
        reply_filter_(listener),
        binder_(
            reactor, config, report_, [this](const auto& address) { return bind(address); },
            [this] { start(); }) {}

  Result<> begin() { return binder_.begin(); }

  std::uint16_t local_port() const override {
    return socket_ && is_listener() ? socket_->port() : 0;
  }

 private:
  class Sender final : public UdpPeer {
   public:
    Sender(UdpTransport& owner, const DatagramPath& from)
        : UdpPeer(*owner.socket_, from), owner_(owner) {}

    std::string address() const override { return path.remote.text(); }
    bool send(wire::Bytes frame) override {
      return medium() != nullptr ? medium()->send(frame) : UdpPeer::send(frame);
    }
    Peer* medium() const override { return owner_.destination_.get(); }
    bool is_connectionless() const override { return true; }
    void forget() override {
      const auto self = shared_from_this();
      listener = nullptr;
      owner_.senders_.erase(path.remote);
    }

   private:
    UdpTransport& owner_;
  };

  class Destination final : public UdpPeer {
   public:
    explicit Destination(UdpTransport& owner)
        : UdpPeer(*owner.socket_, {owner.configured_}), owner_(owner) {}

    std::string address() const override { return owner_.configured_.text(); }

   private:
    void before_sending() override {
      const SocketAddress& chosen = owner_.choose_destination();
      path.remote = owner_.is_connected_ && chosen == owner_.configured_ ? SocketAddress{} : chosen;
    }

    UdpTransport& owner_;
  };

  bool is_listener() const { return config_.scheme == Scheme::udp_in; }

  int bind(const SocketAddress& address) {
    configured_ = address;
    second_socket_.reset();
    if (config_.scheme == Scheme::multicast) {
      auto member = join_group(address);
      if (!member) return member.error();
      adopt(second_socket_, std::move(*member));
    }
    const bool stays_on_loopback = !is_listener() && !is_named_ && address.is_loopback();
    auto socket = is_listener() ? bind_socket(address, SOCK_DGRAM, false)
                                : bind_sender(address, stays_on_loopback);
    if (!socket) return socket.error();
    if (is_listener()) set_option(socket->get(), SOL_SOCKET, SO_SNDBUF, shared_send_buffer_size);
    // Elsewhere, connecting would tie it to a source address that the host may lose.
    os::Descriptor twin;
    if (stays_on_loopback) twin = reactor_.datagram_io().connect_twin(socket->get(), address);
    is_connected_ = static_cast<bool>(twin);
    if (is_connected_) adopt(second_socket_, std::exchange(*socket, std::move(twin)));
    adopt(socket_, std::move(*socket));
    return 0;
  }

  void adopt(std::optional<UdpSocket>& place, os::Descriptor socket) {
    prepare_to_receive(socket.get(), is_listener() && configured_.is_wildcard());
    place.emplace(reactor_, std::move(socket), config_.coalesce,
                  [this](const Datagram& datagram) { receive(datagram); });
  }

  void start() {
    socket_->start_reading();
    if (second_socket_) second_socket_->start_reading();
    if (is_listener()) return;
    name_expiry_ = reactor_.now() + reactor_.options().name_lifetime;
    destination_ = std::make_shared<Destination>(*this);
    destination_->listener = listener_.on_peer(*destination_);
  }

  const SocketAddress& choose_destination() {
    if (!is_named_ && !config_.follow_sender) return configured_;
    const Instant now = reactor_.now();
    if (is_named_ && now >= name_expiry_) resolve_again();
    return now < followed_until_ ? followed_ : configured_;
  }

  /// Only sending brings this about, so an idle link never wakes.
  void resolve_again() {
    name_expiry_ = never;
    lookup_.emplace(reactor_, config_, [this](const Result<Addresses>& found) {
      name_expiry_ = reactor_.now() + reactor_.options().name_lifetime;
      if (!found || std::ranges::count(*found, configured_) > 0) return;
      const auto moved = std::ranges::find(*found, configured_.family(), &SocketAddress::family);
      if (moved != found->end()) configured_ = *moved;
    });
  }

  void receive(const Datagram& datagram) {
    const SocketAddress& from = datagram.path->remote;
    if (!is_listener() && is_own(from)) return;
    const bool hears_one_host = config_.scheme == Scheme::udp_out && !config_.any_sender;
    if (hears_one_host && from != configured_ &&
        !reply_filter_.admits(from, configured_, reactor_.now())) {
      return;
    }
    if (config_.follow_sender) {
      followed_ = from;
      followed_until_ = reactor_.now() + follow_timeout;
    }
    if (datagram.bytes.empty()) return;
    const bool is_reply = config_.scheme == Scheme::udp_out && from == configured_;
    PeerListener* hearer = is_reply ? destination_->listener : listener_of(*datagram.path);
    if (hearer != nullptr) hearer->on_bytes(datagram.bytes, true);
  }

  /// A group echoes what we send. Another host may happen to send from the same port.
  bool is_own(const SocketAddress& from) {
    if (from.port() != socket_->port() || senders_.contains(from)) return false;
    if (from != own_ && from.is_local()) own_ = from;
    return from == own_;
  }

  PeerListener* listener_of(const DatagramPath& path) {
    if (const auto known = senders_.find(path.remote); known != senders_.end()) {
      known->second->path.local = path.local;
      return known->second->listener;
    }
    const auto sender = std::make_shared<Sender>(*this, path);
    senders_.emplace(path.remote, sender);
    PeerListener* hearer = listener_.on_peer(*sender);
    if (hearer == nullptr) sender->forget();
    if (senders_.contains(path.remote)) sender->listener = hearer;
    return sender->listener;
  }

  Reactor& reactor_;
  TransportConfig config_;
  bool is_named_;
  TransportListener& listener_;
  StateReporter report_;
  ReplyFilter reply_filter_;
  SocketAddress configured_;
  SocketAddress own_;
  SocketAddress followed_;
  Instant followed_until_;
  Instant name_expiry_ = never;
  std::optional<UdpSocket> socket_;
  // Only hears: a group, or those whom a connected `socket_` would turn away.
  std::optional<UdpSocket> second_socket_;
  bool is_connected_ = false;
  std::shared_ptr<Destination> destination_;
  std::unordered_map<SocketAddress, std::shared_ptr<Sender>, SocketAddress::Hash> senders_;
  std::optional<Lookup> lookup_;
  Binder binder_;
};

}  // namespace

Opened open_udp(Reactor& reactor, const TransportConfig& config, TransportListener& listener) {
  return begin_transport<UdpTransport>(reactor, config, listener);
}

}  // namespace mavloom::link
