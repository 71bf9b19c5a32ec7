#include <gmock/gmock.h>

#include "mavloom/messages/mission_clear_all.hpp"
#include "mavloom/messages/mission_item.hpp"
#include "mavloom/messages/mission_write_partial_list.hpp"
#include "mavloom/service/mission/client.hpp"
#include "mavloom/service/mission/server.hpp"
#include "service/mission/station.hpp"
#include "service/mission/wire_item.hpp"
#include "service/support/memory_store.hpp"
#include "service/support/virtual_link.hpp"

namespace mavloom::service {
namespace {

using namespace std::chrono_literals;
using msg::MavAutopilot;
using test::MockAutopilot;
using test::VirtualLink;
using testing::HasSubstr;

TEST(MissionFieldCases, AnUploadSurvivesLossAndAStrayAck) {  // T17
  for (const bool can_read_back : {true, false}) {
    MissionStation station({.round_trip = 700ms}, MavAutopilot::ardupilotmega);
    const MockAutopilot mock(station.link.vehicle());
    bool has_lost_item = false;
    bool has_meddled = false;
    station.link.filter = [&](wire::Frame frame) {
      const auto item = frame.as<msg::MissionItemInt>();
      if (item && item->seq == 3) return std::exchange(has_lost_item, true);
      if (item && item->seq == 5 && !std::exchange(has_meddled, true)) {
        station.link.vehicle().send(Channel::any, msg::MissionRequest{.seq = 5});
        station.link.vehicle().send(
            Channel::any, msg::MissionAck{.type = MockAutopilot::Answer::invalid_sequence});
      }
      const auto ack = frame.as<msg::MissionAck>();
      if (ack && ack->type == MockAutopilot::Answer::accepted) return false;
      return can_read_back || !has_meddled || !frame.is<msg::MissionRequestList>();
    };
    EXPECT_EQ(station.upload(route_of(10)).status,
              can_read_back ? Status::confirmed : Status::unconfirmed);
    EXPECT_EQ(held_by(mock), route_of(10));
  }
}

TEST(MissionFieldCases, RepliesThatComeTwiceShortenNothing) {  // T18
  MissionStation station({.round_trip = 1500ms}, MavAutopilot::px4);
  MockAutopilot mock(station.link.vehicle(), MockAutopilot::Kind::px4);
  load(mock, route_of(5));
  EXPECT_EQ(station.download().value, route_of(5));
  EXPECT_GE(station.link.count<msg::MissionItemInt>(), 9);
}

TEST(MissionUploads, AnOldListThatLooksAlikeIsNoProof) {
  MissionStation station({}, MavAutopilot::ardupilotmega);
  const MockAutopilot mock(station.link.vehicle());
  autopilot::MissionItems items = route_of(3);
  ASSERT_TRUE(station.upload(items));
  items.back().params[0] = 30;
  station.link.filter = [](wire::Frame frame) {
    return frame.source().system == 1 ||
           frame.as<msg::MissionItemInt>().value_or(msg::MissionItemInt{}).seq != 2;
  };
  EXPECT_FALSE(station.upload(items));
}

TEST(MissionUploads, AnOldRallyPointWithinAMetreIsNoProof) {
  MissionStation station({}, MavAutopilot::ardupilotmega);
  const MissionServer server(station.link.vehicle());
  autopilot::MissionItems points = {
      {.command = msg::MavCmd::nav_rally_point, .params = {0, 0, 0, 0, 1, 2, 31}}};
  ASSERT_TRUE(station.upload(points, MissionType::rally));
  points[0].params[6] = 30.5;  // ArduPilot would keep 30.
  station.link.filter = [](wire::Frame frame) {
    return frame.source().system == 1 || !frame.is<msg::MissionItemInt>();
  };
  EXPECT_FALSE(station.upload(points, MissionType::rally));
}

TEST(MissionUploads, AFenceIsNotOfferedOverMavlink1) {
  MissionStation station;
  station.client = {station.link.ground(),
                    {.peer = VirtualLink::to_vehicle, .version = wire::Version::v1}};
  EXPECT_EQ(station.upload({}, MissionType::fence).cause, FailureKind::unsupported);
  EXPECT_EQ(station.link.count<msg::MissionCount>(), 0);
}

struct MissionServing : testing::Test, MissionStation {
  MissionServing() {
    EXPECT_TRUE(server.use_store(disk.open()));
    EXPECT_TRUE(server.replace(the_mission, route_of(3)));
  }

  test::MemoryDisk disk;
  CommandServer commands{link.vehicle()};
  std::vector<int> chosen;
  MissionServer server{link.vehicle(),
                       {.max_items = 100,
                        .commands = &commands,
                        .check =
                            [](MissionType, const autopilot::MissionItems& items) {
                              return items.size() == 13 ? msg::MavMissionResult::invalid
                                                        : msg::MavMissionResult::accepted;
                            },
                        .on_set_current = [this](std::uint16_t seq) { chosen.push_back(seq); }}};
  MissionClient other{link.add_station({200, 190}), {VirtualLink::to_vehicle}};
};

TEST_F(MissionServing, TheOldListStaysUnlessTheNewIsWholeAndStored) {
  EXPECT_THAT(upload(route_of(101)).message, HasSubstr("no space"));
  EXPECT_THAT(upload(route_of(13)).message, HasSubstr("invalid"));
  const Completion cancelled = link.await([&](auto done) {
    link.run_for(5s);
    Operation operation = client.upload(the_mission, route_of(50), done);
    link.run_for(600ms);
    operation.cancel();
  });
  EXPECT_EQ(cancelled.status, Status::failed);
  disk.is_full = true;
  EXPECT_FALSE(upload(route_of(4)));
  EXPECT_FALSE(server.replace(the_mission, route_of(4)));
  EXPECT_EQ(server.items(the_mission), route_of(3));
}

TEST_F(MissionServing, OneUploadAtATime) {
  client.upload(the_mission, route_of(50), {});
  link.run_for(200ms);
  const auto second =
      link.await([&](auto done) { other.upload(MissionType::rally, route_of(1), done); });
  EXPECT_THAT(second.message, HasSubstr("denied"));
  link.run_for(5s);
  EXPECT_EQ(server.items(the_mission), route_of(50));
}

TEST_F(MissionServing, ADownloadSeesOneListThroughAnothersUpload) {
  EXPECT_TRUE(server.replace(the_mission, route_of(90, 1)));
  const auto read = link.await<autopilot::MissionItems>([&](auto done) {
    client.download(the_mission, done);
    link.run_for(100ms);
    other.upload(the_mission, route_of(5, 2), {});
  });
  EXPECT_EQ(read.value, route_of(90, 1));
  EXPECT_EQ(download().value, route_of(5, 2));
}

TEST_F(MissionServing, TheThreeListsAreApartAndSurviveARestart) {
  ASSERT_TRUE(upload(route_of(4), MissionType::fence));
  ASSERT_TRUE(upload(route_of(2), MissionType::rally));
  ASSERT_TRUE(clear(the_mission));
  MissionServer restarted(link.add_station({2, 1}));
  ASSERT_TRUE(restarted.use_store(disk.open()));
  EXPECT_TRUE(restarted.items(the_mission).empty());
  EXPECT_EQ(restarted.items(MissionType::fence), route_of(4));
  EXPECT_EQ(restarted.status(), server.status());

  link.ground().send(Channel::any, msg::MissionClearAll{1, 1, MissionType::all});
  link.run_for(1s);
  EXPECT_TRUE(download(MissionType::rally).value.empty());
}

TEST_F(MissionServing, OlderStationsWriteOneFloatItemAndReadItBack) {
  test::Inbox<msg::MissionItem> inbox(link.ground());
  const msg::MissionItem item{
      1, 1, 1, msg::MavFrame::global, msg::MavCmd::nav_land, 0, 1, 0, 0, 0, 0, 47.5F, 8.25F};
  link.ground().send(Channel::any, msg::MissionWritePartialList{1, 1, 1, 1});
  link.ground().send(Channel::any, item);
  link.ground().send(Channel::any, msg::MissionRequest{1, 1, 1});
  link.run_for(1s);
  EXPECT_EQ(inbox.messages.at(0).x, 47.5F);
  EXPECT_EQ(server.items(the_mission).at(2), route_of(3)[2]);
}

TEST_F(MissionServing, ProgressIsToldOnce) {
  MissionWatcher watcher(link.ground(), {1, 1});
  std::vector<int> reached;
  watcher.on_reached = [&](std::uint16_t seq) { reached.push_back(seq); };
  EXPECT_TRUE(set_current(2));
  EXPECT_FALSE(set_current(3));
  for (const std::uint16_t seq : {1, 1, 2}) server.report_reached(seq);
  link.run_for(1s);
  EXPECT_EQ(chosen, std::vector{2});
  EXPECT_EQ(watcher.current().value().seq, 2);
  EXPECT_EQ(reached, (std::vector{1, 2}));
}

}  // namespace
}  // namespace mavloom::service
