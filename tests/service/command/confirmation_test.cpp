#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "mavloom/messages/command_int.hpp"
#include "mavloom/messages/command_long.hpp"
#include "mavloom/messages/global_position_int.hpp"
#include "mavloom/messages/home_position.hpp"
#include "mavloom/messages/param_request_read.hpp"
#include "mavloom/messages/param_value.hpp"
#include "mavloom/messages/statustext.hpp"
#include "mavloom/service/command/client.hpp"
#include "mavloom/service/command/control.hpp"
#include "mavloom/service/command/server.hpp"
#include "mavloom/service/discovery/server.hpp"
#include "service/support/virtual_link.hpp"

namespace mavloom::service {
namespace {

using namespace std::chrono_literals;
using msg::MavCmd;
using msg::MavResult;
using test::VirtualLink;
using testing::HasSubstr;

constexpr msg::Heartbeat px4_holding{msg::MavType::quadrotor, msg::MavAutopilot::px4,
                                     msg::MavModeFlag::safety_armed, 0x03040000};
constexpr msg::Heartbeat copter_guided{msg::MavType::quadrotor, msg::MavAutopilot::ardupilotmega,
                                       msg::MavModeFlag::safety_armed, 4, msg::MavState::active};
constexpr Command go_north{MavCmd::do_reposition, {-1, 0, 0, 0, 47.398, 8.5456, 20}};

// A vehicle that streams only heartbeats, and accepts every command without doing anything.
struct AcceptingVehicle {
  explicit AcceptingVehicle(const msg::Heartbeat& heartbeat,
                            const test::Conditions& conditions = {})
      : link(conditions), beats(link.vehicle(), heartbeat) {
    server.provide(msg::HomePosition::message_spec.id,
                   [] { return msg::HomePosition{473977000, 85456000, 489'000}; });
    server.provide(msg::GlobalPositionInt::message_spec.id, [this] {
      return msg::GlobalPositionInt{0, 473977000, 85456000, 489'000 + height_mm, height_mm};
    });
    server.handle_others([this](const CommandRequest& request) {
      taken.push_back(request.command());
      request.answer(answer ? answer(request.command()) : MavResult::accepted);
    });
  }

  Outcome<msg::CommandAck> send(const Command& command, CommandOptions options = {}) {
    return link.await<msg::CommandAck>([&](auto done) { client.send(command, done, options); });
  }
  Outcome<FlightMode> set_mode(std::string_view name) {
    server.handle(MavCmd::do_set_mode, [this](const CommandRequest& request) {
      msg::Heartbeat changed = beats.heartbeat();
      changed.custom_mode = static_cast<std::uint32_t>(request.command().params[1]);
      request.accept();
      beats.set(changed);
    });
    const ControlClient control(link.ground(), {VirtualLink::to_vehicle, beats.heartbeat()});
    return link.await<FlightMode>([&](auto done) { control.set_mode(name, done); });
  }
  void say(msg::MavSeverity severity, std::string_view text) {
    link.vehicle().send(Channel::any, msg::Statustext{severity, text});
  }
  void answer_with_banner(const std::string& banner) {
    server.handle(MavCmd::do_send_banner, [this, banner](const CommandRequest& request) {
      request.accept();
      say(msg::MavSeverity::info, banner);
    });
  }

  VirtualLink link;
  HeartbeatSender beats;
  CommandServer server{link.vehicle()};
  CommandClient client{link.ground(), VirtualLink::to_vehicle};
  std::function<MavResult(const Command&)> answer;
  std::vector<Command> taken;
  std::int32_t height_mm = 0;
};

TEST(CommandedHeight, IsConvertedByAClientThatKnowsOnlyThePeerOnAnyLink) {
  int completed = 0;
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    AcceptingVehicle px4(px4_holding, test::harsh(seed));
    completed += px4.send(go_north) ? 1 : 0;
    Command mirrored = go_north;
    mirrored.params[4] = -mirrored.params[4];
    ASSERT_EQ(px4.send(mirrored).status, Status::failed) << seed;
    for (const Command& command : px4.taken) {
      if (command.id != MavCmd::do_reposition) continue;
      ASSERT_EQ(command.params[4], 47.398) << seed;
      ASSERT_EQ(command.params[6], 509) << seed;
    }
  }
  EXPECT_GE(completed, 190);
}

TEST(CommandedHeight, IsRefusedOnlyIfNeitherRequestBringsHome) {
  AcceptingVehicle px4(px4_holding);
  px4.server.provide(msg::HomePosition::message_spec.id, {});
  px4.server.handle(MavCmd::request_message, [](auto& asked) { asked.answer(MavResult::denied); });
  px4.server.handle(MavCmd::get_home_position,
                    [](auto& asked) { asked.answer(MavResult::failed); });
  EXPECT_EQ(px4.send(go_north).cause, FailureKind::not_found);
  EXPECT_TRUE(px4.taken.empty());

  px4.server.handle(MavCmd::get_home_position, [&](const CommandRequest& request) {
    request.accept();
    px4.link.vehicle().send(Channel::any, msg::HomePosition{473977000, 85456000, 100'000});
  });
  EXPECT_TRUE(px4.send(go_north));
  EXPECT_EQ(px4.taken.at(0).params[6], 120);
}

TEST(CommandedHeight, KeepsItsMeaningForFirmwareThatTakesOnlyCommandLong) {
  AcceptingVehicle copter(copter_guided);
  copter.answer = [](const Command& command) {
    return command.frame ? MavResult::unsupported : MavResult::accepted;
  };
  EXPECT_TRUE(copter.send({MavCmd::do_set_home, {0, 0, 0, 0, 47.398, 8.5456, 5}}));
  EXPECT_EQ(copter.taken.back().params[6], 494);
  EXPECT_TRUE(copter.send(
      {MavCmd::do_set_roi_location, {0, 0, 0, 0, 47.398, 8.5456, 494}, msg::MavFrame::global}));
  EXPECT_EQ(copter.taken.back().params[6], 5);
  EXPECT_EQ(copter.send(go_north).cause, FailureKind::unsupported);
  EXPECT_TRUE(copter.taken.back().frame);
}

TEST(CommandOrder, ALaterCommandDoesNotOvertakeOneThatIsBeingPrepared) {
  AcceptingVehicle px4(px4_holding);
  px4.client.send(go_north, {});
  ControlClient(px4.link.ground(), {VirtualLink::to_vehicle, px4_holding}).set_mode(0x05040000, {});
  EXPECT_TRUE(px4.send({MavCmd::nav_land}));
  std::vector<MavCmd> ids(px4.taken.size());
  std::ranges::transform(px4.taken, ids.begin(), &Command::id);
  EXPECT_THAT(ids,
              testing::ElementsAre(MavCmd::do_reposition, MavCmd::do_set_mode, MavCmd::nav_land));
}

TEST(AcceptedTakeoff, IsConfirmedOnlyByAClimb) {
  const Command takeoff = Command::of(MavCmd::nav_takeoff, {10});
  AcceptingVehicle copter(copter_guided);
  const auto grounded = copter.send(takeoff);
  EXPECT_EQ(grounded.status, Status::unconfirmed);
  EXPECT_THAT(grounded.message, HasSubstr("no climb in 20 s"));

  std::optional<Completion> verdict;
  copter.client.send(takeoff, {[&](const Completion& end) { verdict = end; }});
  copter.link.run_for(8s);
  EXPECT_FALSE(verdict);
  copter.height_mm = 1500;
  copter.link.run_for(3s);
  EXPECT_TRUE(verdict.value());

  copter.height_mm = 30'000;
  EXPECT_THAT(copter.send(takeoff).message, HasSubstr("was already 30 m above home"));
}

TEST(AcceptedTakeoff, ReachesAQuadplaneThatClaimsACoptersType) {
  AcceptingVehicle quadplane(copter_guided);
  quadplane.answer = [&](const Command& command) {
    if (command.frame) return MavResult::denied;
    quadplane.height_mm = static_cast<std::int32_t>(command.params[6] * 1000);
    return MavResult::accepted;
  };
  EXPECT_TRUE(quadplane.send(Command::of(MavCmd::nav_takeoff, {10})));
  EXPECT_EQ(quadplane.height_mm, 10'000);
}

TEST(AcceptedTakeoff, OnADisarmedPx4NeedsForceAndIsThenSaidToBeWaiting) {
  AcceptingVehicle px4({msg::MavType::quadrotor, msg::MavAutopilot::px4, {}, 0x02040000});
  EXPECT_THAT(px4.send(Command::of(MavCmd::nav_takeoff, {10})).message, HasSubstr("arm it first"));
  EXPECT_TRUE(px4.taken.empty());
  const auto outcome = px4.send(Command::of(MavCmd::nav_takeoff, {10}), {.force = true});
  EXPECT_EQ(outcome.status, Status::unconfirmed);
  EXPECT_THAT(outcome.message, HasSubstr("will take off as soon as it is armed"));
}

TEST(AcceptedReposition, FailsWhereTheStateShowsThatItIsIgnored) {
  msg::Heartbeat disarmed = px4_holding;
  disarmed.base_mode = {};
  msg::Heartbeat by_sticks = px4_holding;
  by_sticks.custom_mode = 0x00030000;
  msg::Heartbeat landed = copter_guided;
  landed.system_status = msg::MavState::standby;
  for (const auto& [heartbeat, reason] : {std::pair(disarmed, "is disarmed"),
                                          {by_sticks, "is in mode POSITION"},
                                          {landed, "is on the ground"}}) {
    const auto outcome = AcceptingVehicle(heartbeat).send(go_north);
    EXPECT_EQ(outcome.status, Status::failed);
    EXPECT_THAT(outcome.message, HasSubstr(reason));
  }
}

TEST(AcceptedReposition, FailsOnPx4sWordsEvenIfTheyComeFirst) {
  AcceptingVehicle px4(px4_holding);
  px4.answer = [&](const Command&) {
    px4.say(msg::MavSeverity::critical, "Reposition is outside geofence\t");
    return MavResult::accepted;
  };
  EXPECT_THAT(px4.send(go_north).message, HasSubstr("but the target is outside its geofence"));
}

TEST(RefusedCommand, QuotesTheVehicle) {
  AcceptingVehicle copter(copter_guided);
  copter.answer = [&](const Command&) {
    copter.say(msg::MavSeverity::warning, "Gripper not enabled");
    return MavResult::failed;
  };
  EXPECT_THAT(copter.send({MavCmd::do_gripper, {1, 1}}).message,
              HasSubstr("failed; it said \"Gripper not enabled\""));
}

TEST(RefusedCommand, ThatArduPilotLeavesUnexplainedIsExplainedByItsState) {
  msg::Heartbeat stabilizing = copter_guided;
  stabilizing.custom_mode = 0;
  AcceptingVehicle copter(stabilizing);
  copter.answer = [](const Command&) { return MavResult::failed; };
  EXPECT_THAT(copter.send(Command::of(MavCmd::nav_takeoff, {10})).message,
              HasSubstr("it is in mode STABILIZE, and takes off in GUIDED"));
  EXPECT_THAT(copter.send(go_north).message, HasSubstr("only if the second value is 1"));
}

TEST(RefusedCommand, ToLandAnArduPlaneSaysWhatToType) {
  msg::Heartbeat quadplane = copter_guided;
  quadplane.type = msg::MavType::fixed_wing;
  AcceptingVehicle plane(quadplane);
  plane.answer = [](const Command&) { return MavResult::unsupported; };
  EXPECT_THAT(plane.send(Command::of(MavCmd::nav_land)).message, HasSubstr("mode qland"));
}

TEST(RoundedValue, OfACommandIsNotSent) {
  AcceptingVehicle copter(copter_guided);
  EXPECT_THAT(copter.send(Command::of(MavCmd::user_1, {16'777'217})).message,
              HasSubstr("16777217 in parameter 1 would be rounded"));
  EXPECT_THAT(
      copter.send(Command::of(MavCmd::user_1, {0, 0, 0, 0, 0.4, 1}, msg::MavFrame::global)).message,
      HasSubstr("0.4 in parameter 5 would be rounded"));
  EXPECT_TRUE(copter.taken.empty());
}

TEST(UnrepeatableCommand, IsSentOnceAndUnconfirmedIfItsAckIsLost) {
  for (const Command& command :
       {Command{MavCmd::condition_yaw, {90, 0, 1, 1}}, Command{MavCmd::do_digicam_control},
        Command{MavCmd::do_gripper}, Command{MavCmd::preflight_reboot_shutdown, {1}},
        Command{MavCmd{31999}}}) {
    AcceptingVehicle copter(copter_guided);
    copter.link.filter = [](wire::Frame frame) { return !frame.is<msg::CommandAck>(); };
    EXPECT_EQ(copter.send(command).status, Status::unconfirmed);
    EXPECT_EQ(copter.taken.size(), 1);
    EXPECT_FALSE(copter.send(command, {.max_tries = 3}));
    EXPECT_EQ(copter.taken.size(), 4);
  }
}

TEST(UnrepeatableCommand, WaitsForItsAckOnASlowLink) {
  AcceptingVehicle copter(copter_guided, {.round_trip = 5s});
  EXPECT_TRUE(copter.send({MavCmd::do_gripper, {1, 1}}));
  EXPECT_EQ(copter.taken.size(), 1);
}

TEST(UnaddressedAck, ConfirmsNothingIfAnotherContradictsIt) {
  using Results = std::vector<MavResult>;
  for (const auto& [results, status] :
       {std::pair(Results{MavResult::accepted}, Status::confirmed),
        {{MavResult::accepted, MavResult::accepted}, Status::confirmed},
        {{MavResult::denied}, Status::failed},
        {{MavResult::accepted, MavResult::denied}, Status::unconfirmed},
        {{MavResult::in_progress, MavResult::denied}, Status::unconfirmed},
        {{MavResult::denied, MavResult::in_progress}, Status::unconfirmed},
        {{MavResult::denied, MavResult::accepted}, Status::unconfirmed}}) {
    VirtualLink link;
    std::optional<Completion> verdict;
    CommandClient(link.ground(), VirtualLink::to_vehicle)
        .send({MavCmd::do_set_servo, {9, 1500}}, {[&](const Completion& end) { verdict = end; }});
    for (const MavResult result : results) {
      link.run_for(200ms);
      link.vehicle().send(Channel::any, msg::CommandAck{MavCmd::do_set_servo, result});
    }
    link.run_for(5s);
    EXPECT_EQ(verdict.value().status, status);
  }
}

TEST(UnaddressedAck, IsHeldLongerBesideAnotherStation) {
  VirtualLink link;
  link.ground().note_other_station();
  std::optional<Completion> verdict;
  CommandClient(link.ground(), VirtualLink::to_vehicle)
      .send({MavCmd::do_set_servo, {9, 1500}}, {[&](const Completion& end) { verdict = end; }});
  link.run_for(100ms);
  for (const MavResult result : {MavResult::accepted, MavResult::denied}) {
    link.vehicle().send(Channel::any, msg::CommandAck{MavCmd::do_set_servo, result});
    link.run_for(2500ms);
  }
  EXPECT_EQ(verdict.value().status, Status::unconfirmed);
}

TEST(StaleHeartbeat, ThatArrivesAfterTheAckDoesNotConfirmAMode) {
  VirtualLink link;
  msg::Heartbeat beat = copter_guided;
  std::vector<wire::FrameBuffer> held;
  link.filter = [&](wire::Frame frame) {
    if (frame.source().system == 1) held.emplace_back(frame);
    return false;
  };
  link.vehicle().send(Channel::any, beat);
  link.vehicle().send(Channel::any,
                      msg::CommandAck{MavCmd::do_set_mode, MavResult::accepted, 0, 0, 255, 190});
  link.filter = {};

  std::optional<Completion> verdict;
  ControlClient(link.ground(), {VirtualLink::to_vehicle, beat})
      .set_mode(beat.custom_mode, {[&](const Completion& end) { verdict = end; }});
  link.run_for(50ms);
  link.ground().receive(held.at(1).frame(), VirtualLink::to_vehicle.channel);
  link.ground().receive(held.at(0).frame(), VirtualLink::to_vehicle.channel);
  beat.custom_mode = 9;
  const HeartbeatSender beats(link.vehicle(), beat);
  link.run_for(10s);
  EXPECT_THAT(verdict.value().message, HasSubstr("in mode LAND"));
}

msg::Heartbeat ardupilot_of_type(msg::MavType type) {
  return {type, msg::MavAutopilot::ardupilotmega};
}

TEST(NamedMode, TakesItsTableFromTheBannerAndNotFromTheType) {
  for (const msg::MavType type :
       {msg::MavType::vtol_tailsitter_duorotor, msg::MavType::quadrotor}) {
    for (const auto& [banner, number] :
         {std::pair("ArduCopter V4.5.7 (2a3dc4b7)", 6U), {"ArduPlane V4.5.7 (2a3dc4b7)", 11U}}) {
      AcceptingVehicle vehicle(ardupilot_of_type(type));
      vehicle.answer_with_banner(banner);
      EXPECT_EQ(vehicle.set_mode("rtl").value.name, "RTL");
      EXPECT_EQ(vehicle.beats.heartbeat().custom_mode, number);
    }
  }
}

TEST(NamedMode, OfABicopterWithoutABannerIsToldByItsParametersOrRefused) {
  AcceptingVehicle bicopter(ardupilot_of_type(msg::MavType::vtol_tailsitter_duorotor));
  EXPECT_EQ(bicopter.set_mode("rtl").cause, FailureKind::not_found);
  EXPECT_EQ(bicopter.beats.heartbeat().custom_mode, 0);
  EXPECT_EQ(bicopter.set_mode("5").value.name, "5");

  const test::Script parameters(
      bicopter.link.vehicle(), ids_of<msg::ParamRequestRead>(), [&](wire::Frame frame, auto from) {
        const auto name = frame.as<msg::ParamRequestRead>()->param_id;
        bicopter.link.vehicle().send(
            from.channel, msg::ParamValue{name, name.view() == "FRAME_CLASS" ? 10 : NAN});
      });
  EXPECT_EQ(bicopter.set_mode("rtl").value.custom_mode, 6);
}

TEST(NamedMode, OfAQuadrotorWithoutABannerIsACopters) {
  AcceptingVehicle copter(copter_guided);
  EXPECT_EQ(copter.set_mode("rtl").value.custom_mode, 6);
  EXPECT_EQ(copter.set_mode("qloiter").cause, FailureKind::bad_request);
}

}  // namespace
}  // namespace mavloom::service
