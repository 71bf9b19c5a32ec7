// The only file that includes Boost.Beast, which is slow to compile.
#include "mavloom/web/server.hpp"

#include <thread>
#include <utility>
// Boost 1.74 needs <utility> first.
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/empty_body.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>
#include <boost/beast/websocket/stream.hpp>

#include "mavloom/link/host_port.hpp"
#include "mavloom/os/signals.hpp"

// NOLINTBEGIN(bugprone-unused-return-value): Asio returns a copy of the code that it is handed.
namespace mavloom::web {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
namespace websocket = boost::beast::websocket;
using AsioError = boost::system::error_code;
using Executor = asio::io_context::executor_type;
using Tcp = asio::ip::tcp;
using Socket = asio::basic_stream_socket<Tcp, Executor>;
using Clock = std::chrono::steady_clock;
using Timer = asio::basic_waitable_timer<Clock, asio::wait_traits<Clock>, Executor>;
using HttpRequest = http::request<http::empty_body>;

constexpr auto linger_time = std::chrono::seconds(1);
constexpr auto accept_pause = std::chrono::seconds(1);
constexpr std::size_t linger_read_bytes = 4096;

std::string_view view_of(boost::beast::string_view text) { return {text.data(), text.size()}; }

struct ServerState {
  ServerConfig config;
  Routes routes;
  std::size_t clients = 0;
};

/// Counts a client for as long as it is connected.
class CountedClient {
 public:
  explicit CountedClient(ServerState& server) : server_(server) { ++server_.clients; }
  CountedClient(const CountedClient&) = delete;
  CountedClient& operator=(const CountedClient&) = delete;
  ~CountedClient() { --server_.clients; }

 private:
  ServerState& server_;
};

/// A WebSocket that pushes one route's answers.
class PushSocket : public std::enable_shared_from_this<PushSocket> {
 public:
  PushSocket(ServerState& server, Socket socket, const Route& route, Request request)
      : counted_(server),
        stream_(std::move(socket)),
        timer_(stream_.get_executor()),
        route_(route),
        request_(std::move(request)) {
    const ServerLimits& limits = server.config.limits;
    stream_.set_option(websocket::stream_base::timeout{limits.request_time, limits.silence, true});
    stream_.read_message_max(limits.request_bytes);
    stream_.auto_fragment(false);
  }

  void accept(const HttpRequest& upgrade) {
    stream_.async_accept(upgrade, [self = shared_from_this()](AsioError error) {
      if (error) return;
      self->listen();
      self->ask();
    });
  }

 private:
  // Beast answers pings and notices a close only while a read is pending.
  void listen() {
    stream_.async_read(incoming_, [self = shared_from_this()](AsioError error, std::size_t) {
      if (!error) return self->close("This socket is read-only.");
      self->is_closing_ = true;
      self->timer_.cancel();
      self->stream_.next_layer().close(error);
    });
  }

  void ask() {
    timer_.expires_after(*route_.push_period);
    route_.handler(request_, [socket = weak_from_this()](Response response) {
      if (const auto self = socket.lock()) self->push(std::move(response));
    });
  }

  void push(Response response) {
    if (is_closing_) return;
    if (response.status != HttpStatus::ok) return close(response.body);
    outgoing_ = std::move(response.body);
    stream_.async_write(asio::buffer(outgoing_),
                        [self = shared_from_this()](AsioError error, std::size_t) {
                          if (!error && !self->is_closing_) self->await_period();
                        });
  }

  void await_period() {
    timer_.async_wait([self = shared_from_this()](AsioError error) {
      if (!error && !self->is_closing_) self->ask();
    });
  }

  void close(const std::string& why) {
    if (std::exchange(is_closing_, true)) return;
    timer_.cancel();
    websocket::close_reason reason(websocket::close_code::policy_error);
    reason.reason.assign(why.data(), std::min(why.size(), reason.reason.max_size()));
    stream_.async_close(reason, [self = shared_from_this()](AsioError) {});
  }

  CountedClient counted_;
  websocket::stream<Socket, false> stream_;
  Timer timer_;
  const Route& route_;
  Request request_;
  boost::beast::flat_buffer incoming_;
  std::string outgoing_;
  bool is_closing_ = false;
};

/// Reads one request and writes its response. Each step has a deadline.
class HttpExchange : public std::enable_shared_from_this<HttpExchange> {
 public:
  HttpExchange(ServerState& server, Socket socket)
      : server_(server),
        counted_(server),
        socket_(std::move(socket)),
        deadline_(socket_.get_executor()) {
    parser_.header_limit(server.config.limits.request_bytes);
  }

  void read() {
    set_deadline(server_.config.limits.request_time);
    http::async_read_header(
        socket_, incoming_, parser_,
        [self = shared_from_this()](AsioError error, std::size_t) { self->on_header(error); });
  }

 private:
  // The pending wait also keeps the exchange alive while a handler has the request.
  void set_deadline(Duration time) {
    deadline_.expires_after(time);
    deadline_.async_wait([self = shared_from_this()](AsioError error) {
      if (!error) self->hang_up();
    });
  }

  void hang_up() {
    AsioError ignored;
    socket_.close(ignored);
    deadline_.cancel();
  }

  void on_header(AsioError error) {
    if (error == http::error::header_limit) {
      return respond(refusal(HttpStatus::headers_too_large,
                             "The request is too large: the limit is " +
                                 std::to_string(server_.config.limits.request_bytes) + " bytes."));
    }
    if (error == http::error::end_of_stream || !socket_.is_open()) return hang_up();
    const HttpRequest& message = parser_.get();
    auto request = error ? std::nullopt : parse_target(view_of(message.target()));
    if (!request) return respond(refusal(HttpStatus::bad_request, "The request is malformed."));
    if (auto refused = refuse(message, *request)) return respond(std::move(*refused));

    const auto found = server_.routes.find(request->path);
    if (found == server_.routes.end())
      return respond(refusal(HttpStatus::not_found, "No such page."));
    serve(found->second, std::move(*request));
  }

  std::optional<Response> refuse(const HttpRequest& message, const Request& request) const {
    Credentials credentials{.host = view_of(message[http::field::host]),
                            .authorization = view_of(message[http::field::authorization]),
                            .query_token = request.parameter("token").value_or("")};
    if (message.count(http::field::origin) > 0) {
      credentials.origin = view_of(message[http::field::origin]);
    }
    if (auto refused = server_.config.access.refuse(credentials)) return refused;
    if (message.method() != http::verb::get && message.method() != http::verb::head) {
      return refusal(HttpStatus::method_not_allowed, "This server is read-only.");
    }
    if (!parser_.is_done()) return refusal(HttpStatus::too_large, "A request may have no body.");
    return std::nullopt;
  }

  void serve(const Route& route, Request request) {
    if (!route.push_period) {
      set_deadline(server_.config.limits.response_time);
      route.handler(request, [exchange = weak_from_this()](Response response) {
        if (const auto self = exchange.lock()) self->respond(std::move(response));
      });
    } else if (websocket::is_upgrade(parser_.get())) {
      std::make_shared<PushSocket>(server_, std::move(socket_), route, std::move(request))
          ->accept(parser_.get());
      deadline_.cancel();
    } else {
      respond(refusal(HttpStatus::upgrade_required, "This is a WebSocket."));
    }
  }

  void respond(Response response) {
    outgoing_.result(static_cast<unsigned>(response.status));
    outgoing_.keep_alive(false);
    outgoing_.set(http::field::content_type, response.content_type);
    outgoing_.set(http::field::cache_control, "no-store");
    outgoing_.set(http::field::allow, "GET, HEAD");
    outgoing_.set("Content-Security-Policy", "frame-ancestors 'none'");
    outgoing_.set("Cross-Origin-Resource-Policy", "same-origin");
    outgoing_.set("Referrer-Policy", "no-referrer");
    outgoing_.set("X-Content-Type-Options", "nosniff");
    if (response.status == HttpStatus::unauthorized) {
      outgoing_.set(http::field::www_authenticate, "Bearer");
    }
    outgoing_.content_length(response.body.size());
    if (parser_.get().method() != http::verb::head) outgoing_.body() = std::move(response.body);

    set_deadline(server_.config.limits.response_time);
    http::async_write(socket_, outgoing_,
                      [self = shared_from_this()](AsioError error, std::size_t) {
                        self->socket_.shutdown(Socket::shutdown_send, error);
                        self->set_deadline(linger_time);
                        self->linger();
                      });
  }

  // Closing with input unread would reset the connection, and the client could lose the response.
  void linger() {
    incoming_.clear();
    socket_.async_read_some(incoming_.prepare(linger_read_bytes),
                            [self = shared_from_this()](AsioError error, std::size_t) {
                              error ? self->hang_up() : self->linger();
                            });
  }

  ServerState& server_;
  CountedClient counted_;
  Socket socket_;
  Timer deadline_;
  boost::beast::flat_buffer incoming_;
  http::request_parser<http::empty_body> parser_;
  http::response<http::string_body> outgoing_;
};

void refuse_excess_client(Socket socket, std::size_t limit) {
  const std::string body = "Too many clients: the limit is " + std::to_string(limit) + ".\n";
  const std::string response =
      "HTTP/1.1 503 Service Unavailable\r\nConnection: close\r\nContent-Length: " +
      std::to_string(body.size()) + "\r\n\r\n" + body;
  AsioError ignored;
  socket.non_blocking(true, ignored);
  socket.write_some(asio::buffer(response.data(), response.size()), ignored);
  socket.shutdown(Socket::shutdown_send, ignored);
}

}  // namespace

class Server::Listener {
 public:
  explicit Listener(ServerState server) : server_(std::move(server)) {}
  Listener(const Listener&) = delete;
  Listener& operator=(const Listener&) = delete;
  ~Listener() {
    context_.stop();
    if (thread_.joinable()) thread_.join();
  }

  Result<> start() {
    ServerConfig& config = server_.config;
    const auto bound = bind(config.address);
    if (!bound) return fail(bound.error());
    config.address.port = bound->port();
    config.access.names.push_back(config.address.host);
    if (config.access.token.empty() && !bound->address().is_loopback()) {
      const auto token = random_token();
      if (!token) return fail(token.error());
      config.access.token = *token;
      url_query_ = "/?token=" + *token;
    }
    accept();
    thread_ = os::start_thread_without_signals([this] { context_.run(); });
    return {};
  }

  const ServerConfig& config() const { return server_.config; }
  const std::string& url_query() const { return url_query_; }
  void post(std::function<void()> task) { asio::post(context_, std::move(task)); }

 private:
  Result<Tcp::endpoint> bind(const ListenAddress& address) {
    AsioError error;
    const auto found = Tcp::resolver(context_).resolve(
        address.host == "localhost" ? "127.0.0.1" : address.host, std::to_string(address.port),
        Tcp::resolver::passive, error);
    Tcp::endpoint endpoint = error ? Tcp::endpoint() : found.begin()->endpoint();
    if (!error) acceptor_.open(endpoint.protocol(), error);
    if (!error) acceptor_.set_option(Socket::reuse_address(true), error);
    if (!error) acceptor_.bind(endpoint, error);
    if (!error) acceptor_.listen(Socket::max_listen_connections, error);
    if (!error) endpoint = acceptor_.local_endpoint(error);
    if (!error) return endpoint;
    return fail(code_of_errno(error.value()), "cannot listen on " +
                                                  link::host_and_port(address.host, address.port) +
                                                  ": " + error.message());
  }

  void accept() {
    acceptor_.async_accept([this](AsioError error, Socket socket) {
      if (error) {
        // The process is usually out of descriptors, and trying again at once would spin.
        pause_.expires_after(accept_pause);
        pause_.async_wait([this](AsioError) { accept(); });
        return;
      }
      if (server_.clients < server_.config.limits.clients) {
        socket.set_option(Tcp::no_delay(true), error);
        std::make_shared<HttpExchange>(server_, std::move(socket))->read();
      } else {
        refuse_excess_client(std::move(socket), server_.config.limits.clients);
      }
      accept();
    });
  }

  ServerState server_;  // It comes first, to outlive the clients that `context_` destroys.
  asio::io_context context_{1};
  asio::basic_socket_acceptor<Tcp, Executor> acceptor_{context_.get_executor()};
  Timer pause_{context_.get_executor()};
  std::string url_query_;
  std::thread thread_;
};

Result<std::unique_ptr<Server>> Server::start(ServerConfig config, Routes routes) {
  auto listener = std::make_unique<Listener>(ServerState{std::move(config), std::move(routes)});
  if (auto started = listener->start(); !started) return fail(started.error());
  return std::unique_ptr<Server>(new Server(std::move(listener)));
}

Server::Server(std::unique_ptr<Listener> listener) : listener_(std::move(listener)) {}
Server::~Server() = default;

const ListenAddress& Server::address() const { return listener_->config().address; }
const std::string& Server::token() const { return listener_->config().access.token; }

std::string Server::url() const {
  return "http://" + link::host_and_port(address().host, address().port) + listener_->url_query();
}

void Server::post(std::function<void()> task) { listener_->post(std::move(task)); }

}  // namespace mavloom::web
// NOLINTEND(bugprone-unused-return-value)
