#include "mavloom/node/configured_router.hpp"

#include <gmock/gmock.h>

#include <filesystem>

#include "mavloom/node/router_files.hpp"
#include "support/files.hpp"

namespace mavloom::node {
namespace {

using namespace std::chrono_literals;

std::string listener_section(const std::string& name) {
  return "[Link " + name + "]\nUrl = udpin:127.0.0.1:0\n";
}

TEST(RouterdFiles, TheMainFileComesFirstAndMustStay) {
  const test::TempFolder folder;
  folder.write("config.d/b.conf", listener_section("b"));
  folder.write("config.d/a.conf", listener_section("a"));
  RouterdFiles files({folder.path("main.conf"), folder.path("config.d")});
  EXPECT_THAT(files.read().value().warnings, testing::ElementsAre(testing::EndsWith("is skipped")));

  const std::string main_file = folder.write("main.conf", listener_section("main"));
  const RouterConfig config = files.read().value();
  ASSERT_EQ(config.links.size(), 3U);
  EXPECT_EQ(config.links[0].name + config.links[1].name + config.links[2].name, "mainab");

  folder.write("main.conf", "");
  EXPECT_EQ(files.read(ConfigReading::reload).error().message, main_file + " is empty");
  std::filesystem::remove(main_file);
  EXPECT_EQ(files.read(ConfigReading::reload).error().code, ErrorCode::not_found);
}

TEST(ConfiguredRouter, AReloadThatFailsKeepsTheOldLinks) {
  const test::TempFolder folder;
  const std::string path = folder.write("router.conf", listener_section("old"));
  const auto read = [&]() -> Result<RouterConfig> {
    RouterConfig config(Defaults::mavloom);
    return read_config_files(config, {path}).map([&] { return config; });
  };
  EventLoop loop;
  std::string outcome;
  const auto on_message = [&](Verbosity /*level*/, const std::string& text) {
    if (text.find("configuration is") == std::string::npos) return;
    outcome = text;
    loop.stop();
  };
  ConfiguredRouter router(loop, read().value(), {on_message});
  ASSERT_TRUE(router.start());
  const auto reload_with = [&](const std::string& text) {
    folder.write("router.conf", text);
    router.reload(read);
    loop.run_for(60s);
    return router.hub().statistics().links.at(0).name;
  };
  EXPECT_EQ(reload_with("[Nonsense]\n"), "old");
  EXPECT_THAT(outcome, testing::StartsWith("the new configuration is refused"));
  EXPECT_EQ(reload_with(listener_section("new")), "new");
  EXPECT_EQ(outcome, "the configuration is reloaded");
}

TEST(ConfiguredRouter, ReportsEndAtTheFirstThatFails) {
  EventLoop loop = EventLoop::simulated();
  RouterConfig config(Defaults::mavloom);
  config.report_statistics = true;
  int reports = 0;
  const auto on_statistics = [&](const HubStatistics& /*statistics*/) -> Result<> {
    if (++reports == 3) return fail(ErrorCode::io, "full");
    return {};
  };
  ConfiguredRouter router(loop, config, {.on_statistics = on_statistics});
  ASSERT_TRUE(router.start());
  loop.run_for(10s);
  EXPECT_EQ(reports, 3);
}

}  // namespace
}  // namespace mavloom::node
