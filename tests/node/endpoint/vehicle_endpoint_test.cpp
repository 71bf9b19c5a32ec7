#include "mavloom/node/vehicle_endpoint.hpp"

#include <gmock/gmock.h>

#include "mavloom/messages/attitude.hpp"
#include "mavloom/messages/mission_current.hpp"
#include "mavloom/messages/vfr_hud.hpp"
#include "mavloom/node/inspect.hpp"
#include "support/files.hpp"

namespace mavloom::node {
namespace {

using namespace std::chrono_literals;

struct VehicleEndpoints : testing::Test {
  // Returns the last message of this type that a station gets in the next three seconds.
  template <class T>
  std::optional<T> last_heard() {
    std::optional<T> last;
    const Component listener = station.attach({255, 190}, [&](wire::Frame frame, const Crossing&) {
      if (const auto message = frame.as<T>()) last = message;
    });
    loop.run_for(3s);
    return last;
  }

  EventLoop loop = EventLoop::simulated();
  Hub air{loop};
  Hub station{loop};
  LinkId station_link = station.add_link("udpin:127.0.0.1:14550").value();
  EndpointLinks links = plan_endpoint_links({}).value();
};

TEST_F(VehicleEndpoints, NoTelemetryIsMadeUpUnlessAskedFor) {
  const auto endpoint = VehicleEndpoint::open(air, {.links = links}).value();
  EXPECT_FALSE(last_heard<msg::Attitude>());
  endpoint->vehicle().publish(msg::Attitude{.roll = 0.5F});
  EXPECT_EQ(last_heard<msg::Attitude>().value().roll, 0.5F);
}

TEST_F(VehicleEndpoints, TheProgramsStateReplacesAPlaceholder) {
  const auto endpoint =
      VehicleEndpoint::open(air, {.links = links, .has_placeholders = true}).value();
  Vehicle& vehicle = endpoint->vehicle();
  for (const LinkStatistics& link : air.statistics().links)
    vehicle.set_rate(link.id, msg::MissionCurrent::message_spec.id, 1);
  EXPECT_EQ(last_heard<msg::Attitude>().value().roll, 0);
  EXPECT_EQ(last_heard<msg::MissionCurrent>().value().mission_state, msg::MissionState::no_mission);

  vehicle.publish(msg::Attitude{.roll = 0.5F});
  EXPECT_EQ(last_heard<msg::Attitude>().value().roll, 0.5F);
  vehicle.publish(msg::MissionCurrent{.seq = 4});
  EXPECT_EQ(last_heard<msg::MissionCurrent>().value().seq, 4);
  vehicle.provide<msg::VfrHud>([] { return msg::VfrHud{.alt = 30}; });
  EXPECT_EQ(last_heard<msg::VfrHud>().value().alt, 30);
}

TEST_F(VehicleEndpoints, AFailedOpenLeavesOnlyTheLinksThatWereThere) {
  const test::TempFolder folder;
  air.add_link("udpin:127.0.0.1:15000").value();
  const auto without_folder =
      VehicleEndpoint::open(air, {.links = links, .folder = folder.path("absent")});
  EXPECT_EQ(without_folder.error().code, ErrorCode::not_found);
  EXPECT_EQ(air.statistics().links.size(), 1U);

  const std::vector<LinkConfig> second_is_taken = {links.links.front(),
                                                   parse_link("udpin:127.0.0.1:14550").value()};
  EXPECT_EQ(VehicleEndpoint::open(air, {.links = {second_is_taken}}).error().code, ErrorCode::busy);
  EXPECT_EQ(air.statistics().links.size(), 1U);

  Inspector inspector(loop);
  EXPECT_EQ(inspector.open(second_is_taken).error().code, ErrorCode::busy);
  EXPECT_TRUE(inspector.snapshots().empty());

  EXPECT_TRUE(VehicleEndpoint::open(air, {.links = links}));
  EXPECT_EQ(air.statistics().links.size(), 3U);
}

}  // namespace
}  // namespace mavloom::node
