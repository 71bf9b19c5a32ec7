// What the commands that write files do to files that are there, and when they are cut short.

#include <gmock/gmock.h>

#include <csignal>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "mavloom/log/writers.hpp"
#include "support/files.hpp"
#include "support/program.hpp"
#include "support/tlog_builder.hpp"

namespace mavloom::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Key;
using ::testing::Pair;

// A ULog with `rows` positions in each topic, of which the track takes the first.
std::string ulog_of_topics(const std::vector<std::string>& topics, int rows = 1) {
  std::string bytes;
  log::UlogWriter writer(bytes, 0);
  for (const std::string& topic : topics) {
    EXPECT_TRUE(writer.define(topic, "uint64_t timestamp;double lat;double lon;float alt;"));
  }
  for (const std::string& topic : topics) {
    const auto id = writer.subscribe(topic, 0).value();
    const std::size_t start = bytes.size();
    EXPECT_TRUE(writer.write(id, {10, 47.0, 8.0, 500.0F}));  // 10 is a line break, to wait for.
    const std::string row = bytes.substr(start);
    for (int i = 1; i < rows; ++i) bytes += row;
  }
  return bytes;
}

std::map<std::string, std::string> files_in(const std::string& folder) {
  std::map<std::string, std::string> files;
  for (const std::string& path : list_folder(folder)) {
    files[std::filesystem::path(path).filename()] = read_text(path);
  }
  return files;
}

class OutputSafety : public ::testing::Test {
 protected:
  static int status_of(const std::vector<std::string>& arguments) {
    return run_mavloom(arguments).status;
  }

  TempFolder logs;
  TempFolder out;
  std::string first = logs.write("1.ulg", ulog_of_topics({"vehicle_global_position", "wind"}));
  std::string second = logs.write("2.ulg", ulog_of_topics({"vehicle_global_position", "rpm"}, 2));
};

TEST_F(OutputSafety, CutAndSimKeepAnotherFlightUnlessToldToOverwrite) {
  const std::string flight = read_text(second);
  const std::vector<std::vector<std::string>> commands = {
      {"log", "cut", first, second},
      {"sim", "--scenario", "motor-failure", "--at", "1", "--rate", "1", "--write", second}};
  for (std::vector<std::string> command : commands) {
    logs.write("2.ulg", flight);
    const Finished refused = run_mavloom(command);
    EXPECT_EQ(refused.status, 1);
    EXPECT_THAT(refused.err, HasSubstr("--overwrite"));
    EXPECT_EQ(read_text(second), flight);
    command.emplace_back("--overwrite");
    EXPECT_EQ(status_of(command), 0);
    EXPECT_NE(read_text(second), flight);
  }
}

TEST_F(OutputSafety, TheInputIsNeverTheOutput) {
  const std::string flight = read_text(first);
  std::filesystem::create_symlink(first, out.path("link.gpx"));
  std::filesystem::create_hard_link(first, out.path("wind.csv"));
  EXPECT_NE(status_of({"log", "cut", first, out.path("link.gpx"), "--overwrite"}), 0);
  EXPECT_NE(status_of({"log", "export", first, out.path("link.gpx"), "--overwrite"}), 0);
  EXPECT_NE(status_of({"log", "export", out.path("wind.csv"), out.path(), "--overwrite"}), 0);
  EXPECT_EQ(read_text(first), flight);
}

TEST_F(OutputSafety, OnlyOurOwnTrackIsSimplyReplaced) {
  for (const std::string name : {"track.gpx", "track.kml"}) {
    const std::string route = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<drawn by=\"hand\"/>";
    const std::string path = out.write(name, route);
    EXPECT_EQ(status_of({"log", "export", first, path}), 1);
    EXPECT_EQ(read_text(path), route);
    EXPECT_EQ(status_of({"log", "export", first, path, "--overwrite"}), 0);
    const std::string track = read_text(path);
    EXPECT_EQ(status_of({"log", "export", second, path}), 0);
    EXPECT_GT(read_text(path).size(), track.size());
  }
}

TEST_F(OutputSafety, AnExportReplacesTheWholeOldOneAndNothingElse) {
  ASSERT_EQ(status_of({"log", "export", first, out.path()}), 0);
  out.write("My wind.csv", read_text(out.path("wind.csv")));
  out.write("notes.csv", "a,b\n");
  ASSERT_EQ(status_of({"log", "export", second, out.path()}), 0);
  EXPECT_THAT(files_in(out.path()),
              ElementsAre(Key("My wind.csv"), Key("notes.csv"), Key("rpm.csv"),
                          Key("vehicle_global_position.csv")));
}

// Tables that the last release wrote have no mark either.
TEST_F(OutputSafety, AnExportThatWasCopiedIsRepeatedWithoutATrace) {
  ASSERT_EQ(status_of({"log", "export", first, logs.path("tables")}), 0);
  for (const auto& [name, content] : files_in(logs.path("tables"))) out.write(name, content);
  out.write("gusts.csv", read_text(out.path("wind.csv")));
  const auto before = files_in(out.path());
  EXPECT_EQ(status_of({"log", "export", first, out.path()}), 0);
  EXPECT_EQ(files_in(out.path()), before);
}

TEST_F(OutputSafety, AnEditedTableIsKeptButIsNoTableOfTheNextExport) {
  for (const std::string types : {"wind", "*"}) {
    const TempFolder folder;
    const auto export_and_edit = [&] {
      EXPECT_EQ(status_of({"log", "export", first, folder.path(), "--types", types}), 0);
      return read_text(folder.write("wind.csv", read_text(folder.path("wind.csv")) + "gusty\n"));
    };
    const std::string edited = export_and_edit();
    export_and_edit();
    EXPECT_EQ(status_of({"log", "export", second, folder.path()}), 0);
    EXPECT_THAT(files_in(folder.path()),
                ElementsAre(Key("rpm.csv"), Key("vehicle_global_position.csv"),
                            Pair("wind.csv.old1", edited), Pair("wind.csv.old2", edited)));
  }
}

TEST_F(OutputSafety, AUsersFileWithATablesNameStopsTheWholeExport) {
  ASSERT_EQ(status_of({"log", "export", first, out.path()}), 0);
  out.write("rpm.csv", "measured,on,the,bench\n");
  const auto before = files_in(out.path());
  EXPECT_EQ(status_of({"log", "export", second, out.path()}), 1);
  EXPECT_EQ(files_in(out.path()), before);
  EXPECT_EQ(status_of({"log", "export", second, out.path(), "--overwrite"}), 0);
  EXPECT_THAT(read_text(out.path("rpm.csv")), HasSubstr("time_us"));
}

// The warning about the type that does not exist comes when the writing is about to begin.
TEST_F(OutputSafety, AnExportThatIsCutShortFailsAndLeavesTheOldOne) {
  ASSERT_EQ(status_of({"log", "export", first, out.path()}), 0);
  const auto before = files_in(out.path());
  const std::string large = logs.write("3.ulg", ulog_of_topics({"wind"}, 500'000));
  for (const int number : {SIGINT, SIGTERM}) {
    Program program({"log", "export", large, out.path(), "--types", "wind,none"});
    program.await_error_line("none");
    EXPECT_EQ(program.stop(number).status, 1);
    EXPECT_EQ(files_in(out.path()), before);
  }
}

// Nobody reads the pipe until the signal has been sent, so the job cannot have ended before it.
TEST_F(OutputSafety, OutputToAPipeThatIsCutShortFails) {
  const std::string large = logs.write("3.ulg", ulog_of_topics({"wind"}, 50'000));
  const std::vector<std::vector<std::string>> commands = {{"log", "dump", large},
                                                          {"log", "cut", large, "/dev/stdout"}};
  for (const auto& command : commands) {
    Program program(command);
    program.await_output_line("wind");
    const Finished finished = program.stop(SIGTERM);
    EXPECT_EQ(finished.status, 1);
    EXPECT_THAT(finished.err, HasSubstr("interrupted"));
  }
}

TEST_F(OutputSafety, AnExportOfALogThatIsWrittenOverFailsAndLeavesTheOldOne) {
  ASSERT_EQ(status_of({"log", "export", first, out.path()}), 0);
  const auto before = files_in(out.path());
  const std::string large = logs.write("3.ulg", ulog_of_topics({"wind"}, 500'000));
  Program program({"log", "export", large, out.path(), "--types", "wind,none"});
  program.await_error_line("none");
  std::filesystem::resize_file(large, 1000);
  const Finished finished = program.finish();
  EXPECT_EQ(finished.status, 1);
  EXPECT_THAT(finished.err, HasSubstr("has changed"));
  EXPECT_EQ(files_in(out.path()), before);
}

// The warning about the damage near its start comes early in the first pass.
TEST_F(OutputSafety, ACommandFailsIfItsLogIsWrittenOver) {
  TlogBuilder tlog;
  for (int i = 0; i < 400'000; ++i) {
    tlog.add();
    if (i == 100) tlog.add_bytes({1, 2, 3});
  }
  const std::string path = logs.path("3.tlog");
  const std::vector<std::vector<std::string>> commands = {{"log", "dump", path},
                                                          {"log", "cut", path, out.path("cut")},
                                                          {"log", "messages", path},
                                                          {"log", "params", path}};
  for (const auto& command : commands) {
    logs.write("3.tlog", tlog.bytes);
    Program program(command);
    program.await_error_line("incomplete");
    std::filesystem::resize_file(path, 1000);
    const Finished finished = program.finish();
    EXPECT_EQ(finished.status, 1) << command[1];
    EXPECT_THAT(finished.err, HasSubstr("has changed")) << command[1];
  }
  EXPECT_TRUE(list_folder(out.path()).empty());
}

TEST_F(OutputSafety, ACommandFailsIfItsReplayIsWrittenOver) {
  TlogBuilder tlog;
  for (int i = 0; i < 1000; ++i) tlog.add();
  const std::string path = logs.write("3.tlog", tlog.bytes);
  Program program({"vehicle", "file:" + path + "?ground"});
  program.await_error_line(": up");
  std::filesystem::resize_file(path, 0);
  program.await_error_line("cut short");
  EXPECT_EQ(program.stop().status, 1);
}

TEST_F(OutputSafety, AJobOnALinkThatIsCutShortFails) {
  TlogBuilder tlog;
  for (int i = 0; i < 1000; ++i) tlog.add();
  const std::string replay = "file:" + logs.write("3.tlog", tlog.bytes) + "?ground";
  const std::vector<std::pair<std::vector<std::string>, std::string>> cases = {
      {{"inspect", replay, "--json", "--duration", "100"}, ": up"},
      {{"doctor", "udpin:127.0.0.1:0"}, "listening for"},
      {{"demo", "--exit", "--web", "0", "--record", out.path()}, "Connect a station"}};
  for (const auto& [command, line] : cases) {
    Program program(command);
    program.await_error_line(line);
    const Finished finished = program.stop(SIGINT);
    EXPECT_EQ(finished.status, 1) << command[0];
    EXPECT_THAT(finished.err, HasSubstr("interrupted")) << command[0];
  }
}

TEST_F(OutputSafety, ASimulationThatIsKilledLeavesTheOldLog) {
  const std::string path = out.write("flight.tlog", "old");
  Program sim({"sim", "udpin:127.0.0.1:0?name=air", "--write", path, "--overwrite"});
  sim.await_port("air");
  EXPECT_NE(sim.stop(SIGKILL).status, 0);
  EXPECT_EQ(read_text(path), "old");
}

}  // namespace
}  // namespace mavloom::test
