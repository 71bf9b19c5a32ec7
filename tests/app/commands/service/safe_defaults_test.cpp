#include <gmock/gmock.h>

#include <deque>
#include <set>
#include <thread>

#include "mavloom/messages/autopilot_version.hpp"
#include "mavloom/node/vehicle.hpp"
#include "mavloom/service/parameter/server.hpp"
#include "mavloom/service/time/server.hpp"
#include "support/files.hpp"
#include "support/program.hpp"

namespace mavloom::node {
namespace {

using testing::HasSubstr;

// An ArduPilot with a fence, on a real port and a thread of its own.
struct FencedCopter : testing::Test {
  FencedCopter() {
    port = hub.statistics(hub.add_link("udpin:127.0.0.1:0").value())->local_port;
    vehicle.version().capabilities = msg::MavProtocolCapability::param_encode_bytewise;
    for (const service::Parameter& parameter : initial) EXPECT_TRUE(parameters.declare(parameter));
    EXPECT_TRUE(parameters.declare({"MIS_TOTAL", 3}, {.read_only = true}));
    parameters.set_booted();
    thread = std::thread([this] { loop.run(); });
  }

  ~FencedCopter() override { stop(); }

  void stop() {
    loop.stop();
    if (thread.joinable()) thread.join();
  }

  std::string link() const { return "udpout:127.0.0.1:" + std::to_string(port); }
  test::Finished run(std::vector<std::string> words) const {
    words.insert(words.end(), {"--link", link(), "--target", "1"});
    return test::run_mavloom(words);
  }

  const std::vector<service::Parameter> initial{{"ARSPD_OFFSET", 12.5F},
                                                {"BATT_CAPACITY", 3300},
                                                {"FENCE_TOTAL", 5},
                                                {"FORMAT_VERSION", 120}};
  test::TempFolder folder;
  EventLoop loop;
  Hub hub{loop};
  Vehicle vehicle{hub, {.heartbeat = {msg::MavType::quadrotor, msg::MavAutopilot::ardupilotmega}}};
  service::ParameterServer parameters{vehicle.host()};
  service::TimeServer time{vehicle.host(), loop.now()};
  std::vector<std::pair<wire::Address, msg::MavType>> heartbeats;
  Component listener = hub.attach({1, 2}, [this](wire::Frame frame, const Crossing& at) {
    const auto heartbeat = frame.as<msg::Heartbeat>();
    if (heartbeat && at.peer != any_peer) heartbeats.emplace_back(frame.source(), heartbeat->type);
  });
  std::uint16_t port = 0;
  std::thread thread;
};

TEST_F(FencedCopter, ABackupLeavesOutWhatTheAutopilotKeepsForItself) {
  const std::string backup = folder.write("plane.param",
                                          "ARSPD_OFFSET,31.5\nBARO1_GND_PRESS,95210\n"
                                          "BATT_CAPACITY,5200\nFENCE_TOTAL,0\nFORMAT_VERSION,13\n"
                                          "MIS_TOTAL,24\n");
  const test::Finished loaded = run({"param", "load", backup});
  EXPECT_EQ(loaded.status, 0) << loaded.err;
  EXPECT_EQ(loaded.out, "BATT_CAPACITY: 3300 -> 5200\n1 changed, 0 already set, 5 left out\n");
  EXPECT_THAT(loaded.err, HasSubstr("FENCE_TOTAL is left out"));
  EXPECT_EQ(run({"param", "dump"}).out,
            "ARSPD_OFFSET,12.5\nBATT_CAPACITY,5200\nFENCE_TOTAL,5\nFORMAT_VERSION,120\n"
            "MIS_TOTAL,3\n");
}

TEST_F(FencedCopter, ErasingTheFenceByItsParameterNeedsForce) {
  const test::Finished refused = run({"param", "set", "FENCE_TOTAL", "0"});
  EXPECT_EQ(refused.status, 1);
  EXPECT_THAT(refused.err, HasSubstr("--force"));
  EXPECT_EQ(run({"param", "get", "FENCE_TOTAL"}).out, "5\n");
  EXPECT_EQ(run({"param", "set", "FENCE_TOTAL", "0", "--force"}).out, "FENCE_TOTAL,0\n");
}

TEST_F(FencedCopter, ADumpReplacesABackupOnlyWithOverwrite) {
  const std::string backup = folder.write("backup.param", "BATT_CAPACITY,1\n");
  EXPECT_EQ(run({"param", "dump", backup}).status, 1);
  EXPECT_EQ(test::read_text(backup), "BATT_CAPACITY,1\n");
  EXPECT_EQ(run({"param", "dump", backup, "--overwrite"}).status, 0);
  EXPECT_THAT(test::read_text(backup), HasSubstr("BATT_CAPACITY,3300\n"));
}

TEST_F(FencedCopter, CommandsAndTheInspectorAreNoStation) {
  EXPECT_EQ(run({"param", "get", "BATT_CAPACITY"}).status, 0);
  EXPECT_EQ(run({"param", "get", "BATT_CAPACITY", "--sysid", "255"}).status, 0);
  EXPECT_EQ(test::run_mavloom({"inspect", link(), "--duration", "0.3"}).status, 0);
  stop();
  EXPECT_GE(heartbeats.size(), 3U);
  for (const auto& [sender, type] : heartbeats) {
    EXPECT_NE(type, msg::MavType::gcs);
    EXPECT_NE(sender.system, 255U);
  }
}

TEST_F(FencedCopter, TheLinkMayComeFromTheEnvironment) {
  const std::vector<std::string> get{"param", "get", "BATT_CAPACITY"};
  EXPECT_EQ(test::Program(get, "mavloom", {"MAVLOOM_LINK=" + link()}).finish().out, "3300\n");
  EXPECT_EQ(test::run_mavloom(get).status, 2);
}

TEST_F(FencedCopter, TheStationFlagMakesUsOne) {
  EXPECT_EQ(run({"param", "get", "BATT_CAPACITY", "--station"}).status, 0);
  stop();
  EXPECT_EQ(heartbeats.at(0).second, msg::MavType::gcs);
  EXPECT_EQ(heartbeats.at(0).first.system, 255U);
}

TEST_F(FencedCopter, ProcessesThatStartTogetherHaveIdsOfTheirOwn) {
  std::deque<test::Program> programs;
  for (int i = 0; i < 6; ++i) {
    programs.emplace_back(std::vector<std::string>{"events", "-v", "--link", link()});
  }
  std::set<std::string> lines;
  for (test::Program& program : programs) lines.insert(program.await_error_line("talking to"));
  EXPECT_EQ(lines.size(), 6U);
}

}  // namespace
}  // namespace mavloom::node
