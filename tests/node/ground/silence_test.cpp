// A vehicle that is heard and does not answer is given its likely reason.

#include <gmock/gmock.h>

#include "mavloom/messages/autopilot_version.hpp"
#include "mavloom/node/ground.hpp"
#include "mavloom/node/vehicle.hpp"
#include "mavloom/service/command/client.hpp"
#include "mavloom/service/time/server.hpp"
#include "support/files.hpp"

namespace mavloom::node {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;
using testing::Not;

struct SilentVehicle : testing::Test {
  std::string key(const std::string& name) const {
    return "?key=" + folder.write(name, "passphrase=" + name);
  }

  service::Completion find(const std::string& air_options, const std::string& ground_options,
                           msg::MavAutopilot autopilot = msg::MavAutopilot::ardupilotmega) {
    air.add_link("udpout:127.0.0.1:14550" + air_options).value();
    vehicle.emplace(air, VehicleOptions{.heartbeat = {msg::MavType::quadrotor, autopilot}});
    clock.emplace(vehicle->host(), loop.now(), autopilot::Family::ardupilot);
    hub.add_link("udpin:127.0.0.1:14550" + ground_options).value();
    auto found = ground.find_vehicle();
    peer = found.value.peer;
    return found;
  }

  service::Completion ask() {
    return ground.await<wire::FrameBuffer>([&](auto done) {
      return service::CommandClient(ground.host(), peer)
          .request_message(msg::AutopilotVersion::message_spec.id, done);
    });
  }

  const service::Completion timed_out = service::failed(service::FailureKind::no_answer, "silence");
  test::TempFolder folder;
  EventLoop loop = EventLoop::simulated();
  Hub air{loop};
  std::optional<Vehicle> vehicle;
  std::optional<service::TimeServer> clock;
  Hub hub{loop};
  Ground ground{hub};
  service::Peer peer;
};

TEST_F(SilentVehicle, SignsAndWeHaveNoKey) {
  ASSERT_TRUE(find(key("theirs"), ""));
  const service::Completion asked = ask();
  EXPECT_THAT(asked.message, HasSubstr("1/1 signs its frames, and we have no key"));
  EXPECT_EQ(ground.explain_silence(asked).message, asked.message);
}

TEST_F(SilentVehicle, SignsWithAnotherKey) {
  EXPECT_THAT(find(key("theirs"), key("ours")).message, HasSubstr("with another key"));
}

TEST_F(SilentVehicle, DoesNotSignThoughWeHaveAKey) {
  EXPECT_THAT(find("", key("ours")).message, HasSubstr("does not sign its frames"));
}

TEST_F(SilentVehicle, IsBehindOurReadonlyLink) {
  EXPECT_THAT(find("", "?readonly").message, HasSubstr("the link is readonly"));
}

TEST_F(SilentVehicle, ObeysOnlyItsStation) {
  ASSERT_TRUE(find("?allow-src-sys-in=255", ""));
  EXPECT_THAT(ask().message,
              HasSubstr("not our 254 (MAV_OPTIONS or SYSID_ENFORCE: give --sysid 255"));
}

TEST_F(SilentVehicle, IsPx4BehindAOneWayLink) {
  ASSERT_TRUE(find("?readonly", "", msg::MavAutopilot::px4));
  EXPECT_THAT(ask().message, AllOf(HasSubstr("one way only"), Not(HasSubstr("SYSID"))));
}

TEST_F(SilentVehicle, IsAnAutopilotThatMayOfferLittle) {
  ASSERT_TRUE(find("?readonly", "", msg::MavAutopilot::generic));
  EXPECT_THAT(ask().message, HasSubstr("Either it does not offer this"));
}

TEST_F(SilentVehicle, HasGone) {
  ASSERT_TRUE(find("", ""));
  clock.reset();
  vehicle.reset();
  loop.run_for(10s);
  EXPECT_THAT(ask().message, HasSubstr("has not been heard for"));
}

TEST_F(SilentVehicle, GetsNoReasonIfItAnswersOtherRequests) {
  ASSERT_TRUE(find(key("shared"), key("shared")));
  loop.run_for(20s);
  EXPECT_EQ(ground.explain_silence(timed_out).message, "silence");
}

TEST_F(SilentVehicle, GetsNoReasonForAnotherFailureOrAnotherVehicle) {
  ASSERT_TRUE(find(key("theirs"), ""));
  EXPECT_EQ(ground.explain_silence(service::failed(service::FailureKind::refused, "no")).message,
            "no");
  EXPECT_EQ(ground.explain_silence(timed_out, {2, 1}).message, "silence");
  EXPECT_THAT(ground.find_vehicle({.target = {2, 0}}).message, Not(HasSubstr("likely")));
}

}  // namespace
}  // namespace mavloom::node
