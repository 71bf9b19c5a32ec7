#include <list>

#include "link/system/binder.hpp"
#include "link/system/tcp_connection.hpp"
#include "mavloom/base/text.hpp"

namespace mavloom::link {
namespace {

constexpr int accepts_per_turn = 16;

class TcpServer final : public Transport {
 public:
  TcpServer(Reactor& reactor, const TransportConfig& config, TransportListener& listener)
      : reactor_(reactor),
        listener_(listener),
        report_(listener),
        pause_(reactor.make_timer([this] { accept_clients(); })),
        binder_(
            reactor, config, report_, [this](const auto& address) { return listen_on(address); },
            [this] { watch_->await_readable(); }) {}

  Result<> begin() { return binder_.begin(); }

  std::uint16_t local_port() const override {
    return socket_ ? SocketAddress::of_socket(socket_.get()).port() : 0;
  }

 private:
  int listen_on(const SocketAddress& address) {
    auto socket = bind_socket(address, SOCK_STREAM, true);
    if (!socket) return socket.error();
    if (listen(socket->get(), SOMAXCONN) != 0) return errno;
    socket_ = std::move(*socket);
    watch_ = reactor_.watch(socket_.get(), [this] { accept_clients(); }, {});
    return 0;
  }

  void accept_clients() {
    for (int i = 0; i < accepts_per_turn; ++i) {
      SocketAddress remote;
      socklen_t size = sizeof remote;
      os::Descriptor socket(
          accept4(socket_.get(), &remote.any, &size, SOCK_NONBLOCK | SOCK_CLOEXEC));
      const int error = socket ? 0 : errno;
      if (would_block(error)) break;
      if (error == ECONNABORTED) continue;
      if (error != 0) {
        // The client stays in the backlog, so waiting for one would end at once.
        pause_->set(reactor_.now() + back_off_.next());
        return report_(State::up, "cannot accept a client: " + base::system_error_text(error));
      }
      add_client(std::move(socket), remote);
    }
    back_off_.reset();
    watch_->await_readable();
    report_(State::up, "");
  }

  void add_client(os::Descriptor socket, const SocketAddress& remote) {
    const auto place = clients_.emplace(clients_.end());
    place->emplace(reactor_, std::move(socket), remote,
                   [this, place](const std::string& /*cause*/) { clients_.erase(place); });
    if (!(*place)->introduce(listener_)) clients_.erase(place);
  }

  Reactor& reactor_;
  TransportListener& listener_;
  StateReporter report_;
  os::Descriptor socket_;
  std::unique_ptr<Watch> watch_;
  BackOff back_off_{std::chrono::seconds(1)};
  std::unique_ptr<Timer> pause_;
  std::list<std::optional<TcpConnection>> clients_;
  Binder binder_;
};

class TcpClient final : public Transport {
 public:
  TcpClient(Reactor& reactor, const TransportConfig& config, TransportListener& listener)
      : reactor_(reactor),
        config_(config),
        listener_(listener),
        report_(listener),
        back_off_(config.max_retry_interval),
        retry_timer_(reactor.make_timer([this] { resolve(); })),
        timeout_(reactor.make_timer([this] { try_next_address(ETIMEDOUT); })) {
    retry_timer_->set(reactor.now());
  }

 private:
  void resolve() {
    if (!lookup_) report_(State::connecting, "");
    lookup_.emplace(reactor_, config_, [this](const Result<Addresses>& found) {
      if (!found) return retry(State::connecting, found.error().message);
      addresses_ = *found;
      tried_ = 0;
      try_next_address(0);
    });
  }

  void try_next_address(int error) {
    end_attempt();
    socket_ = {};
    if (tried_ == 1) first_error_ = error;
    if (tried_ == addresses_.size()) {
      return retry(State::connecting, base::system_error_text(first_error_));
    }
    const SocketAddress& address = addresses_[tried_++];
    auto socket = make_socket(address.family(), SOCK_STREAM);
    if (!socket) return try_next_address(socket.error());
    socket_ = std::move(*socket);
    if (connect(socket_.get(), &address.any, address.size()) != 0 && errno != EINPROGRESS) {
      return try_next_address(errno);
    }
    watch_ = reactor_.watch(socket_.get(), {}, [this] { on_answer(); });
    watch_->await_writable();
    timeout_->set(reactor_.now() + reactor_.options().connect_timeout);
  }

  void end_attempt() {
    watch_.reset();
    timeout_->set(never);
  }

  void on_answer() {
    int error = 0;
    socklen_t size = sizeof error;
    getsockopt(socket_.get(), SOL_SOCKET, SO_ERROR, &error, &size);
    if (error != 0) return try_next_address(error);
    SocketAddress remote;
    size = sizeof remote;
    if (getpeername(socket_.get(), &remote.any, &size) != 0) return try_next_address(errno);
    // With nobody listening on a local port, TCP can connect a socket to itself.
    if (SocketAddress::of_socket(socket_.get()) == remote) return try_next_address(ECONNREFUSED);

    end_attempt();
    connection_.emplace(reactor_, std::move(socket_), remote,
                        [this, since = reactor_.now()](const std::string& cause) {
                          back_off_.reset_if_stable(reactor_.now() - since);
                          retry(State::down, cause);
                        });
    report_(State::up, "");
    if (!connection_->introduce(listener_)) retry(State::down, "connection closed");
  }

  void retry(State state, const std::string& cause) {
    connection_.reset();
    const bool gives_up = config_.max_retry_interval <= Duration::zero();
    if (!gives_up) retry_timer_->set(reactor_.now() + back_off_.next());
    report_(gives_up ? State::down : state, cause);
  }

  Reactor& reactor_;
  TransportConfig config_;
  TransportListener& listener_;
  StateReporter report_;
  BackOff back_off_;
  std::unique_ptr<Timer> retry_timer_;
  std::unique_ptr<Timer> timeout_;
  std::optional<Lookup> lookup_;
  Addresses addresses_;
  std::size_t tried_ = 0;
  int first_error_ = 0;
  os::Descriptor socket_;
  std::unique_ptr<Watch> watch_;
  std::optional<TcpConnection> connection_;
};

}  // namespace

Opened open_tcp_in(Reactor& reactor, const TransportConfig& config, TransportListener& listener) {
  return begin_transport<TcpServer>(reactor, config, listener);
}

Opened open_tcp_out(Reactor& reactor, const TransportConfig& config, TransportListener& listener) {
  return std::make_unique<TcpClient>(reactor, config, listener);
}

}  // namespace mavloom::link
