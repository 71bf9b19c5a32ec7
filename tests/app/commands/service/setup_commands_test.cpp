// `calibrate`, `motor-test`, `reboot` and `signing`, as programs, against the simulator.

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "support/files.hpp"
#include "support/program.hpp"

namespace mavloom::test {
namespace {

using testing::HasSubstr;

struct SetupCommands : testing::Test {
  std::vector<std::string> with_link(std::vector<std::string> words,
                                     const std::string& options = {}) const {
    words.insert(words.end(), {"--link", link + options, "--target", "1"});
    return words;
  }

  nlohmann::json json_of(std::vector<std::string> words, const std::string& options = {}) const {
    words.emplace_back("--json");
    const Finished run = run_mavloom(with_link(std::move(words), options));
    EXPECT_EQ(run.status, 0) << run.err;
    return nlohmann::json::parse(run.out);
  }

  Program sim{{"sim", "--autopilot", "px4", "--speed", "3", "tcpin:127.0.0.1:0?name=port"}};
  std::string link = "tcp:127.0.0.1:" + std::to_string(sim.await_port("port"));
};

TEST_F(SetupCommands, CalibrateAndRebootGiveJson) {
  const nlohmann::json calibrated = json_of({"calibrate", "level"});
  EXPECT_EQ(calibrated["needs_reboot"], false);
  EXPECT_TRUE(calibrated["parameters"].contains("SENS_BOARD_X_OFF"));
  const nlohmann::json rebooted = json_of({"reboot"});
  EXPECT_LT(rebooted["clock_after_s"], rebooted["clock_before_s"]);
}

TEST_F(SetupCommands, AMotorNeedsAYesAndStopsOnAnInterrupt) {
  EXPECT_EQ(run_mavloom(with_link({"motor-test", "--yes", "--throttle", "50"})).status, 2);
  const Finished unanswered = run_mavloom(with_link({"motor-test", "2"}));
  EXPECT_EQ(unanswered.status, 1);
  EXPECT_THAT(unanswered.err, HasSubstr("no motor was started"));

  Program spinning(with_link({"motor-test", "2", "--yes", "--duration", "10"}));
  spinning.await_error_line("spinning motor 2");
  const Finished interrupted = spinning.stop(SIGINT);
  EXPECT_EQ(interrupted.status, 1);
  EXPECT_THAT(interrupted.err, testing::ContainsRegex("cancelled: the (motor|test) has stopped"));
}

TEST_F(SetupCommands, SigningKeepsItsKeyInTheLinksFileAndOutOfTheOutput) {
  const TempFolder folder;
  const std::string option = "?key=" + folder.path("key");
  const Finished set_up = run_mavloom(with_link({"signing", "setup", "-v"}, option));
  EXPECT_THAT(set_up.out, HasSubstr("ignores unsigned requests")) << set_up.err;
  const std::string key = read_text(folder.path("key"));
  EXPECT_THAT(set_up.out + set_up.err, testing::Not(HasSubstr(key.substr(0, 16))));

  // The link has no key here, so the one that is replaced must serve.
  EXPECT_EQ(json_of({"signing", "setup", folder.path("key"), "--overwrite"})["signs"], true);
  EXPECT_EQ(read_text(folder.path("key.old")), key);
  const std::string new_key = read_text(folder.path("key"));

  EXPECT_EQ(json_of({"signing", "remove"}, option)["signs"], false);
  EXPECT_EQ(read_text(folder.path("key")), new_key);
}

}  // namespace
}  // namespace mavloom::test
