#include <sys/ioctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <atomic>
#include <future>

#include "link/system/system_fixture.hpp"
#include "mavloom/base/text.hpp"
#include "support/pty.hpp"

// Last, since it clashes with the C library's termios.
#include <asm/termbits.h>

namespace mavloom::link {
namespace {

using namespace std::chrono_literals;
using test::Probe;

class StreamTest : public OnSystemLoop {
 protected:
  /// Runs the loop while `far_end` reads `count` bytes.
  std::string read_from(const test::Stream& far_end, std::size_t count) {
    std::string bytes;
    until([&] { return (bytes += far_end.receive_some(test::no_wait)).size() >= count; });
    return bytes;
  }

  /// Sends until the queue refuses, and returns what it took.
  static std::string fill(const Probe::Contact& contact) {
    std::string taken;
    for (int i = 0; i < 100'000 && contact.send(numbered(i)); ++i) taken += numbered(i);
    return taken;
  }

  /// Whether a stream of datagrams gets through, each within a few turns of the loop.
  bool udp_flows() {
    const Probe in(*loop, "udpin:127.0.0.1:0");
    const test::UdpSocket sender;
    for (std::size_t i = 1; i <= 10; ++i) {
      sender.send_to(in.port(), "x");
      for (int turns = 0; turns < 100 && in.pieces.size() < i; ++turns) turn();
      if (in.pieces.size() < i) return false;
    }
    return true;
  }
};

using TcpTest = StreamTest;
using SerialTest = StreamTest;

TEST_F(TcpTest, EachClientIsAPeerUntilItLeaves) {
  Probe server(*loop, "tcpin:127.0.0.1:0");
  test::Stream first = test::connect_tcp(server.port());
  const test::Stream second = test::connect_tcp(server.port());
  first.send("last words");
  first.close();
  ASSERT_TRUE(until([&] { return server.contacts.size() == 2 && !server.contact(0).peer; }));
  EXPECT_EQ(server.contact(0).text, "last words");
  EXPECT_FALSE(server.pieces[0].ends_datagram);

  server.turns_away = true;
  const test::Stream third = test::connect_tcp(server.port());
  run_for(5ms);
  EXPECT_TRUE(third.wait_for_close());

  EXPECT_NE(refusal_of(*loop, config_of("tcpin:127.0.0.1", server.port())).find("in use"),
            std::string::npos);
  second.send("never read");
  server.send("farewell");
  server.close();
  EXPECT_EQ(second.receive(100), "farewell");
}

TEST_F(TcpTest, WritingToAClientThatHasGoneRaisesNoSignalAndKeepsItsLastWords) {
  Probe server(*loop, "tcpin:127.0.0.1:0");
  test::Stream client = test::connect_tcp(server.port());
  ASSERT_TRUE(until_peers(server, 1));
  client.send(numbered(1, 40'000));
  client.close();
  fill(server.contact());
  ASSERT_TRUE(until([&] { return server.contact().peer == nullptr; }));
  EXPECT_GT(server.contact().unsent, 0U);
  EXPECT_EQ(server.received.size(), 40'000U);
}

TEST_F(TcpTest, AClientThatNeverReadsCostsOthersNothingAndGetsWholeFrames) {
  constexpr std::size_t frame_size = 250;
  Probe server(*loop, "tcpin:127.0.0.1:0");
  const test::Stream stalled = test::connect_tcp(server.port(), "127.0.0.1", 4096);
  const test::Stream healthy = test::connect_tcp(server.port());
  ASSERT_TRUE(until_peers(server, 2));
  std::string all;
  std::string taken;
  std::string heard;
  for (std::size_t i = 0; all.size() < 10'000'000; ++i) {
    const std::string frame = numbered(i, frame_size);
    all += frame;
    if (server.contact(0).send(frame)) taken += frame;
    ASSERT_TRUE(server.contact(1).send(frame));
    if (i % 50 != 0) continue;
    turn();
    heard += healthy.receive_some(test::no_wait);
  }
  EXPECT_TRUE(heard + read_from(healthy, all.size() - heard.size()) == all);
  EXPECT_LT(taken.size(), 600'000U);
  EXPECT_GT(server.contact(0).peer->refused_bytes(), 0U);
  EXPECT_GT(server.contact(0).peer->driver_bytes(), 0U);
  EXPECT_FALSE(spins());

  EXPECT_TRUE(read_from(stalled, taken.size()) == taken);
  EXPECT_EQ(server.contact(0).drained, 1U);
  EXPECT_EQ(server.contact(0).peer->refused_bytes(), 0U);
}

TEST_F(TcpTest, AQueueThatLagsTakesNoMoreUntilItCatchesUp) {
  loop = make_system_loop({.max_lag = 20ms});
  Probe server(*loop, "tcpin:127.0.0.1:0");
  const test::Stream slow = test::connect_tcp(server.port(), "127.0.0.1", 4096);
  ASSERT_TRUE(until_peers(server, 1));
  ASSERT_TRUE(server.send(numbered(0, 200'000)));
  run_for(30ms);
  EXPECT_FALSE(server.send("too late"));
  read_from(slow, 200'000);
  EXPECT_TRUE(server.send("in time"));
  EXPECT_EQ(read_from(slow, 7), "in time");
}

TEST_F(TcpTest, OutOfDescriptorsItWaitsWithoutSpinning) {
  Probe server(*loop, "tcpin:127.0.0.1:0");
  const test::Stream early = test::connect_tcp(server.port());
  ASSERT_TRUE(until_peers(server, 1));
  const test::Stream late = test::connect_tcp(server.port());
  // Asked for now: the sanitizer needs a descriptor the first time that it checks a type.
  const std::string too_many = base::system_error_text(EMFILE);
  rlimit usual{};
  getrlimit(RLIMIT_NOFILE, &usual);
  const rlimit tight{static_cast<rlim_t>(os::Descriptor(dup(0)).get()), usual.rlim_max};
  setrlimit(RLIMIT_NOFILE, &tight);
  EXPECT_TRUE(until_state(server, State::up, too_many));
  EXPECT_FALSE(spins());
  setrlimit(RLIMIT_NOFILE, &usual);
  late.send("at last");
  EXPECT_TRUE(until_heard(server, "at last"));
  EXPECT_EQ(server.changes.back().detail, "");
}

TEST_F(TcpTest, ReconnectsAndNeverSendsWhatWasQueuedBefore) {
  const std::uint16_t port = test::TcpListener().port();
  Probe client(*loop, config_of("tcpout:127.0.0.1", port));
  ASSERT_TRUE(until_state(client, State::connecting, "Connection refused"));
  const test::TcpListener server(port);
  ASSERT_TRUE(until_peers(client, 1));
  EXPECT_TRUE(client.is(State::up));
  fill(client.contact());
  server.accept().value().close();

  ASSERT_TRUE(until_peers(client, 2));
  EXPECT_EQ(client.contact(0).peer, nullptr);
  EXPECT_GT(client.contact(0).unsent, 0U);
  EXPECT_EQ(client.changes.end()[-2].state, State::down);
  client.send("fresh");
  EXPECT_EQ(read_from(server.accept().value(), 5), "fresh");
}

TEST_F(TcpTest, RetriesBackOffUnlessOneAttemptIsAskedFor) {
  const auto attempts = std::make_shared<std::atomic<int>>();
  loop = make_system_loop({.resolve = [attempts](const std::string&) {
    ++*attempts;
    return std::vector<std::string>{"127.0.0.1"};
  }});
  const std::uint16_t port = test::TcpListener().port();
  TransportConfig config = config_of("tcpout:127.0.0.1", port);
  config.max_retry_interval = {};
  const Probe once(*loop, config);
  const Instant start = loop->now();
  const Probe again(*loop, config_of("tcpout:offline.test", port));
  ASSERT_TRUE(until([&] { return *attempts >= 3; }));
  EXPECT_GE(loop->now() - start, 100ms + 200ms);
  EXPECT_EQ(again.changes.size(), 2U) << "the same cause is told once";
  EXPECT_TRUE(once.is(State::down));
}

TEST_F(TcpTest, ASilentAddressDelaysNobodyAndTheNextIsTried) {
  loop = make_system_loop(
      {.resolve = [](const auto&) { return std::vector<std::string>{"127.0.0.1", "127.0.0.2"}; },
       .connect_timeout = 50ms});
  const test::TcpListener full(0, "127.0.0.1", 0);
  const test::Stream backlog = test::connect_tcp(full.port());
  const test::TcpListener spare(full.port(), "127.0.0.2");
  const Probe stuck(*loop, config_of("tcpout:127.0.0.1", full.port()));
  const Probe client(*loop, config_of("tcpout:two.test", full.port()));
  EXPECT_TRUE(udp_flows());
  EXPECT_TRUE(until_state(stuck, State::connecting, "timed out"));
  ASSERT_TRUE(until_peers(client, 1));
  EXPECT_EQ(client.contact().address, fmt::format("127.0.0.2:{}", full.port()));
}

TEST_F(TcpTest, AStalledResolverDelaysNeitherLinksNorExit) {
  std::promise<void> release;
  loop = make_system_loop({.resolve = [released = release.get_future().share()](const auto&) {
    released.wait();
    return std::vector<std::string>{};
  }});
  for (const char* spelling : {"tcpout:a.test:1", "udpout:a.test:1", "tcpin:a.test:0"}) {
    const Probe stuck(*loop, spelling);
    EXPECT_TRUE(udp_flows());
    EXPECT_TRUE(stuck.is(State::connecting)) << spelling;
  }
  loop.reset();
  release.set_value();
}

termios2 settings_of(const test::Pty& pty) {
  termios2 settings{};
  ioctl(pty.device_descriptor(), TCGETS2, &settings);
  return settings;
}

TEST_F(SerialTest, SetsAnyRateAndCarriesEveryByteUnchanged) {
  std::string every_byte;
  for (int byte = 0; byte < 256; ++byte) every_byte += static_cast<char>(byte);
  for (const std::uint32_t baud : {57600, 250000, 1500000}) {
    const test::Pty pty;
    termios2 cooked = settings_of(pty);
    cooked.c_iflag = ICRNL | IXON | ISTRIP;
    cooked.c_oflag = OPOST | ONLCR;
    cooked.c_lflag = ICANON | ECHO | ISIG;
    ioctl(pty.device_descriptor(), TCSETS2, &cooked);
    const bool flow_control = baud != 57600;
    Probe probe(*loop, {Scheme::serial, pty.path(), 0, {baud}, flow_control});
    EXPECT_EQ(settings_of(pty).c_ospeed, baud);
    EXPECT_EQ((settings_of(pty).c_cflag & CRTSCTS) != 0, flow_control);
    pty.send(every_byte);
    EXPECT_TRUE(until_heard(probe, every_byte));
    probe.send(every_byte);
    probe.close();
    EXPECT_EQ(pty.receive(256), every_byte);
  }
}

TEST_F(SerialTest, SurvivesAbsenceUnpluggingAndReplugging) {
  test::Pty pty(test::Pty::Start::unplugged);
  Probe probe(*loop, pty.path());
  ASSERT_TRUE(until_state(probe, State::down, "No such file"));
  EXPECT_TRUE(udp_flows());

  pty.plug();
  pty.send("stale");
  ASSERT_TRUE(until_state(probe, State::up));
  pty.send("half a fr");
  ASSERT_TRUE(until_heard(probe, "half a fr"));
  fill(probe.contact());
  pty.unplug();
  ASSERT_TRUE(until_state(probe, State::down));
  EXPECT_EQ(probe.contact(0).peer, nullptr);
  EXPECT_GT(probe.contact(0).unsent, 0U);
  EXPECT_FALSE(spins());
  EXPECT_TRUE(udp_flows());

  pty.plug();
  ASSERT_TRUE(until_peers(probe, 2));
  pty.send("whole");
  probe.send("fresh");
  EXPECT_EQ(read_from(pty, 5), "fresh");
  EXPECT_TRUE(until([&] { return probe.contact(1).text == "whole"; }));
}

TEST_F(SerialTest, AStalledLinePushesBackAndLosesNothingThatItTook) {
  const test::Pty pty;
  Probe probe(*loop, pty.path());
  ASSERT_TRUE(until_peers(probe, 1));
  const std::string taken = fill(probe.contact());
  EXPECT_GT(probe.contact().peer->refused_bytes(), 60'000U);
  EXPECT_FALSE(spins());
  EXPECT_TRUE(read_from(pty, taken.size()) == taken);
  EXPECT_EQ(probe.contact().drained, 1U);
}

TEST_F(SerialTest, ScansRatesUntilOneIsConfirmedAndAgainAfterReopening) {
  loop = make_system_loop({.time_per_baud = 10ms});
  test::Pty pty;
  Probe probe(*loop, pty.path() + ",9600,57600,921600");
  for (const std::uint32_t baud : {9600, 57600, 921600, 9600, 57600}) {
    ASSERT_TRUE(until([&] { return settings_of(pty).c_ospeed == baud; }));
  }
  EXPECT_TRUE(probe.is(State::connecting));
  probe.contact().peer->confirm();
  run_for(40ms);
  EXPECT_EQ(settings_of(pty).c_ospeed, 57600U);
  EXPECT_TRUE(until_state(probe, State::up, "57600 baud"));
  pty.plug();
  EXPECT_TRUE(until([&] { return settings_of(pty).c_ospeed == 921600; }));
}

TEST_F(SerialTest, WaitsForAPortThatAnotherLinkHolds) {
  const test::Pty pty;
  Probe first(*loop, pty.path() + ",9600");
  const Probe second(*loop, pty.path() + ",115200");
  ASSERT_TRUE(until_state(second, State::down, "in use"));
  EXPECT_EQ(settings_of(pty).c_ospeed, 9600U);
  first.close();
  EXPECT_TRUE(until_state(second, State::up));
}

TEST_F(SerialTest, RefusesWhatIsNoSerialDevice) {
  const test::TempFolder folder;
  for (const std::string& path : {folder.write("flight.tlog", "x"), std::string("/dev/null")}) {
    EXPECT_EQ(refusal_of(*loop, {Scheme::serial, path}),
              "cannot open " + path + ": not a serial device");
  }
}

}  // namespace
}  // namespace mavloom::link
