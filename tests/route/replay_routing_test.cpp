#include "mavloom/messages/distance_sensor.hpp"
#include "mavloom/messages/radio_status.hpp"
#include "node/bench.hpp"
#include "support/files.hpp"
#include "support/tlog_builder.hpp"

namespace mavloom::test {
namespace {

constexpr wire::Address live_autopilot{2, 1};
constexpr wire::Address ground_tool{254, 77};
constexpr msg::Heartbeat ground_tool_beat{.type = msg::MavType::generic,
                                          .autopilot = msg::MavAutopilot::invalid};

class ReplayRouting : public HubBench {
 protected:
  static constexpr std::size_t rounds = 20;

  /// A heartbeat, an attitude and a rangefinder's reading, every 0.3 s.
  void replay(const std::string& options = "") {
    TlogBuilder tlog;
    std::uint8_t sequence = 0;
    const auto add = [&](const auto& message) {
      tlog.add_stamp().add_bytes(bytes_of(frame_of(message, autopilot, sequence++)));
    };
    for (std::uint32_t i = 0; i < rounds; ++i) {
      add(vehicle_beat);
      add(msg::Attitude{.time_boot_ms = i});
      add(msg::DistanceSensor{.time_boot_ms = i});
    }
    open(hub, "file:" + folder.write("flight.tlog", tlog.bytes) + "?name=replay&" + options);
  }

  FarEnd& dialled(const std::string& spelling, const std::string& far_spelling) {
    FarEnd& end = far_end(far_spelling);
    open(hub, spelling);
    return end;
  }

  TempFolder folder;
};

TEST_F(ReplayRouting, AnAutopilotGetsNothingThoughItsFirstHeartbeatTakesASecond) {
  FarEnd& vehicle = connect("vehicle");
  FarEnd& ground = connect("ground");
  replay();
  ground.say(station_beat, station);
  net.run_for(1s);
  vehicle.say(vehicle_beat, live_autopilot);
  net.run_for(10s);
  EXPECT_EQ(vehicle.frames().size(), 1U) << "only the live station's heartbeat";
  EXPECT_EQ(statistics("vehicle").out.dropped(DropReason::replay), 3 * rounds);
  EXPECT_EQ(ground.count<msg::Attitude>(), rounds);
  EXPECT_EQ(ground.count<msg::DistanceSensor>(), rounds);
}

TEST_F(ReplayRouting, NorDoesOneThatJoinsLaterBehindARouterWithAStation) {
  replay();
  net.run_for(3s);
  FarEnd& router = connect("router");
  router.say(station_beat, station);
  net.run_for(1s);
  router.say(vehicle_beat, live_autopilot);
  net.run_for(10s);
  EXPECT_TRUE(router.frames().empty());
}

TEST_F(ReplayRouting, NorAnotherLinkOfItsGroup) {
  connect("heard", "group=air").say(vehicle_beat, live_autopilot);
  FarEnd& unheard = connect("unheard", "group=air");
  replay();
  net.run_for(10s);
  EXPECT_TRUE(unheard.frames().empty());
}

TEST_F(ReplayRouting, NorAVehicleOfThisProgram) {
  std::size_t vehicle_heard = 0;
  std::size_t tool_heard = 0;
  const auto vehicle =
      hub.attach(live_autopilot, [&](wire::Frame, const auto&) { ++vehicle_heard; });
  const auto tool = hub.attach(ground_tool, [&](wire::Frame, const auto&) { ++tool_heard; });
  replay();
  net.run_for(10s);
  EXPECT_EQ(vehicle_heard, 0U);
  EXPECT_EQ(tool_heard, 3 * rounds);
}

TEST_F(ReplayRouting, ASilentPeerGetsAllButTheMeasurementsThatItCouldFlyBy) {
  FarEnd& silent = dialled("udpout:127.0.0.1:14550", "udpin:127.0.0.1:14550");
  replay("speed=max");
  net.run_for(10s);
  EXPECT_EQ(silent.count<msg::Heartbeat>(), rounds);
  EXPECT_EQ(silent.count<msg::Attitude>(), rounds);
  EXPECT_EQ(silent.count<msg::DistanceSensor>(), 0U);
}

TEST_F(ReplayRouting, ASerialPortGetsItOnlyWhileAProgramOnTheGroundIsThere) {
  FarEnd& silent = dialled("serial:/dev/ttyA:57600", "serial:/dev/ttyA:57600");
  FarEnd& tool = dialled("serial:/dev/ttyB:57600", "serial:/dev/ttyB:57600");
  replay();
  settle();
  tool.say(ground_tool_beat, ground_tool);
  net.run_for(3s);
  EXPECT_GT(tool.count<msg::DistanceSensor>(), 0U);
  net.path("/dev/ttyB").unplug();
  settle();
  net.path("/dev/ttyB").plug();
  tool.probe.clear();
  net.run_for(10s);
  EXPECT_TRUE(tool.frames().empty()) << "another device may have been plugged in";
  EXPECT_EQ(silent.frames().size(), 1U) << "only the live program's heartbeat";
}

TEST_F(ReplayRouting, AnAutopilotGetsItWhenAsked) {
  FarEnd& vehicle = connect("vehicle");
  vehicle.say(vehicle_beat, live_autopilot);
  replay("ground");
  net.run_for(10s);
  EXPECT_EQ(vehicle.frames().size(), 3 * rounds);
}

TEST_F(ReplayRouting, OurOwnProgramsOnASerialPortGetARadiosReports) {
  FarEnd& tool = dialled("serial:/dev/ttyB:57600", "serial:/dev/ttyB:57600");
  FarEnd& radio = connect("radio");
  tool.say(ground_tool_beat, {254, 1});
  tool.say(msg::Attitude{}, {254, 1});
  settle();
  radio.say(msg::RadioStatus{}, {51, 68});
  settle();
  EXPECT_EQ(tool.count<msg::RadioStatus>(), 1U);
}

}  // namespace
}  // namespace mavloom::test
