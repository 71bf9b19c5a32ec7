#include <fcntl.h>
#include <gmock/gmock.h>
#include <sys/stat.h>

#include <array>
#include <atomic>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <thread>

#include "mavloom/messages/heartbeat.hpp"
#include "mavloom/service/command/server.hpp"
#include "mavloom/service/drone_id/data.hpp"
#include "mavloom/service/events/server.hpp"
#include "mavloom/service/ftp/server.hpp"
#include "mavloom/service/log_stream/sender.hpp"
#include "mavloom/service/logs/server.hpp"
#include "mavloom/service/shell/shell.hpp"
#include "mavloom/service/text/text.hpp"
#include "mavloom/service/time/server.hpp"
#include "mavloom/service/tune/tune.hpp"
#include "node/hub/service_host.hpp"
#include "support/files.hpp"
#include "support/program.hpp"

namespace mavloom::test {
namespace {

using namespace std::chrono_literals;
using ::testing::ElementsAre;
using ::testing::EndsWith;
using ::testing::HasSubstr;

// An ArduPilot with every server of these commands, on a thread and a port of its own.
class TransferCommands : public ::testing::Test {
 protected:
  TransferCommands() {
    EXPECT_TRUE(hub_.add_link("udpin:127.0.0.1:0"));
    while (port.empty()) loop_.run_for(1ms);
    events_.publish({.id = 77, .log_levels = 0x64, .arguments = {0x10, 0x00, 0xab}});
    thread_ = std::thread([this] { loop_.run(); });
  }
  ~TransferCommands() override {
    loop_.stop();
    thread_.join();
  }

  std::vector<std::string> linked(std::vector<std::string> arguments) const {
    arguments.insert(arguments.end(), {"--link", "udpout:127.0.0.1:" + port, "--target", "1"});
    return arguments;
  }
  Finished run(const std::vector<std::string>& arguments) const {
    return run_mavloom(linked(arguments));
  }
  std::string output_of(const std::vector<std::string>& arguments) const {
    const Finished finished = run(arguments);
    EXPECT_EQ(finished.status, 0) << finished.err;
    return finished.out;
  }

  TempFolder aboard;
  TempFolder here;
  std::string port;
  std::atomic<std::size_t> notes_played = 0;
  std::atomic<msg::MavAutopilot> family = msg::MavAutopilot::ardupilotmega;
  std::atomic<msg::MavModeFlag> base_mode{};

 private:
  void learn_port(const std::string& notice) {
    if (notice.find("listening") != std::string::npos)
      port = std::to_string(std::stoi(notice.substr(notice.rfind(':') + 1)));
  }
  void beat() {
    services_.component().send(msg::Heartbeat{
        .type = msg::MavType::quadrotor, .autopilot = family, .base_mode = base_mode});
    services_.component().send(
        service::drone_id::to_message(service::drone_id::BasicId{.id = "N\x1b"}).value());
    text_.send(msg::MavSeverity::notice, std::string(60, 'x') + "\x1b]0;title\a");
  }

  node::EventLoop loop_;
  node::Hub hub_{loop_,
                 {.on_notice = [this](const node::Notice& notice) { learn_port(notice.text); }}};
  node::ServiceHost services_{hub_, {1, 1}};
  service::Host& host_ = services_.host();
  service::CommandServer commands_{host_};
  service::FtpServer ftp_{host_, service::open_folder_storage(aboard.path()).value()};
  service::LogServer logs_{
      host_, service::open_folder_storage(aboard.path()).value(), {.first_id = 1}};
  service::TimeServer time_{host_, loop_.now() - 1000s};
  service::EventServer events_{host_, loop_.now()};
  service::TextSender text_{host_};
  service::TuneServer tunes_{
      host_, commands_, [this](const auto& tune, auto&) { notes_played = tune->notes.size(); }};
  service::ShellServer shell_{
      host_, {[this](std::string_view line) {
        shell_.write(std::string(69, '.') + "é\x1b[K\x1b]52;c;x\a\r\n" + std::string(line));
      }}};
  service::RemoteLogSender stream_{
      host_, {[this] { stream_.write(std::vector<std::uint8_t>(400, 0xA3)); }}};
  node::Subscription beating_ = loop_.every(20ms, [this] { beat(); });
  std::thread thread_;
};

TEST_F(TransferCommands, FtpCopiesAndChangesFiles) {
  const std::string content = std::string(100'000, 'a') + "end";
  output_of({"ftp", "mkdir", "d"});
  EXPECT_EQ(output_of({"ftp", "put", here.write("f", content), "d/"}), "d/f: 100003 bytes\n");
  output_of({"ftp", "mv", "d/f", "d/g\x1b"});
  EXPECT_THAT(output_of({"ftp", "ls", "d"}), ::testing::MatchesRegex(" +100003  g.x1[bB]\n"));
  output_of({"ftp", "get", "d/g\x1b", here.path()});
  EXPECT_EQ(read_text(here.path("g\x1b")), content);
  output_of({"ftp", "truncate", "d/g\x1b", "3"});
  EXPECT_EQ(output_of({"ftp", "get", "d/g\x1b", "-"}), "aaa");
  output_of({"ftp", "rm", "d/g\x1b"});
  output_of({"ftp", "rmdir", "d"});
  output_of({"ftp", "reset"});

  aboard.write("nine", "123456789");
  EXPECT_EQ(output_of({"ftp", "crc", "nine"}), "2dfd2d88\n");
  EXPECT_EQ(output_of({"ftp", "ls", "--json"}),
            R"({"entries":[{"name":"nine","folder":false,"size":9,"time_s":null}]})"
            "\n");
}

TEST_F(TransferCommands, FtpCopiesFoldersAndNamesFailures) {
  here.write("tree/a/b", "bb");
  here.write("tree/c", "c");
  EXPECT_EQ(run({"ftp", "put", here.path("tree")}).status, 2);
  EXPECT_EQ(output_of({"ftp", "put", "-r", here.path("tree")}), "tree: 3 bytes in 2 files\n");
  output_of({"ftp", "get", "-r", "tree", here.path("back")});
  EXPECT_EQ(read_text(here.path("back/a/b")), "bb");

  const Finished missing = run({"ftp", "get", "none", here.path("none")});
  EXPECT_EQ(missing.status, 1);
  EXPECT_THAT(missing.err, HasSubstr("cannot open none: no such file"));
  EXPECT_THAT(run({"ftp", "put", here.path("none")}).err, HasSubstr("No such file"));
  EXPECT_THAT(list_folder(here.path()), ElementsAre(EndsWith("back"), EndsWith("tree")));
}

TEST_F(TransferCommands, LogsListsFetchesAndErases) {
  aboard.write("1.bin", std::string(1000, 'a'));
  aboard.write("2.bin", std::string(200'000, 'b'));
  EXPECT_EQ(nlohmann::json::parse(output_of({"logs", "list", "--json"}))["logs"][1]["size"],
            200'000);
  output_of({"logs", "get", "latest", here.path()});
  EXPECT_THAT(output_of({"logs", "get", "all", here.path()}),
              EndsWith("200000 were there already\n"));
  const auto copies = list_folder(here.path());
  ASSERT_THAT(copies, ElementsAre(HasSubstr("/log-1-2"), EndsWith("Z.bin")));
  EXPECT_EQ(read_text(copies[1]), std::string(200'000, 'b'));
  EXPECT_THAT(run({"logs", "get", "3"}).err, HasSubstr("has logs 1 to 2, and no 3"));
  EXPECT_EQ(run({"logs", "get", "last"}).status, 2);
  output_of({"logs", "erase"});
  EXPECT_TRUE(list_folder(aboard.path()).empty());
}

TEST_F(TransferCommands, NoCopyReplacesOtherContentWithoutOverwrite) {
  const std::string theirs = aboard.write("1.bin", "the vehicle's flight");
  const std::string mine = here.path("mine.bin");
  const std::string other = aboard.path("other");
  const std::vector<std::pair<std::vector<std::string>, std::string>> cases = {
      {{"ftp", "get", "1.bin", mine}, mine},
      {{"logs", "get", "1", mine}, mine},
      {{"ftp", "put", theirs, "other"}, other},
      {{"ftp", "mv", "1.bin", "other"}, other}};
  for (auto [command, target] : cases) {
    here.write("mine.bin", "a flight of the same");
    aboard.write("other", "a flight of the same");
    const Finished refused = run(command);
    EXPECT_EQ(refused.status, 1) << command[1];
    EXPECT_THAT(refused.err, HasSubstr("--overwrite"));
    EXPECT_EQ(read_text(target), "a flight of the same");
    command.emplace_back("--overwrite");
    output_of(command);
    EXPECT_EQ(read_text(target), "the vehicle's flight");
  }
  EXPECT_THAT(list_folder(here.path()), ElementsAre(mine));
  EXPECT_THAT(list_folder(aboard.path()), ElementsAre(other));
}

TEST_F(TransferCommands, AnArchiveKeepsAFlightWhoseNameIsUsedAgain) {
  for (const char* flight : {"first", "later", "later"}) {
    aboard.write("LOGS/00000001.BIN", flight);
    output_of({"ftp", "get", "-r", "LOGS", here.path()});
    EXPECT_EQ(read_text(here.path("00000001.BIN")), flight);
  }
  EXPECT_EQ(read_text(here.path("00000001.old1.BIN")), "first");
  EXPECT_EQ(list_folder(here.path()).size(), 2U);
}

TEST_F(TransferCommands, WhatAFolderCopyLeavesOutIsNamed) {
  aboard.write("d/a\tb", "1");
  aboard.write("d/" + std::string(240, 'n'), "2");
  aboard.write("d/plain", "3");
  const Finished fetched = run({"ftp", "get", "-r", "d", here.path()});
  EXPECT_EQ(fetched.status, 1);
  EXPECT_THAT(fetched.err, ::testing::ContainsRegex("'a.{1,4}b'.*'nnnnnnnn"));
  EXPECT_EQ(read_text(here.path("plain")), "3");

  std::filesystem::create_symlink("plain", here.path("link"));
  const Finished sent = run({"ftp", "put", "-r", here.path(), "back"});
  EXPECT_EQ(sent.status, 1);
  EXPECT_THAT(sent.err, HasSubstr("link is a link"));
}

TEST_F(TransferCommands, LogsWithoutAClockAreFetchedOnceWhateverTheirIds) {
  const auto fly = [&](const std::string& name) {
    const std::array<timespec, 2> no_clock{};
    const std::string path = aboard.write(name + ".bin", std::string(5000, name[0]));
    ASSERT_EQ(::utimensat(AT_FDCWD, path.c_str(), no_clock.data(), 0), 0);
  };
  fly("a");
  fly("b");
  output_of({"logs", "get", "all", here.path()});
  std::filesystem::remove(aboard.path("a.bin"));
  fly("c");
  aboard.write("d.bin", "");
  EXPECT_EQ(output_of({"logs", "get", "all", here.path()}),
            here.path("log-2.bin") + ": 5000 bytes, of which 5000 were there already\n" +
                here.path("log-2-2.bin") + ": 5000 bytes\n");
  EXPECT_EQ(read_text(here.path("log-1.bin")), std::string(5000, 'a'));
  EXPECT_EQ(read_text(here.path("log-2-2.bin")), std::string(5000, 'c'));
  EXPECT_THAT(output_of({"logs", "get", "latest", here.path()}), HasSubstr("log-2-2.bin: 5000"));
  EXPECT_EQ(list_folder(here.path()).size(), 3U);
}

TEST_F(TransferCommands, Px4sLatestLogIsNotGuessed) {
  family = msg::MavAutopilot::px4;
  aboard.write("a.ulg", "dated");
  const std::array<timespec, 2> no_clock{};
  ASSERT_EQ(::utimensat(AT_FDCWD, aboard.write("b.ulg", "undated").c_str(), no_clock.data(), 0), 0);
  const Finished refused = run({"logs", "get", "latest", here.path()});
  EXPECT_EQ(refused.status, 1);
  EXPECT_THAT(refused.err, HasSubstr("give an id"));
  EXPECT_TRUE(list_folder(here.path()).empty());
}

TEST_F(TransferCommands, AnArmedVehiclesLogsAreErasedOnlyByForce) {
  base_mode = msg::MavModeFlag::safety_armed;
  aboard.write("1.bin", "flight");
  EXPECT_THAT(run({"logs", "erase"}).err, HasSubstr("is armed"));
  EXPECT_EQ(list_folder(aboard.path()).size(), 1U);
  output_of({"logs", "erase", "--force"});
  EXPECT_TRUE(list_folder(aboard.path()).empty());
}

TEST_F(TransferCommands, ADurationThatIsCutShortIsAFailure) {
  const std::vector<std::vector<std::string>> commands = {{"events"},
                                                          {"drone-id"},
                                                          {"discover"},
                                                          {"mission", "watch"},
                                                          {"logs", "stream", here.path("a.bin")}};
  for (std::vector<std::string> command : commands) {
    command.insert(command.end(), {"--duration", "1000", "--verbose"});
    Program program(linked(command));
    program.await_error_line("talking to");
    const Finished finished = program.stop(SIGTERM);
    EXPECT_EQ(finished.status, 1) << command[0];
    EXPECT_THAT(finished.err, HasSubstr("interrupted")) << command[0];
  }
}

TEST_F(TransferCommands, StoredCorrectionsAreSentNoFasterThanARadioCarriesThem) {
  std::string messages;
  while (messages.size() < 1200) messages.append("\xD3\x00\x00\x47\xEA\x4B", 6);
  const auto start = std::chrono::steady_clock::now();
  EXPECT_THAT(run({"rtcm", here.write("base", messages)}).err, HasSubstr("200 messages sent"));
  EXPECT_GE(std::chrono::steady_clock::now() - start, 1200ms);
}

TEST_F(TransferCommands, TimesyncReadsTheClock) {
  const auto result = nlohmann::json::parse(output_of({"timesync", "--samples", "2", "--json"}));
  EXPECT_NEAR(result["clock_ns"].get<double>(), 1030e9, 30e9);
  EXPECT_GT(result["round_trip_ns"], 0);
}

TEST_F(TransferCommands, TuneIsCheckedAndSent) {
  EXPECT_EQ(run({"tune", "CDX"}).status, 2);
  EXPECT_THAT(run({"tune", "L8 CDE"}).err, HasSubstr("no acknowledgement"));
  output_of({"ftp", "ls"});  // Its answer shows that the vehicle has read all that came before.
  EXPECT_EQ(notes_played, 3U);
}

TEST_F(TransferCommands, EventsShowsTextAndTheBacklog) {
  Program events(linked({"events"}));
  EXPECT_THAT(events.await_output_line("event 77"), HasSubstr("warning   event 77 at 0."));
  const Finished finished = events.stop(SIGINT);
  EXPECT_EQ(finished.status, 0);
  EXPECT_THAT(finished.out, HasSubstr("arguments 1000ab\n"));
  EXPECT_THAT(finished.out, HasSubstr("notice    " + std::string(60, 'x') + "\\x1"));
}

TEST_F(TransferCommands, ShellShowsOutputAsText) {
  EXPECT_THAT(output_of({"shell", "ver", "--quiet-time", "0.5"}),
              ::testing::MatchesRegex("\\.{69}é.x1[bB]]52;c;x.x07\nver\n"));
}

TEST(VehicleTransfers, ServesLogsTimeAndTunes) {
  const TempFolder folder;
  folder.write("firmware.bin", "f");
  Program vehicle({"vehicle", "udpin:127.0.0.1:0", "--folder", folder.path()});
  const std::string link =
      "udpout:127.0.0.1:" + std::to_string(vehicle.await_port("udpin:127.0.0.1:0"));
  const auto run = [&](std::vector<std::string> arguments) {
    arguments.insert(arguments.end(), {"--link", link, "--target", "1"});
    return run_mavloom(arguments);
  };
  EXPECT_EQ(run({"logs", "list", "--json"}).out, "{\"logs\":[]}\n");
  folder.write("logs/1.ulg", "log");
  EXPECT_EQ(run({"logs", "get", "0", folder.path("copy")}).status, 0);
  EXPECT_EQ(read_text(folder.path("copy")), "log");
  EXPECT_EQ(run({"timesync", "--samples", "1"}).status, 0);
  run({"tune", "CDE"});
  EXPECT_THAT(vehicle.await_error_line("tune"), HasSubstr("3 notes"));
}

// `mavloom vehicle`, with a log of each kind to stream.
class ServedStreams : public ::testing::Test {
 protected:
  std::vector<std::string> linked(std::vector<std::string> arguments) const {
    arguments.insert(arguments.end(), {"--link", link, "--target", "1"});
    return arguments;
  }

  TempFolder folder;
  std::string ulog =
      "ULog\x01\x12\x35\x01" + std::string(8, '\0') + "\x2c\x01L" + std::string(300, 'u');
  std::string ulog_path = folder.write("stream.ulg", ulog + "\x09");  // Its last record is cut.
  std::string dataflash_path = folder.write("stream.bin", std::string(1000, 'd'));
  Program vehicle{{"vehicle", "udpin:127.0.0.1:0?name=air", "--folder", folder.path()}};
  std::string link = "udpout:127.0.0.1:" + std::to_string(vehicle.await_port("air"));
};

TEST_F(ServedStreams, EachLogArrivesAndNoFileIsOverwritten) {
  for (const auto& [name, content] :
       {std::pair("a.ulg", ulog), std::pair("a.bin", std::string(1000, 'd'))}) {
    const std::string copy = folder.path(name);
    Program stream(linked({"logs", "stream", copy}));
    stream.await_error_line("receiving the log");
    node::EventLoop loop;
    for (int i = 0; i < 6000 && read_text(copy).size() < content.size(); ++i) loop.run_for(10ms);
    EXPECT_EQ(stream.stop(SIGINT).status, 0);
    EXPECT_EQ(read_text(copy), content);
    EXPECT_THAT(run_mavloom(linked({"logs", "stream", copy})).err, HasSubstr("exists"));
  }
  EXPECT_EQ(run_mavloom(linked({"logs", "stream", "a.tlog"})).status, 2);
}

TEST_F(ServedStreams, AShellThatIsInterruptedBeforeAnyAnswerHasFailed) {
  Program shell(linked({"shell", "reboot", "--verbose"}));
  shell.await_error_line("talking to");
  const Finished finished = shell.stop(SIGINT);
  EXPECT_EQ(finished.status, 1);
  EXPECT_THAT(finished.err, HasSubstr("cancelled"));
}

TEST_F(ServedStreams, CorrectionsAndAnIdentityReachIt) {
  const std::string empty_message("\xD3\x00\x00\x47\xEA\x4B", 6);
  const Finished sent = run_mavloom(linked({"rtcm", folder.write("base", "$G" + empty_message)}));
  EXPECT_EQ(sent.status, 0);
  EXPECT_THAT(sent.err, HasSubstr("2 bytes were not RTCM 3"));
  EXPECT_THAT(vehicle.await_error_line("corrections"), HasSubstr("6 bytes"));
  const Finished none = run_mavloom(linked({"rtcm", dataflash_path}));
  EXPECT_EQ(none.status, 1);
  EXPECT_THAT(none.err, HasSubstr("no RTCM 3 message in the 1000 bytes"));

  EXPECT_EQ(run_mavloom(linked({"drone-id", "--serial", std::string(21, 'A')})).status, 2);
  Program identity(linked({"drone-id", "--serial", "ABC123"}));
  EXPECT_THAT(vehicle.await_error_line("Open Drone ID"),
              ::testing::ContainsRegex("254/[0-9]+, id 'ABC123'"));
  EXPECT_EQ(identity.stop(SIGINT).status, 0);
}

TEST_F(TransferCommands, AStreamThatNeverBeginsIsAFailureAndLeavesNoFile) {
  const Finished silent = run({"logs", "stream", here.path("a.ulg"), "--duration", "0.1"});
  EXPECT_EQ(silent.status, 1);
  EXPECT_THAT(silent.err, HasSubstr("did not begin a log"));
  EXPECT_TRUE(list_folder(here.path()).empty());
}

TEST_F(TransferCommands, DroneIdShowsWhatItHears) {
  Program watch(linked({"drone-id"}));
  EXPECT_THAT(watch.await_output_line("id '"), HasSubstr("1/1, id 'N\\x1b"));
  EXPECT_EQ(watch.stop(SIGINT).status, 0);
}

TEST_F(TransferCommands, RouterdWritesTheFlightStacksLog) {
  const std::string config = here.write("main.conf", "[General]\nLog=" + here.path("logs") + "\n");
  Program router(
      {"-c", config, "-d", here.path("none"), "-t", "0", "-e", "127.0.0.1:" + port, "127.0.0.1:0"},
      "mavloom-routerd");
  // A listening vehicle must hear from the router before it can send it a heartbeat.
  const std::string line = router.await_error_line("listening");
  run_mavloom(
      {"timesync", "--samples", "1", "--link", "udpout:127.0.0.1" + line.substr(line.rfind(':'))});
  router.await_error_line("receiving the flight stack's log");
  EXPECT_EQ(router.stop().status, 0);
  const auto files = list_folder(here.path("logs"));
  ASSERT_THAT(files, ElementsAre(EndsWith(".bin")));
  EXPECT_EQ(read_text(files[0]), std::string(400, '\xA3'));
}

}  // namespace
}  // namespace mavloom::test
