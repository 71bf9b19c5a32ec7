#include <set>

#include "mavloom/messages/command_ack.hpp"
#include "mavloom/messages/global_position_int.hpp"
#include "mavloom/messages/statustext.hpp"
#include "node/bench.hpp"

namespace mavloom::test {
namespace {

class Loops : public HubBench {
 protected:
  void join_hubs(node::Hub& a, node::Hub& b, const std::string& name) {
    const std::string address = "127.0.0.1:" + std::to_string(++port_) + "?name=" + name;
    open(a, "tcpin:" + address);
    open(b, "tcpout:" + address);
    net.path(port_).set_model({.latency = 3ms * (port_ % 10)});
  }

  void expect_one_copy_of_each() {
    FarEnd& vehicle = connect("vehicle");
    FarEnd& ground = connect("ground");
    open(second, "tcpin:127.0.0.1:5999");
    FarEnd& far_ground = far_end("tcpout:127.0.0.1:5999");
    net.run_for(1s);
    repeat(3, 20s, [&](int) { vehicle.say(vehicle_beat, autopilot); });
    EXPECT_EQ(ground.frames().size(), 3U);
    EXPECT_EQ(far_ground.frames().size(), 3U);
    EXPECT_TRUE(vehicle.frames().empty());
    for (const auto& link : hub.statistics().links) EXPECT_LE(link.out.frames, 6U) << link.name;
  }

  node::Hub second{loop, noting()};
  node::Hub third{loop, noting()};

 private:
  std::uint16_t port_ = 7000;
};

TEST_F(Loops, T2TwoRoutersJoinedTwice) {
  join_hubs(hub, second, "wifi");
  join_hubs(hub, second, "lte");
  expect_one_copy_of_each();
  EXPECT_GE(notices_with("frames from wifi arrive again on lte"), 1U);
}

TEST_F(Loops, T2ThreeRoutersInARing) {
  join_hubs(hub, second, "ab");
  join_hubs(second, third, "bc");
  join_hubs(third, hub, "ca");
  expect_one_copy_of_each();
  EXPECT_GE(notices_with("a loop or an echo"), 1U);
}

TEST_F(Loops, T2APeerThatEchoesEverything) {
  join_hubs(hub, second, "ab");
  connect("mirror").probe.on_receive = [](Probe::Contact& contact, wire::Bytes bytes) {
    contact.peer->send(bytes);
  };
  expect_one_copy_of_each();
  EXPECT_GE(notices_with("arrive again on mirror"), 1U);
}

// The frame returns on the port that it was put into, from a peer that is new there.
TEST_F(Loops, T2ARingOfUdpListenersDiesOutHoweverSlow) {
  FarEnd& ground = connect("ground");
  int port = 7100;
  for (const auto& [latency, copies] : {std::pair(1ms, 1U), std::pair(400ms, 2U)}) {
    const std::string here = "127.0.0.1:" + std::to_string(++port);
    const std::string there = "127.0.0.1:" + std::to_string(++port);
    node::Hub other(loop);
    open(hub, "udpin:" + here);
    open(hub, "udpout:" + there);
    open(other, "udpin:" + there);
    open(other, "udpout:" + here);
    net.path(port).set_model({.latency = latency});
    ground.probe.clear();
    notices.clear();
    far_end("udpout:" + here).say(vehicle_beat, autopilot);
    net.run_for(20s);
    EXPECT_EQ(ground.frames().size(), copies);
    EXPECT_GE(notices_with("a loop"), 1U);
  }
}

TEST_F(Loops, T2ARouterThatKnowsNothingOfLoopsJoinedTwice) {
  FarEnd& a = connect("a");
  FarEnd& b = connect("b");
  FarEnd& ground = connect("ground");
  path("a").set_model({.latency = 1ms});
  path("b").set_model({.latency = 2ms});
  a.probe.on_receive = [&](auto&, wire::Bytes bytes) { b.probe.send(bytes); };
  b.probe.on_receive = [&](auto&, wire::Bytes bytes) { a.probe.send(bytes); };
  repeat(5, 1ms, [&](int) { b.probe.send(a.say(vehicle_beat, autopilot).bytes()); });
  net.run_for(10s);
  EXPECT_EQ(ground.frames().size(), 5U);
}

TEST_F(Loops, AnEchoCostsAWrappingSequenceNothing) {
  FarEnd& vehicle = connect("vehicle");
  FarEnd& ground = connect("ground");
  FarEnd& mirror = connect("mirror");
  mirror.probe.on_receive = [&](auto&, wire::Bytes bytes) { mirror.probe.send(bytes); };
  repeat(1000, 1ms, [&](int) { vehicle.say(vehicle_beat, autopilot); });
  settle();
  EXPECT_EQ(ground.frames().size(), 1000U);
}

TEST_F(Loops, T5AClientThatRestartsIsServedAtOnce) {
  open(hub, "udpin:127.0.0.1:14550");
  FarEnd& vehicle = connect("vehicle");
  vehicle.say(vehicle_beat, autopilot);
  settle();
  for (std::size_t run = 1; run <= 3; ++run) {
    FarEnd& client = far_end("udpout:127.0.0.1:14550");
    client.say(station_beat, station);
    client.say(command_to(autopilot), station);
    settle();
    vehicle.say(command_to(station), autopilot);
    settle();
    EXPECT_EQ(vehicle.count<msg::CommandLong>(), run);
    EXPECT_EQ(client.count<msg::CommandLong>(), 1U);
  }
}

TEST_F(Loops, TwoStationsThatCountInStepBothGetReplies) {
  FarEnd& vehicle = connect("vehicle");
  FarEnd& a = connect("a");
  FarEnd& b = connect("b");
  repeat(20, 1s, [&](int) {
    a.say(station_beat, station);
    settle();
    b.say(station_beat, station);
  });
  vehicle.say(command_to(station), autopilot);
  settle();
  EXPECT_EQ(a.count<msg::CommandLong>(), 1U);
  EXPECT_EQ(b.count<msg::CommandLong>(), 1U);
  EXPECT_EQ(notices_with("same id, 255/190"), 1U);
}

TEST_F(Loops, ASenderThatRepeatsItselfIsNoLoop) {
  FarEnd& sender = connect("sender");
  FarEnd& ground = connect("ground");
  repeat(50, 10ms, [&](int) { sender.probe.send(frame_of(vehicle_beat).bytes()); });
  EXPECT_EQ(ground.frames().size(), 50U);
}

// The parameter: whether the links come from separate ports, each with its own sequence counter.
class Groups : public HubBench, public testing::WithParamInterface<bool> {
 protected:
  template <wire::TypedMessage T>
  void say_on_both(const T& message) {
    fast.probe.send(frame_of(message, autopilot, sequence_).bytes());
    slow.probe.send(frame_of(message, autopilot, sequence_ + (GetParam() ? 77 : 0)).bytes());
    ++sequence_;
  }

  /// Positions at 50 Hz, and a heartbeat each second.
  void fly(Duration duration) {
    repeat(static_cast<int>(duration / 20ms), 20ms, [&](int) {
      boot_ms += 20;
      say_on_both(msg::GlobalPositionInt{.time_boot_ms = boot_ms});
      if (boot_ms % 1000 == 0) say_on_both(vehicle_beat);
    });
  }

  std::vector<std::uint32_t> times() const {
    std::vector<std::uint32_t> all;
    for (const auto& position : ground.got<msg::GlobalPositionInt>())
      all.push_back(position.time_boot_ms);
    return all;
  }

  std::size_t steps_not_forward() const {
    const auto all = times();
    std::size_t count = 0;
    for (std::size_t i = 1; i < all.size(); ++i) count += all[i] <= all[i - 1] ? 1 : 0;
    return count;
  }

  // Datagrams, so that a cut loses them.
  FarEnd& member(const std::string& name) {
    const std::string address = "127.0.0.1:" + std::to_string(ports[name] = 7000 + ports.size());
    open(hub, "udpin:" + address + "?group=air&name=" + name);
    return far_end("udpout:" + address);
  }

  FarEnd& fast = member("fast");
  FarEnd& slow = member("slow");
  FarEnd& ground = connect("ground");
  std::uint32_t boot_ms = 100'000;

 private:
  std::uint8_t sequence_ = 0;
};

TEST_P(Groups, T3ALinkTenSecondsLateNeverTurnsTimeBack) {
  path("slow").set_model({.latency = 10s});
  fly(30s);
  path("fast").cut();
  fly(30s);
  EXPECT_EQ(steps_not_forward(), 0U);
  EXPECT_GE(times().size(), 2495U);
  EXPECT_LE(ground.count<msg::Heartbeat>(), 50U);
  EXPECT_EQ(notices_with("failover from fast to slow"), 1U);
  EXPECT_EQ(notices_with("rebooted") + notices_with("loop") + notices_with("own"), 0U);
  EXPECT_TRUE(fast.frames().empty());
  EXPECT_TRUE(slow.frames().empty());
}

TEST_P(Groups, FailsOverWithinASecondAndBackWithoutFlapping) {
  path("slow").set_model({.latency = 80ms});
  fly(5s);
  path("fast").cut();
  fly(1s);
  EXPECT_GE(times().back(), boot_ms - 100);
  for (int i = 0; i < 10; ++i) {
    path("fast").restore();
    fly(1s);
    path("fast").cut();
    fly(1s);
  }
  EXPECT_EQ(notices_with("failback"), 0U);
  path("fast").restore();
  fly(5s);
  EXPECT_EQ(notices_with("failover"), 1U);
  EXPECT_EQ(notices_with("failback from slow to fast"), 1U);
  EXPECT_EQ(steps_not_forward(), 0U);
  EXPECT_EQ(times().back(), boot_ms);
}

TEST_P(Groups, ASlowSenderFailsOverForSilenceAndNotForJitter) {
  repeat(20, 1s, [&](int i) {
    path("fast").set_model({.latency = i % 2 == 0 ? 10ms : 90ms});
    path("slow").set_model({.latency = 50ms});
    say_on_both(vehicle_beat);
  });
  EXPECT_EQ(notices_with("failover"), 0U);
  EXPECT_EQ(ground.count<msg::Heartbeat>(), 20U);
  path("fast").cut();
  repeat(3, 1s, [&](int) { say_on_both(vehicle_beat); });
  EXPECT_EQ(notices_with("failover from fast to slow"), 1U);
  path("fast").restore();
  repeat(5, 1s, [&](int) { say_on_both(vehicle_beat); });
  EXPECT_EQ(notices_with("failback"), 1U);
  // The first after the cut cannot be told from one that is merely early.
  EXPECT_EQ(ground.count<msg::Heartbeat>(), 27U);
}

TEST_P(Groups, T3ARealRebootIsAccepted) {
  path("slow").set_model({.latency = 10s});
  fly(20s);
  net.run_for(2s);
  boot_ms = 1000;
  fly(20s);
  EXPECT_EQ(steps_not_forward(), 1U);
  EXPECT_EQ(times().size(), 2000U);
  EXPECT_EQ(notices_with("1/1 has rebooted"), 1U);
}

TEST_P(Groups, EventsArriveOnceAndARepeatedOneTwice) {
  path("slow").set_model({.latency = 4s});
  fly(10s);
  say_on_both(msg::Statustext{.text = "PreArm: no fix"});
  fly(1s);
  say_on_both(msg::Statustext{.text = "PreArm: no fix"});
  fly(10s);
  EXPECT_EQ(ground.count<msg::Statustext>(), 2U);
}

TEST_P(Groups, AnAnswerOnTheStandbyLinkAloneArrives) {
  fly(3s);
  slow.say(msg::CommandAck{.command = msg::MavCmd::nav_takeoff}, autopilot);
  fly(1s);
  EXPECT_EQ(ground.count<msg::CommandAck>(), 1U);
}

TEST_P(Groups, ACommandGoesUpTheLinkThatIsHeardAndAHeartbeatUpAll) {
  fly(1s);
  path("fast").cut(link::Way::inbound);
  fly(30s);
  ground.say(station_beat, station);
  ground.say(command_to(autopilot), station);
  settle();
  EXPECT_EQ(fast.count<msg::Heartbeat>(), 1U);
  EXPECT_EQ(slow.count<msg::Heartbeat>(), 1U);
  EXPECT_EQ(fast.count<msg::CommandLong>(), 0U);
  EXPECT_EQ(slow.count<msg::CommandLong>(), 1U);
}

TEST_P(Groups, LossAndReorderingOnBothNeverTurnTimeBack) {
  path("fast").set_model({.latency = 10ms, .loss = 0.2, .reordering = 0.05});
  path("slow").set_model({.latency = 300ms, .loss = 0.2, .reordering = 0.05});
  fly(60s);
  EXPECT_EQ(steps_not_forward(), 0U);
  EXPECT_GT(times().size(), 2100U);
  EXPECT_EQ(notices_with("rebooted"), 0U);
}

TEST_P(Groups, ALinkThatDeliversTwiceIsHeardOnce) {
  path("fast").set_model({.duplication = 0.3});
  fly(10s);
  EXPECT_EQ(steps_not_forward(), 0U);
  EXPECT_EQ(times().size(), 500U);
}

INSTANTIATE_TEST_SUITE_P(, Groups, testing::Bool(),
                         [](const auto& test) { return test.param ? "SeparatePorts" : "Copies"; });

}  // namespace
}  // namespace mavloom::test
