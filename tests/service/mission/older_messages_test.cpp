// Missions to and from a vehicle that knows only MISSION_ITEM and MISSION_REQUEST.

#include <gmock/gmock.h>

#include "service/mission/mock_inav.hpp"
#include "service/mission/station.hpp"

namespace mavloom::service {
namespace {

using testing::Contains;
using testing::HasSubstr;

struct InavStation : MissionStation {
  explicit InavStation(const test::Conditions& conditions = {}, msg::MavAutopilot claim = {})
      : MissionStation(conditions, claim) {}
  test::MockInav inav{link.vehicle()};
};

Plan two_exact_waypoints() {
  Plan plan{.mission = route_of(2)};
  plan.mission[0].params = {0, 0, 0, 0, 47.625, 8.5, 50};
  plan.mission[1].params = {0, 0, 0, 0, 47.75, 8.625, 60};
  return plan;
}

TEST(OlderMissionMessages, CarryAMissionUpAndDownWhateverTheHeartbeatClaims) {
  for (const auto claim : {msg::MavAutopilot::generic, msg::MavAutopilot::ardupilotmega}) {
    InavStation station({}, claim);
    const auto sent = station.upload_plan(two_exact_waypoints());
    ASSERT_TRUE(sent) << sent;
    ASSERT_EQ(station.inav.waypoints.size(), 2U);
    EXPECT_EQ(station.inav.waypoints[1].longitude, 86'250'000);
    EXPECT_EQ(station.download_plan().value.mission, two_exact_waypoints().mission);
  }
}

TEST(OlderMissionMessages, InavIsToldFromArduPilotInMavlink1Too) {
  InavStation station;
  station.client = {station.link.ground(),
                    {.peer = test::VirtualLink::to_vehicle,
                     .heartbeat = {msg::MavType::quadrotor, msg::MavAutopilot::ardupilotmega},
                     .version = wire::Version::v1}};
  EXPECT_TRUE(station.upload_plan(two_exact_waypoints()));
  EXPECT_EQ(station.inav.waypoints.size(), 2U);
}

TEST(OlderMissionMessages, TheRoundingOfAPositionIsTold) {
  InavStation station;
  const auto sent = station.upload_plan({.mission = route_of(3)});
  ASSERT_TRUE(sent) << sent;
  EXPECT_THAT(sent.value.notes, Contains(HasSubstr("rounds")));
}

TEST(OlderMissionMessages, FramesAreSpeltAsInavTakesThem) {
  InavStation station;
  Plan plan = two_exact_waypoints();
  plan.mission[0].frame = msg::MavFrame::global_relative_alt_int;
  plan.mission.push_back({msg::MavCmd::nav_return_to_launch, msg::MavFrame::global, {}});
  const auto sent = station.upload_plan(plan);
  ASSERT_TRUE(sent) << sent;
  EXPECT_TRUE(station.inav.waypoints.at(2).is_return);
}

TEST(OlderMissionMessages, WhatInavLacksIsNamedAndItsOldMissionPutBack) {
  InavStation station;
  ASSERT_TRUE(station.upload_plan(two_exact_waypoints()));
  Plan plan{.mission = route_of(3)};
  plan.mission[1].command = msg::MavCmd::nav_land;
  EXPECT_THAT(station.upload_plan(plan).message,
              testing::AllOf(HasSubstr("refused item 1 (NAV_LAND)"), HasSubstr("put back")));
  EXPECT_EQ(station.download_plan().value.mission, two_exact_waypoints().mission);
}

TEST(OlderMissionMessages, AnUploadGoesOnThoughNoRequestIsRepeated) {
  for (std::uint64_t seed = 1; seed <= 20; ++seed) {
    InavStation station({.loss = 0.15, .seed = seed});
    const auto sent = station.upload_plan({.mission = route_of(30)});
    EXPECT_TRUE(sent) << seed << ' ' << sent;
    EXPECT_EQ(station.inav.waypoints.size(), 30U) << seed;
  }
}

TEST(OlderMissionMessages, AreNeverSentToArduPilotOrPx4HoweverMuchIsLost) {
  using Kind = test::MockAutopilot::Kind;
  for (const auto& [kind, claim] : {std::pair(Kind::ardupilot, msg::MavAutopilot::ardupilotmega),
                                    std::pair(Kind::px4, msg::MavAutopilot::px4)}) {
    MissionStation station(test::quarter_lost(3), claim);
    const test::MockAutopilot mock(station.link.vehicle(), kind);
    const test::Inbox<msg::MissionRequest> older_requests(station.link.vehicle());
    EXPECT_TRUE(station.upload_plan({.mission = route_of(30)}));
    EXPECT_EQ(station.link.count<msg::MissionItem>() + older_requests.messages.size(), 0U);
  }
}

TEST(OlderMissionMessages, RoundedItemsAreReadAgainOnceAnIntegerOneComes) {
  MissionStation station;
  test::MockAutopilot mock(station.link.vehicle());
  load(mock, route_of(3));
  const test::Script answers_in_floats(
      station.link.vehicle(), ids_of<msg::MissionRequest>(),
      [&](wire::Frame frame, const Peer& from) {
        const std::uint16_t seq = frame.as<msg::MissionRequest>()->seq;
        station.link.vehicle().send(from.channel, as_float_item(mock.list().at(seq)));
      });
  station.link.filter = [&](wire::Frame frame) {
    return !frame.is<msg::MissionItemInt>() || station.link.count<msg::MissionItem>() > 0;
  };
  EXPECT_EQ(station.download().value, route_of(3));
  EXPECT_GT(station.link.count<msg::MissionItem>(), 0U);
}

}  // namespace
}  // namespace mavloom::service
