#include "mavloom/node/ground.hpp"

#include <gmock/gmock.h>

#include "link/virtual_loop.hpp"
#include "mavloom/messages/ping.hpp"
#include "mavloom/service/command/control.hpp"
#include "mavloom/service/discovery/client.hpp"
#include "mavloom/service/discovery/server.hpp"
#include "node/hub/service_host.hpp"
#include "node/internals.hpp"

namespace mavloom::node {
namespace {

using namespace std::chrono_literals;
using service::FailureKind;

struct BareVehicle {
  BareVehicle(EventLoop& loop, wire::Address address, const char* link = "udpout:127.0.0.1:14550")
      : hub(loop), services(hub, address) {
    hub.add_link(link).value();
  }

  Hub hub;
  ServiceHost services;
  service::HeartbeatSender heartbeat{services.host(), {msg::MavType::quadrotor}};
  service::CommandServer commands{services.host()};
};

// Answers a PING with a long run of them.
class PingFlood final : public service::Service {
 public:
  explicit PingFlood(service::Host& host) : Service(host, service::ids_of<msg::Ping>()) {}
  std::uint32_t pulled = 0;
  int closed = 0;

 private:
  void on_frame(wire::Frame /*frame*/, const service::Peer& from) override { offer(from.channel); }
  std::optional<service::Packet> pull(service::Channel /*channel*/) override {
    return msg::Ping{.seq = ++pulled, .target_system = 254, .target_component = 190};
  }
  void on_closed(service::Channel /*channel*/) override { ++closed; }
};

struct GroundTest : testing::Test {
  GroundTest() { hub.add_link("udpin:127.0.0.1:14550").value(); }

  service::Outcome<Duration> ping(const service::Peer& peer) {
    return ground.await<Duration>(
        [&](auto done) { return service::DiscoveryClient(ground.host(), peer).ping(done); });
  }

  EventLoop loop = EventLoop::simulated();
  Hub hub{loop};
  Ground ground{hub};
};

TEST_F(GroundTest, AServiceComesAndGoesWhileItRuns) {
  BareVehicle vehicle(loop, {1, 1});
  const auto found = ground.find_vehicle();
  ASSERT_TRUE(found) << found.message;
  {
    const service::DiscoveryServer server(vehicle.services.host(), vehicle.commands);
    EXPECT_TRUE(ping(found.value.peer));
  }
  EXPECT_EQ(ping(found.value.peer).cause, FailureKind::no_answer);
}

TEST_F(GroundTest, ItDoesNotGuessAmongVehicles) {
  const BareVehicle first(loop, {1, 1});
  const BareVehicle companion(loop, {1, 191});
  EXPECT_TRUE(ground.find_vehicle());
  const BareVehicle second(loop, {2, 1});
  EXPECT_EQ(ground.find_vehicle().message, "several vehicles are on the link: 1/1, 2/1");
  EXPECT_EQ(ground.find_vehicle({{2, 0}}).value.peer.address, (wire::Address{2, 1}));
  EXPECT_EQ(ground.find_vehicle({{1, 191}}).value.peer.address, (wire::Address{1, 191}));
  EXPECT_EQ(ground.find_vehicle({{3, 0}}).message,
            "no heartbeat from system 3 in 10 s, only from 1/1, 1/191, 2/1");
}

TEST_F(GroundTest, CancellingEndsOneWaitAndNotTheNext) {
  const Instant start = loop.now();
  const Subscription cancel = loop.after(2s, [&] { ground.cancel(); });
  EXPECT_EQ(ground.find_vehicle().cause, FailureKind::cancelled);
  EXPECT_EQ(loop.now() - start, 2s);
  EXPECT_EQ(ground.find_vehicle().cause, FailureKind::no_answer);
}

TEST_F(GroundTest, ACancelThatComesWithTheOutcomeEndsTheNextWait) {
  const BareVehicle vehicle(loop, {1, 1});
  const auto search_and_cancel = [&](auto callbacks) {
    return ground.find_vehicle({}, {[&, done = callbacks.on_done](auto found) {
                                 ground.cancel();
                                 done(std::move(found));
                               }});
  };
  EXPECT_TRUE(ground.await<service::RemoteComponent>(search_and_cancel));
  EXPECT_EQ(ground.find_vehicle().cause, FailureKind::cancelled);
  EXPECT_TRUE(ground.find_vehicle());
}

TEST_F(GroundTest, NothingIsAskedOfAPeerThatIsNotOneSystem) {
  BareVehicle first(loop, {1, 1});
  const BareVehicle second(loop, {2, 1});
  int commands = 0;
  first.commands.handle_others([&](const auto& /*request*/) { ++commands; });
  service::RemoteComponent target = ground.find_vehicle().value;
  for (const std::uint32_t system : {target.peer.address.system, 256U, 257U}) {
    target.peer.address.system = system;
    service::ControlClient control(ground.host(), target);
    const auto arm = [&](auto done) { return control.arm(done); };
    EXPECT_EQ(ground.await<msg::Heartbeat>(arm).cause, FailureKind::bad_request) << system;
  }
  EXPECT_EQ(commands, 0);
}

TEST_F(GroundTest, TheLongestDurationMeansForEver) {
  std::optional<BareVehicle> vehicle;
  const Subscription arrival =
      loop.after(100s, [&] { vehicle.emplace(loop, wire::Address{1, 1}); });
  int ticks = 0;
  const Subscription once = loop.every(Duration::max(), [&] { ++ticks; });
  const auto found = ground.find_vehicle({.timeout = Duration::max()});
  ASSERT_TRUE(found) << found.message;
  EXPECT_EQ(ticks, 1);

  ground.host().set_patience(Duration::max());
  const Subscription cancel = loop.after(100s, [&] { ground.cancel(); });
  EXPECT_EQ(ping(found.value.peer).cause, FailureKind::cancelled);
}

TEST_F(GroundTest, AwaitRefusesToRunTheLoopInsideItself) {
  FailureKind inner = FailureKind::none;
  const Subscription nested = loop.after(1s, [&] { inner = ground.find_vehicle().cause; });
  EXPECT_FALSE(ground.find_vehicle());
  EXPECT_EQ(std::exchange(inner, FailureKind::none), FailureKind::busy);

  const Subscription plain = loop.after(1s, [&] { inner = ground.find_vehicle().cause; });
  loop.run_for(2s);
  EXPECT_EQ(inner, FailureKind::busy);
}

TEST_F(GroundTest, BulkWaitsForALinkThatPushesBackAndEndsWithIt) {
  BareVehicle vehicle(loop, {1, 1}, "tcpin:127.0.0.1:5760");
  const PingFlood flood(vehicle.services.host());
  auto& network = static_cast<link::VirtualLoop&>(Internals::driver(loop));
  network.path(5760).set_model({.bytes_per_s = 26000});
  const LinkId link = hub.add_link("tcpout:127.0.0.1:5760").value();
  ground.host().send(ground.find_vehicle().value.peer.channel, msg::Ping{});
  loop.run_for(5s);
  EXPECT_NEAR(flood.pulled, 5000, 250);

  hub.remove_link(link);
  loop.run_for(1s);
  EXPECT_EQ(flood.closed, 1);
}

}  // namespace
}  // namespace mavloom::node
