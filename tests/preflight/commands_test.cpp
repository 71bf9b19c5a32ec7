#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "support/files.hpp"
#include "support/program.hpp"

namespace mavloom::test {
namespace {

constexpr std::string_view hop_start =
    "QGC WPL 110\n0 1 0 16 0 0 0 0 47.397742 8.545594 488 1\n1 0 3 22 0 0 0 0 0 0 20 1\n";
constexpr std::string_view hop_end = "2 0 2 20 0 0 0 0 0 0 0 1\n";

TEST(MissionVerifyCommand, ChecksAFileAloneWithoutALink) {
  const TempFolder folder;
  const std::string sound = folder.write("a.txt", std::string(hop_start) + std::string(hop_end));
  const Finished good = run_mavloom({"mission", "verify", sound});
  EXPECT_EQ(good.status, 0) << good.err;
  EXPECT_THAT(good.out, testing::HasSubstr("no error in the file alone"));

  const std::string jumping =
      folder.write("b.txt", std::string(hop_start) + "2 0 2 177 2 1 0 0 0 0 0 1\n");
  const Finished bad =
      run_mavloom({"mission", "verify", jumping, "--json", "--offline", "--link", "unused"});
  EXPECT_EQ(bad.status, 1);
  const auto json = nlohmann::json::parse(bad.out);
  EXPECT_TRUE(json["held"].is_null());
  EXPECT_EQ(json["sound"], false);
  EXPECT_EQ(json["findings"][0]["code"], "bad_jump");

  EXPECT_EQ(run_mavloom({"mission", "verify", folder.write("c.txt", "QGC WPL 110\n")}).status, 1);
}

TEST(CheckCommand, TellsByItsExitStatus) {
  Program sim({"sim", "tcpin:127.0.0.1:0?name=station", "--no-rc"});
  const std::string link = "tcpout:127.0.0.1:" + std::to_string(sim.await_port("station"));
  const Finished run = run_mavloom({"check", "--json", "--link", link});
  EXPECT_EQ(run.status, 1);
  const auto json = nlohmann::json::parse(run.out);
  EXPECT_EQ(json["ready"], false);
  EXPECT_EQ(json["items"][0]["id"], "prearm");
  EXPECT_EQ(json["items"][0]["findings"][0], "RC not found");
  EXPECT_TRUE(json["unassessable"]["telemetry"].is_array());
}

}  // namespace
}  // namespace mavloom::test
