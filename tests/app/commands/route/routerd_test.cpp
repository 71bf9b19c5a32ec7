// `mavloom-routerd`. Whatever opens links does so with `-t 0`, as its default port is public.

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <sys/stat.h>

#include <filesystem>
#include <fstream>

#include "app/commands/route/traffic.hpp"
#include "mavloom/messages/command_long.hpp"
#include "support/files.hpp"
#include "support/program.hpp"
#include "support/sockets.hpp"

namespace mavloom::test {
namespace {

using testing::HasSubstr;

class Routerd : public testing::Test {
 protected:
  Program start(const std::vector<std::string>& arguments) const {
    return Program(arguments, "mavloom-routerd",
                   {"MAVLINK_ROUTERD_CONF_FILE=" + folder.path("main.conf"),
                    "MAVLINK_ROUTERD_CONF_DIR=" + folder.path("config.d")});
  }

  std::string links_of(std::vector<std::string> arguments) const {
    arguments.emplace_back("--check");
    const Finished end = start(arguments).finish();
    EXPECT_EQ(end.status, 0) << end.err;
    return end.out.substr(0, end.out.rfind("The configuration"));
  }

  TempFolder folder;
};

TEST_F(Routerd, RoutesThoughItsLogFolderCannotBeMade) {
  const UdpSocket receiver;
  Program router = start({"-t", "0", "-l", folder.write("file", "") + "/logs", "--telemetry-log",
                          "127.0.0.1:0", "-e", fmt::format("127.0.0.1:{}", receiver.port())});
  UdpSocket().send_to(router.await_port("udpin:127.0.0.1:0"), attitude(1));
  EXPECT_EQ(receiver.receive(attitude(1).size()), attitude(1));
  EXPECT_THAT(router.stop().err, HasSubstr("cannot record in"));
}

TEST_F(Routerd, TakesTheFlagsOfMavlinkRouterd) {
  EXPECT_EQ(links_of({}), "tcpin:[::]:5760\n");
  EXPECT_EQ(links_of({"/dev/absent", "/dev/by-path/pci-0:1.0:57600", "0.0.0.0:24550", "-e",
                      "10.0.0.1", "--endpoint", "[::1]:7", "--endpoints=10.0.0.2:8", "-p10.0.0.3:9",
                      "--tcp-p", "0x10"}),
            "serial:/dev/absent:115200\nserial:/dev/by-path/pci-0:1.0:57600\nudpin:0.0.0.0:24550\n"
            "udpout:10.0.0.1:14550\nudpout:[::1]:7\nudpout:10.0.0.2:8\ntcpout:10.0.0.3:9\ntcpin:[::"
            "]:16\n");
  EXPECT_EQ(links_of({"-t0", "-rvy", "-g", "trace", "-s", "9", "-l", "logs", "-T", "true", "-T",
                      "0.0.0.0:1"}),
            "udpin:0.0.0.0:1\n");
  EXPECT_THAT(start({"-V"}).finish().out, HasSubstr("mavloom-routerd"));
  EXPECT_THAT(start({"-h"}).finish().out, HasSubstr("--report_msg_statistics"));
}

TEST_F(Routerd, RefusesWrongUsage) {
  for (const std::vector<std::string>& arguments :
       std::vector<std::vector<std::string>>{{"-x"},
                                             {"--conf", "a"},
                                             {"-e"},
                                             {"10.0.0.1"},
                                             {"-p", "10.0.0.1"},
                                             {"-t", "65536"},
                                             {"-g", "loud"},
                                             {"-s", "256"}}) {
    std::vector<std::string> checked = {"--check"};
    checked.insert(checked.end(), arguments.begin(), arguments.end());
    EXPECT_EQ(start(checked).finish().status, 2) << arguments[0];
  }
}

TEST_F(Routerd, ReadsTheFileThenTheFolderInByteOrderThenTheFlags) {
  folder.write("main.conf",
               "[General]\nTcpServerPort=1\n[TcpEndpoint t]\nAddress=10.0.0.1\nPort=1\n");
  folder.write("config.d/a.txt", "[TcpEndpoint t]\nPort=3\n");
  folder.write("config.d/Z", "[General]\nTcpServerPort=2\n[TcpEndpoint t]\nPort=2\n");
  folder.write("config.d/empty", "");
  folder.write("config.d/folder/skipped", "nonsense");
  EXPECT_EQ(links_of({}), "t: tcpout:10.0.0.1:3\ntcpin:[::]:2\n");
  EXPECT_EQ(links_of({"-t", "0", "-d", folder.path("none")}), "t: tcpout:10.0.0.1:1\n");
  EXPECT_EQ(links_of({"-c", folder.write("other", "[General]\n"), "-d", folder.path("none")}),
            "tcpin:[::]:5760\n");
}

TEST_F(Routerd, SendsOneFrameADatagramAndServesASniffer) {
  const UdpSocket vehicle;
  const UdpSocket sniffer;
  Program router = start({"-t", "0", "-s", "77", "127.0.0.1:0", "-e",
                          fmt::format("127.0.0.1:{}", sniffer.port()), "-l", folder.path("logs"),
                          "--telemetry-log"});
  router.await_error_line("main.conf does not exist, and is skipped");
  const std::uint16_t port = router.await_port("udpin:127.0.0.1:0");
  vehicle.send_to(port, attitude(1) + attitude(2));
  EXPECT_EQ(sniffer.receive_datagram().value().bytes, attitude(1));
  const UdpSocket::Datagram second = sniffer.receive_datagram().value();
  EXPECT_EQ(second.bytes, attitude(2));

  sniffer.send_to(second.port, attitude(1, {77, 1}));
  EXPECT_EQ(vehicle.receive_datagram().value().bytes, attitude(1, {77, 1}));
  const auto command = frame_of(msg::CommandLong{.target_system = 9});
  vehicle.send_to(port, command.bytes());
  EXPECT_EQ(sniffer.receive_datagram().value().bytes, as_text(command.bytes()));
  EXPECT_EQ(router.stop().status, 0);
  EXPECT_THAT(list_folder(folder.path("logs")),
              testing::Contains(testing::ContainsRegex("/00000-[-0-9_]*\\.tlog")));
}

TEST_F(Routerd, DropsRepeatsWithinTheDeduplicationPeriod) {
  const UdpSocket vehicle;
  const UdpSocket ground;
  folder.write("main.conf", "[General]\nDeduplicationPeriod=60000\n");
  Program router =
      start({"-t", "0", "127.0.0.1:0", "-e", fmt::format("127.0.0.1:{}", ground.port())});
  vehicle.send_to(router.await_port("udpin:127.0.0.1:0"), attitude(1) + attitude(1) + attitude(2));
  EXPECT_EQ(ground.receive(2 * attitude(1).size()), attitude(1) + attitude(2));
}

TEST_F(Routerd, ServesThePageThatAFlagOrAKeyAsksFor) {
  const auto expect_page = [&](const std::vector<std::string>& arguments) {
    const UdpSocket ground;
    std::vector<std::string> all{"-t0", "127.0.0.1:0",
                                 fmt::format("-e127.0.0.1:{}", ground.port())};
    all.insert(all.end(), arguments.begin(), arguments.end());
    Program router = start(all);
    router.await_error_line("web: listening on http://");
    UdpSocket().send_to(router.await_port("udpin:127.0.0.1:0"), attitude(1));
    EXPECT_EQ(ground.receive(attitude(1).size()), attitude(1));
    EXPECT_EQ(router.stop().status, 0);
  };
  expect_page({"--web", "0"});
  folder.write("main.conf", "[General]\nWeb=0\n");
  expect_page({});
  EXPECT_EQ(links_of({"-t0", "--web", "8080"}), "web: 127.0.0.1, port 8080\n");
}

TEST_F(Routerd, KeepsRoutingWhenAReloadAsksForThePage) {
  const UdpSocket ground;
  folder.write("main.conf", "[General]\nTcpServerPort=0\n");
  Program router = start({"127.0.0.1:0", "-e", fmt::format("127.0.0.1:{}", ground.port())});
  const std::uint16_t port = router.await_port("udpin:127.0.0.1:0");
  folder.write("main.conf", "[General]\nTcpServerPort=0\nWeb=0\n");
  router.signal(SIGHUP);
  router.await_error_line("the old one stays: starting the page needs a restart");
  UdpSocket().send_to(port, attitude(1));
  EXPECT_EQ(ground.receive(attitude(1).size()), attitude(1));
}

TEST_F(Routerd, RefusesThePageOfAConfigurationThatItCannotReadAgain) {
  ASSERT_EQ(::mkfifo(folder.path("main.conf").c_str(), S_IRUSR | S_IWUSR), 0);
  Program router = start({"-t0"});
  std::ofstream(folder.path("main.conf")) << "[General]\nWeb=0\n";
  const Finished end = router.finish();
  EXPECT_EQ(end.status, 1);
  EXPECT_THAT(end.err, HasSubstr("cannot come through a pipe"));
}

TEST_F(Routerd, AloneInAFolderItSaysWhatThePageNeeds) {
  std::filesystem::copy_file(build_path("mavloom-routerd"), folder.path("mavloom-routerd"));
  const Finished end = Program({"-t0", "--web", "0"}, folder.path("mavloom-routerd")).finish();
  EXPECT_EQ(end.status, 1);
  EXPECT_THAT(end.err, HasSubstr("cannot start " + folder.path("mavloom") + ": "));
}

TEST_F(Routerd, SaysWhatReplaysAPackedLog) {
  const std::string gzip_header("\x1F\x8B\x08\0\0\0\0\0\0\x03", 10);
  folder.write("main.conf",
               "[Link log]\nUrl=file:" + folder.write("a.tlog.gz", gzip_header) + '\n');
  const Finished end = start({"-t0"}).finish();
  EXPECT_EQ(end.status, 1);
  EXPECT_THAT(end.err, HasSubstr("replay it with 'mavloom route'"));
}

}  // namespace
}  // namespace mavloom::test
