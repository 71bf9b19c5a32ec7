#include "mavloom/messages/distance_sensor.hpp"
#include "mavloom/messages/highres_imu.hpp"
#include "mavloom/messages/raw_imu.hpp"
#include "node/bench.hpp"
#include "route/route_table.hpp"

namespace mavloom::test {
namespace {

using Limits = HubBench;

// An attitude from each of `count` ids, none of which is the autopilot's or the station's.
void invent_senders(FarEnd& end, std::size_t count, std::size_t first = 0) {
  ByteVector bytes;
  for (std::size_t i = first; i < first + count; ++i) {
    const wire::Address id{static_cast<std::uint32_t>(2 + i % 250),
                           static_cast<std::uint8_t>(2 + i / 250)};
    append(bytes, frame_of(msg::Attitude{}, id));
  }
  end.probe.send(bytes);
}

TEST_F(Limits, InventedIdsFillOnlyTheirPeersRoutesAndGiveWayOnceSilent) {
  FarEnd& shared = connect("shared");
  FarEnd& ground = connect("ground");
  shared.say(vehicle_beat, autopilot);
  invent_senders(shared, route::RouteTable::max_routes_per_port);
  settle();
  EXPECT_EQ(notices_with("the limit is 16384 routes, 4096 a peer"), 1U);
  EXPECT_EQ(statistics("shared").peers.at(0).sources.size(), 4096U);

  net.run_for(6s);
  shared.say(msg::Attitude{}, {254, 100});
  settle();
  ground.say(command_to(autopilot), station);
  ground.say(command_to({254, 100}), station);
  settle();
  EXPECT_EQ(shared.count<msg::CommandLong>(), 2U);
}

TEST_F(Limits, InventedAutopilotsHoldAListenerForAMinuteAndARealOneForLonger) {
  open(hub, "udpin:127.0.0.1:14550?name=in&max-peers=4");
  FarEnd& ground = connect("ground");
  FarEnd& vehicle = far_end("udpout:127.0.0.1:14550");
  repeat(40, 5s, [&](int) { vehicle.say(vehicle_beat, autopilot); });
  for (std::uint32_t system = 2; system < 9; ++system) {
    far_end("udpout:127.0.0.1:14550").say(vehicle_beat, {system, 1});
  }
  FarEnd& newcomer = far_end("udpout:127.0.0.1:14550");
  repeat(14, 5s, [&](int) { newcomer.say(vehicle_beat, {9, 1}); });
  ground.say(command_to(autopilot), station);
  ground.say(command_to({9, 1}), station);
  settle();
  EXPECT_EQ(vehicle.count<msg::CommandLong>(), 1U);
  EXPECT_EQ(newcomer.count<msg::CommandLong>(), 1U);
}

TEST_F(Limits, ASilentPeerGivesUpTheOnlyPlace) {
  open(hub, "udpin:127.0.0.1:14550?name=in&max-peers=1");
  FarEnd& ground = connect("ground");
  far_end("udpout:127.0.0.1:14550").say(msg::Attitude{}, {9, 9});
  FarEnd& vehicle = far_end("udpout:127.0.0.1:14550");
  repeat(10, 1s, [&](int) { vehicle.say(vehicle_beat, autopilot); });
  EXPECT_EQ(ground.count<msg::Heartbeat>(), 0U);
  repeat(3, 1s, [&](int) { vehicle.say(vehicle_beat, autopilot); });
  EXPECT_GT(ground.count<msg::Heartbeat>(), 0U);
}

TEST_F(Limits, DepartedSendersHideNoVehiclesLoss) {
  FarEnd& vehicle = connect("in", "isolate");
  for (std::size_t peer = 0; peer < 5; ++peer) {
    FarEnd& stranger = far_end("tcpout:127.0.0.1:" + std::to_string(ports.at("in")));
    invent_senders(stranger, 1000, 1000 * peer);
    settle();
    stranger.probe.close();
    settle();
  }
  vehicle.say(vehicle_beat, autopilot);
  settle();
  const std::vector<monitor::SourceLoss> loss = statistics("in").loss;
  EXPECT_LE(loss.size(), 4097U);
  EXPECT_EQ(loss.at(0), (monitor::SourceLoss{autopilot, 1, 0}));
}

TEST_F(Limits, InventedSourcesGiveWayInAGroup) {
  FarEnd& fast = connect("fast", "group=air");
  FarEnd& slow = connect("slow", "group=air");
  FarEnd& ground = connect("ground");
  const auto passes_stale_state = [&](wire::Address source) {
    ground.probe.clear();
    fast.say(msg::Attitude{.time_boot_ms = 9000}, source);
    settle();
    slow.say(msg::Attitude{.time_boot_ms = 5000}, source);
    settle();
    return ground.count<msg::Attitude>() == 2;
  };
  fast.say(vehicle_beat, autopilot);
  invent_senders(fast, 4095);
  settle();
  EXPECT_FALSE(passes_stale_state(autopilot));
  EXPECT_TRUE(passes_stale_state({253, 1}));
  net.run_for(31s);
  EXPECT_FALSE(passes_stale_state({254, 1}));
}

TEST_F(Limits, AGroupFollows512StreamsOfASource) {
  FarEnd& fast = connect("fast", "group=air");
  FarEnd& slow = connect("slow", "group=air");
  FarEnd& ground = connect("ground");
  const auto say_600_streams = [&](FarEnd& end, std::uint32_t time_ms) {
    for (std::uint8_t id = 0; id < 200; ++id) {
      end.say(msg::DistanceSensor{.time_boot_ms = time_ms, .id = id}, autopilot);
      end.say(msg::RawImu{.time_usec = time_ms * 1000ULL, .id = id}, autopilot);
      end.say(msg::HighresImu{.time_usec = time_ms * 1000ULL, .id = id}, autopilot);
    }
    settle();
  };
  say_600_streams(fast, 9000);
  say_600_streams(slow, 8990);
  EXPECT_EQ(ground.frames().size(), 600U + 600 - 512);
}

TEST_F(Limits, FramesForTheProgramsComponentsQueueUpTo16384) {
  node::Component talker = hub.attach({1, 100}, [](wire::Frame, const node::Crossing&) {});
  std::size_t heard = 0;
  std::size_t taken = 0;
  const node::Component listener = hub.attach({1, 101}, [&](wire::Frame, const node::Crossing&) {
    if (++heard > 1) return;
    for (int i = 0; i < 20'000; ++i) taken += talker.send(msg::Attitude{}) ? 1 : 0;
  });
  talker.send(msg::Attitude{});
  settle();
  EXPECT_NEAR(taken, 16'384, 1);
  EXPECT_EQ(heard, 1 + taken);
}

TEST_F(Limits, AllPeersTogetherHold16384Routes) {
  for (std::size_t peer = 0; peer < 5; ++peer) {
    invent_senders(connect("in" + std::to_string(peer), "isolate"), 4000, 4000 * peer);
    settle();
  }
  EXPECT_EQ(statistics("in4").peers.at(0).sources.size(), 384U);
  EXPECT_GE(notices_with("the limit is 16384 routes"), 1U);
}

TEST_F(Limits, AGroupTakes32Links) {
  for (int i = 0; i < 32; ++i)
    open(hub, "udpin:127.0.0.1:" + std::to_string(7000 + i) + "?group=g");
  const auto refused = hub.add_link("udpin:127.0.0.1:7032?group=g");
  ASSERT_FALSE(refused);
  EXPECT_THAT(refused.error().message, testing::HasSubstr("the limit, 32"));
}

TEST_F(Limits, ADeduplicationPeriodRemembersMoreFramesThanALoopNeeds) {
  constexpr std::uint32_t frames_between = 20'000;
  ASSERT_TRUE(hub.configure({.routing = {.deduplication_period = 60s}}));
  FarEnd& air = connect("air");
  ByteVector bytes;
  for (std::uint32_t ms = 0; ms <= frames_between; ++ms)
    append(bytes, frame_of(msg::Attitude{.time_boot_ms = ms}, autopilot));
  append(bytes, frame_of(msg::Attitude{}, autopilot));
  air.probe.send(bytes);
  settle();
  EXPECT_EQ(statistics("air").in.dropped(DropReason::duplicate), 1U);
}

}  // namespace
}  // namespace mavloom::test
