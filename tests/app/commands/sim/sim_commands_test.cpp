// `sim` and `score`, as programs.

#include <gmock/gmock.h>

#include <set>

#include "mavloom/log/summary.hpp"
#include "mavloom/messages/heartbeat.hpp"
#include "mavloom/node/hub.hpp"
#include "support/files.hpp"
#include "support/program.hpp"

namespace mavloom::test {
namespace {

using testing::HasSubstr;

class WrittenFlight : public testing::TestWithParam<std::pair<std::string, log::Format>> {
 protected:
  std::vector<std::uint8_t> write(const std::string& seed) {
    const std::string path = folder.path("flight." + GetParam().first);
    const Finished run = run_mavloom({"sim", "--scenario", "motor-failure", "--at", "8", "--seed",
                                      seed, "--overwrite", "--write", path});
    EXPECT_EQ(run.status, 0) << run.err;
    return read_bytes(path);
  }

  TempFolder folder;
};

TEST_P(WrittenFlight, IsWholeAndTheSameForOneSeed) {
  const std::vector<std::uint8_t> bytes = write("7");
  EXPECT_TRUE(bytes == write("7"));
  EXPECT_FALSE(bytes == write("8"));

  const log::Reader reader = log::Reader::from_bytes(bytes).value();
  EXPECT_EQ(reader.format(), GetParam().second);
  const log::Summary summary = log::summarize(reader);
  EXPECT_EQ(summary.damaged_bytes, 0);
  EXPECT_GT(summary.duration_us, 8'000'000);
}

INSTANTIATE_TEST_SUITE_P(Formats, WrittenFlight,
                         testing::Values(std::pair{"tlog", log::Format::tlog},
                                         std::pair{"bin", log::Format::dataflash_bin},
                                         std::pair{"ulg", log::Format::ulog}));

TEST(SimCommand, AHealthyFlightTriggersNoRuleOnEitherFlightStack) {
  const TempFolder folder;
  for (const std::string flight_stack : {"ardupilot", "px4"}) {
    const std::string path = folder.path(flight_stack + ".tlog");
    ASSERT_EQ(run_mavloom({"sim", "--autopilot", flight_stack, "--write", path}).status, 0);
    EXPECT_THAT(run_mavloom({"analyze", path}).out, HasSubstr("\n0 rules triggered"))
        << flight_stack;
  }
}

TEST(SimCommand, WritesOneFlightOfAHistory) {
  const TempFolder folder;
  const std::string path = folder.path("flight.bin");
  const Finished run = run_mavloom({"sim", "--write", path, "--motor-strength", "1,1,0.6,1",
                                    "--boot-time", "2024-02-29T10:00:00Z"});
  ASSERT_EQ(run.status, 0) << run.err;
  EXPECT_THAT(run_mavloom({"log", "summary", path}).out, HasSubstr("2024-02-29"));
  EXPECT_THAT(run_mavloom({"analyze", path}).out, HasSubstr("Motor 3, its ESC"));

  for (const auto& [flag, value] :
       {std::pair("--motor-strength", "1,1,1"), std::pair("--motor-strength", "1,1,1,2"),
        std::pair("--boot-time", "2023-02-29T10:00:00Z"), std::pair("--boot-time", "2024-02-29")})
    EXPECT_EQ(run_mavloom({"sim", "--write", folder.path("no.bin"), flag, value}).status, 2)
        << value;
}

TEST(SimCommand, FliesASwarmWithAnIdEach) {
  node::EventLoop loop;
  node::Hub hub(loop);
  const auto port = hub.statistics(hub.add_link("udpin:127.0.0.1:0?isolate").value())->local_port;
  std::set<std::uint32_t> systems;
  const auto listener = hub.attach({255, 190}, [&](wire::Frame frame, const node::Crossing&) {
    if (frame.as<msg::Heartbeat>()) systems.insert(frame.source().system);
    if (systems.size() == 5) loop.stop();
  });
  const Program swarm(
      {"sim", "udpout:127.0.0.1:" + std::to_string(port), "--count", "5", "--sysid", "11"});
  loop.run_for(std::chrono::seconds(60));
  EXPECT_THAT(systems, testing::ElementsAre(11, 12, 13, 14, 15));
}

TEST(SimCommand, NamesWhatIsWrongWithItsArguments) {
  const TempFolder folder;
  const std::pair<std::vector<std::string>, std::string> cases[] = {
      {{"sim", "--motor", "2"}, "--motor needs"},
      {{"sim", "--wait", "--write", folder.path("flight.bin")}, "needs a link"},
      {{"sim", "--scenario", "birds"}, "not one of nominal, motor-failure"},
      {{"sim", "--write", folder.path("flight.txt")}, ".tlog, .bin or .ulg"},
      {{"sim", "--write", folder.path("flight.bin"), "--loss", "0.1"}, "--loss needs"},
      {{"sim", "--write", folder.path("flight.bin"), "--count", "2"}, "one aircraft"}};
  for (const auto& [arguments, cause] : cases) {
    const Finished run = run_mavloom(arguments);
    EXPECT_EQ(run.status, 2);
    EXPECT_THAT(run.err, HasSubstr(cause));
  }
  EXPECT_THAT(list_folder(folder.path()), testing::IsEmpty());
}

TEST(SimCommand, ReplacesAnOlderLogWholeAndOnlyOnceItHasFlown) {
  const TempFolder folder;
  const std::string older(2'000'000, 'x');
  const std::string path = folder.write("flight.tlog", older);
  EXPECT_EQ(
      run_mavloom({"sim", "file:" + folder.path("absent.tlog"), "--overwrite", "--write", path})
          .status,
      1);
  EXPECT_TRUE(read_text(path) == older);

  for (const std::string& target : {path, folder.path("new.tlog")})
    run_mavloom(
        {"sim", "--scenario", "motor-failure", "--at", "5", "--overwrite", "--write", target});
  EXPECT_TRUE(read_text(path) == read_text(folder.path("new.tlog")));
}

TEST(ScoreCommand, MarksEachRateAndLoss) {
  const Finished run = run_mavloom({"score", "--seeds", "1", "--scenario", "motor-failure"});
  EXPECT_EQ(run.status, 0) << run.err;
  EXPECT_THAT(run.out, HasSubstr("| 0.5 Hz, 20% loss |\n"));
  EXPECT_THAT(run.out, HasSubstr("\n| motor-failure | 1 / 0 / 0 | 1 / 0 / 0 |"));
}

}  // namespace
}  // namespace mavloom::test
