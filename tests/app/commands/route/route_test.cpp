// `mavloom route`, on real ptys and sockets.

#include <fcntl.h>
#include <fmt/core.h>
#include <gmock/gmock.h>
#include <sys/stat.h>
#include <unistd.h>

#include "app/commands/route/traffic.hpp"
#include "log/tlog/scanner.hpp"
#include "mavloom/messages/attitude.hpp"
#include "mavloom/messages/command_long.hpp"
#include "mavloom/wire/parser.hpp"
#include "support/probe.hpp"
#include "support/program.hpp"
#include "support/pty.hpp"
#include "support/tlog_builder.hpp"

namespace mavloom::test {
namespace {

using testing::HasSubstr;

std::vector<std::string> frames_of_tlog(const std::string& path) {
  const ByteVector file = read_bytes(path);
  std::vector<std::string> frames;
  log::TlogScanner scanner(file, wire::builtin_messages());
  while (const auto entry = scanner.next()) {
    if (!entry->damage) frames.push_back(as_text(entry->frame->bytes()));
  }
  return frames;
}

std::string udp_to(const UdpSocket& socket) {
  return fmt::format("udpout:127.0.0.1:{}", socket.port());
}

TEST(Route, CarriesARealFlightFromSerialToUdpAndTcpAndRecordsIt) {
  SKIP_WITHOUT_SHARED();
  auto flight = frames_of_tlog(shared_path("corpus/tlog/sitl-2018-quadplane.tlog"));
  ASSERT_GT(flight.size(), 1000U);
  const TempFolder folder;
  const Pty radio;
  const UdpSocket udp_client;
  Program router({"route", "-v", "serial:" + radio.path() + ":921600?name=radio",
                  udp_to(udp_client), "tcpin:127.0.0.1:0?name=tcp", "--record", folder.path()});
  const std::uint16_t port = router.await_port("tcp");
  router.await_error_line("radio: up");
  const Stream tcp_client = connect_tcp(port);
  router.await_error_line("has come");

  // Part of the flight is addressed to system 255, so both clients say that they are of it.
  const std::vector<std::string> greetings = {attitude(1, {255, 190}), attitude(1, {255, 191})};
  tcp_client.send(greetings[0]);
  udp_client.send_to(udp_client.receive_datagram().value().port, greetings[1]);
  ASSERT_EQ(tcp_client.receive(greetings[1].size()), greetings[1]);
  ASSERT_EQ(radio.receive(2 * greetings[0].size()), greetings[0] + greetings[1]);

  std::string block;
  for (const std::string& frame : flight) {
    block += frame;
    if (block.size() < 3000 && &frame != &flight.back()) continue;
    radio.send(block);
    ASSERT_EQ(udp_client.receive(block.size()), block);
    ASSERT_EQ(tcp_client.receive(block.size()), block);
    block.clear();
  }
  const Finished end = router.stop(SIGINT);
  EXPECT_EQ(end.status, 0);
  EXPECT_THAT(end.err, testing::Not(HasSubstr("warning")));
  EXPECT_EQ(radio.receive_some(no_wait), "");
  flight.insert(flight.begin(), greetings.begin(), greetings.end());
  EXPECT_TRUE(frames_of_tlog(list_folder(folder.path()).at(0)) == flight);
}

TEST(Route, ARecordingReachesTheDiskWithoutACleanExit) {
  const TempFolder folder;
  const UdpSocket vehicle;
  Program router({"route", "udpin:127.0.0.1:0?name=in", "--record", folder.path()});
  vehicle.send_to(router.await_port("in"), attitude(1));
  const auto is_written = [&] {
    const auto files = list_folder(folder.path());
    return !files.empty() && !read_bytes(files[0]).empty();
  };
  ASSERT_TRUE(run_until(*link::make_system_loop(), is_written));
  router.stop(SIGKILL);
  EXPECT_THAT(frames_of_tlog(list_folder(folder.path()).at(0)), testing::ElementsAre(attitude(1)));
}

TEST(Route, T7ASerialPortMayBeAbsentUnpluggedAndReplugged) {
  Pty device(Pty::Start::unplugged);
  const UdpSocket sender;
  const UdpSocket receiver;
  Program router(
      {"route", device.path() + "?name=fc", "udpin:127.0.0.1:0?name=in", udp_to(receiver)});
  const std::uint16_t port = router.await_port("in");
  std::uint32_t count = 0;
  const auto expect_udp_to_flow = [&] {
    for (int i = 0; i < 20; ++i) {
      const std::string frame = attitude(++count, {2, 1});
      sender.send_to(port, frame);
      ASSERT_EQ(receiver.receive(frame.size()), frame);
    }
  };
  expect_udp_to_flow();
  device.plug();
  router.await_error_line("fc: up");
  device.send(attitude(1) + attitude(2).substr(0, 12));
  EXPECT_EQ(receiver.receive(attitude(1).size()), attitude(1));
  expect_udp_to_flow();
  device.unplug();
  router.await_error_line("fc: down");
  expect_udp_to_flow();
  device.plug();
  router.await_error_line("fc: up");
  device.send(attitude(2).substr(12) + attitude(3));
  EXPECT_EQ(receiver.receive(attitude(3).size()), attitude(3));
  EXPECT_EQ(router.stop().status, 0);
}

TEST(Route, T8AnOfflineTcpDestinationHoldsNothingUp) {
  const TcpListener full(0, "127.0.0.1", 0);
  const Stream filler = connect_tcp(full.port());
  const UdpSocket sender;
  const UdpSocket receiver;
  Program router({"route", "--stats", fmt::format("tcpout:127.0.0.1:{}?name=cloud", full.port()),
                  "udpin:127.0.0.1:0?name=in", udp_to(receiver)});
  const std::uint16_t port = router.await_port("in");
  for (std::uint32_t i = 1; i <= 100; ++i) {
    sender.send_to(port, attitude(i));
    ASSERT_EQ(receiver.receive(attitude(i).size()), attitude(i));
  }
  EXPECT_THAT(router.await_output_line("100 link_down"), HasSubstr("cloud [connecting]"));
}

TEST(Route, T9AClientThatNeverReadsGetsWholeFramesAndCostsOthersNothing) {
  Program router({"route", "-v", "--stats", "tcpin:127.0.0.1:0?name=tcp"});
  const std::uint16_t port = router.await_port("tcp");
  const Stream stalled = connect_tcp(port, "127.0.0.1", 2048);
  const Stream healthy = connect_tcp(port);
  const Stream source = connect_tcp(port);
  for (int i = 0; i < 3; ++i) router.await_error_line("has come");

  std::string block;
  for (std::uint32_t i = 0; i < 128; ++i) {
    block += as_text(wire::pack({{1, 1}, static_cast<std::uint8_t>(i)}, msg::Attitude::message_spec,
                                ByteVector(255, 1))
                         .bytes());
  }
  for (std::size_t sent = 0; sent < 10'000'000; sent += block.size()) {
    source.send(block);
    ASSERT_TRUE(healthy.receive(block.size()) == block);
  }
  router.await_output_line("queue_full");

  // It has caught up once it gets a frame that was sent after the flood.
  const std::string last = attitude(7);
  std::string late;
  while (late.find(last) == std::string::npos) {
    source.send(last);
    const std::string more = stalled.receive_some();
    ASSERT_FALSE(more.empty());
    late += more;
  }
  late.resize(late.find(last));
  wire::Parser parser(wire::builtin_messages());
  parser.feed(as_bytes(late), [](wire::Frame) {});
  EXPECT_EQ(parser.counters().frames * (block.size() / 128), late.size());
  EXPECT_LT(late.size(), 3'000'000U);
}

TEST(Route, SighupAppliesAGoodConfigurationAndRefusesABadOne) {
  const TempFolder folder;
  const UdpSocket added;
  const std::string listener = "[Link tcp]\nUrl = tcpin:127.0.0.1:0\n";
  Program router({"route", "-v", "--config", folder.write("conf", listener)});
  const Stream client = connect_tcp(router.await_port("tcp"));
  router.await_error_line("has come");
  std::uint32_t count = 0;
  for (const auto& [text, answer] : std::vector<std::pair<std::string, std::string>>{
           {listener + "[Link new]\nUrl = " + udp_to(added) + "\n", "is reloaded"},
           {listener + "Readonly = perhaps\n", "the old one stays: " + folder.path("conf:3")},
           {"", "is empty"}}) {
    folder.write("conf", text);
    router.signal(SIGHUP);
    router.await_error_line(answer);
    client.send(attitude(++count));
    EXPECT_EQ(added.receive(attitude(count).size()), attitude(count));
  }
}

TEST(Route, AReplayWithholdsCommandsUnlessAskedAndThenEnds) {
  const TempFolder folder;
  const std::string command =
      as_text(frame_of(msg::CommandLong{.command = msg::MavCmd::nav_land}, {255, 190}).bytes());
  TlogBuilder tlog;
  for (const std::string& frame : {command, attitude(1)})
    tlog.add_stamp().add_bytes({frame.begin(), frame.end()});
  const std::string replay = "file:" + folder.write("a.tlog", tlog.bytes) + "?speed=max";
  const UdpSocket live;
  EXPECT_EQ(run_mavloom({"route", replay, udp_to(live)}).status, 0);
  EXPECT_EQ(live.receive(1000, no_wait), attitude(1));
  EXPECT_EQ(run_mavloom({"route", replay + "&ground", udp_to(live)}).status, 0);
  EXPECT_EQ(live.receive(1000, no_wait), command + attitude(1));
}

TEST(Route, AReplayWaitsForItsOutputsToConnect) {
  const TempFolder folder;
  TlogBuilder tlog;
  const std::string frame = attitude(1);
  tlog.add_stamp().add_bytes({frame.begin(), frame.end()});
  for (const std::string options : {"?ground", "?speed=max"}) {
    const TcpListener server;
    Program router({"route", "file:" + folder.write("a.tlog", tlog.bytes) + options,
                    fmt::format("tcpout:127.0.0.1:{}", server.port())});
    EXPECT_EQ(server.accept().value().receive(frame.size()), frame);
  }
}

TEST(Route, MessagesThatNobodyReadsHoldNothingUp) {
  const UdpSocket receiver;
  Program router(
      {"route", "-v", "tcpin:127.0.0.1:0?name=" + std::string(3000, 'n'), udp_to(receiver)});
  const std::uint16_t port = router.await_port(std::string(3000, 'n'));
  for (std::uint32_t i = 1; i <= 100; ++i) {
    connect_tcp(port).send(attitude(i));
    ASSERT_EQ(receiver.receive(attitude(i).size()), attitude(i));
  }
  EXPECT_EQ(router.stop().status, 0);
}

TEST(Route, AConfigurationThatIsSlowToReadHoldsNothingUp) {
  const TempFolder folder;
  const UdpSocket sender;
  const UdpSocket receiver;
  const std::string text = "[Link in]\nUrl = udpin:127.0.0.1:0\n";
  const std::string path = folder.write("conf", text);
  Program router({"route", "--config", path, udp_to(receiver)});
  const std::uint16_t port = router.await_port("in");
  ASSERT_EQ(::unlink(path.c_str()) + ::mkfifo(path.c_str(), 0600), 0);
  router.signal(SIGHUP);
  {
    const os::Descriptor writer(::open(path.c_str(), O_WRONLY | O_CLOEXEC));
    sender.send_to(port, attitude(1));
    EXPECT_EQ(receiver.receive(attitude(1).size()), attitude(1));
    ASSERT_EQ(os::write_all(writer.get(), text), 0);
  }
  router.await_error_line("is reloaded");
}

TEST(Route, ARecordingThatLosesFramesIsAWarning) {
  const TempFolder folder;
  const std::string conf =
      folder.write("conf", "[General]\nRecordMinFreeBytes=0x1000000000000000\n");
  Program router(
      {"route", "udpin:127.0.0.1:0?name=in", "--config", conf, "--record", folder.path()});
  UdpSocket().send_to(router.await_port("in"), attitude(1));
  EXPECT_THAT(router.await_error_line("losing frames"), HasSubstr("warning"));
}

TEST(Route, AKeyInTheWrongPlaceIsNotQuoted) {
  const TempFolder folder;
  const std::string key(64, 'a');
  for (const std::string& argument :
       {"/dev/x?key=" + key, "--config=" + folder.write("key", key)}) {
    const Finished end = run_mavloom({"route", argument});
    EXPECT_EQ(end.status, 1);
    EXPECT_THAT(end.err, testing::Not(HasSubstr("aaaaaaaaaaaa")));
  }
}

TEST(Route, SaysWhatIsWrongWithTheRightStatus) {
  const TempFolder folder;
  const UdpSocket taken;
  struct Case {
    std::vector<std::string> arguments;
    int status;
    std::string text;
  };
  for (const Case& test : std::vector<Case>{
           {{"route"}, 2, "name a link"},
           {{"route", "/dev/x?name=a", "/dev/y?name=a"}, 2, "two links are named a"},
           {{"route", "--check", "--config",
             folder.write("list", "[Link a]\nUrl=/dev/x\nAllowMsgIdIn=0,1#two, no more\n")},
            0,
            ""},
           {{"route", "udp:127.0.0.1:14550"}, 2, "udpout:127.0.0.1:14550"},
           {{"route", "--config", folder.write("typo", "[General]\nX=1\n[Link a]\nUrl=/dev/x\n"),
             "--check"},
            1,
            "typo:2: unknown key X"},
           {{"route", "--config", folder.path("list"), "127.0.0.1:1"}, 2, "udpin:127.0.0.1:1"},
           {{"route", "--config", folder.write("bad", "[Link a]\n"), "--check"},
            1,
            "bad:1: [Link a] needs Url"},
           {{"route", "--config", folder.path("none")}, 1, "No such file"},
           {{"route", "/dev/x?key=" + folder.path("none"), "--check"}, 1, "No such file"},
           {{"route", "file:" + folder.path("none")}, 1, "No such file"},
           {{"route", fmt::format("udpin:127.0.0.1:{}", taken.port())}, 1, "in use"}}) {
    const Finished end = run_mavloom(test.arguments);
    EXPECT_EQ(end.status, test.status) << test.text;
    EXPECT_THAT(end.err, HasSubstr(test.text));
  }
}

}  // namespace
}  // namespace mavloom::test
