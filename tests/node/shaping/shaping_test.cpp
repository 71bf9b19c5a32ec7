#include <fmt/core.h>

#include "mavloom/messages/battery_status.hpp"
#include "mavloom/messages/command_ack.hpp"
#include "mavloom/messages/message_interval.hpp"
#include "mavloom/messages/onboard_computer_status.hpp"
#include "mavloom/messages/radio_status.hpp"
#include "mavloom/messages/request_data_stream.hpp"
#include "mavloom/messages/vfr_hud.hpp"
#include "mavloom/node/radio_bridge.hpp"
#include "node/bench.hpp"
#include "support/files.hpp"

namespace mavloom::test {
namespace {

class Shaping : public HubBench {
 protected:
  struct Delays {
    Duration ack{};
    Duration attitude{};
    std::size_t acks = 0;
    std::size_t heartbeats = 0;
    std::size_t bytes = 0;
  };

  std::uint32_t milliseconds() const { return net.now().time_since_epoch() / 1ms; }

  /// A serial line that carries 2,000 B/s, with a ground station at its end.
  FarEnd& slow_line(const std::string& options) {
    net.path("/dev/radio").set_model({.bytes_per_s = 2000});
    open(hub, "serial:/dev/radio:57600?name=radio&" + options);
    FarEnd& ground = far_end("serial:/dev/radio:57600");
    ground.say(station_beat, station);
    settle();
    return ground;
  }

  /// Offers 20,000 B/s, and returns the worst delays at `ground`.
  Delays flood(FarEnd& vehicle, FarEnd& ground, int seconds) {
    Delays worst;
    repeat(500 * seconds, 2ms, [&](int i) {
      vehicle.say(msg::Attitude{.time_boot_ms = milliseconds(), .yawspeed = 1}, autopilot);
      if (i % 500 == 0) vehicle.say(vehicle_beat, autopilot);
      if (i % 500 == 111) {
        vehicle.say(msg::CommandAck{.result_param2 = static_cast<int>(milliseconds())}, autopilot);
      }
      for (const wire::FrameBuffer& buffer : ground.frames()) {
        const wire::Frame frame = buffer.frame();
        worst.bytes += frame.size();
        worst.heartbeats += frame.is<msg::Heartbeat>() ? 1 : 0;
        if (const auto ack = frame.as<msg::CommandAck>()) {
          ++worst.acks;
          worst.ack = std::max<Duration>(worst.ack, (milliseconds() - ack->result_param2) * 1ms);
        } else if (const auto attitude = frame.as<msg::Attitude>()) {
          worst.attitude =
              std::max<Duration>(worst.attitude, (milliseconds() - attitude->time_boot_ms) * 1ms);
        }
      }
      ground.probe.received.clear();
    });
    return worst;
  }

  std::optional<node::ShapingStatistics> shaping(const std::string& name) {
    return statistics(name).peers.at(0).shaping;
  }
};

TEST_F(Shaping, T10AFastSourceIntoASlowRadioWithABudget) {
  FarEnd& vehicle = connect("vehicle");
  const Delays worst = flood(vehicle, slow_line("budget=2000"), 10);
  EXPECT_EQ(worst.acks, 10);
  EXPECT_EQ(worst.heartbeats, 10);
  EXPECT_LT(worst.ack, 50ms);
  EXPECT_LT(worst.attitude, 40ms);
  EXPECT_GT(worst.bytes, 0.97 * 20000);
  EXPECT_GT(statistics("radio").out.dropped(DropReason::replaced), 4400);
  EXPECT_NEAR(shaping("radio")->multiplier, 0.097, 0.005);
  EXPECT_FALSE(shaping("vehicle"));
}

TEST_F(Shaping, T10WithoutABudgetBeginsWhenTheDriverPushesBackAndEndsWhenItStops) {
  FarEnd& vehicle = connect("vehicle");
  FarEnd& ground = slow_line("");
  EXPECT_FALSE(shaping("radio"));
  const Delays at_first = flood(vehicle, ground, 5);
  EXPECT_EQ(at_first.acks, 5);
  const Delays worst = flood(vehicle, ground, 10);
  EXPECT_EQ(worst.acks, 10);
  EXPECT_EQ(worst.heartbeats, 10);
  EXPECT_LT(worst.ack, 150ms);
  EXPECT_LT(worst.attitude, 150ms);
  EXPECT_GT(worst.bytes, 0.97 * 20000);

  net.path("/dev/radio").set_model({});
  flood(vehicle, ground, 8);
  EXPECT_FALSE(shaping("radio"));
}

TEST_F(Shaping, ARouterWithoutABudgetFindsWhatARadioCarries) {
  FarEnd& vehicle = connect("vehicle");
  const auto radio =
      node::RadioBridge::open(loop, *link::parse_transport("udpin:127.0.0.1:7000"),
                              *link::parse_transport("/dev/ground"), {{.ecc = true}});
  FarEnd& ground = far_end("/dev/ground");
  open(hub, "udpout:127.0.0.1:7000?name=radio");
  ground.probe.on_receive = [&](auto&, auto) { ground.probe.received.clear(); };
  flood(vehicle, ground, 10);
  const schedule::RadioCounters& down = (*radio)->model().counters(schedule::RadioModel::Side::air);
  const schedule::RadioCounters before = down;
  flood(vehicle, ground, 10);
  EXPECT_GT(before.overflowed, 0);
  EXPECT_EQ(down.overflowed, before.overflowed);
  EXPECT_GT(down.delivered - before.delivered,
            0.85 * 10 * radio_capacity((*radio)->model().settings()).one_way);
}

TEST_F(Shaping, ANominalBaudRateLimitsNothing) {
  FarEnd& vehicle = connect("vehicle");
  FarEnd& ground = slow_line("");
  net.path("/dev/radio").set_model({.bytes_per_s = 1e6});
  ground.say(msg::RadioStatus{.txbuf = 100}, {51, 68});
  EXPECT_GT(flood(vehicle, ground, 2).bytes, 39900);
  EXPECT_EQ(statistics("radio").out.dropped(DropReason::replaced), 0);
}

TEST_F(Shaping, ABudgetWithRoomChangesNoByteAndLeavesNoTimer) {
  FarEnd& vehicle = connect("vehicle");
  FarEnd& ground = connect("ground", "budget=1000000");
  ByteVector sent;
  for (int i = 0; i < 50; ++i) append(sent, vehicle.say(msg::Attitude{.roll = 1}, autopilot));
  settle();
  EXPECT_EQ(bytes_of(ground.probe.received), sent);
  const Instant idle = net.now();
  net.run();
  EXPECT_EQ(net.now(), idle);
}

TEST_F(Shaping, WhatWaitedForALostLinkIsAccountedAndNeverSent) {
  FarEnd& vehicle = connect("vehicle");
  FarEnd& ground = slow_line("budget=10");
  for (int i = 0; i < 6; ++i) vehicle.say(msg::CommandAck{}, autopilot);
  net.run_for(100ms);
  net.path("/dev/radio").unplug();
  settle();
  net.path("/dev/radio").plug();
  net.run_for(20s);
  EXPECT_EQ(ground.count<msg::CommandAck>(), 1);
  EXPECT_EQ(statistics("radio").out.dropped(DropReason::link_down), 5);
}

TEST_F(Shaping, ARadioSteersUnlessAnAutopilotMayBePassingItsReportsOn) {
  FarEnd& vehicle = connect("vehicle");
  FarEnd& ground = connect("ground");
  FarEnd& unsteered = connect("unsteered", "steer=off");
  repeat(300, 10ms, [&](int i) {
    vehicle.say(msg::Attitude{.yawspeed = 1}, autopilot);
    if (i % 100 != 0) return;
    for (FarEnd* end : {&vehicle, &ground, &unsteered}) {
      end->say(msg::RadioStatus{.txbuf = 10}, {51, 68});
    }
  });
  EXPECT_TRUE(shaping("ground")->is_steered);
  EXPECT_LT(ground.count<msg::Attitude>(), 200);
  EXPECT_FALSE(shaping("vehicle"));
  EXPECT_EQ(unsteered.count<msg::Attitude>(), 300);
}

TEST_F(Shaping, AGroundRadioSteersTheUplinkToArduPilotButNotToPx4) {
  FarEnd& ground = connect("ground");
  for (const auto firmware : {msg::MavAutopilot::ardupilotmega, msg::MavAutopilot::px4}) {
    const bool is_px4 = firmware == msg::MavAutopilot::px4;
    const std::string name = is_px4 ? "px4" : "ardupilot";
    const wire::Address address{is_px4 ? 2U : 1U, 1};
    open(hub, fmt::format("serial:/dev/{0}:57600?name={0}", name));
    FarEnd& vehicle = far_end("serial:/dev/" + name + ":57600");
    // The radio reports before the vehicle is switched on.
    repeat(600, 10ms, [&](int i) {
      ground.say(msg::Attitude{.yawspeed = 1}, station);
      if (i % 100 != 0) return;
      if (i >= 300) vehicle.say(msg::Heartbeat{.autopilot = firmware}, address);
      vehicle.say(msg::RadioStatus{.txbuf = 10}, {51, 68});
    });
    EXPECT_EQ(shaping(name) && shaping(name)->is_steered, !is_px4) << name;
  }
}

TEST_F(Shaping, CapsHoldForEachInstanceAndRenumberingHidesTheGaps) {
  FarEnd& vehicle = connect("vehicle");
  FarEnd& ground = connect("ground", "cap=ATTITUDE:15,battery_status:2,VFR_HUD:0&renumber");
  repeat(500, 20ms, [&](int) {
    vehicle.say(msg::Attitude{}, autopilot);
    vehicle.say(msg::VfrHud{}, autopilot);
    for (const std::uint8_t id : {0, 1}) vehicle.say(msg::BatteryStatus{.id = id}, autopilot);
  });
  EXPECT_NEAR(ground.count<msg::Attitude>(), 150, 1);
  EXPECT_NEAR(ground.count<msg::BatteryStatus>(), 40, 2);
  EXPECT_EQ(ground.count<msg::VfrHud>(), 0);
  std::uint8_t expected = 0;
  const auto frames = ground.frames();
  for (const auto& buffer : frames) ASSERT_EQ(buffer.frame().sequence(), expected++);
  EXPECT_EQ(statistics("ground").out.dropped(DropReason::rate_capped), 2000 - frames.size());
}

TEST_F(Shaping, PrioritiesAndMinimumRatesHoldForWhatIsForwarded) {
  FarEnd& vehicle = connect("vehicle");
  FarEnd& ground = connect("ground", "budget=1500&priority=ATTITUDE:3&min-rate=BATTERY_STATUS:20");
  repeat(1100, 10ms, [&](int i) {
    if (i == 100) ground.probe.received.clear();
    vehicle.say(msg::Attitude{}, autopilot);
    vehicle.say(msg::VfrHud{}, autopilot);
    vehicle.say(msg::BatteryStatus{}, autopilot);
  });
  EXPECT_NEAR(ground.count<msg::Attitude>() / (1.0 * ground.count<msg::VfrHud>()), 3, 0.2);
  EXPECT_GE(ground.count<msg::BatteryStatus>(), 198);
}

TEST_F(Shaping, AComputersStatusFromALowBandwidthLinkIsNotForwarded) {
  FarEnd& low = connect("low", "mode=low_bandwidth");
  FarEnd& other = connect("other");
  low.say(msg::OnboardComputerStatus{}, {1, 191});
  low.say(msg::Attitude{}, {1, 191});
  other.say(msg::OnboardComputerStatus{}, {1, 192});
  settle();
  EXPECT_EQ(other.count<msg::OnboardComputerStatus>(), 0);
  EXPECT_EQ(other.count<msg::Attitude>(), 1);
  EXPECT_EQ(low.count<msg::OnboardComputerStatus>(), 1);
}

TEST_F(Shaping, InventedPortsPushOnlySilentPeersOutOfARadio) {
  const auto radio = node::RadioBridge::open(loop, *link::parse_transport("/dev/air"),
                                             *link::parse_transport("udpin:127.0.0.1:7000"));
  FarEnd& vehicle = far_end("/dev/air");
  const auto hears_vehicle = [&](FarEnd& end) {
    end.say(msg::Attitude{}, station);
    net.run_for(1s);
    end.probe.clear();
    vehicle.say(msg::Attitude{}, autopilot);
    net.run_for(1s);
    return end.count<msg::Attitude>() == 1;
  };
  FarEnd& ground = far_end("udpout:127.0.0.1:7000");
  ground.say(msg::Attitude{}, station);
  for (int i = 0; i < 70; ++i) far_end("udpout:127.0.0.1:7000").probe.send("x");
  FarEnd& newcomer = far_end("udpout:127.0.0.1:7000");
  EXPECT_FALSE(hears_vehicle(newcomer));
  EXPECT_EQ(ground.count<msg::Attitude>(), 1);
  net.run_for(10s);
  EXPECT_TRUE(hears_vehicle(newcomer));
}

TEST(ShapingOptions, RefuseBadValuesByName) {
  for (const auto& [option, cause] :
       std::map<std::string, std::string>{{"budget=0", "budget"},
                                          {"budget=nan", "budget"},
                                          {"cap=ATTITUDE", "such as ATTITUDE:10"},
                                          {"cap=ATITUDE:5", "'ATITUDE'"},
                                          {"streams=ATTITUDE:5000", "1000"},
                                          {"streams=60001:5", "no message has the id 60001"},
                                          {"mode=fast", "low_bandwidth"}}) {
    const auto link = node::parse_link("udpin:127.0.0.1:1?" + option);
    ASSERT_FALSE(link) << option;
    EXPECT_THAT(link.error().message, testing::HasSubstr(cause));
  }
}

TEST(ModeFile, IsReadHoweverItWasSaved) {
  const TempFolder folder;
  for (const std::string text :
       {"version 1\ninclude gimbal # A comment\n\nEXTRA2 4\nATTITUDE 2.5 priority=2 min=1\n",
        "\xEF\xBB\xBFinclude;gimbal\r\n;;\r\nextra2;4\r\n\"attitude\";2,5;priority=2;min=1",
        "include,gimbal\n74,4\nATTITUDE, 2.5 Hz, min 1, priority 2\n"}) {
    const auto mode = node::find_mode(folder.write("my.mode", text));
    ASSERT_TRUE(mode) << mode.error().message;
    EXPECT_EQ(mode->streams.size(), 6);
    EXPECT_EQ(mode->streams.at(msg::VfrHud::message_spec.id).hz, 4);
    EXPECT_EQ(mode->streams.at(msg::Attitude::message_spec.id),
              (node::StreamRate{.hz = 2.5, .priority = 2, .min_hz = 1}));
  }
  EXPECT_THAT(node::find_mode(folder.write("bad", "VFR_HUD 1\nATTITUDE 1 fast\n")).error().message,
              testing::HasSubstr("bad:2: 'fast' is not"));
  EXPECT_FALSE(node::find_mode(folder.write("empty", "")));
}

class Arbitration : public HubBench {
 protected:
  static constexpr wire::Address second_station{254, 190};
  static constexpr float attitude_id = msg::Attitude::message_spec.id;

  void SetUp() override {
    vehicle.say(vehicle_beat, autopilot);
    settle();
  }

  /// Returns the interval that the vehicle is asked for.
  float ask(FarEnd& client, wire::Address source, float interval_us,
            msg::MavResult result = msg::MavResult::accepted) {
    msg::CommandLong request = command_to(autopilot);
    request.command = msg::MavCmd::set_message_interval;
    request.param1 = attitude_id;
    request.param2 = interval_us;
    client.say(request, source);
    settle();
    vehicle.say(msg::CommandAck{.command = request.command,
                                .result = result,
                                .target_system = static_cast<std::uint8_t>(source.system)},
                autopilot);
    settle();
    return vehicle.got<msg::CommandLong>().back().param2;
  }

  void ask_group(FarEnd& client, wire::Address source, msg::MavDataStream group, std::uint16_t hz) {
    vehicle.probe.received.clear();
    client.say(msg::RequestDataStream{1, 1, group, hz, 1}, source);
    settle();
  }

  std::vector<std::pair<int, int>> group_requests() const {
    std::vector<std::pair<int, int>> requests;
    for (const auto& each : vehicle.got<msg::RequestDataStream>()) {
      requests.emplace_back(static_cast<int>(each.req_stream_id), each.req_message_rate);
    }
    return requests;
  }

  FarEnd& vehicle = connect("vehicle", "arbitrate");
  FarEnd& fast = connect("fast");
  FarEnd& slow = connect("slow");
  FarEnd& silent = connect("silent");
};

TEST_F(Arbitration, AsksForTheHighestRateAndServesEachClientItsOwn) {
  EXPECT_EQ(ask(fast, station, 20000), 20000);
  EXPECT_EQ(ask(slow, second_station, 200000), 20000);
  EXPECT_EQ(slow.count<msg::CommandAck>(), 1);
  repeat(500, 20ms, [&](int) { vehicle.say(msg::Attitude{}, autopilot); });
  EXPECT_EQ(fast.count<msg::Attitude>(), 500);
  EXPECT_NEAR(slow.count<msg::Attitude>(), 50, 1);
  EXPECT_EQ(silent.count<msg::Attitude>(), 500);

  vehicle.say(msg::MessageInterval{msg::Attitude::message_spec.id, 20000}, autopilot);
  settle();
  EXPECT_EQ(fast.got<msg::MessageInterval>().at(0).interval_us, 20000);
  EXPECT_EQ(slow.got<msg::MessageInterval>().at(0).interval_us, 200000);

  path("fast").unplug();
  settle();
  EXPECT_EQ(vehicle.got<msg::CommandLong>().back().param2, 200000);
}

TEST_F(Arbitration, OffIsOffForOneClientAndARefusedWishIsForgotten) {
  EXPECT_EQ(ask(fast, station, 100, msg::MavResult::denied), 100);
  EXPECT_EQ(ask(slow, second_station, 200000), 200000);
  EXPECT_EQ(ask(fast, station, -1), 200000);
  vehicle.say(msg::Attitude{}, autopilot);
  settle();
  EXPECT_EQ(fast.count<msg::Attitude>(), 0);
  EXPECT_EQ(slow.count<msg::Attitude>(), 1);
  EXPECT_EQ(ask(slow, second_station, 0), 0);
}

TEST_F(Arbitration, InventedMessagesCostALiveVehicleNothing) {
  ask(fast, station, 20000);
  msg::CommandLong request = command_to(autopilot);
  request.command = msg::MavCmd::set_message_interval;
  request.param2 = 1;
  repeat(33, 1ms, [&](int batch) {
    vehicle.probe.clear();
    for (int i = 0; i < 500; ++i) {
      request.param1 = static_cast<float>(100'000 + 500 * batch + i);
      silent.say(request, {200, 1});
    }
  });
  EXPECT_EQ(ask(slow, second_station, 200000), 20000);
  ask_group(fast, station, msg::MavDataStream::extra2, 10);
  ask_group(slow, second_station, msg::MavDataStream::extra2, 2);
  EXPECT_EQ(vehicle.got<msg::RequestDataStream>().at(0).req_message_rate, 10);
}

TEST_F(Arbitration, GroupRequestsOverwriteNeitherGroupsNorSingleMessages) {
  using Requests = std::vector<std::pair<int, int>>;
  ask_group(fast, station, msg::MavDataStream::extra1, 10);
  EXPECT_EQ(group_requests(), (Requests{{10, 10}}));
  ask_group(slow, second_station, msg::MavDataStream::extra1, 2);
  EXPECT_EQ(group_requests(), (Requests{{10, 10}}));
  EXPECT_EQ(vehicle.count<msg::CommandLong>(), 0);

  ask(fast, station, 20000);
  ask_group(slow, second_station, msg::MavDataStream::all, 4);
  EXPECT_EQ(group_requests(), (Requests{{0, 4}, {10, 10}}));
  ASSERT_EQ(vehicle.count<msg::CommandLong>(), 1);
  const auto last = vehicle.frames().back().frame().as<msg::CommandLong>();
  ASSERT_TRUE(last);
  EXPECT_EQ(last->param1, attitude_id);
  EXPECT_EQ(last->param2, 20000);
}

}  // namespace
}  // namespace mavloom::test
