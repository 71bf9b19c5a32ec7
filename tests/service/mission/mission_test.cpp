#include <gmock/gmock.h>

#include "mavloom/messages/mission_clear_all.hpp"
#include "mavloom/messages/mission_item.hpp"
#include "mavloom/messages/mission_write_partial_list.hpp"
#include "mavloom/service/mission/client.hpp"
#include "mavloom/service/mission/server.hpp"
#include "service/mission/mock_autopilot.hpp"
#include "service/mission/wire_item.hpp"
#include "service/support/memory_store.hpp"
#include "service/support/recorded_vehicle.hpp"
#include "service/support/virtual_link.hpp"
#include "support/files.hpp"

namespace mavloom::service {
namespace {

using namespace std::chrono_literals;
using msg::MavAutopilot;
using test::MockAutopilot;
using test::VirtualLink;
using testing::HasSubstr;
constexpr MissionType the_mission = MissionType::mission;

MissionItems route_of(int count, double altitude = 20) {
  MissionItems items;
  for (int i = 0; i < count; ++i) {
    items.push_back({msg::MavCmd::nav_waypoint,
                     msg::MavFrame::global_relative_alt,
                     {0, 0, 0, 0, (-353632621 + i) / 1e7, 149.1652374, altitude}});
  }
  return items;
}

struct MissionStation {
  explicit MissionStation(const test::Conditions& conditions = {}, MavAutopilot autopilot = {})
      : link(conditions),
        client(link.ground(), {VirtualLink::to_vehicle, {.autopilot = autopilot}}) {}

  Verdict upload(const MissionItems& items, MissionType type = the_mission) {
    return link.await([&](auto done) { client.upload(type, items, done); });
  }
  Outcome<MissionItems> download(MissionType type = the_mission) {
    return link.await<MissionItems>([&](auto done) { client.download(type, done); });
  }
  Verdict clear(MissionType type) {
    return link.await([&](auto done) { client.clear(type, done); });
  }
  Verdict set_current(std::uint16_t seq) {
    return link.await([&](auto done) { client.set_current(seq, done); });
  }

  VirtualLink link;
  MissionClient client;
};

// Uploads two lists of one length in a row, reads the second back, and counts whole successes.
template <class Vehicle, class Held>
void try_seeds(MavAutopilot autopilot, Held held) {
  const MissionItems lists[] = {route_of(5, 10), route_of(5, 20)};
  int completed = 0;
  for (std::uint64_t seed = 0; seed < 2000; ++seed) {
    MissionStation station(seed < 1000 ? test::harsh(seed) : test::quarter_lost(seed), autopilot);
    const Vehicle vehicle(station.link.vehicle());
    bool is_complete = true;
    for (const MissionItems& items : lists) {
      const Verdict verdict = station.upload(items);
      ASSERT_TRUE(verdict.status == Status::unconfirmed ||
                  (held(vehicle) == items) == static_cast<bool>(verdict))
          << seed << ": " << verdict;
      is_complete = is_complete && verdict;
    }
    const auto read = station.download();
    ASSERT_TRUE(!read || read.value == held(vehicle)) << seed;
    completed += seed >= 1000 && is_complete && read ? 1 : 0;
  }
  EXPECT_GE(completed, 990);
  testing::Test::RecordProperty("completed", completed);
}

TEST(MissionSeeds, AgainstOurServer) {
  try_seeds<MissionServer>({},
                           [](const MissionServer& server) { return server.items(the_mission); });
}

TEST(MissionSeeds, AgainstArduPilotsHabits) {
  try_seeds<MockAutopilot>(MavAutopilot::ardupilotmega,
                           [](const MockAutopilot& mock) { return from_wire(mock.items); });
}

TEST(MissionSeeds, ALongListGoesOnAsLongAsItProgresses) {
  MissionStation station(test::quarter_lost(1));
  const MissionServer server(station.link.vehicle());
  EXPECT_TRUE(station.upload(route_of(700)));
  EXPECT_EQ(station.download().value, route_of(700));
}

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
      return can_read_back || !frame.is<msg::MissionRequestList>();
    };
    EXPECT_EQ(station.upload(route_of(10)).status,
              can_read_back ? Status::confirmed : Status::unconfirmed);
    EXPECT_EQ(from_wire(mock.items), route_of(10));
  }
}

TEST(MissionFieldCases, RepliesThatComeTwiceShortenNothing) {  // T18
  MissionStation station({.round_trip = 1500ms}, MavAutopilot::px4);
  MockAutopilot mock(station.link.vehicle());
  mock.is_strict = true;
  mock.items = to_wire(route_of(5), the_mission).value();
  EXPECT_EQ(station.download().value, route_of(5));
  EXPECT_GE(station.link.count<msg::MissionItemInt>(), 9);
}

TEST(MissionUploads, AnOldListThatLooksAlikeIsNoProof) {
  MissionStation station({}, MavAutopilot::ardupilotmega);
  const MockAutopilot mock(station.link.vehicle());
  MissionItems items = route_of(3);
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
  MissionItems points = {
      {.command = msg::MavCmd::nav_rally_point, .params = {0, 0, 0, 0, 1, 2, 31}}};
  ASSERT_TRUE(station.upload(points, MissionType::rally));
  points[0].params[6] = 30.5;  // ArduPilot would keep 30.
  station.link.filter = [](wire::Frame frame) {
    return frame.source().system == 1 || !frame.is<msg::MissionItemInt>();
  };
  EXPECT_FALSE(station.upload(points, MissionType::rally));
}

TEST(MissionUploads, AFailureOnArduPilotSaysThatTheOldMissionIsGone) {
  MissionStation station({}, MavAutopilot::ardupilotmega);
  const MockAutopilot mock(station.link.vehicle());
  MissionItems items = route_of(5);
  items[2].command = msg::MavCmd{999};
  const Verdict verdict = station.upload(items);
  EXPECT_EQ(verdict.status, Status::failed);
  EXPECT_THAT(
      verdict.message,
      HasSubstr("refused item 2 (999) of the mission: unsupported; the old mission is gone"));

  items[2] = items[1];
  items[2].params[4] = 91;
  EXPECT_EQ(station.upload(items).message, "item 2: the latitude 91 is beyond 90 degrees");
}

TEST(MissionUploads, AFenceIsNotOfferedOverMavlink1) {
  MissionStation station;
  station.client = {station.link.ground(),
                    {.peer = VirtualLink::to_vehicle, .version = wire::Version::v1}};
  EXPECT_EQ(station.upload({}, MissionType::fence).cause, Cause::unsupported);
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
                            [](MissionType, const MissionItems& items) {
                              return items.size() == 13 ? msg::MavMissionResult::invalid
                                                        : msg::MavMissionResult::accepted;
                            },
                        .on_set_current = [this](std::uint16_t seq) { chosen.push_back(seq); }}};
  MissionClient other{link.add_station({200, 190}), {VirtualLink::to_vehicle}};
};

TEST_F(MissionServing, TheOldListStaysUnlessTheNewIsWholeAndStored) {
  EXPECT_THAT(upload(route_of(101)).message, HasSubstr("no space"));
  EXPECT_THAT(upload(route_of(13)).message, HasSubstr("invalid"));
  const Verdict cancelled = link.await([&](auto done) {
    link.run_for(5s);
    Operation operation = client.upload(the_mission, route_of(50), done);
    link.run_for(300ms);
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
  link.run_for(100ms);
  const auto second =
      link.await([&](auto done) { other.upload(MissionType::rally, route_of(1), done); });
  EXPECT_THAT(second.message, HasSubstr("denied"));
  link.run_for(5s);
  EXPECT_EQ(server.items(the_mission), route_of(50));
}

TEST_F(MissionServing, ADownloadSeesOneListThroughAnothersUpload) {
  EXPECT_TRUE(server.replace(the_mission, route_of(90, 1)));
  const auto read = link.await<MissionItems>([&](auto done) {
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

// Recorded requests match by their number, or by their count.
struct RecordedMissions : MissionStation {
  explicit RecordedMissions(const char* name)
      : MissionStation({}, MavAutopilot::ardupilotmega),
        frames(test::recorded_frames(name)),
        vehicle(link.vehicle(), frames) {
    vehicle.matches = [](wire::Frame recorded, wire::Frame request) {
      if (const auto item = request.as<msg::MissionItemInt>())
        return item->seq == recorded.as<msg::MissionItemInt>()->seq;
      return std::ranges::equal(recorded.payload(), request.payload());
    };
  }

  MissionItems uploaded() const {
    WireItems items;
    for (const auto& buffer : frames) {
      const auto item = buffer.frame().as<msg::MissionItemInt>();
      if (item && buffer.frame().source().system != 1) items.push_back(*item);
    }
    return from_wire(items);
  }

  std::vector<wire::FrameBuffer> frames;
  test::RecordedVehicle vehicle;
};

TEST(MissionRecordings, EachListGoesUpAndComesBackRounded) {
  SKIP_WITHOUT_SHARED();
  const std::tuple<const char*, MissionType, std::size_t, double> cases[] = {
      {"mission.tlog", the_mission, 2, 20.119999},
      {"fence.tlog", MissionType::fence, 0, 0},
      {"rally.tlog", MissionType::rally, 0, 30}};
  for (const auto& [name, type, index, altitude] : cases) {
    for (const bool loses_ack : {false, true}) {
      RecordedMissions station(name);
      station.link.filter = [&](wire::Frame frame) {
        return !loses_ack || !frame.is<msg::MissionAck>();
      };
      const MissionItems items = station.uploaded();
      const Verdict verdict = station.upload(items, type);
      EXPECT_TRUE(verdict) << name << ": " << verdict;
      const MissionItems held = station.download(type).value;
      ASSERT_EQ(held.size(), items.size());
      EXPECT_NEAR(held[index].params[6], altitude, 1e-6);
      EXPECT_EQ(held[index].params[4], items[index].params[4]);
    }
  }
}

TEST(MissionRecordings, ArduPilotsRefusalsAndClearing) {
  SKIP_WITHOUT_SHARED();
  RecordedMissions station("mission_errors.tlog");
  EXPECT_TRUE(station.set_current(2));
  EXPECT_EQ(station.upload(route_of(60000)).message, "1/1 refused the mission: no space");
  EXPECT_THAT(station.upload(route_of(3)).message,
              HasSubstr("unsupported; the old mission is gone"));
  EXPECT_EQ(station.clear(MissionType::all).cause, Cause::bad_request);  // It does not support 255.
  for (const MissionType type : mission_types) EXPECT_TRUE(station.clear(type));
  for (const MissionType type : mission_types) {
    const auto read = station.download(type);
    EXPECT_TRUE(read && read.value.empty()) << read;
  }
}

}  // namespace
}  // namespace mavloom::service
