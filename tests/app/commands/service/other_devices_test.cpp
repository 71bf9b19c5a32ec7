// The commands on a link with devices that have unusual ids, or no heartbeat.

#include <gmock/gmock.h>

#include <atomic>
#include <thread>

#include "mavloom/messages/command_ack.hpp"
#include "mavloom/messages/command_long.hpp"
#include "mavloom/messages/radio_status.hpp"
#include "mavloom/node/hub.hpp"
#include "support/files.hpp"
#include "support/program.hpp"

namespace mavloom::node {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

// A flight controller that calls itself system 0 and refuses to arm, behind a radio.
struct SystemZero : testing::Test {
  SystemZero() {
    port = hub.statistics(hub.add_link("tcpin:127.0.0.1:0").value())->local_port;
    thread = std::thread([this] { loop.run(); });
  }

  ~SystemZero() override {
    loop.stop();
    thread.join();
  }

  test::Finished run(std::vector<std::string> words) const {
    words.insert(words.end(), {"--link", "tcpout:127.0.0.1:" + std::to_string(port)});
    return test::run_mavloom(words);
  }

  void refuse(wire::Frame frame) {
    const auto command = frame.as<msg::CommandLong>();
    if (!command) return;
    if (command->command == msg::MavCmd::component_arm_disarm) {
      ++requests_to_arm;
      was_told_to_skip_checks = command->param2 != 0;
    }
    controller.send(msg::CommandAck{.command = command->command, .result = msg::MavResult::denied});
  }

  EventLoop loop;
  Hub hub{loop};
  Component controller =
      hub.attach({0, 200}, [this](wire::Frame frame, const Crossing& /*at*/) { refuse(frame); });
  Component radio = hub.attach({51, 68}, [](wire::Frame /*frame*/, const Crossing& /*at*/) {});
  Subscription talking = loop.every(std::chrono::milliseconds(100), [this] {
    controller.send(msg::Heartbeat{.type = msg::MavType::quadrotor});
    radio.send(msg::RadioStatus{});
  });
  std::atomic<int> requests_to_arm = 0;
  std::atomic<bool> was_told_to_skip_checks = false;
  std::uint16_t port = 0;
  std::thread thread;
};

TEST_F(SystemZero, IsListedBesideARadioWithoutAHeartbeat) {
  const test::Finished listed = run({"discover", "--duration", "0"});
  EXPECT_EQ(listed.status, 0) << listed.err;
  EXPECT_THAT(listed.out, AllOf(HasSubstr("0/200 QUADROTOR"),
                                HasSubstr("51/68 no heartbeat, sends RADIO_STATUS")));
}

TEST_F(SystemZero, IsCommandedOnlyWithForceWhichSkipsNoArmingCheck) {
  const test::Finished refused = run({"command", "arm", "--target", "0/200"});
  EXPECT_EQ(refused.status, 1);
  EXPECT_THAT(refused.err, HasSubstr("--force"));
  EXPECT_EQ(requests_to_arm, 0);

  EXPECT_THAT(run({"command", "arm", "--target", "0/200", "--force"}).err, HasSubstr("denied"));
  EXPECT_GT(requests_to_arm, 0);
  EXPECT_FALSE(was_told_to_skip_checks);
}

TEST_F(SystemZero, ForceLiftsNoOtherGuard) {
  EXPECT_THAT(run({"command", "reposition", "latitude=0", "longitude=0", "altitude=50", "--target",
                   "0/200", "--force"})
                  .err,
              HasSubstr("was not sent"));
}

TEST(DoctorOnRecordedDevices, JudgesMlrsByItsScaleAndCountsSatelliteReports) {
  SKIP_WITHOUT_SHARED();
  EXPECT_THAT(test::run_mavloom({"doctor", test::shared_path("cases/mlrs-doctor/edge.tlog")}).out,
              AllOf(HasSubstr("weak (-110 dBm"), Not(HasSubstr("good link"))));
  EXPECT_THAT(
      test::run_mavloom({"doctor", test::shared_path("cases/high-latency-log/satellite.tlog")}).out,
      testing::ContainsRegex("HIGH_LATENCY2 +- +0.2 "));
}

}  // namespace
}  // namespace mavloom::node
