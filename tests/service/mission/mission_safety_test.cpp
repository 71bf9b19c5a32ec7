#include <gmock/gmock.h>

#include "service/mission/station.hpp"

namespace mavloom::service {
namespace {

using namespace std::chrono_literals;
using msg::MavAutopilot;
using msg::MavCmd;
using test::MockAutopilot;
using testing::AllOf;
using testing::Contains;
using testing::HasSubstr;

// A vehicle that already holds all three lists.
template <MockAutopilot::Kind kind, MavAutopilot claim>
struct LoadedVehicle : testing::Test, MissionStation {
  LoadedVehicle() : MissionStation({}, claim) {
    load(mock, old_mission);
    if (kind == MockAutopilot::Kind::inav) return;
    load(mock, circle_fence(100), MissionType::fence);
    load(mock, rally_point_at(30), MissionType::rally);
  }

  void expect_old_lists() const {
    EXPECT_EQ(held_by(mock), old_mission);
    EXPECT_EQ(held_by(mock, MissionType::fence), circle_fence(100));
    EXPECT_EQ(held_by(mock, MissionType::rally), rally_point_at(30));
  }

  // Runs `action` once, when the station first sends item `seq`.
  void at_item(std::uint16_t seq, std::function<void()> action) {
    link.filter = [seq, action = std::move(action)](wire::Frame frame) mutable {
      const auto item = frame.as<msg::MissionItemInt>();
      if (action && item && item->seq == seq && frame.source().system != 1)
        std::exchange(action, {})();
      return true;
    };
  }

  void start_flying(std::uint32_t mode) {
    client = {link.ground(),
              {test::VirtualLink::to_vehicle,
               {msg::MavType::quadrotor, claim, msg::MavModeFlag::safety_armed, mode}}};
  }

  autopilot::MissionItems old_mission = route_of(8, 5);
  MockAutopilot mock{link.vehicle(), kind};
};

using OnArduPilot = LoadedVehicle<MockAutopilot::Kind::ardupilot, MavAutopilot::ardupilotmega>;
using OnPx4 = LoadedVehicle<MockAutopilot::Kind::px4, MavAutopilot::px4>;
using OnInavPosingAsArduPilot =
    LoadedVehicle<MockAutopilot::Kind::inav, MavAutopilot::ardupilotmega>;

autopilot::MissionItems route_refused_at(std::size_t index) {
  autopilot::MissionItems items = route_of(5);
  items.at(index).command = MavCmd{999};
  return items;
}

TEST_F(OnArduPilot, AMissionThatIsRefusedHalfwayIsPutBack) {
  const Completion verdict = upload(route_refused_at(3));
  EXPECT_EQ(verdict.status, Status::failed);
  EXPECT_EQ(verdict.message,
            "1/1 refused item 3 (999) of the mission: unsupported; the old mission was put back");
  expect_old_lists();
}

TEST_F(OnArduPilot, AnEmptyMissionIsPutBackToo) {
  mock.list().clear();
  EXPECT_FALSE(upload(route_refused_at(3)));
  EXPECT_THAT(mock.list(), testing::IsEmpty());
}

TEST_F(OnArduPilot, APlanWhoseSecondListFailsLeavesAllThreeAsTheyWere) {
  mock.store = [](msg::MissionItemInt& item) { return item.param1 != 200; };
  const auto uploaded = upload_plan(
      {.mission = route_of(3), .fence = circle_fence(200), .rally = rally_point_at(50)});
  EXPECT_EQ(uploaded.status, Status::failed);
  EXPECT_THAT(uploaded.message, AllOf(HasSubstr("the old mission was put back"),
                                      HasSubstr("the rally points were not touched")));
  expect_old_lists();
}

TEST_F(OnArduPilot, CancellingPutsTheOldMissionBackAtOnce) {
  Operation operation;
  at_item(3, [&] { operation.cancel(); });
  const Completion verdict =
      link.await([&](auto done) { operation = client.upload(the_mission, route_of(6), done); });
  EXPECT_EQ(verdict.cause, FailureKind::cancelled);
  EXPECT_LT(link.elapsed(), 3s);
  expect_old_lists();
}

TEST_F(OnArduPilot, TheCallerGetsTheOldMissionThatCannotBePutBack) {
  mock.store = [](msg::MissionItemInt& item) { return item.z != 5; };
  autopilot::MissionItems kept;
  const Completion verdict =
      upload(route_refused_at(3), the_mission, {.on_old_list = [&](MissionType, const Plan& old) {
               kept = items_for_vehicle(old, the_mission, HomeItem::first);
             }});
  EXPECT_THAT(verdict.message, AllOf(HasSubstr("the old mission could not be put back"),
                                     HasSubstr("upload again before flying")));
  EXPECT_EQ(kept, old_mission);
}

TEST_F(OnArduPilot, ALinkThatDiesHalfwayLeavesItUnconfirmed) {
  at_item(3, [&] { link.conditions.loss = 1; });
  const auto uploaded = upload_plan({.mission = route_of(6)});
  EXPECT_EQ(uploaded.status, Status::unconfirmed);
  EXPECT_EQ(uploaded.value.lists.at(0).holding, Holding::unknown);
}

TEST_F(OnArduPilot, AnotherStationsNewerMissionIsNotOverwritten) {
  autopilot::MissionItems theirs = old_mission;
  theirs[6].params[6] = 50;
  link.filter = [&](wire::Frame frame) {
    const auto ack = frame.as<msg::MissionAck>();
    if (ack && ack->type == MockAutopilot::Answer::unsupported) load(mock, theirs);
    return true;
  };
  EXPECT_THAT(upload(route_refused_at(3)).message, HasSubstr("another station's mission"));
  EXPECT_EQ(held_by(mock), theirs);
}

TEST_F(OnArduPilot, WhatItWouldMangleIsRefusedBeforeAnythingIsSent) {
  autopilot::MissionItems items = route_of(3);
  items[1].command = MavCmd::nav_loiter_time;
  items[1].params[0] = 70000;
  items[1].params[2] = 150;
  items[2].command = MavCmd::nav_loiter_turns;
  items[2].params[0] = 300;
  EXPECT_THAT(upload(items).message,
              AllOf(HasSubstr("item 1 (NAV_LOITER_TIME): parameter 1 would be 4464, not 70000"),
                    HasSubstr("parameter 3 would be 1, not 150"),
                    HasSubstr("item 2 (NAV_LOITER_TURNS): parameter 1 would be 255, not 300")));
  EXPECT_EQ(link.count<msg::MissionCount>(), 0);
}

TEST_F(OnArduPilot, AForcedListStaysAndItsDifferencesAreStillNamed) {
  mock.store = [](msg::MissionItemInt& item) {
    item.param1 = std::min(item.param1, 255.0F);
    return true;
  };
  autopilot::MissionItems items = route_of(2);
  items[1].command = MavCmd::nav_loiter_turns;
  items[1].params[0] = 300;
  const Completion verdict = upload(items, the_mission, {.force = true});
  EXPECT_EQ(verdict.cause, FailureKind::mismatch);
  EXPECT_THAT(verdict.message, HasSubstr("parameter 1 is 255, not 300"));
  EXPECT_EQ(held_by(mock).at(1).params[0], 255);
}

TEST_F(OnArduPilot, ADifferenceThatWasNotForeseenIsNamedAndUndone) {
  mock.store = [](msg::MissionItemInt& item) {
    if (item.seq == 2 && item.z == 20) item.frame = msg::MavFrame::global;
    return true;
  };
  EXPECT_THAT(
      upload(route_of(5)).message,
      AllOf(HasSubstr("item 2 (NAV_WAYPOINT): the height is above sea level, not above home"),
            HasSubstr("was put back")));
  expect_old_lists();
}

TEST_F(OnArduPilot, AValueThatALinkWouldRoundIsRefused) {
  autopilot::MissionItems items = route_of(3);
  items[2] = {MavCmd::do_digicam_control, msg::MavFrame::mission, {0, 0, 0, 0, 0.4}};
  EXPECT_THAT(upload(items).message, HasSubstr("item 2: 0.4 in parameter 5 would be rounded"));
  items[2] = {MavCmd::do_change_speed, msg::MavFrame::global, {1, 5, -1, 0, 47.4, 8.5}};
  EXPECT_TRUE(upload(items));  // That position is a station's left-over, and means nothing.
}

TEST_F(OnArduPilot, AListOfWhichTheFileSaysNothingIsLeftAlone) {
  const Plan plan = parse_plan("QGC WPL 110\n1 0 3 16 0 0 0 0 1 2 3 1\n", "f").value();
  const auto uploaded = upload_plan(plan, {.lists = {mission_types.begin(), mission_types.end()}});
  EXPECT_TRUE(uploaded);
  EXPECT_THAT(uploaded.value.notes, Contains(HasSubstr("fence: left alone")));
  EXPECT_EQ(held_by(mock, MissionType::fence), circle_fence(100));
  EXPECT_EQ(held_by(mock, MissionType::rally), rally_point_at(30));
}

TEST_F(OnArduPilot, APlansEmptyFenceIsMentionedAndClearedOnlyIfNamed) {
  const Plan plan = parse_plan(to_plan_json({.mission = route_of(2)}).value(), "f").value();
  EXPECT_THAT(upload_plan(plan).value.notes, Contains(HasSubstr("keeps its old 1 fence items")));
  EXPECT_EQ(held_by(mock, MissionType::fence), circle_fence(100));
  EXPECT_TRUE(upload_plan(plan, {.lists = {the_mission, MissionType::fence}}));
  EXPECT_THAT(mock.list(MissionType::fence), testing::IsEmpty());
  EXPECT_EQ(held_by(mock, MissionType::rally), rally_point_at(30));
}

TEST_F(OnArduPilot, AClearThatIsAcknowledgedAndNotDoneFails) {
  mock.only_pretends_to_clear = true;
  for (const MissionType type : mission_types) EXPECT_EQ(clear(type).cause, FailureKind::mismatch);
}

TEST_F(OnArduPilot, AnAckToNobodyConfirmsNothing) {
  link.filter = [&](wire::Frame frame) {
    const auto item = frame.as<msg::MissionItemInt>();
    if (!item || frame.source().system == 1 || item->seq != 7 || item->z != 20) return true;
    link.vehicle().send(Channel::any, msg::MissionAck{});
    return false;
  };
  EXPECT_FALSE(upload(route_of(8)));
  link.filter = {};
  mock.addresses_nobody = true;
  EXPECT_TRUE(upload(route_of(8)));  // By reading it back.
}

TEST_F(OnArduPilot, AMissionInFlightIsLeftAloneWithoutForce) {
  start_flying(3);
  EXPECT_THAT(upload(route_of(4)).message, HasSubstr("is flying its mission"));
  EXPECT_THAT(clear(the_mission).message, HasSubstr("is flying its mission"));
  expect_old_lists();
  EXPECT_TRUE(upload(circle_fence(50), MissionType::fence));
  start_flying(5);  // LOITER.
  EXPECT_TRUE(upload(route_of(4)));
}

TEST_F(OnPx4, AForcedUploadInFlightDoesNotSendItBackToTheFirstItem) {
  start_flying(4U << 16U | 4U << 24U);
  EXPECT_FALSE(upload(route_of(4)));
  EXPECT_TRUE(upload(route_of(4), the_mission, {.force = true}));
  EXPECT_THAT(mock.list(), testing::Each(testing::Field(&msg::MissionItemInt::current, 0)));
}

TEST_F(OnPx4, PuttingBackKeepsTheCurrentItem) {
  mock.list().at(5).current = 1;
  mock.store = [](msg::MissionItemInt& item) { return item.param1 != 200; };
  EXPECT_FALSE(upload_plan({.mission = route_of(3), .fence = circle_fence(200)}));
  expect_old_lists();
  EXPECT_EQ(mock.list().at(5).current, 1);
}

TEST_F(OnPx4, ATakeoffWithoutAPositionIsRefused) {
  const autopilot::MissionItems items = {
      {.command = MavCmd::nav_takeoff, .params = {0, 0, 0, 0, 0, 0, 15}}};
  EXPECT_THAT(upload(items).message, HasSubstr("0°N 0°E"));
  expect_old_lists();
}

// PX4 refuses a corner that has a value in parameter 7.
TEST_F(OnPx4, MissionPlannersCornerNumbersAreLeftOut) {
  mock.store = [](const msg::MissionItemInt& item) { return item.z == 0; };
  const auto plan = parse_plan(
      "QGC WPL 110\n"
      "0\t1\t0\t16\t0\t0\t0\t0\t47.5\t8.5\t400\t1\n"
      "1\t0\t3\t5001\t3\t0\t0\t0\t47.51\t8.51\t0\t1\n"
      "2\t0\t3\t5001\t3\t0\t0\t0\t47.51\t8.49\t1\t1\n"
      "3\t0\t3\t5001\t3\t0\t0\t0\t47.49\t8.5\t2\t1\n",
      "fence.txt");
  ASSERT_TRUE(plan);
  const auto sent = upload_plan(*plan);
  ASSERT_TRUE(sent) << sent;
  EXPECT_EQ(held_by(mock, MissionType::fence).at(2).params[4], 47.49);
}

TEST_F(OnInavPosingAsArduPilot, NoFenceRequestReachesItsMission) {
  for (const MissionType type : {MissionType::fence, MissionType::rally}) {
    EXPECT_THAT(clear(type).message, HasSubstr("does not tell its mission from"));
    EXPECT_EQ(upload(circle_fence(50), type, {.force = true}).cause, FailureKind::unsupported);
    EXPECT_EQ(upload({}, type).cause, FailureKind::unsupported);
  }
  EXPECT_FALSE(upload_plan({.mission = route_of(3), .fence = circle_fence(50)}));
  EXPECT_EQ(held_by(mock), old_mission);
}

TEST_F(OnInavPosingAsArduPilot, ItGetsNoHomeToFlyToAndLosesNoWaypoint) {
  EXPECT_EQ(download_plan().value.mission, old_mission);
  ASSERT_TRUE(clear(the_mission));
  EXPECT_TRUE(upload_plan({.mission = route_of(3)}));
  EXPECT_EQ(held_by(mock), route_of(3));
}

TEST_F(OnInavPosingAsArduPilot, OneThatIsSilentAboutItsFirstItemIsTakenAtItsWord) {
  mock.list().clear();
  link.filter = [](wire::Frame frame) {
    const auto ack = frame.as<msg::MissionAck>();
    return !ack || ack->type != msg::MavMissionResult::invalid_sequence;
  };
  EXPECT_EQ(upload_plan({.mission = route_of(3)}).value.lists.at(0).item_count, 4);
}

TEST_F(OnInavPosingAsArduPilot, AnArduPilotWithoutFencesIsToldByItsHome) {
  mock.list().front().frame = msg::MavFrame::global;
  EXPECT_EQ(upload_plan({.mission = route_of(3)}).value.lists.at(0).item_count, 4);
}

}  // namespace
}  // namespace mavloom::service
