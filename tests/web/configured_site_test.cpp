#include "mavloom/web/configured_site.hpp"

#include <gmock/gmock.h>

#include <csignal>

#include "mavloom/node/hub.hpp"
#include "support/files.hpp"
#include "support/program.hpp"
#include "web/client.hpp"

namespace mavloom::test {
namespace {

using testing::HasSubstr;

std::string router_file_with(const std::string& general_keys) {
  return "[General]\n" + general_keys + "\n[Link spare]\nUrl = tcpin:127.0.0.1:0\n";
}

TEST(ConfiguredSite, KeepsItsPortAndTokenUnlessAChangeSucceeds) {
  const TempFolder folder;
  node::EventLoop loop;
  node::Hub hub(loop);
  web::ConfiguredSite page(hub);
  const node::WebKeys keys{.address = "0", .token_file = folder.write("token", "0123456789abcdef")};
  ASSERT_TRUE(page.apply(keys));
  const std::string url = page.site()->url();
  EXPECT_THAT(url, testing::StartsWith("http://127.0.0.1:"));
  const auto expect_unchanged = [&] {
    EXPECT_EQ(page.site()->url(), url);
    EXPECT_EQ(page.site()->server().token(), "0123456789abcdef");
  };
  EXPECT_TRUE(page.apply(keys));
  expect_unchanged();

  const auto other = web::Server::start({}, {}).value();
  EXPECT_FALSE(page.apply({.address = std::to_string(other->address().port)}));
  expect_unchanged();
  EXPECT_FALSE(page.apply({}, []() -> Result<> { return fail(ErrorCode::io, "a link failed"); }));
  expect_unchanged();

  EXPECT_TRUE(page.apply({}));
  EXPECT_EQ(page.site(), nullptr);
}

TEST(ConfiguredSite, AReloadStartsThePageAndRenewsItsToken) {
  const TempFolder folder;
  const std::string token_file = folder.write("token", "first-0123456789");
  const std::string path = folder.write("main.conf", router_file_with(""));
  Program router({"route", "--config", path});
  router.await_port("spare");

  // The port is fixed, so that the page is found there again.
  const std::uint16_t port = web::Server::start({}, {}).value()->address().port;
  const std::string keys = "Web = " + std::to_string(port) + "\nWebToken = " + token_file +
                           "\nWebName = a.example, drone.example";
  folder.write("main.conf", router_file_with(keys));
  router.signal(SIGHUP);
  EXPECT_EQ(router.await_port("web"), port);
  EXPECT_EQ(http_get(port, "/metrics").status, 401);
  WebClient client(port);
  client.send("GET /api/vehicles?token=first-0123456789 HTTP/1.1\r\nHost: drone.example\r\n\r\n");
  EXPECT_EQ(client.answer().body, R"({"vehicles":[]})");

  folder.write("token", "second-0123456789");
  folder.write("main.conf", router_file_with(keys) + "[Link later]\nUrl = tcpin:127.0.0.1:0\n");
  router.signal(SIGHUP);
  router.await_port("later");
  EXPECT_EQ(http_get(port, "/metrics?token=first-0123456789").status, 401);
  EXPECT_EQ(http_get(port, "/metrics?token=second-0123456789").status, 200);
  EXPECT_THAT(router.stop().err, testing::Not(HasSubstr("0123456789")));
}

TEST(ConfiguredSite, CheckReadsTheKeysAndFlagsOverrideThem) {
  const TempFolder folder;
  const auto check = [&](const std::string& keys, std::vector<std::string> flags = {}) {
    flags.insert(flags.begin(),
                 {"route", "--check", "--config", folder.write("a.conf", router_file_with(keys))});
    return run_mavloom(flags);
  };
  EXPECT_THAT(check("Web = 8080").out, HasSubstr("web: 127.0.0.1, port 8080"));
  EXPECT_THAT(check("Web = 8080", {"--web", "[::1]:9"}).out, HasSubstr("web: ::1, port 9"));
  EXPECT_THAT(check("Web = off").out, testing::Not(HasSubstr("web:")));
  EXPECT_THAT(check("Web = 70000").err, HasSubstr("a.conf:2: Web: the port"));
  EXPECT_EQ(check("Web = 8080", {"--web-token", folder.path("absent")}).status, 1);
  EXPECT_THAT(check("WebName = drone").err, HasSubstr("none is served"));
}

}  // namespace
}  // namespace mavloom::test
