#include "link/virtual_loop.hpp"

#include <gtest/gtest.h>

#include <algorithm>

#include "support/probe.hpp"

namespace mavloom::link {
namespace {

using namespace std::chrono_literals;
using test::Probe;

TEST(VirtualLoop, JumpsBetweenDeadlines) {
  VirtualLoop loop;
  const Instant start = loop.now();
  const WallTime wall_start = loop.wall_time();
  std::unique_ptr<Timer> timer;
  timer = loop.make_timer([&] { timer.reset(); });
  timer->set(start + 10h);
  EXPECT_FALSE(loop.run_until([&] { return !timer; }, 1h));
  EXPECT_TRUE(loop.run_until([&] { return !timer; }, 24h));
  EXPECT_EQ(loop.now() - start, 10h);
  loop.step_wall_time(-1h);
  EXPECT_EQ(loop.wall_time() - wall_start, 9h);
}

TEST(VirtualLoop, RaisesSignalsForLiveRegistrations) {
  VirtualLoop loop;
  int calls = 0;
  std::unique_ptr<Registration> registration;
  registration = loop.on_signal(1, [&] {
    ++calls;
    registration.reset();
  });
  loop.raise(1);
  loop.raise(1);
  loop.run();
  EXPECT_EQ(calls, 1);
}

TEST(VirtualLoop, JoinsEachKindOfLinkInBothDirections) {
  for (const auto& [near, far] : {std::pair{"udpin:0.0.0.0:1", "udpout:host:1"},
                                  {"udpin:0.0.0.0:1", "udpbcast:10.0.0.255:1"},
                                  {"mcast:", "mcast:"},
                                  {"tcpin:0.0.0.0:1", "tcpout:host:1"},
                                  {"/dev/radio", "/dev/radio"}}) {
    VirtualLoop loop;
    Probe first(loop, near);
    Probe second(loop, far);
    second.send("ping");
    loop.run_for(1ms);
    first.send("pong");
    loop.run_for(1ms);
    EXPECT_EQ(first.text(), "ping") << far;
    EXPECT_EQ(second.text(), "pong") << far;
  }
}

TEST(VirtualLoop, RefusesAPortInUse) {
  VirtualLoop loop;
  const Probe udp(loop, "udpin:0.0.0.0:1");
  const Probe tcp(loop, "tcpin:0.0.0.0:1");
  EXPECT_THROW(Probe(loop, "udpin:0.0.0.0:1"), std::runtime_error);
  EXPECT_THROW(Probe(loop, "tcpin:0.0.0.0:1"), std::runtime_error);
}

TEST(VirtualLoop, ASlowPathPushesBackAndKeepsItsRate) {
  VirtualLoop loop;
  loop.path("/dev/radio").set_model({.latency = 5ms, .bytes_per_s = 1000, .driver_buffer = 200});
  Probe ground(loop, "/dev/radio");
  Probe air(loop, "/dev/radio");
  const Instant start = loop.now();
  for (int i = 0; i < 10; ++i) air.send(std::string(100, 'x'));
  loop.run_for(0ms);
  EXPECT_EQ(air.contact().peer->driver_bytes(), 200);
  EXPECT_EQ(air.contact().peer->refused_bytes(), 800);
  loop.run();
  EXPECT_EQ(air.contact().drained, 1);
  EXPECT_EQ(ground.pieces.back().time - start, 1005ms);
}

std::string through_a_bad_path(std::uint64_t seed, const PathModel& model) {
  VirtualLoop loop(seed);
  loop.path(1).set_model(model);
  Probe listener(loop, "udpin:0.0.0.0:1");
  Probe sender(loop, "udpout:host:1");
  for (char letter = 0; letter < 100; ++letter) sender.send(std::string(1, letter));
  loop.run();
  return listener.text();
}

TEST(VirtualLoop, FaultsFollowTheSeed) {
  EXPECT_EQ(through_a_bad_path(1, {.loss = 0.3}), through_a_bad_path(1, {.loss = 0.3}));
  EXPECT_NE(through_a_bad_path(1, {.loss = 0.3}), through_a_bad_path(2, {.loss = 0.3}));
  EXPECT_NEAR(through_a_bad_path(1, {.loss = 0.3}).size(), 70, 15);
  EXPECT_NEAR(through_a_bad_path(1, {.duplication = 0.3}).size(), 130, 15);
  EXPECT_FALSE(std::ranges::is_sorted(through_a_bad_path(1, {.reordering = 0.3})));
}

TEST(VirtualLoop, ACutLosesOneDirection) {
  VirtualLoop loop;
  Probe ground(loop, "/dev/radio");
  Probe air(loop, "/dev/radio");
  loop.path("/dev/radio").cut(Way::inbound);
  air.send("down");
  ground.send("up");
  loop.run();
  EXPECT_EQ(ground.text(), "");
  EXPECT_EQ(air.text(), "up");
}

TEST(VirtualLoop, AStalledConnectionLosesItsQueueWhenUnplugged) {
  VirtualLoop loop;
  loop.path("slow").cut();
  Probe server(loop, "tcpin:0.0.0.0:1");
  Probe slow(loop, "tcpout:slow:1");
  Probe quick(loop, "tcpout:quick:1");
  loop.run_for(1ms);
  server.send("stale");
  loop.run_for(1ms);
  EXPECT_EQ(quick.text(), "stale");
  EXPECT_EQ(server.contact(0).peer->refused_bytes(), 5);

  loop.path("slow").unplug();
  loop.run_for(10s);
  EXPECT_EQ(server.contact(0).unsent, 1);
  EXPECT_TRUE(slow.is(State::connecting));
  loop.path("slow").plug();
  loop.path("slow").restore();
  loop.run_for(10s);
  server.send("fresh");
  loop.run_for(1ms);
  EXPECT_EQ(slow.text(), "fresh");
}

TEST(VirtualLoop, ADeviceComesBackAsANewPeer) {
  VirtualLoop loop;
  Probe port(loop, "/dev/radio");
  loop.run();
  loop.path("/dev/radio").unplug();
  loop.run();
  EXPECT_EQ(port.contact().peer, nullptr);
  loop.path("/dev/radio").plug();
  loop.run();
  EXPECT_TRUE(port.is(State::up));
  EXPECT_EQ(port.contacts.size(), 2);
}

}  // namespace
}  // namespace mavloom::link
