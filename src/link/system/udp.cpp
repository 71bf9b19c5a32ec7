#include <algorithm>
#include <numeric>
#include <unordered_map>

#include "link/system/bind_retrier.hpp"
#include "link/system/reply_filter.hpp"
#include "link/system/udp_socket.hpp"
#include "mavloom/link/host_port.hpp"
#include "mavloom/link/scheme_traits.hpp"

namespace mavloom::link {
namespace {

// A listener's peers share its send buffer. It is large so that the datagrams for a peer that has
// gone, which wait for ARP, cannot block the others.
constexpr int shared_send_buffer_bytes = 1 << 20;
constexpr int receive_buffer_bytes = 2 << 20;

// PX4 answers for ever to the first port that it hears from, so a later run needs the same one. The
// range lies above the ports that Linux hands out by itself.
std::uint16_t usual_source_port(const os::SocketAddress& destination) {
  constexpr unsigned first_port = 61000;
  constexpr unsigned port_count = 4500;
  const std::string host = destination.host();
  const unsigned sum = std::accumulate(host.begin(), host.end(), 0U, [](unsigned so_far, char c) {
    return 31 * so_far + static_cast<unsigned char>(c);
  });
  return static_cast<std::uint16_t>(first_port +
                                    (sum % port_count + destination.port) % port_count);
}

os::SystemResult<os::DatagramSocket> bind_sender(const os::SocketAddress& destination,
                                                 bool stays_on_loopback, bool keeps_its_port) {
  const char* v4_host = stays_on_loopback ? "127.0.0.1" : "0.0.0.0";
  const char* v6_host = stays_on_loopback ? "::1" : "::";
  const bool is_v4 = destination.family == os::AddressFamily::ipv4;
  const auto bind_to = [&](std::uint16_t port) {
    return os::DatagramSocket::bind(*os::SocketAddress::parse(is_v4 ? v4_host : v6_host, port));
  };
  const std::uint16_t usual = usual_source_port(destination);
  auto socket = bind_to(keeps_its_port && usual != destination.port ? usual : 0);
  if (!socket) socket = bind_to(0);
  if (socket) socket->allow_broadcasts();
  return socket;
}

std::string address_text(const os::SocketAddress& address) {
  return host_and_port(address.host(), address.port);
}

/// A UDP link. The traits of its scheme say whether it listens, has one destination or joins a
/// group.
class UdpTransport final : public Transport {
 public:
  UdpTransport(PollingLoop& loop, const TransportConfig& config, TransportListener& listener)
      : loop_(loop),
        config_(config),
        traits_(traits_of(config)),
        is_named_(!known_addresses(config)),
        listener_(listener),
        report_(listener),
        reply_filter_(listener),
        bind_retrier_(
            loop, config, report_, [this](const auto& address) { return bind(address); },
            [this] { start(); }) {}

  Result<> begin() { return bind_retrier_.begin(); }

  std::uint16_t local_port() const override {
    return socket_ && traits_.listens ? socket_->port() : 0;
  }

 private:
  class Sender final : public UdpPeer {
   public:
    Sender(UdpTransport& owner, const os::DatagramPath& from)
        : UdpPeer(*owner.socket_, from), owner_(owner) {}

    std::string address() const override { return address_text(path.remote); }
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

    std::string address() const override { return address_text(owner_.configured_); }

   private:
    void before_sending() override {
      const os::SocketAddress& chosen = owner_.choose_destination();
      path.remote =
          owner_.is_connected_ && chosen == owner_.configured_ ? os::SocketAddress{} : chosen;
    }

    UdpTransport& owner_;
  };

  int bind(const os::SocketAddress& address) {
    configured_ = address;
    second_socket_.reset();
    if (traits_.joins_group) {
      auto member = os::DatagramSocket::join_group(address);
      if (!member) return member.error();
      adopt(second_socket_, std::move(*member));
    }
    const bool stays_on_loopback = !traits_.listens && !is_named_ && address.is_loopback();
    auto socket = traits_.listens
                      ? os::DatagramSocket::bind(address)
                      : bind_sender(address, stays_on_loopback, traits_.has_one_destination);
    if (!socket) return socket.error();
    if (traits_.listens) socket->set_send_buffer(shared_send_buffer_bytes);
    // Off the loopback, connecting would tie the socket to a source address that the host may lose.
    auto copy = stays_on_loopback ? loop_.datagram_io().make_connected_copy(*socket, address)
                                  : std::nullopt;
    is_connected_ = copy.has_value();
    if (is_connected_) adopt(second_socket_, std::exchange(*socket, std::move(*copy)));
    adopt(socket_, std::move(*socket));
    return 0;
  }

  void adopt(std::optional<UdpSocket>& place, os::DatagramSocket socket) {
    socket.set_receive_buffer(receive_buffer_bytes);
    if (traits_.listens && configured_.is_wildcard()) socket.report_local_addresses();
    place.emplace(loop_, std::move(socket), config_.coalesce,
                  [this](const os::Datagram& datagram) { receive(datagram); });
  }

  void start() {
    socket_->start_reading();
    if (second_socket_) second_socket_->start_reading();
    if (traits_.listens) return;
    name_expiry_ = loop_.now() + loop_.options().name_lifetime;
    destination_ = std::make_shared<Destination>(*this);
    destination_->listener = listener_.on_peer(*destination_);
  }

  const os::SocketAddress& choose_destination() {
    if (!is_named_ && !config_.follow_sender) return configured_;
    const Instant now = loop_.now();
    if (is_named_ && now >= name_expiry_) resolve_again();
    return now < followed_until_ ? followed_ : configured_;
  }

  /// It is called only while sending, so that an idle link never wakes the loop.
  void resolve_again() {
    name_expiry_ = never;
    lookup_.emplace(loop_, config_, [this](const Result<Addresses>& found) {
      name_expiry_ = loop_.now() + loop_.options().name_lifetime;
      if (!found || std::ranges::count(*found, configured_) > 0) return;
      const auto moved = std::ranges::find(*found, configured_.family, &os::SocketAddress::family);
      if (moved != found->end()) configured_ = *moved;
    });
  }

  void receive(const os::Datagram& datagram) {
    const os::SocketAddress& from = datagram.path->remote;
    if (!traits_.listens && is_own(from)) return;
    const bool hears_one_host = traits_.has_one_destination && !config_.any_sender;
    if (hears_one_host && from != configured_ &&
        !reply_filter_.admits(from, configured_, loop_.now())) {
      return;
    }
    if (config_.follow_sender) {
      followed_ = from;
      followed_until_ = loop_.now() + follow_timeout;
    }
    if (datagram.bytes.empty()) return;
    const bool is_reply = traits_.has_one_destination && from == configured_;
    PeerListener* peer_listener = is_reply ? destination_->listener : listener_of(*datagram.path);
    if (peer_listener != nullptr) peer_listener->on_bytes(datagram.bytes, true);
  }

  /// A group echoes what we send. Another host may happen to send from the same port.
  bool is_own(const os::SocketAddress& from) {
    if (from.port != socket_->port() || senders_.contains(from)) return false;
    if (from != own_ && from.is_local()) own_ = from;
    return from == own_;
  }

  PeerListener* listener_of(const os::DatagramPath& path) {
    if (const auto known = senders_.find(path.remote); known != senders_.end()) {
      known->second->path.local = path.local;
      return known->second->listener;
    }
    const auto sender = std::make_shared<Sender>(*this, path);
    senders_.emplace(path.remote, sender);
    PeerListener* peer_listener = listener_.on_peer(*sender);
    if (peer_listener == nullptr) sender->forget();
    if (senders_.contains(path.remote)) sender->listener = peer_listener;
    return sender->listener;
  }

  PollingLoop& loop_;
  TransportConfig config_;
  const SchemeTraits& traits_;
  bool is_named_;
  TransportListener& listener_;
  StateReporter report_;
  ReplyFilter reply_filter_;
  os::SocketAddress configured_;
  os::SocketAddress own_;
  os::SocketAddress followed_;
  Instant followed_until_;
  Instant name_expiry_ = never;
  std::optional<UdpSocket> socket_;
  // This one only receives: from a group, or from senders that a connected `socket_` turns away.
  std::optional<UdpSocket> second_socket_;
  bool is_connected_ = false;
  std::shared_ptr<Destination> destination_;
  std::unordered_map<os::SocketAddress, std::shared_ptr<Sender>, os::SocketAddress::Hash> senders_;
  std::optional<NameLookup> lookup_;
  BindRetrier bind_retrier_;
};

}  // namespace

Opened open_udp(PollingLoop& loop, const OpenRequest& request) {
  return begin_transport<UdpTransport>(loop, request);
}

}  // namespace mavloom::link
