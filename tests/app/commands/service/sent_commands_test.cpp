// What `mavloom command` puts on the link, as each autopilot would read it.

#include <gmock/gmock.h>

#include <cmath>
#include <string>
#include <thread>
#include <vector>

#include "mavloom/messages/command_ack.hpp"
#include "mavloom/messages/command_int.hpp"
#include "mavloom/messages/command_long.hpp"
#include "mavloom/messages/global_position_int.hpp"
#include "mavloom/messages/heartbeat.hpp"
#include "mavloom/messages/home_position.hpp"
#include "mavloom/messages/statustext.hpp"
#include "mavloom/messages/timesync.hpp"
#include "mavloom/node/hub.hpp"
#include "support/program.hpp"

namespace mavloom::node {
namespace {

using msg::MavCmd;

// It hovers 10 m above a home at 489 m, and accepts every command but a relative turn, whose ack is
// lost. What it got is read after `run`.
class HoveringAutopilot {
 public:
  explicit HoveringAutopilot(msg::MavAutopilot autopilot,
                             msg::MavType type = msg::MavType::quadrotor)
      : heartbeat_{type, autopilot, msg::MavModeFlag::safety_armed,
                   autopilot == msg::MavAutopilot::px4 ? px4_hold : copter_guided,
                   msg::MavState::active} {}

  std::string link() const { return "udpout:127.0.0.1:" + std::to_string(port_); }

  test::Finished run(const std::vector<std::string>& words) {
    std::vector<std::string> arguments{"command", "--link",    link(), "--target",
                                       "1",       "--timeout", "3"};
    arguments.insert(arguments.end(), words.begin(), words.end());
    std::thread thread([this] { loop_.run(); });
    test::Finished finished = test::run_mavloom(arguments);
    loop_.stop();
    thread.join();
    return finished;
  }

  std::vector<msg::CommandInt> ints;
  std::vector<msg::CommandLong> longs;

 private:
  static constexpr std::uint32_t px4_hold = 0x03040000;
  static constexpr std::uint32_t copter_guided = 4;

  void stream() {
    sender_.send(heartbeat_);
    sender_.send(msg::HomePosition{473977000, 85456000, 489'000});
    sender_.send(msg::GlobalPositionInt{0, 473977000, 85456000, 499'000, 10'000});
  }

  void take(wire::Frame frame) {
    if (const auto sync = frame.as<msg::Timesync>()) sender_.send(msg::Timesync{1, sync->ts1});
    if (const auto command = frame.as<msg::CommandInt>()) {
      ints.push_back(*command);
      accept(command->command, frame.source());
    }
    const auto command = frame.as<msg::CommandLong>();
    if (!command) return;
    const MavCmd id = command->command;
    if (id == MavCmd::do_send_banner) {
      sender_.send(msg::Statustext{msg::MavSeverity::info, "ArduCopter V4.5.7 (2a3dc4b7)"});
    } else if (id != MavCmd::request_message) {
      longs.push_back(*command);
    }
    if (id == MavCmd::do_set_mode)
      heartbeat_.custom_mode = static_cast<std::uint32_t>(command->param2);
    if (id != MavCmd::condition_yaw) accept(id, frame.source());
  }

  void accept(MavCmd id, wire::Address station) {
    sender_.send(msg::CommandAck{.command = id,
                                 .target_system = static_cast<std::uint8_t>(station.system),
                                 .target_component = station.component});
  }

  msg::Heartbeat heartbeat_;
  EventLoop loop_;
  Hub hub_{loop_};
  std::uint16_t port_ =
      hub_.statistics(hub_.add_link("udpin:127.0.0.1:0").value()).value().local_port;
  Component sender_ =
      hub_.attach({1, 1}, [this](wire::Frame frame, const Crossing&) { take(frame); });
  Subscription streaming_ = loop_.every(std::chrono::milliseconds(50), [this] { stream(); });
};

TEST(SentCommand, Px4GetsAHeightAboveHomeAsOneAboveTheSea) {
  HoveringAutopilot px4(msg::MavAutopilot::px4);
  const test::Finished sent = px4.run({"reposition", "-1", "1", "0", "nan", "47.3980", "8.5460",
                                       "20", "--frame", "global_relative_alt"});
  EXPECT_EQ(sent.status, 0) << sent.err;
  ASSERT_EQ(px4.ints.size(), 1U);
  EXPECT_EQ(px4.ints[0].x, 473980000);
  EXPECT_EQ(px4.ints[0].z, 509);
}

TEST(SentCommand, ABareSetHomeMovesNoHome) {
  HoveringAutopilot px4(msg::MavAutopilot::px4);
  EXPECT_EQ(px4.run({"set_home"}).status, 2);
  EXPECT_TRUE(px4.ints.empty() && px4.longs.empty());
}

TEST(SentCommand, ATakeoffsOnlyValueIsItsHeightAndNoClimbIsNoSuccess) {
  HoveringAutopilot px4(msg::MavAutopilot::px4);
  EXPECT_EQ(px4.run({"takeoff", "30"}).status, 1);
  ASSERT_EQ(px4.ints.size(), 1U);
  EXPECT_TRUE(std::isnan(px4.ints[0].param1));
  EXPECT_EQ(px4.ints[0].z, 519);
}

TEST(SentCommand, ALostMinusSignOrATargetUnderTheGroundGoesNowhere) {
  HoveringAutopilot copter(msg::MavAutopilot::ardupilotmega);
  EXPECT_EQ(copter.run({"reposition", "-1", "1", "0", "nan", "-47.398", "8.546", "20"}).status, 1);
  EXPECT_EQ(copter.run({"reposition", "-1", "1", "0", "nan", "47.398", "8.546", "-554"}).status, 1);
  EXPECT_TRUE(copter.ints.empty() && copter.longs.empty());
}

TEST(SentCommand, ABicopterReturnsByACoptersModeNumber) {
  HoveringAutopilot bicopter(msg::MavAutopilot::ardupilotmega,
                             msg::MavType::vtol_tailsitter_duorotor);
  EXPECT_EQ(bicopter.run({"mode", "rtl"}).out, "RTL\n");
  EXPECT_EQ(bicopter.longs.at(0).param2, 6);
}

TEST(SentCommand, AnActuatorsFractionsAreScaled) {
  HoveringAutopilot px4(msg::MavAutopilot::px4);
  px4.run({"set_actuator", "0", "0", "0", "0", "0.4", "-0.6", "0", "--frame", "global"});
  EXPECT_EQ(px4.ints.at(0).x, 4'000'000);
  EXPECT_EQ(px4.ints.at(0).y, -6'000'000);
}

TEST(SentCommand, ARelativeTurnWhoseAckIsLostIsNotRepeated) {
  HoveringAutopilot copter(msg::MavAutopilot::ardupilotmega);
  const test::Finished sent = copter.run({"condition_yaw", "90", "0", "1", "1"});
  EXPECT_THAT(sent.err, testing::HasSubstr("unconfirmed"));
  EXPECT_EQ(copter.longs.size(), 1U);
}

}  // namespace
}  // namespace mavloom::node
