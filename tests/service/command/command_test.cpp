#include <gmock/gmock.h>

#include <cmath>

#include "mavloom/messages/command_int.hpp"
#include "mavloom/messages/command_long.hpp"
#include "mavloom/messages/statustext.hpp"
#include "mavloom/service/command/client.hpp"
#include "mavloom/service/command/control.hpp"
#include "mavloom/service/discovery/server.hpp"
#include "service/support/virtual_link.hpp"

namespace mavloom::service {
namespace {

using namespace std::chrono_literals;
using msg::MavCmd;
using msg::MavResult;
using test::VirtualLink;
using testing::HasSubstr;

struct CommandRig {
  explicit CommandRig(const test::Conditions& conditions = {}) : link(conditions) {}

  Outcome<msg::CommandAck> send(const Command& command, CommandOptions options = {}) {
    return link.await<msg::CommandAck>([&](auto done) { client.send(command, done, options); });
  }
  void keep_requests() {
    server.handle_others([this](const CommandRequest& request) { kept.push_back(request); });
  }
  void lose_acks(int count) {
    link.filter = [count](wire::Frame frame) mutable {
      return !frame.is<msg::CommandAck>() || count-- <= 0;
    };
  }

  VirtualLink link;
  CommandServer server{link.vehicle()};
  CommandClient client{link.ground(), VirtualLink::to_vehicle};
  std::vector<CommandRequest> kept;
};
struct CommandTest : testing::Test, CommandRig {};

TEST_F(CommandTest, APositionSurvivesCommandInt) {
  const HeartbeatSender beats(link.vehicle(), {msg::MavType::quadrotor});
  Command seen;
  server.handle(MavCmd::do_reposition, [&](const CommandRequest& request) {
    seen = request.command();
    request.accept();
  });
  const Command go{
      MavCmd::do_reposition, {-1, 0, 0, 0.1, -35.3632621, 149.1652374, 20}, msg::MavFrame::global};
  EXPECT_TRUE(send(go));
  EXPECT_EQ(seen.params, go.params);

  test::Inbox<msg::CommandInt> sent(link.vehicle());
  EXPECT_TRUE(send({MavCmd::do_reposition, {0, 0, 0, 0, 1.5, NAN}, msg::MavFrame::local_ned}));
  EXPECT_EQ(sent.messages.at(0).x, 15000);
  EXPECT_EQ(sent.messages.at(0).y, INT32_MAX);
  EXPECT_TRUE(std::isnan(seen.params[5]));
  EXPECT_EQ(send({MavCmd::do_reposition, {0, 0, 0, 0, 500}, msg::MavFrame::global}).cause,
            FailureKind::bad_request);
}

TEST_F(CommandTest, RetriesRaiseConfirmationAndSilenceIsUnconfirmed) {
  test::Inbox<msg::CommandLong> sent(link.vehicle());
  lose_acks(100);
  EXPECT_EQ(send({MavCmd::nav_land}, {.max_tries = 3}).status, Status::unconfirmed);
  ASSERT_EQ(sent.messages.size(), 3);
  EXPECT_EQ(sent.messages[2].confirmation, 2);
}

TEST_F(CommandTest, RefusalsNameTheirCause) {
  EXPECT_EQ(send({MavCmd{31999}}).message, "1/1 refused 31999: unsupported");
  server.handle(MavCmd::nav_land, [](const CommandRequest& /*dropped*/) {});
  EXPECT_EQ(send({MavCmd::nav_land}).status, Status::failed);
  lose_acks(1);
  EXPECT_EQ(send({MavCmd::nav_land}).status, Status::unconfirmed);
}

TEST_F(CommandTest, ALongCommandRunsOnceAndOutlastsPatience) {
  keep_requests();
  lose_acks(2);
  std::optional<Completion> verdict;
  Progress progress;
  client.send({MavCmd::preflight_calibration}, {[&](const Completion& end) { verdict = end; },
                                                [&](Progress step) { progress = step; }});
  link.run_for(1min);
  ASSERT_EQ(kept.size(), 1);
  kept[0].report_progress(40);

  const CommandClient other(link.add_station({254, 190}), VirtualLink::to_vehicle);
  const auto second = link.await<msg::CommandAck>(
      [&](auto done) { other.send({MavCmd::preflight_calibration}, done); });
  EXPECT_EQ(second.cause, FailureKind::busy);
  EXPECT_EQ(progress.done, 40);
  EXPECT_FALSE(verdict);

  kept[0].accept();
  link.run_for(1s);
  EXPECT_TRUE(verdict.value());
}

TEST_F(CommandTest, ARejectedRepeatDoesNotHideTheFirstTrysEnd) {
  int heard = 0;
  VirtualLink bare;
  const test::Script vehicle(bare.vehicle(), ids_of<msg::CommandLong>(), [&](auto, auto from) {
    if (++heard < 2) return;
    for (const auto result : {MavResult::temporarily_rejected, MavResult::accepted}) {
      bare.vehicle().send(from.channel, msg::CommandAck{MavCmd::nav_land, result});
    }
  });
  EXPECT_TRUE(bare.await<msg::CommandAck>([&](auto done) {
    CommandClient(bare.ground(), VirtualLink::to_vehicle).send({MavCmd::nav_land}, done);
  }));
}

TEST_F(CommandTest, CancellingIsConfirmedOnlyByTheVehicle) {
  keep_requests();
  for (const bool obeys : {true, false}) {
    const auto outcome = link.await<msg::CommandAck>([&](auto done) {
      Operation operation = client.send({MavCmd::preflight_calibration}, done);
      link.run_for(5s);
      if (obeys) kept.back().on_cancel([](auto& request) { request.answer(MavResult::cancelled); });
      operation.cancel();
    });
    EXPECT_EQ(outcome.cause, FailureKind::cancelled);
    EXPECT_EQ(outcome.status, obeys ? Status::failed : Status::unconfirmed);
  }
}

TEST_F(CommandTest, TheFormChangesOnRequest) {
  server.handle_others([](const CommandRequest& request) {
    request.answer(request.command().frame ? MavResult::accepted : MavResult::command_int_only);
  });
  EXPECT_TRUE(send({MavCmd::do_set_servo, {9, 1500}}));
  EXPECT_THAT(send({MavCmd::nav_land_local}).message, HasSubstr("command int only"));
}

TEST(CommandSeeds, AnAckIsNeverTakenForAnotherCommands) {
  int completed = 0;
  for (std::uint64_t seed = 0; seed < 2000; ++seed) {
    CommandRig rig(seed < 1000 ? test::harsh(seed) : test::quarter_lost(seed));
    bool ran = false;
    rig.server.handle_others([&](const CommandRequest& request) {
      const bool is_good = request.command().params[0] == 1;
      ran = ran || is_good;
      request.answer(is_good ? MavResult::accepted : MavResult::denied);
    });
    const auto good = rig.send({MavCmd::do_set_servo, {1}});
    ASSERT_TRUE(good ? ran : good.status == Status::unconfirmed) << seed;
    ASSERT_FALSE(rig.send({MavCmd::do_set_servo, {2}})) << seed;
    completed += seed >= 1000 && good ? 1 : 0;
  }
  EXPECT_GE(completed, 990);
  testing::Test::RecordProperty("completed", completed);
}

TEST(CommandNames, AreFoundAsPeopleTypeThem) {
  for (const char* name : {"22", "MAV_CMD_NAV_TAKEOFF", "nav_takeoff", "takeoff"}) {
    EXPECT_EQ(find_command(name), MavCmd::nav_takeoff) << name;
  }
  EXPECT_EQ(find_command("set-servo"), MavCmd::do_set_servo);
  EXPECT_FALSE(find_command("65536"));
}

constexpr msg::Heartbeat copter_beat{msg::MavType::quadrotor, msg::MavAutopilot::ardupilotmega};
constexpr msg::Heartbeat px4_beat{msg::MavType::quadrotor, msg::MavAutopilot::px4};

TEST(FlightModes, DependOnAutopilotAndAirframe) {
  const msg::Heartbeat plane{msg::MavType::vtol_tiltrotor, msg::MavAutopilot::ardupilotmega};
  EXPECT_EQ(find_flight_mode(copter_beat, "AltHold"), 2);
  EXPECT_EQ(find_flight_mode(copter_beat, "rtl"), 6);
  EXPECT_EQ(find_flight_mode(plane, "rtl"), 11);
  EXPECT_EQ(find_flight_mode(plane, "fbwa"), 5);
  EXPECT_EQ(find_flight_mode(px4_beat, "rtl"), 0x05040000);
  EXPECT_FALSE(
      find_flight_mode({msg::MavType::vtol_tailsitter_duorotor, copter_beat.autopilot}, "rtl"));
  EXPECT_EQ(flight_mode_name(copter_beat), "STABILIZE");
}

struct ControlTest : CommandTest {
  Outcome<msg::Heartbeat> arm() {
    return link.await<msg::Heartbeat>([&](auto done) { control.arm(done); });
  }

  std::optional<HeartbeatSender> beats{std::in_place, link.vehicle(), px4_beat};
  ControlClient control{link.ground(), {VirtualLink::to_vehicle, px4_beat}};
};

TEST_F(ControlTest, AnAckAloneIsNoSuccess) {
  server.handle_others([](const CommandRequest& request) { request.accept(); });
  EXPECT_EQ(arm().cause, FailureKind::mismatch);
  beats.reset();
  EXPECT_EQ(arm().status, Status::unconfirmed);
}

TEST_F(ControlTest, TheHeartbeatConfirmsWithoutAnAck) {
  server.handle_others([&](const CommandRequest& request) {
    beats->set({.base_mode = msg::MavModeFlag::safety_armed});
    request.accept();
  });
  lose_acks(100);
  EXPECT_TRUE(arm());
}

TEST_F(ControlTest, ARefusalQuotesTheVehicle) {
  server.handle_others([&](const CommandRequest& request) {
    request.answer(MavResult::failed);
    link.vehicle().send(Channel::any, msg::Statustext{msg::MavSeverity::critical, "Arm: no GPS"});
  });
  EXPECT_THAT(arm().message, HasSubstr("failed; it said \"Arm: no GPS\""));
}

TEST_F(ControlTest, Px4GetsMainAndSubMode) {
  server.handle(MavCmd::do_set_mode, [&](const CommandRequest& request) {
    const auto& params = request.command().params;
    beats->set(
        {.custom_mode = static_cast<std::uint32_t>(params[1] * 0x10000 + params[2] * 0x1000000)});
    request.accept();
  });
  EXPECT_TRUE(link.await<msg::Heartbeat>([&](auto done) { control.set_mode(0x05040000, done); }));
}

}  // namespace
}  // namespace mavloom::service
