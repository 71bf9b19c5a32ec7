// Another station's frames through a group, one at a time. The vehicle is played by hand.

#include "mavloom/messages/command_ack.hpp"
#include "mavloom/messages/file_transfer_protocol.hpp"
#include "mavloom/messages/gps_rtcm_data.hpp"
#include "mavloom/messages/manual_control.hpp"
#include "mavloom/messages/param_request_read.hpp"
#include "mavloom/messages/param_set.hpp"
#include "mavloom/messages/param_value.hpp"
#include "mavloom/messages/set_mode.hpp"
#include "mavloom/messages/set_position_target_global_int.hpp"
#include "mavloom/messages/timesync.hpp"
#include "node/bench.hpp"
#include "support/tlog_builder.hpp"

namespace mavloom::test {
namespace {

// The parameter: whether the links come from separate ports, each with its own sequence counter.
class GroupUplink : public HubBench, public testing::WithParamInterface<bool> {
 protected:
  static constexpr link::Way up = link::Way::outbound;
  static constexpr link::Way down = link::Way::inbound;
  static constexpr float guided = 4;
  static constexpr float loiter = 5;
  static constexpr float rtl = 6;

  GroupUplink() {
    for (FarEnd* end : {&first, &second}) {
      end->probe.on_receive = [this, end](auto&, wire::Bytes bytes) {
        wire::Parser parser(wire::builtin_messages());
        parser.feed(bytes, [&](wire::Frame frame) { obey(frame, *end); });
      };
    }
  }

  // Datagrams, so that a cut loses them.
  FarEnd& member(const std::string& name) {
    const std::string address = "127.0.0.1:" + std::to_string(ports[name] = 7000 + ports.size());
    open(hub, "udpin:" + address + "?group=air&name=" + name);
    return far_end("udpout:" + address);
  }

  template <wire::TypedMessage T>
  void report(const T& message, const FarEnd* asker = nullptr) {
    const bool is_separate = GetParam();
    if (!is_separate || asker != &second)
      first.probe.send(frame_of(message, autopilot, sequence_).bytes());
    if (!is_separate || asker != &first) {
      second.probe.send(frame_of(message, autopilot, sequence_ + (is_separate ? 77 : 0)).bytes());
    }
    ++sequence_;
  }

  void obey(wire::Frame frame, const FarEnd& asker) {
    const auto set = frame.as<msg::ParamSet>();
    if (set) altitude = set->param_value;
    if (const auto command = frame.as<msg::CommandLong>()) {
      if (command->command == msg::MavCmd::do_set_mode) mode = command->param2;
      if (answers) report(msg::CommandAck{.command = command->command}, &asker);
    }
    if (const auto old_form = frame.as<msg::SetMode>())
      mode = static_cast<float>(old_form->custom_mode);
    if (!answers) return;
    if (set || frame.is<msg::ParamRequestRead>()) {
      report(msg::ParamValue{.param_id = "RTL_ALT", .param_value = altitude},
             set ? nullptr : &asker);
    }
    if (const auto sync = frame.as<msg::Timesync>())
      report(msg::Timesync{.tc1 = 1, .ts1 = sync->ts1}, &asker);
  }

  void fly(Duration duration) {
    repeat(static_cast<int>(duration / 100ms), 100ms, [&](int) {
      if (boot_ms_ % 1000 == 0) report(vehicle_beat);
      report(msg::Attitude{.time_boot_ms = boot_ms_ += 100});
    });
  }

  void set_altitude(float value) {
    ground.say(
        msg::ParamSet{
            .target_system = 1, .target_component = 1, .param_id = "RTL_ALT", .param_value = value},
        station);
  }
  void get_altitude() {
    ground.say(
        msg::ParamRequestRead{
            .target_system = 1, .target_component = 1, .param_id = "RTL_ALT", .param_index = -1},
        station);
  }
  void command(msg::MavCmd id, float second_value = 0) {
    ground.say(msg::CommandLong{.target_system = 1,
                                .target_component = 1,
                                .command = id,
                                .param1 = 1,
                                .param2 = second_value},
               station);
  }
  void set_mode(float number) { command(msg::MavCmd::do_set_mode, number); }

  /// Lets the router see both links work.
  void prove_both() {
    fly(1s);
    for (int i = 0; i < 2; ++i) {
      ground.say(msg::Timesync{.ts1 = boot_ms_}, station);
      fly(100ms);
    }
    for (FarEnd* end : {&first, &second, &ground}) end->probe.clear();
  }

  /// The first link turns late just as the write goes up it, and a repeat lands by the second.
  void leave_in_doubt(const std::function<void()>& write) {
    prove_both();
    path("first").set_model({.latency = 20s});
    write();
    fly(2s);
    ground.probe.clear();
  }

  FarEnd& first = member("first");
  FarEnd& second = member("second");
  FarEnd& ground = connect("ground");
  bool answers = true;
  float altitude = 0;
  float mode = 0;

 private:
  std::uint8_t sequence_ = 0;
  std::uint32_t boot_ms_ = 100'000;
};

TEST_P(GroupUplink, ALateLinkGetsHeartbeatsAndNothingThatChangesState) {
  path("first").set_model({.latency = 2500ms});
  fly(5s);
  RawFrame unknown{.id = 0xABCDE, .system = 255, .component = 190};
  repeat(5, 0s, [&](int i) {
    ground.say(station_beat, station);
    set_altitude(static_cast<float>(i));
    ground.say(msg::ManualControl{.target = 1}, station);
    ground.say(msg::GpsRtcmData{}, station);
    ground.say(msg::CommandLong{.command = msg::MavCmd::do_set_servo}, station);
    ++unknown.sequence;
    ground.probe.send(unknown.bytes());
    fly(200ms);
  });
  fly(10s);
  EXPECT_EQ(first.count<msg::Heartbeat>(), 5U);
  EXPECT_EQ(first.frames().size(), 5U);
  EXPECT_EQ(second.frames().size(), 30U);
  EXPECT_EQ(statistics("first").out.dropped(DropReason::other_uplink), 25U);
}

TEST_P(GroupUplink, BeforeAnythingIsKnownWritesKeepToOneLink) {
  path("first").set_model({.latency = 10s}, up);
  fly(1s);
  for (const float value : {5000.F, 5500.F}) {
    set_altitude(value);
    fly(300ms);
  }
  fly(30s);
  EXPECT_EQ(altitude, 5500);
}

TEST_P(GroupUplink, AWriteThatAnEarlierOneCouldUndoIsRefusedUntilThatIsOver) {
  leave_in_doubt([&] { set_altitude(5000); });
  EXPECT_EQ(altitude, 5000);
  set_altitude(5500);
  set_mode(guided);
  fly(25s);
  EXPECT_EQ(altitude, 5000);
  EXPECT_EQ(mode, guided) << "another subject is not held up";
  EXPECT_EQ(statistics("ground").in.dropped(DropReason::in_doubt), 1U);
  EXPECT_EQ(notices_with("dropped PARAM_SET from 255/190 for 1/1: an earlier write"), 1U);
  fly(6s);
  set_altitude(5500);
  fly(30s);
  EXPECT_EQ(altitude, 5500);
}

TEST_P(GroupUplink, ALateAckConfirmsNoLaterCommand) {
  prove_both();
  path("first").set_model({.latency = 10s}, up);
  set_mode(guided);
  fly(2s);
  ground.probe.clear();
  set_mode(loiter);
  fly(20s);
  EXPECT_EQ(mode, guided);
  EXPECT_EQ(ground.count<msg::CommandAck>(), 0U);
}

TEST_P(GroupUplink, ALinkThatTurnsLateBringsNoAckForTheWrongCommand) {
  prove_both();
  path("second").cut();
  fly(3s);
  path("first").set_model({.latency = 600ms}, up);
  set_mode(guided);
  fly(500ms);
  set_mode(loiter);
  fly(300ms);
  EXPECT_EQ(mode, guided);
  EXPECT_EQ(ground.count<msg::CommandAck>(), 0U);
  fly(500ms);
  EXPECT_EQ(mode, loiter);
  EXPECT_EQ(ground.count<msg::CommandAck>(), 1U);
}

TEST_P(GroupUplink, ALaterAnswerOnItsLinkEndsTheDoubtOfALostCommand) {
  prove_both();
  path("first").cut(up);
  command(msg::MavCmd::do_digicam_control, 1);
  fly(100ms);
  path("first").restore();
  prove_both();
  command(msg::MavCmd::do_digicam_control, 2);
  fly(300ms);
  EXPECT_EQ(ground.count<msg::CommandAck>(), 1U);
}

TEST_P(GroupUplink, CommandsThatAreSentWithoutWaitingGetAnAckEach) {
  prove_both();
  path("first").set_model({.latency = 100ms});
  for (const float interval : {1.F, 2.F, 3.F}) command(msg::MavCmd::set_message_interval, interval);
  fly(1s);
  EXPECT_EQ(ground.count<msg::CommandAck>(), 3U);
}

TEST_P(GroupUplink, AStationsFrameThatTheVehicleForwardsBackIsDropped) {
  path("second").set_model({.latency = 2500ms});
  second.probe.on_receive = [this](auto&, wire::Bytes bytes) { first.probe.send(bytes); };
  fly(5s);
  repeat(10, 0s, [&](int) {
    ground.say(station_beat, station);
    fly(1s);
  });
  set_mode(guided);
  fly(100ms);
  EXPECT_EQ(mode, guided);
  EXPECT_EQ(notices_with("255/190"), 0U);
}

// As ArduPilot does until a station asks for streams.
TEST_P(GroupUplink, AVehicleThatSendsOnlyHeartbeatsKeepsItsPromptLink) {
  path("second").set_model({.latency = 2500ms, .loss = 0.3});
  repeat(3000, 100ms, [&](int i) {
    if (i % 10 == 0) report(vehicle_beat);
    if (i % 33 == 7 || i % 33 == 13) set_altitude(static_cast<float>(i));
  });
  EXPECT_EQ(second.count<msg::ParamSet>(), 0U);
  EXPECT_EQ(first.count<msg::ParamSet>(), 182U);
}

TEST_P(GroupUplink, AReturnPassesInDoubtUnconfirmedAndLandsLast) {
  leave_in_doubt([&] { set_mode(guided); });
  set_mode(rtl);
  fly(200ms);
  EXPECT_EQ(mode, rtl);
  EXPECT_EQ(ground.count<msg::CommandAck>(), 0U);
  fly(45s);
  EXPECT_EQ(mode, rtl);
}

TEST_P(GroupUplink, AReturnByTheOldMessagePassesToo) {
  leave_in_doubt([&] { set_mode(guided); });
  ground.say(msg::SetMode{.target_system = 1, .custom_mode = 6}, station);
  fly(200ms);
  EXPECT_EQ(mode, rtl);
}

TEST_P(GroupUplink, AReturnIsSentAgainWhenAnEarlierModeLandsOnIt) {
  prove_both();
  path("first").set_model({.latency = 10s}, up);
  set_mode(guided);
  fly(2s);
  path("first").set_model({.latency = 10s, .loss = 1}, up);
  set_mode(rtl);
  fly(30s);
  EXPECT_EQ(first.count<msg::CommandLong>(), 1U);
  EXPECT_EQ(second.count<msg::CommandLong>(), 3U);
  EXPECT_EQ(mode, rtl);
}

TEST_P(GroupUplink, ALateValueAnswersNoLaterRead) {
  path("second").set_model({.latency = 2500ms});
  fly(5s);
  path("first").cut(down);
  set_altitude(5000);
  settle();
  path("first").restore();
  fly(200ms);
  set_altitude(5500);
  fly(200ms);
  ground.probe.clear();
  get_altitude();
  fly(5s);
  ASSERT_EQ(ground.count<msg::ParamValue>(), 1U);
  EXPECT_EQ(ground.got<msg::ParamValue>()[0].param_value, 5500);
}

// The first write is too old to arrive by then, but what was read before it is still on its way.
TEST_P(GroupUplink, AValueFromBeforeAWriteConfirmsNoWriteThatGoesBackToIt) {
  altitude = 1000;
  path("second").cut();
  path("first").set_model({.latency = 30s});
  fly(35s);
  get_altitude();
  fly(1s);
  set_altitude(5000);
  fly(40s);
  set_altitude(1000);
  fly(25s);
  EXPECT_EQ(altitude, 5000);
  EXPECT_EQ(ground.count<msg::ParamValue>(), 0U);
  fly(40s);
  ASSERT_EQ(ground.count<msg::ParamValue>(), 1U);
  EXPECT_EQ(ground.got<msg::ParamValue>()[0].param_value, 1000);
}

TEST_P(GroupUplink, WhatIsSentOnceArrivesThoughTheWayUpHasFailed) {
  fly(1s);
  path("first").cut(up);
  set_mode(guided);
  fly(2s);
  EXPECT_EQ(mode, guided);
  EXPECT_EQ(ground.count<msg::CommandAck>(), 1U);
  set_altitude(5000);
  fly(100ms);
  EXPECT_EQ(altitude, 5000) << "the next goes straight up the link that works";
}

TEST_P(GroupUplink, AReturnThatIsSentOnceTakesTheLateLinkIfItMust) {
  path("second").set_model({.latency = 2500ms});
  fly(5s);
  set_mode(guided);
  fly(1s);
  path("first").cut(up);
  set_mode(rtl);
  fly(6s);
  EXPECT_EQ(mode, rtl);
}

TEST_P(GroupUplink, TheRouterDoesNotRepeatWhatMustNotRunTwice) {
  answers = false;
  fly(1s);
  command(msg::MavCmd::do_digicam_control);
  fly(10s);
  EXPECT_EQ(first.count<msg::CommandLong>() + second.count<msg::CommandLong>(), 1U);
}

TEST_P(GroupUplink, ALinkThatIsDownOrFiltersTheFrameIsPassedOver) {
  FarEnd& picky = connect("picky", "group=sea&block-msg-id-out=COMMAND_LONG");
  FarEnd& open_one = connect("open", "group=sea");
  open_one.probe.send(picky.say(vehicle_beat, {2, 1}).bytes());
  settle();
  ground.say(command_to({2, 1}), station);
  settle();
  EXPECT_EQ(open_one.count<msg::CommandLong>(), 1U);
}

TEST_P(GroupUplink, AStreamOfSetpointsOutlivesTheWayUpOfOneProvenLink) {
  prove_both();
  path("first").cut(up);
  repeat(20, 0s, [&](int) {
    ground.say(msg::ManualControl{.target = 1}, station);
    fly(100ms);
  });
  EXPECT_EQ(second.count<msg::ManualControl>(), 19U);
}

TEST_P(GroupUplink, AStreamGoesOnAfterAFailoverButALoneTargetWaits) {
  const auto send_target = [&](std::int32_t latitude) {
    ground.say(msg::SetPositionTargetGlobalInt{.target_system = 1, .lat_int = latitude}, station);
  };
  leave_in_doubt([&] { send_target(1); });
  send_target(2);
  fly(2s);
  EXPECT_EQ(second.count<msg::SetPositionTargetGlobalInt>(), 0U);
  repeat(10, 0s, [&](int i) {
    send_target(3 + i);
    fly(100ms);
  });
  EXPECT_EQ(second.count<msg::SetPositionTargetGlobalInt>(), 9U);
}

TEST_P(GroupUplink, AFileIsNotCreatedByTwoLinksSinceTheLateCopyWouldEmptyIt) {
  msg::FileTransferProtocol create{.target_system = 1, .target_component = 1};
  create.payload[3] = 6;
  leave_in_doubt([&] { ground.say(create, station); });
  ground.say(create, station);
  fly(30s);
  EXPECT_EQ(first.count<msg::FileTransferProtocol>(), 1U);
  EXPECT_EQ(second.count<msg::FileTransferProtocol>(), 0U);
}

TEST_P(GroupUplink, MoreOpenWritesThanAreKeptStillBarTheirSubjects) {
  leave_in_doubt([&] {
    answers = false;
    set_altitude(5000);
    for (int i = 0; i < 1100; ++i) {
      ground.say(
          msg::ParamSet{
              .target_system = 1, .param_id = "OTHER", .param_value = static_cast<float>(i)},
          station);
    }
  });
  set_altitude(5500);
  fly(100ms);
  EXPECT_NE(altitude, 5500);
}

INSTANTIATE_TEST_SUITE_P(, GroupUplink, testing::Bool(),
                         [](const auto& test) { return test.param ? "SeparatePorts" : "Copies"; });

// The group leads to the ground, whose router sends everything up both links.
TEST_F(HubBench, OnTheVehiclesSideAGroupDropsAnOvertakenWriteAndReportsDownEveryLink) {
  FarEnd& prompt = connect("prompt", "group=ground");
  FarEnd& late = connect("late", "group=ground");
  FarEnd& vehicle = connect("vehicle");
  path("late").set_model({.latency = 2500ms});
  vehicle.say(vehicle_beat, autopilot);
  repeat(5, 1s, [&](int) { late.probe.send(prompt.say(station_beat, station).bytes()); });
  msg::ParamSet set{.target_system = 1, .param_id = "RTL_ALT", .param_value = 5000};
  late.say(set, station);
  net.run_for(500ms);
  set.param_value = 5500;
  late.probe.send(prompt.say(set, station).bytes());
  vehicle.say(command_to(station), autopilot);
  net.run_for(5s);
  ASSERT_EQ(vehicle.count<msg::ParamSet>(), 1U);
  EXPECT_EQ(vehicle.got<msg::ParamSet>()[0].param_value, 5500);
  EXPECT_EQ(prompt.count<msg::CommandLong>(), 1U);
  EXPECT_EQ(late.count<msg::CommandLong>(), 1U);
}

}  // namespace
}  // namespace mavloom::test
