#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "support/files.hpp"
#include "support/program.hpp"
#include "web/client.hpp"

namespace mavloom::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;

const std::string spare_link = "tcpin:127.0.0.1:0?name=spare";

TEST(LiveSite, ServesTheRoutersAccountsAsJsonAndMetrics) {
  Program router({"route", spare_link, "--web", "0"});
  const std::uint16_t port = router.await_port("web");
  const WebClient peer(router.await_port("spare"));
  peer.send("noise");

  json link;
  while (link["bytes_in"] != 5)
    link = json::parse(http_get(port, "/api/statistics").body)["links"][0];
  EXPECT_EQ(link["name"], "spare");

  const HttpAnswer metrics = http_get(port, "/metrics");
  EXPECT_THAT(metrics.head, HasSubstr("text/plain; version=0.0.4"));
  EXPECT_THAT(metrics.body, testing::ContainsRegex("bytes[a-z_]*\\{link=\"spare\"[^}]*\\} 5\n"));

  const Finished finished = router.stop();
  EXPECT_EQ(finished.status, 0);
  EXPECT_THAT(finished.err, HasSubstr("web: listening on http://127.0.0.1:"));
}

TEST(LiveSite, PushesTheSnapshotOfALinkChosenByNameOrId) {
  Program router({"route", spare_link, "tcpin:127.0.0.1:0?name=other", "--web", "0"});
  const std::uint16_t port = router.await_port("web");
  WebClient client(port);
  ASSERT_EQ(client.upgrade("/api/live?link=other"), 101);
  const json first = json::parse(client.next_message().payload);
  EXPECT_EQ(first["snapshot"]["link"], "other");
  EXPECT_EQ(first["snapshot"]["rx_bytes_per_s"], nullptr);
  EXPECT_EQ(first["link"], first["statistics"]["links"][1]["id"]);
  EXPECT_GT(json::parse(client.next_message().payload)["time_s"], first["time_s"]);

  const HttpAnswer by_id = http_get(port, "/api/snapshot?link=" + first["link"].dump());
  EXPECT_EQ(json::parse(by_id.body)["link"], "other");
  EXPECT_EQ(http_get(port, "/api/snapshot?link=absent").status, 404);
  EXPECT_EQ(router.stop().status, 0);
}

TEST(LiveSite, AsksForATokenFromAFileAndNeverPrintsIt) {
  const TempFolder folder;
  const std::string token = "0123456789abcdef";
  Program router({"route", spare_link, "--web", "0", "--web-token", folder.write("token", token)});
  const std::uint16_t port = router.await_port("web");
  EXPECT_EQ(http_get(port, "/metrics").status, 401);
  EXPECT_EQ(http_get(port, "/metrics?token=" + token).status, 200);
  EXPECT_THAT(router.stop().err, testing::Not(HasSubstr(token)));
}

TEST(LiveSite, AnswersToANameThatItWasGiven) {
  Program router({"route", spare_link, "--web", "0", "--web-name", "drone.example"});
  WebClient client(router.await_port("web"));
  client.send("GET /metrics HTTP/1.1\r\nHost: drone.example:80\r\n\r\n");
  EXPECT_EQ(client.answer().status, 200);
}

TEST(LiveSite, ABadAddressIsWrongUsageAndATakenPortAFailure) {
  EXPECT_EQ(run_mavloom({"route", spare_link, "--web", "70000"}).status, 2);

  Program first({"route", spare_link, "--web", "0"});
  const Finished second =
      run_mavloom({"route", spare_link, "--web", std::to_string(first.await_port("web"))});
  EXPECT_EQ(second.status, 1);
  EXPECT_THAT(second.err, HasSubstr("web: cannot listen on 127.0.0.1:"));
}

}  // namespace
}  // namespace mavloom::test
