#include <gmock/gmock.h>

#include "mavloom/messages/command_long.hpp"
#include "mavloom/messages/heartbeat.hpp"
#include "support/files.hpp"
#include "support/frames.hpp"
#include "support/program.hpp"
#include "support/sockets.hpp"

namespace mavloom::app {
namespace {

using testing::HasSubstr;

wire::FrameBuffer command_from(std::uint32_t system) {
  return test::frame_of(msg::CommandLong{1, 1, msg::MavCmd::component_arm_disarm}, {system, 190},
                        0);
}

// The first command that reaches the vehicle, when a third host speaks before the station does.
std::uint32_t first_commander(test::Program& router, const test::UdpSocket& station) {
  const test::UdpSocket vehicle;
  vehicle.send_to(router.await_port("fc"),
                  test::frame_of(msg::Heartbeat{msg::MavType::quadrotor}, {1, 1}, 0).bytes());
  const std::uint16_t calling_port = station.receive_datagram().value().port;
  const test::UdpSocket stranger(0, "127.0.0.3");
  stranger.send_to(calling_port, command_from(66).bytes(), "127.0.0.1");
  test::UdpSocket().send_to(calling_port, command_from(255).bytes());
  constexpr std::size_t source_system_offset = 5;
  return static_cast<std::uint8_t>(
      vehicle.receive_datagram().value().bytes.at(source_system_offset));
}

TEST(Strangers, ACallingLinkHearsOnlyTheHostThatItCalls) {
  const test::UdpSocket station;
  const std::string calling = "udpout:127.0.0.1:" + std::to_string(station.port());
  test::Program router({"route", "udpin:127.0.0.1:0?name=fc", calling});
  EXPECT_EQ(first_commander(router, station), 255U);
  EXPECT_THAT(router.stop().err, HasSubstr("ignored a datagram from 127.0.0.3"));
}

TEST(Strangers, AnOptionLetsAnySenderIn) {
  for (const char* option : {"?any-sender", "?follow-sender"}) {
    const test::UdpSocket station;
    const std::string calling = "udpout:127.0.0.1:" + std::to_string(station.port()) + option;
    test::Program router({"route", "udpin:127.0.0.1:0?name=fc", calling});
    EXPECT_EQ(first_commander(router, station), 66U) << option;
  }
}

TEST(Strangers, ANormalEndpointHearsThemOnlyInRouterd) {
  for (const bool is_routerd : {false, true}) {
    const test::UdpSocket station;
    const test::TempFolder folder;
    const std::string config =
        folder.write("main.conf",
                     "[General]\nTcpServerPort=0\n[Link fc]\nUrl=udpin:127.0.0.1:0\n"
                     "[UdpEndpoint station]\nMode=Normal\nAddress=127.0.0.1\nPort=" +
                         std::to_string(station.port()) + "\n");
    const std::vector<std::string> routerd{"-c", config, "-d", folder.path("none")};
    test::Program router(
        is_routerd ? routerd : std::vector<std::string>{"route", "--config", config},
        is_routerd ? "mavloom-routerd" : "mavloom");
    EXPECT_EQ(first_commander(router, station), is_routerd ? 66U : 255U);
  }
}

TEST(Strangers, AVehicleWithoutALinkServesOnlyLoopback) {
  const test::TempFolder folder;
  const test::UdpSocket station;
  test::Program vehicle(
      {"vehicle", "--folder", folder.path(), "-u", "0", "-o", std::to_string(station.port())});
  EXPECT_THAT(vehicle.await_error_line("udp: "), HasSubstr("127.0.0.1:"));
}

TEST(Strangers, AMistypedKeyStopsRouteAndOnlyWarnsInRouterd) {
  const test::TempFolder folder;
  const std::string link = "[UdpEndpoint a]\nMode=Server\nAddress=127.0.0.1\nPort=0\n";
  for (const char* mistake : {"Readonyl=true", "KeyFile=drone.key", "[General]\nReadonly=true",
                              "[UdpEndpiont b]\nReadonly=true"}) {
    const std::string config = folder.write("main.conf", link + mistake + "\n");
    const test::Finished ours = test::run_mavloom({"route", "--config", config, "--check"});
    EXPECT_NE(ours.status, 0) << mistake;
    EXPECT_THAT(ours.err, testing::ContainsRegex("main.conf:[56]: unknown"));
    const test::Finished theirs =
        test::Program({"-c", config, "-d", folder.path("none"), "--check"}, "mavloom-routerd")
            .finish();
    EXPECT_EQ(theirs.status, 0) << theirs.err;
    EXPECT_THAT(theirs.err, HasSubstr("is ignored"));
  }
}

}  // namespace
}  // namespace mavloom::app
