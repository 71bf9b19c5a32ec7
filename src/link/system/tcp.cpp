#include <cerrno>
#include <list>

#include "link/system/bind_retrier.hpp"
#include "link/system/tcp_connection.hpp"
#include "mavloom/base/text.hpp"

namespace mavloom::link {
namespace {

constexpr int accepts_per_turn = 16;

class TcpServer final : public Transport {
 public:
  TcpServer(PollingLoop& loop, const TransportConfig& config, TransportListener& listener)
      : loop_(loop),
        listener_(listener),
        report_(listener),
        pause_(loop.make_timer([this] { accept_clients(); })),
        bind_retrier_(
            loop, config, report_, [this](const auto& address) { return listen_on(address); },
            [this] { watch_->await_readable(); }) {}

  Result<> begin() { return bind_retrier_.begin(); }

  std::uint16_t local_port() const override { return socket_ ? socket_->local_address().port : 0; }

 private:
  int listen_on(const os::SocketAddress& address) {
    auto socket = os::TcpListener::listen(address);
    if (!socket) return socket.error();
    socket_ = std::move(*socket);
    watch_ = loop_.poller().watch(socket_->handle(), [this] { accept_clients(); }, {});
    return 0;
  }

  void accept_clients() {
    for (int i = 0; i < accepts_per_turn; ++i) {
      auto client = socket_->accept();
      const int error = client ? 0 : client.error();
      if (os::would_block(error)) break;
      if (error == ECONNABORTED) continue;
      if (error != 0) {
        // The client stays in the backlog and the socket stays readable, so a timer sets the pace.
        pause_->set(loop_.now() + back_off_.next());
        return report_(State::up, "cannot accept a client: " + base::system_error_text(error));
      }
      add_client(std::move(client->socket), client->address);
    }
    back_off_.reset();
    watch_->await_readable();
    report_(State::up, "");
  }

  void add_client(os::TcpSocket socket, const os::SocketAddress& remote) {
    const auto place = clients_.emplace(clients_.end());
    place->emplace(loop_, std::move(socket), remote,
                   [this, place](const std::string& /*cause*/) { clients_.erase(place); });
    if (!(*place)->introduce(listener_)) clients_.erase(place);
  }

  PollingLoop& loop_;
  TransportListener& listener_;
  StateReporter report_;
  std::optional<os::TcpListener> socket_;
  std::unique_ptr<os::ReadinessWatch> watch_;
  BackOff back_off_{std::chrono::seconds(1)};
  std::unique_ptr<Timer> pause_;
  std::list<std::optional<TcpConnection>> clients_;
  BindRetrier bind_retrier_;
};

class TcpClient final : public Transport {
 public:
  TcpClient(PollingLoop& loop, const TransportConfig& config, TransportListener& listener)
      : loop_(loop),
        config_(config),
        listener_(listener),
        report_(listener),
        back_off_(config.max_retry_interval),
        retry_timer_(loop.make_timer([this] { resolve(); })),
        timeout_(loop.make_timer([this] { try_next_address(ETIMEDOUT); })) {
    retry_timer_->set(loop.now());
  }

 private:
  void resolve() {
    if (!lookup_) report_(State::connecting, "");
    lookup_.emplace(loop_, config_, [this](const Result<Addresses>& found) {
      if (!found) return retry(State::connecting, found.error().message);
      addresses_ = *found;
      tried_ = 0;
      try_next_address(0);
    });
  }

  void try_next_address(int error) {
    end_attempt();
    socket_.reset();
    if (tried_ == 1) first_error_ = error;
    if (tried_ == addresses_.size()) {
      return retry(State::connecting, base::system_error_text(first_error_));
    }
    auto socket = os::TcpSocket::begin_connecting(addresses_[tried_++]);
    if (!socket) return try_next_address(socket.error());
    socket_ = std::move(*socket);
    watch_ = loop_.poller().watch(socket_->handle(), {}, [this] { on_answer(); });
    watch_->await_writable();
    timeout_->set(loop_.now() + loop_.options().connect_timeout);
  }

  void end_attempt() {
    watch_.reset();
    timeout_->set(never);
  }

  void on_answer() {
    const auto remote = socket_->finish_connecting();
    if (!remote) return try_next_address(remote.error());

    end_attempt();
    connection_.emplace(loop_, std::move(*socket_), *remote,
                        [this, since = loop_.now()](const std::string& cause) {
                          back_off_.reset_if_stable(loop_.now() - since);
                          retry(State::down, cause);
                        });
    report_(State::up, "");
    if (!connection_->introduce(listener_)) retry(State::down, "connection closed");
  }

  void retry(State state, const std::string& cause) {
    connection_.reset();
    const bool gives_up = config_.max_retry_interval <= Duration::zero();
    if (!gives_up) retry_timer_->set(loop_.now() + back_off_.next());
    report_(gives_up ? State::down : state, cause);
  }

  PollingLoop& loop_;
  TransportConfig config_;
  TransportListener& listener_;
  StateReporter report_;
  BackOff back_off_;
  std::unique_ptr<Timer> retry_timer_;
  std::unique_ptr<Timer> timeout_;
  std::optional<NameLookup> lookup_;
  Addresses addresses_;
  std::size_t tried_ = 0;
  int first_error_ = 0;
  std::optional<os::TcpSocket> socket_;
  std::unique_ptr<os::ReadinessWatch> watch_;
  std::optional<TcpConnection> connection_;
};

}  // namespace

Opened open_tcp_in(PollingLoop& loop, const OpenRequest& request) {
  return begin_transport<TcpServer>(loop, request);
}

Opened open_tcp_out(PollingLoop& loop, const OpenRequest& request) {
  return std::make_unique<TcpClient>(loop, request.config, request.listener);
}

}  // namespace mavloom::link
