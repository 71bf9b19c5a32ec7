#include <gmock/gmock.h>

#include <atomic>
#include <future>
#include <nlohmann/json.hpp>

#include "mavloom/node/event_loop.hpp"
#include "mavloom/node/hub.hpp"
#include "mavloom/web/flight_site.hpp"
#include "mavloom/web/live_site.hpp"
#include "report/short_flight.hpp"
#include "support/files.hpp"
#include "web/client.hpp"

// The two sites as a user's program starts them.

namespace mavloom::web {
namespace {

TEST(Sites, AProgramServesItsOwnHubWithAnAnnouncement) {
  node::EventLoop loop;
  node::Hub hub(loop);
  ASSERT_TRUE(hub.add_link("tcpin:127.0.0.1:0?name=spare"));
  const auto site = LiveSite::start(hub).value();
  const std::uint16_t port = site->server().address().port;
  EXPECT_EQ(site->url(), "http://127.0.0.1:" + std::to_string(port));
  site->announce({"Landed"});

  auto pushed = std::async(std::launch::async, [&] {
    // The loop is stopped even if the client throws.
    const std::shared_ptr<node::EventLoop> stopper(&loop, [](node::EventLoop* it) { it->stop(); });
    test::WebClient client(port);
    EXPECT_EQ(client.upgrade("/api/live"), 101);
    return client.next_message().payload;
  });
  loop.run();
  const auto update = nlohmann::json::parse(pushed.get());
  EXPECT_EQ(update["snapshot"]["link"], "spare");
  EXPECT_EQ(update["announcement"]["text"], "Landed");
}

TEST(Sites, AProgramServesALogAndHearsOnceThatItHasChanged) {
  const test::TempFolder folder;
  const auto reader = log::Reader::open(folder.write("a.bin", test::short_flight_log())).value();
  std::atomic<int> errors = 0;
  Routes routes = flight_routes(reports::FlightData::read({reader, "a.bin"}).value(),
                                [&](const Error& /*error*/) { ++errors; });
  const auto server = Server::start({}, std::move(routes)).value();
  const std::uint16_t port = server->address().port;

  const test::HttpAnswer records = test::http_get(port, "/api/records?session=0&from=9.95&count=1");
  EXPECT_EQ(nlohmann::json::parse(records.body).at(0)["time_s"], 10.0);
  const test::HttpAnswer wrong = test::http_get(port, "/api/streams");
  EXPECT_EQ(wrong.status, 400);
  EXPECT_EQ(wrong.body, "session is missing\n");
  const test::HttpAnswer stale =
      test::http_get(port, "/api/streams?session=0&log=0123456789abcdef");
  EXPECT_EQ(stale.status, 409);
  EXPECT_TRUE(stale.body.starts_with("the log has changed"));
  EXPECT_EQ(errors, 0);

  folder.write("a.bin", "cut short");
  EXPECT_EQ(test::http_get(port, "/api/flight").status, 503);
  EXPECT_EQ(test::http_get(port, "/api/streams").status, 503);
  EXPECT_EQ(errors, 1);
}

}  // namespace
}  // namespace mavloom::web
