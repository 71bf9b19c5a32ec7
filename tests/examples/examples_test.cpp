#include <fmt/core.h>
#include <gmock/gmock.h>

#include "support/files.hpp"
#include "support/frames.hpp"
#include "support/program.hpp"
#include "support/sockets.hpp"

namespace mavloom::test {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

class WithAircraft : public testing::Test {
 protected:
  Program aircraft{{"sim", "tcpin:127.0.0.1:0?name=tcp"}};
  std::string link = fmt::format("tcpout:127.0.0.1:{}", aircraft.await_port("tcp"));
};

TEST_F(WithAircraft, ReadTelemetry) {
  const Finished end = Program({link}, "examples/read_telemetry").finish();
  EXPECT_THAT(end.out, StartsWith("roll "));
  EXPECT_EQ(std::ranges::count(end.out, '\n'), 10);
}

TEST_F(WithAircraft, FlySquare) {
  const Finished end = Program({link}, "examples/fly_square").finish();
  EXPECT_EQ(end.out, "Landed.\n");
  EXPECT_THAT(run_mavloom({"status", "--link", link}).out, HasSubstr("disarmed"));
}

TEST_F(WithAircraft, UploadMission) {
  const TempFolder folder;
  const std::string file =
      folder.write("a.waypoints",
                   "QGC WPL 110\n0\t1\t0\t16\t0\t0\t0\t0\t47.3977\t8.5456\t488\t1\n"
                   "1\t0\t3\t22\t0\t0\t0\t0\t0\t0\t12.5\t1\n");
  EXPECT_EQ(Program({link, file}, "examples/upload_mission").finish().out,
            "The vehicle holds 2 items.\n");
  EXPECT_THAT(run_mavloom({"mission", "download", "--link", link}).out, HasSubstr("12.5"));
}

TEST(Examples, Payload) {
  Program router({"route", "tcpin:127.0.0.1:0?name=tcp"});
  const std::string link = fmt::format("tcpout:127.0.0.1:{}", router.await_port("tcp"));
  const Program payload({link}, "examples/payload");
  ASSERT_EQ(run_mavloom({"param", "set", "LINE_LENGTH", "7.25", "--link", link, "--target", "1/25"})
                .status,
            0);
  Program({"inspect", link}).await_output_line("7.25");
}

TEST(Examples, CustomDialect) {
  EXPECT_EQ(Program({}, "examples/custom_dialect").finish().out, "1.5 l/min, 80% left\n");
}

TEST(Examples, EmbedRouter) {
  const UdpSocket vehicle;
  const UdpSocket ground;
  Program router({"udpin:127.0.0.1:0?name=in", fmt::format("udpout:127.0.0.1:{}", ground.port())},
                 "examples/embed_router");
  vehicle.send_to(router.await_port("in"), unknown_frame());
  EXPECT_EQ(ground.receive_datagram().value().bytes.size(), unknown_frame().size());
  EXPECT_THAT(router.stop(SIGINT).out, StartsWith("in: 1 frames in, 0 dropped\n"));
}

TEST(Examples, ReadLogColumn) {
  const TempFolder folder;
  ASSERT_EQ(run_mavloom({"sim", "--write", folder.path("a.bin")}).status, 0);
  EXPECT_THAT(
      Program({folder.path("a.bin"), "POS.RelHomeAlt"}, "examples/read_log_column").finish().out,
      StartsWith("peak 20"));
}

}  // namespace
}  // namespace mavloom::test
