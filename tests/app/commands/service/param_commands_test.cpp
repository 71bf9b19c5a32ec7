#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "support/files.hpp"
#include "support/program.hpp"

namespace mavloom::app {
namespace {

using testing::HasSubstr;

struct ParamCommands : testing::Test {
  void start(const std::vector<std::string>& flags = {}) {
    std::vector<std::string> words{"sim", "udpin:127.0.0.1:0?name=station", "--speed", "10"};
    words.insert(words.end(), flags.begin(), flags.end());
    simulator.emplace(words);
    link = "udpout:127.0.0.1:" + std::to_string(simulator->await_port("station"));
  }

  test::Finished run(std::vector<std::string> words) const {
    if (!link.empty()) words.insert(words.end(), {"--link", link, "--target", "1"});
    return test::Program(words, "mavloom", {"XDG_DATA_HOME=" + folder.path()}).finish();
  }

  nlohmann::json run_json(std::vector<std::string> words) const {
    words.emplace_back("--json");
    return nlohmann::json::parse(run(std::move(words)).out);
  }

  test::TempFolder folder;
  std::string pdef = test::source_path("fuzz/inputs/pdef_xml/seed");
  std::optional<test::Program> simulator;
  std::string link;
};

TEST_F(ParamCommands, AKeptFileDescribesWithoutAVehicle) {
  EXPECT_EQ(run({"param", "describe", "RTL_ALT"}).status, 2);
  EXPECT_EQ(run({"param", "metadata", pdef}).out, "ArduCopter: 5 parameters described\n");
  EXPECT_EQ(run_json({"param", "metadata"})["kept"][0]["firmware"], "copter");
  EXPECT_THAT(run({"param", "describe", "rtl_alt"}).out, HasSubstr("30 to 8000 cm"));
  EXPECT_THAT(run({"param", "describe", "RTL_ATL"}).err, HasSubstr("did you mean RTL_ALT?"));
  const auto plane = run({"param", "describe", "RTL_ALT", "--firmware", "plane"});
  EXPECT_EQ(plane.status, 1);
  EXPECT_THAT(plane.err, HasSubstr("ArduPlane's"));
}

TEST_F(ParamCommands, AFileThatCannotBeUsedGivesJsonToo) {
  link = "udpin:127.0.0.1:0";
  for (const char* verb : {"load", "diff"})
    EXPECT_EQ(run_json({"param", verb, folder.path("missing.param")})["result"], "failed") << verb;
  EXPECT_EQ(run_json({"param", "dump", pdef})["cause"], "storage");
}

TEST_F(ParamCommands, ArduPilotsAreGuardedAndCompared) {
  ASSERT_EQ(run({"param", "metadata", pdef}).status, 0);
  start();
  const std::string backup = folder.path("before.param");
  ASSERT_EQ(run({"param", "dump", "FS_*", backup}).status, 0);
  const auto set = run({"param", "set", "FS_THR_ENABLE", "off"});
  EXPECT_EQ(set.out, "FS_THR_ENABLE,0\n");
  EXPECT_THAT(set.err, HasSubstr("after a reboot"));
  EXPECT_EQ(run_json({"param", "set", "RTL_ALT", "1"})["cause"], "refused");
  EXPECT_EQ(run({"param", "get", "RTL_*"}).out, "RTL_ALT,1500\n");
  EXPECT_EQ(run({"param", "dump", "--changed", "FS_*"}).out, "FS_THR_ENABLE,0\n");
  EXPECT_EQ(run({"param", "diff", backup}).out, "FS_THR_ENABLE: 1 -> 0\n");
  EXPECT_EQ(run_json({"param", "load", backup})["changed"],
            R"([{"name": "FS_THR_ENABLE", "from": 0, "to": 1}])"_json);
}

TEST_F(ParamCommands, ASkippedRowIsNamedAndIsNoFullSuccess) {
  start();
  folder.write("base.parm", "RTL_ALT=2000\n_HASH_CHECK 7\n");
  const auto loaded =
      run({"param", "load", folder.write("a.parm", "@include base.parm\nA_NAME_OF_17_LONG 1\n")});
  EXPECT_EQ(loaded.status, 1);
  EXPECT_EQ(loaded.out, "RTL_ALT: 1500 -> 2000\n");
  EXPECT_THAT(loaded.err, HasSubstr("a.parm: line 2 is skipped: the name 'A_NAME_OF_17_LONG'"));
  EXPECT_THAT(loaded.err, HasSubstr("1 changed, 0 already set, 1 left out, 1 did not take"));
  const auto checksum = run_json({"param", "load", folder.path("base.parm")});
  EXPECT_EQ(checksum["result"], "confirmed");
  EXPECT_EQ(checksum["left_out"][0]["name"], "_HASH_CHECK");
}

TEST_F(ParamCommands, Px4AnswersInJson) {
  start({"--autopilot", "px4"});
  EXPECT_EQ(run_json({"param", "set", "NAV_DLL_ACT", "hold_mode"})["value"], 1);
  EXPECT_EQ(run_json({"param", "describe", "NAV_DLL_ACT"})["parameters"][0]["meaning"],
            "Hold mode");
  EXPECT_EQ(run_json({"param", "dump", "--changed"})["parameters"],
            R"([{"name": "NAV_DLL_ACT", "value": 1, "default": 0}])"_json);
  EXPECT_EQ(run_json({"param", "get", "MC_ROLLRATE_P"})["value"], 0.06);
  EXPECT_EQ(run_json({"rate", "position", "5"})["rates"][0]["hz"], 5);
  EXPECT_EQ(run_json({"command", "set_message_interval", "message_id=30", "interval=-1"})["ack"],
            "accepted");
  EXPECT_EQ(run({"rate", "attitude"}).out, "ATTITUDE off\n");
}

TEST_F(ParamCommands, ACommandsHelpNamesItsParameters) {
  const auto help = run({"command", "reposition", "--help"});
  EXPECT_EQ(help.status, 0);
  EXPECT_THAT(help.out, testing::ContainsRegex("5 +latitude +deg\n.*7 +altitude +m\n"));
}

}  // namespace
}  // namespace mavloom::app
