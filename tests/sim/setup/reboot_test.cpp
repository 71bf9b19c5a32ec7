#include "mavloom/node/ground/reboot.hpp"

#include "mavloom/messages/system_time.hpp"
#include "mavloom/node/vehicle.hpp"
#include "sim/setup/on_the_bench.hpp"

namespace mavloom::sim {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

class Rebooting : public OnTheBench {};
INSTANTIATE_TEST_SUITE_P(, Rebooting, bench_settings(), testing::PrintToStringParamName());

TEST_P(Rebooting, RestartsTheClockEvenTwiceInARow) {
  loop.run_for(10s);
  for (int round = 0; round < 2; ++round) {
    const Instant begun = loop.now();
    const auto result = node::reboot(*ground, vehicle);
    ASSERT_TRUE(result) << result.message;
    EXPECT_LT(autopilot().seconds_since_boot(), to_seconds(loop.now() - begun));
  }
}

TEST_P(Rebooting, IsNotSentToAnArmedVehicle) {
  ASSERT_TRUE(arm());
  EXPECT_THAT(node::reboot(*ground, vehicle).message, HasSubstr("is armed"));
  EXPECT_EQ(at_aircraft.commands(msg::MavCmd::preflight_reboot_shutdown), 0);
}

// A board whose port goes away with it, and that never acks.
struct RebootingBoard : testing::TestWithParam<std::pair<const char*, const char*>> {
  void power_on() {
    air.emplace(loop);
    air->add_link(GetParam().first).value();
    board.emplace(
        *air, node::VehicleOptions{.heartbeat = {msg::MavType::quadrotor, msg::MavAutopilot::px4}});
    board->provide<msg::SystemTime>([this, boot = loop.now()] {
      return msg::SystemTime{0, static_cast<std::uint32_t>((loop.now() - boot) / 1ms)};
    });
    board->commands().handle(msg::MavCmd::preflight_reboot_shutdown,
                             [this](const service::CommandRequest& asked) {
                               ++commands;
                               obey(asked);
                             });
  }

  void go_down(const service::CommandRequest& asked) {
    unanswered.push_back(asked);
    down = loop.after(100ms, [this] {
      board.reset();
      air.reset();
    });
  }

  service::Outcome<node::Rebooted> reboot() {
    power_on();
    hub.add_link(GetParam().second).value();
    const auto found = ground.find_vehicle();
    return node::reboot(ground, found.value);
  }

  node::EventLoop loop = node::EventLoop::simulated();
  std::optional<node::Hub> air;
  std::optional<node::Vehicle> board;
  node::Hub hub{loop};
  node::Ground ground{hub};
  std::function<void(const service::CommandRequest&)> obey;
  std::vector<service::CommandRequest> unanswered;
  node::Subscription down;
  int commands = 0;
};

INSTANTIATE_TEST_SUITE_P(
    , RebootingBoard,
    testing::Values(std::pair("tcpin:127.0.0.1:5760", "tcp:127.0.0.1:5760"),
                    std::pair("udpout:127.0.0.1:14550", "udpin:127.0.0.1:14550"),
                    std::pair("serial:/dev/ttyACM0:115200", "serial:/dev/ttyACM0:115200")));

TEST_P(RebootingBoard, IsSentOneCommandAndAwaited) {
  node::Subscription up;
  obey = [&](const auto& asked) {
    go_down(asked);
    up = loop.after(25s, [this] { power_on(); });
  };
  const auto result = reboot();
  ASSERT_TRUE(result) << result.message;
  EXPECT_GT(result.value.took, 25s);
  EXPECT_EQ(commands, 1);
}

TEST_P(RebootingBoard, NeverComesBack) {
  obey = [this](const auto& asked) { go_down(asked); };
  const auto result = reboot();
  EXPECT_EQ(result.status, service::Status::unconfirmed);
  EXPECT_THAT(result.message, HasSubstr("has not come back in 60 s"));
}

TEST_P(RebootingBoard, AcceptsAndRunsOn) {
  obey = [](const service::CommandRequest& asked) { asked.accept(); };
  EXPECT_THAT(reboot().message, HasSubstr("accepted the reboot, but its boot clock runs on"));
  EXPECT_EQ(commands, 1);
}

}  // namespace
}  // namespace mavloom::sim
