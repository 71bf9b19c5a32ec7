#include <sys/resource.h>

#include <csignal>
#include <thread>

#include "link/system/system_fixture.hpp"
#include "support/pty.hpp"

namespace mavloom::link {
namespace {

using namespace std::chrono_literals;
using test::Probe;
using SystemLoopTest = OnSystemLoop;

TEST_F(SystemLoopTest, FiresTimersInOrderAndNeverEarly) {
  const Instant start = loop->now();
  std::string order;
  const auto late = loop->make_timer([&] { order += 'b'; });
  const auto early = loop->make_timer([&] { order += loop->now() >= start + 5ms ? 'a' : '!'; });
  const auto cancelled = loop->make_timer([&] { order += '!'; });
  cancelled->set(start + 1ms);
  late->set(start + 10ms);
  early->set(start + 5ms);
  cancelled->set(never);
  run_for(15ms);
  EXPECT_EQ(order, "ab");
}

TEST_F(SystemLoopTest, TakesTasksAndStopFromAnotherThread) {
  int count = 0;
  std::thread other([&] {
    for (int i = 0; i < 1000; ++i) loop->post([&] { ++count; });
    loop->post([&] { std::thread([&] { loop->stop(); }).join(); });
  });
  loop->run();
  other.join();
  EXPECT_EQ(count, 1000);

  loop->stop();
  loop->post([&] { ++count; });
  loop->run();
  EXPECT_EQ(count, 1000) << "a stop ends the next run";
}

TEST_F(SystemLoopTest, CallsEachHandlerOfASignal) {
  std::string calls;
  auto first = loop->on_signal(SIGUSR1, [&] { calls += '1'; });
  const auto second = loop->on_signal(SIGUSR1, [&] { calls += '2'; });
  std::raise(SIGUSR1);
  ASSERT_TRUE(until([&] { return calls == "12"; }));
  first.reset();
  std::raise(SIGUSR1);
  EXPECT_TRUE(until([&] { return calls == "122"; }));
}

TEST_F(SystemLoopTest, CarriesBytesBetweenSerialTcpAndUdp) {
  const test::Pty pty;
  Probe serial(*loop, pty.path());
  Probe server(*loop, "tcpin:127.0.0.1:0");
  Probe client(*loop, config_of("tcpout:localhost", server.port()));
  Probe udp_in(*loop, "udpin:127.0.0.1:0");
  Probe udp_out(*loop, config_of("udpout:127.0.0.1", udp_in.port()));
  serial.on_receive = [&](auto&, wire::Bytes bytes) { client.send(bytes); };
  server.on_receive = [&](auto&, wire::Bytes bytes) { udp_out.send(bytes); };
  udp_in.on_receive = [&](auto& sender, wire::Bytes bytes) { sender.peer->send(bytes); };
  udp_out.on_receive = [&](auto&, wire::Bytes bytes) { serial.send(bytes); };

  pty.send("round trip");
  ASSERT_TRUE(until_heard(udp_out, "round trip"));
  EXPECT_EQ(pty.receive(10), "round trip");

  rusage before{};
  rusage after{};
  run_for(5ms);
  getrusage(RUSAGE_SELF, &before);
  EXPECT_FALSE(spins());
  getrusage(RUSAGE_SELF, &after);
  EXPECT_LE(after.ru_nvcsw - before.ru_nvcsw, 3) << "idle links wake nobody";
}

TEST_F(SystemLoopTest, FramesWaitingOnSeveralLinksLeaveTogether) {
  const test::UdpSocket station;
  Probe out(*loop, config_of("udpout:127.0.0.1", station.port()));
  std::vector<std::unique_ptr<Probe>> inputs(8);
  for (auto& input : inputs) {
    input = std::make_unique<Probe>(*loop, "udpin:127.0.0.1:0");
    input->on_receive = [&](auto&, wire::Bytes bytes) { out.send(bytes); };
  }
  run_for(5ms);
  for (const auto& input : inputs) station.send_to(input->port(), "x");
  run_for(5ms);
  EXPECT_EQ(station.receive_datagram().value().bytes, "xxxxxxxx");
}

TEST_F(SystemLoopTest, ABusyLinkStarvesNeitherOthersNorTimers) {
  const test::UdpSocket sender;
  Probe busy(*loop, "udpin:127.0.0.1:0");
  Probe quiet(*loop, "udpin:127.0.0.1:0");
  busy.on_receive = [&](auto&, wire::Bytes bytes) {
    sender.send_to(busy.port(), bytes);
    if (busy.pieces.size() == 500) sender.send_to(quiet.port(), "heard");
  };
  for (int i = 0; i < 100; ++i) sender.send_to(busy.port(), "again");
  std::size_t busy_count = 0;
  quiet.on_receive = [&](auto&, auto) { busy_count = busy.pieces.size(); };
  ASSERT_TRUE(until_heard(quiet, "heard"));
  EXPECT_LE(busy_count, 500U + 2 * 128);
}

}  // namespace
}  // namespace mavloom::link
