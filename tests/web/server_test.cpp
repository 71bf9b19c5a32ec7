#include "mavloom/web/server.hpp"

#include <gmock/gmock.h>

#include <atomic>
#include <future>

#include "web/client.hpp"

namespace mavloom::web {
namespace {

using namespace std::chrono_literals;
using test::http_get;
using test::SocketMessage;
using test::WebClient;
using testing::HasSubstr;

class WebServer : public testing::Test {
 protected:
  std::uint16_t start(ServerConfig config = {}) {
    routes["/echo"].handler = [](const Request& request, const Reply& reply) {
      reply(json_response(std::string(request.parameter("text").value_or("none"))));
    };
    routes["/count"] = {[count = 0](const Request&, const Reply& reply) mutable {
                          reply(json_response(std::to_string(++count)));
                        },
                        1ms};
    server = Server::start(std::move(config), routes).value();
    return server->address().port;
  }

  std::atomic<int> calls = 0;
  std::promise<Reply> asked;
  Routes routes;
  std::unique_ptr<Server> server;
};

TEST_F(WebServer, RoutesRequestsToHandlers) {
  const std::uint16_t port = start();
  const auto answer = http_get(port, "/echo?text=a%20b");
  EXPECT_EQ(answer.status, 200);
  EXPECT_EQ(answer.body, "a b");
  EXPECT_THAT(answer.head, HasSubstr("Content-Type: application/json"));
  EXPECT_EQ(server->token(), "");

  WebClient client(port);
  client.send("HEAD /echo HTTP/1.1\r\nHost: localhost\r\n\r\n");
  const auto head = client.answer();
  EXPECT_THAT(head.head, HasSubstr("Content-Length: 4\r"));
  EXPECT_EQ(head.body, "");
}

TEST_F(WebServer, RefusesWhatIsNotAPlainRead) {
  const std::uint16_t port = start();
  const std::string host = " HTTP/1.1\r\nHost: localhost\r\n";
  const std::vector<std::pair<std::string, int>> cases{
      {"GET /absent" + host + "\r\n", 404},
      {"GET /count" + host + "\r\n", 426},
      {"GET /%zz" + host + "\r\n", 400},
      {"nonsense\r\n\r\n", 400},
      {"POST /echo" + host + "Content-Length: 2\r\n\r\nhi", 405},
      {"GET /echo" + host + "Content-Length: 2\r\n\r\nhi", 413},
      {"GET /echo" + host + "Cookie: " + std::string(40'000, 'a') + "\r\n\r\n", 431},
      {"GET /echo HTTP/1.0\r\n\r\n", 403},
      {"GET /echo HTTP/1.1\r\nHost: other.example\r\n\r\n", 403},
      {"GET /echo" + host + "Origin: http://other.example\r\n\r\n", 403}};
  for (const auto& [request, status] : cases) {
    WebClient client(port);
    client.send(request);
    EXPECT_EQ(client.answer().status, status) << request.substr(0, 80);
  }
  EXPECT_EQ(WebClient(port).upgrade("/count", "Origin: http://other.example\r\n"), 403);
}

TEST_F(WebServer, AsksForItsTokenEverywhere) {
  const std::uint16_t port = start({.access = {.token = "secret"}});
  EXPECT_EQ(http_get(port, "/echo").status, 401);
  EXPECT_EQ(http_get(port, "/absent").status, 401);
  EXPECT_EQ(WebClient(port).upgrade("/count"), 401);
  EXPECT_EQ(http_get(port, "/echo", "Authorization: Bearer secret\r\n").status, 200);
  EXPECT_EQ(WebClient(port).upgrade("/count?token=secret"), 101);
}

TEST_F(WebServer, MakesATokenBeyondLoopback) {
  const std::uint16_t port = start({.address = {.host = "0.0.0.0"}});
  EXPECT_EQ(http_get(port, "/echo").status, 401);
  EXPECT_EQ(http_get(port, "/echo?token=" + server->token()).status, 200);
  EXPECT_THAT(server->url(), testing::EndsWith("/?token=" + server->token()));
}

TEST_F(WebServer, SaysWhenItsPortIsTaken) {
  const auto second = Server::start({.address = {.port = start()}}, {});
  ASSERT_FALSE(second);
  EXPECT_THAT(second.error().message, HasSubstr("in use"));
}

TEST_F(WebServer, AHandlerMayAnswerLater) {
  routes["/later"].handler = [&](const Request&, Reply reply) {
    asked.set_value(std::move(reply));
  };
  WebClient client(start());
  client.send("GET /later HTTP/1.1\r\nHost: localhost\r\n\r\n");
  server->post([reply = asked.get_future().get()] { reply(json_response("7")); });
  EXPECT_EQ(client.answer().body, "7");
}

TEST_F(WebServer, HangsUpOnAnUnfinishedOrUnansweredRequest) {
  routes["/never"].handler = [](const Request&, const Reply&) {};
  const std::uint16_t port = start({.limits = {.request_time = 50ms, .response_time = 50ms}});
  WebClient client(port);
  client.send("GET /echo HT");
  EXPECT_EQ(client.answer().status, 0);
  EXPECT_EQ(http_get(port, "/never").status, 0);
}

TEST_F(WebServer, TurnsAwayClientsPastItsLimitUntilOneLeaves) {
  const std::uint16_t port = start({.limits = {.clients = 1}});
  {
    WebClient first(port);
    ASSERT_EQ(first.upgrade("/count"), 101);
    const auto refused = WebClient(port).answer();
    EXPECT_EQ(refused.status, 503);
    EXPECT_THAT(refused.body, HasSubstr("the limit is 1."));
  }
  while (http_get(port, "/echo").status != 200) {
  }
}

TEST_F(WebServer, PushesAnswersAndTakesNoMessages) {
  WebClient client(start());
  ASSERT_EQ(client.upgrade("/count", "Origin: http://localhost\r\n"), 101);
  for (const char* expected : {"1", "2", "3"}) EXPECT_EQ(client.next_message().payload, expected);

  client.send_message("arm");
  SocketMessage message;
  while (message.kind != SocketMessage::close) message = client.next_message();
  EXPECT_THAT(message.payload, HasSubstr("read-only"));
}

TEST_F(WebServer, ARefusalClosesASocketWithItsReason) {
  routes["/gone"] = {[](const Request&, const Reply& reply) {
                       reply(refusal(HttpStatus::not_found, "No such link."));
                     },
                     1ms};
  WebClient client(start());
  ASSERT_EQ(client.upgrade("/gone"), 101);
  EXPECT_THAT(client.next_message().payload, HasSubstr("No such link."));
}

TEST_F(WebServer, NothingQueuesForAClientThatDoesNotRead) {
  routes["/flood"] = {[&](const Request&, const Reply& reply) {
                        ++calls;
                        reply(json_response(std::string(64 << 20, '1')));
                      },
                      1ms};
  const std::uint16_t port = start();
  WebClient stalled(port);
  ASSERT_EQ(stalled.upgrade("/flood"), 101);

  WebClient other(port);
  ASSERT_EQ(other.upgrade("/count"), 101);
  while (other.next_message().payload != "50") {
  }
  EXPECT_EQ(calls, 1);
}

TEST_F(WebServer, DropsASocketThatAnswersNoPing) {
  WebClient client(start({.limits = {.silence = 50ms}}));
  ASSERT_EQ(client.upgrade("/count"), 101);
  const auto read_all = [&] {
    for (int count = 0; count < 5000; ++count) client.next_message();
  };
  EXPECT_THAT(read_all, testing::ThrowsMessage<std::runtime_error>(HasSubstr("hung up")));
}

}  // namespace
}  // namespace mavloom::web
