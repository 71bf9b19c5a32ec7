#include <fmt/core.h>
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "support/program.hpp"

namespace mavloom::test {
namespace {

using testing::HasSubstr;

TEST(StatusCommand, ShowsARowOrAnObjectForEachVehicle) {
  Program router({"route", "tcpin:127.0.0.1:0?name=tcp"});
  const std::string link = fmt::format("tcpout:127.0.0.1:{}", router.await_port("tcp"));
  Program first({"sim", link});
  Program second({"sim", link, "--sysid", "7", "--autopilot", "px4"});
  Program watch({"status", "--watch", "--link", link});
  EXPECT_THAT(watch.await_output_line("1/1"), HasSubstr("STABILIZE"));
  EXPECT_THAT(watch.await_output_line("7/1"), HasSubstr("HOLD"));
  EXPECT_EQ(watch.stop(SIGINT).status, 0);

  const Finished one = run_mavloom({"status", "--json", "--link", link, "--target", "7"});
  const auto status = nlohmann::json::parse(one.out);
  EXPECT_EQ(status["source"], "7/1");
  EXPECT_EQ(status["armed"], false);
  EXPECT_NEAR(status["latitude_deg"].get<double>(), 47.3977, 1e-3);
  EXPECT_NEAR(status["battery_v"].get<double>(), 12.6, 0.2);
  EXPECT_THAT(run_mavloom({"fly", "land", "--link", link}).err,
              HasSubstr("choose one with --target"));
}

TEST(StatusCommand, LikeCheckSaysWhyAVehicleThatIsHeardAnswersNothing) {
  Program router({"route", "tcpin:127.0.0.1:0?name=air", "tcpin:127.0.0.1:0?name=ground&readonly"});
  const std::string air = fmt::format("tcpout:127.0.0.1:{}", router.await_port("air"));
  const Program vehicle({"vehicle", air});
  const std::string link = fmt::format("tcpout:127.0.0.1:{}", router.await_port("ground"));
  Program status({"status", "--link", link, "--target", "1/1"});
  const Program aircraft({"sim", air, "--sysid", "2"});
  const Finished check =
      run_mavloom({"check", "--json", "--link", link, "--target", "2", "--timeout", "2"});
  EXPECT_EQ(check.status, 1);
  EXPECT_THAT(check.out, HasSubstr("one way only"));
  EXPECT_EQ(nlohmann::json::parse(check.out)["ready"], false);
  EXPECT_THAT(status.finish().err, HasSubstr("one way only"));
}

TEST(FlyCommand, SaysWhatCameOfItInWordsAndInJson) {
  Program aircraft({"sim", "tcpin:127.0.0.1:0?name=tcp"});
  const std::string link = fmt::format("tcpout:127.0.0.1:{}", aircraft.await_port("tcp"));
  const Finished refused =
      run_mavloom({"fly", "goto", "-35.36", "-149.1", "--json", "--link", link, "--target", "1"});
  EXPECT_EQ(refused.status, 1);
  const auto verdict = nlohmann::json::parse(refused.out);
  EXPECT_EQ(verdict["result"], "failed");
  EXPECT_EQ(verdict["cause"], "refused");
  EXPECT_EQ(verdict["status"]["in_air"], false);
  EXPECT_EQ(run_mavloom({"fly", "takeoff", "--link", link}).status, 2);

  const Finished up = run_mavloom({"fly", "takeoff", "2", "--link", link, "--target", "1"});
  EXPECT_EQ(up.status, 0) << up.err;
  EXPECT_THAT(up.out, testing::MatchesRegex("1/1 is [12]\\.[0-9] m above home\n"));
}

}  // namespace
}  // namespace mavloom::test
