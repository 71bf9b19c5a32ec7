#include <gmock/gmock.h>

#include <atomic>
#include <filesystem>
#include <thread>

#include "mavloom/node/vehicle.hpp"
#include "mavloom/service/mission/server.hpp"
#include "support/files.hpp"
#include "support/program.hpp"

namespace mavloom::node {
namespace {

constexpr std::string_view mission_file_header = "QGC WPL 110\n0 1 0 16 0 0 0 0 47 8 400 1\n";

// A vehicle with ArduPilot's traits and a mission of three items, run by a thread of its own. The
// commands run in an empty folder.
struct MissionCommands : testing::Test {
  MissionCommands() {
    port = hub.statistics(hub.add_link("udpin:127.0.0.1:0").value())->local_port;
    const autopilot::MissionItem waypoint{.command = msg::MavCmd::nav_waypoint,
                                          .params = {0, 0, 0, 0, 47.5, 8.5, 77}};
    EXPECT_TRUE(
        missions.replace(service::MissionType::mission, autopilot::MissionItems(4, waypoint)));
    thread = std::thread([this] { loop.run(); });
    std::filesystem::current_path(folder.path());
  }

  ~MissionCommands() override {
    std::filesystem::current_path(first_folder);
    loop.stop();
    thread.join();
  }

  test::Finished run(std::vector<std::string> words) const {
    words.insert(words.begin(), "mission");
    words.insert(words.end(),
                 {"--target", "1", "--link", "udpout:127.0.0.1:" + std::to_string(port)});
    return test::run_mavloom(words);
  }

  std::string write_mission(std::string_view rows) const {
    return folder.write("new.waypoints", std::string(mission_file_header) + std::string(rows));
  }

  const msg::Heartbeat beat{msg::MavType::quadrotor, msg::MavAutopilot::ardupilotmega};
  EventLoop loop;
  Hub hub{loop};
  Vehicle vehicle{hub, {.heartbeat = beat}};
  // Heartbeats come quickly, so that no command waits long for one.
  Subscription hurry = loop.every(std::chrono::milliseconds(20), [this] { vehicle.send(beat); });
  std::atomic<bool> refuses_every_list = false;
  service::MissionServer missions{
      vehicle.host(),
      {.check =
           [this](service::MissionType, const autopilot::MissionItems&) {
             return refuses_every_list ? msg::MavMissionResult::invalid
                                       : msg::MavMissionResult::accepted;
           },
       .traits = autopilot::mission_traits(beat)}};
  test::TempFolder folder;
  std::filesystem::path first_folder = std::filesystem::current_path();
  std::uint16_t port = 0;
  std::thread thread;
};

TEST_F(MissionCommands, AnOldMissionThatCannotBePutBackIsSavedBesideOtherFiles) {
  const std::string before = run({"download"}).out;
  folder.write("old-mission.waypoints", "mine");
  refuses_every_list = true;
  const auto upload =
      run({"upload", write_mission("1 0 3 16 0 0 0 0 47 8 9 1\n2 0 2 530 0 2 0 0 0 0 0 1\n")});
  EXPECT_EQ(upload.status, 1);
  EXPECT_THAT(upload.err, testing::HasSubstr("saved in old-mission-2.waypoints"));
  EXPECT_EQ(test::read_text(folder.path("old-mission-2.waypoints")), before);
  EXPECT_EQ(test::read_text(folder.path("old-mission.waypoints")), "mine");
}

TEST_F(MissionCommands, AnUploadThatIsRefusedHalfwayLeavesTheOldMission) {
  const std::string before = run({"download"}).out;
  const std::string file = write_mission("1 0 3 16 0 0 0 0 47 8 9 1\n2 0 2 530 0 2 0 0 0 0 0 1\n");
  EXPECT_EQ(run({"upload", file}).status, 1);
  EXPECT_EQ(run({"download"}).out, before);
}

TEST_F(MissionCommands, AllListsOfAWaypointsFileLeaveTheRallyPoints) {
  const std::string rally =
      folder.write("rally.txt", "QGC WPL 110\n0 0 3 5100 0 0 0 0 47.25 8 30 1\n");
  ASSERT_EQ(run({"upload", rally, "--type", "rally"}).status, 0);
  EXPECT_EQ(run({"upload", write_mission("1 0 3 16 0 0 0 0 47 8 9 1\n"), "--type", "all"}).status,
            0);
  EXPECT_THAT(run({"download", "--type", "rally"}).out, testing::HasSubstr("47.25"));
}

TEST_F(MissionCommands, AnAlteredItemIsNeverASuccess) {
  const std::string file = write_mission("1 0 3 18 300 0 20 0 47 8 9 1\n");
  const auto refused = run({"upload", file});
  EXPECT_EQ(refused.status, 1);
  EXPECT_THAT(refused.err, testing::HasSubstr("would be 255, not 300; nothing was sent"));
  const auto forced = run({"upload", file, "--force"});
  EXPECT_EQ(forced.status, 1);
  EXPECT_THAT(forced.err, testing::HasSubstr("is 255, not 300; the vehicle holds the new mission"));
}

TEST_F(MissionCommands, NoDownloadOrConversionDestroysAFile) {
  const std::string file = write_mission("1 0 3 16 0 0 0 0 47 8 9 1\n");
  const std::string mine = test::read_text(file);
  EXPECT_EQ(run({"download", file}).status, 1);
  EXPECT_EQ(test::run_mavloom({"mission", "convert", file, file, "--overwrite"}).status, 1);
  EXPECT_EQ(run({"download", file, "--type", "fence", "--overwrite"}).status, 1);  // It has none.
  EXPECT_EQ(test::read_text(file), mine);
  EXPECT_EQ(run({"download", file, "--overwrite"}).status, 0);
  EXPECT_THAT(test::read_text(file), testing::HasSubstr("47.5\t8.5\t77"));
}

TEST_F(MissionCommands, TheOptionsSayWhatADrawingMeans) {
  const std::string file = folder.write(
      "farm.kml",
      "<kml><Placemark><name>Barn</name><LinearRing><coordinates>8,47 8,48 9,48</coordinates>"
      "</LinearRing></Placemark><LineString><coordinates>7,46 "
      "7,45</coordinates></LineString></kml>");
  EXPECT_EQ(run({"upload", file, "--shape", "Barn", "--exclusion"}).status, 0);
  EXPECT_EQ(run({"download", "fence.txt", "--type", "fence"}).status, 0);
  EXPECT_THAT(test::read_text("fence.txt"), testing::HasSubstr("5002\t3\t0\t0\t0\t48\t9"));
  EXPECT_EQ(test::run_mavloom({"mission", "convert", file, "path.txt", "--height", "35"}).status,
            0);
  EXPECT_THAT(test::read_text("path.txt"), testing::HasSubstr("3\t16\t0\t0\t0\t0\t45\t7\t35"));
}

}  // namespace
}  // namespace mavloom::node
