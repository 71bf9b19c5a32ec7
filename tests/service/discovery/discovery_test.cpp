#include <gtest/gtest.h>

#include "mavloom/messages/high_latency2.hpp"
#include "mavloom/service/discovery/client.hpp"
#include "mavloom/service/discovery/server.hpp"
#include "service/support/recorded_vehicle.hpp"
#include "service/support/virtual_link.hpp"
#include "support/files.hpp"

namespace mavloom::service {
namespace {

using namespace std::chrono_literals;

struct DiscoveryTest : testing::Test {
  Outcome<msg::AutopilotVersion> version() {
    return link.await<msg::AutopilotVersion>([&](auto done) { client.version(done); });
  }

  test::VirtualLink link;
  Discovery discovery{link.ground()};
  DiscoveryClient client{link.ground(), test::VirtualLink::to_vehicle};
};

TEST_F(DiscoveryTest, AComponentIsFoundChangedAndLost) {
  std::string story;
  discovery.on_found = [&](const RemoteComponent&) { story += "found "; };
  discovery.on_changed = [&](const RemoteComponent&) { story += "changed "; };
  discovery.on_lost = [&](const RemoteComponent&) { story += "lost"; };
  {
    HeartbeatSender beats(link.vehicle(), {msg::MavType::quadrotor});
    link.run_for(9500ms);
    EXPECT_EQ(link.count<msg::Heartbeat>(), 10);
    EXPECT_EQ(discovery.find({1, 1}).value().peer, test::VirtualLink::to_vehicle);
    beats.set({.custom_mode = 4});
    link.run_for(100ms);
  }
  link.run_for(4s);
  EXPECT_EQ(story, "found changed ");
  link.run_for(2s);
  EXPECT_EQ(story, "found changed lost");
  EXPECT_TRUE(discovery.components().empty());
}

TEST_F(DiscoveryTest, AHighLatencyLinkNeedsNoHeartbeat) {
  link.vehicle().send(Channel::any, msg::HighLatency2{.autopilot = msg::MavAutopilot::px4});
  link.run_for(70s);
  EXPECT_TRUE(discovery.find({1, 1}).value().is_autopilot());
}

TEST_F(DiscoveryTest, TheServerAnswersPingAndBothVersionRequests) {
  CommandServer commands(link.vehicle());
  const DiscoveryServer server(link.vehicle(), commands, {.uid = 77});
  const auto ping = link.await<Duration>([&](auto done) { client.ping(done); });
  EXPECT_NEAR(to_seconds(ping.value), 0.020, 0.001);
  EXPECT_EQ(version().value.uid, 77);
  commands.provide(msg::AutopilotVersion::message_spec.id, {});
  EXPECT_EQ(version().value.uid, 77);
}

TEST_F(DiscoveryTest, ArduPilotsVersionComesAfterItsAck) {
  SKIP_WITHOUT_SHARED();
  const test::RecordedVehicle vehicle(link.vehicle(), test::recorded_frames("intervals.tlog"));
  EXPECT_EQ(static_cast<std::uint64_t>(version().value.capabilities), 63983);
}

}  // namespace
}  // namespace mavloom::service
