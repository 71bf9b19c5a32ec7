#include <atomic>

#include "link/system/private_network.hpp"
#include "link/system/system_fixture.hpp"

namespace mavloom::link {
namespace {

using namespace std::chrono_literals;
using test::Probe;
using Hosts = Result<std::vector<std::string>>;

class UdpTest : public OnSystemLoop, public testing::WithParamInterface<bool> {
 protected:
  UdpTest() { use({}); }

  void use(SystemOptions options) {
    options.portable = GetParam();
    loop = make_system_loop(std::move(options));
  }

  /// Runs the loop until `socket` has a datagram.
  test::UdpSocket::Datagram next_at(const test::UdpSocket& socket) {
    std::optional<test::UdpSocket::Datagram> datagram;
    until([&] { return datagram || (datagram = socket.receive_datagram(test::no_wait)); });
    return datagram.value_or(test::UdpSocket::Datagram{});
  }
};

INSTANTIATE_TEST_SUITE_P(Calls, UdpTest, testing::Bool(),
                         [](const auto& path) { return path.param ? "Portable" : "Batched"; });

TEST_P(UdpTest, EachSenderIsAPeerOfItsOwn) {
  Probe probe(*loop, "udpin:127.0.0.1:0");
  const test::UdpSocket first;
  const test::UdpSocket second;
  first.send_to(probe.port(), "ha");
  second.send_to(probe.port(), "other");
  first.send_to(probe.port(), "lves");
  ASSERT_TRUE(until_heard(probe, "haotherlves"));
  EXPECT_EQ(probe.contact(0).text, "halves");
  EXPECT_EQ(probe.contact(1).address, fmt::format("127.0.0.1:{}", second.port()));
  EXPECT_TRUE(probe.pieces[0].ends_datagram);
  EXPECT_TRUE(probe.contact(0).peer->is_connectionless());

  probe.contact(0).send("one");
  probe.contact(1).send("two");
  EXPECT_EQ(next_at(first).bytes, "one");
  EXPECT_EQ(next_at(second).bytes, "two");
}

// PX4 answers only to the first port that it hears from.
TEST_P(UdpTest, ALaterRunSendsFromTheSamePortAndOneBesideItFromAnother) {
  const test::UdpSocket vehicle;
  const std::string link = fmt::format("udpout:127.0.0.1:{}", vehicle.port());
  const auto port_of = [&](Probe& probe) {
    until([&] { return !probe.contacts.empty(); });
    probe.contact(0).send("hello");
    return next_at(vehicle).port;
  };
  std::optional<Probe> run(std::in_place, *loop, link);
  const std::uint16_t first = port_of(*run);
  run.emplace(*loop, link);
  EXPECT_EQ(port_of(*run), first);
  Probe beside(*loop, link);
  EXPECT_NE(port_of(beside), first);
}

TEST_P(UdpTest, AForgottenOrRefusedSenderComesBackAsNew) {
  Probe probe(*loop, "udpin:127.0.0.1:0");
  const test::UdpSocket sender;
  probe.turns_away = true;
  sender.send_to(probe.port(), "refused");
  run_for(5ms);
  probe.turns_away = false;
  probe.on_receive = [](Probe::Contact& contact, auto) {
    contact.send("bye");
    contact.forget();
  };
  sender.send_to(probe.port(), "a");
  sender.send_to(probe.port(), "b");
  ASSERT_TRUE(until_heard(probe, "ab"));
  EXPECT_EQ(probe.contacts.size(), 2U);
  EXPECT_EQ(sender.receive(6), "byebye");
}

TEST_P(UdpTest, AnswersFromTheAddressThatWasCalled) {
  const PrivateNetwork network;
  CONFIGURE_OR_SKIP(network, "ip link set lo up");
  for (const char* spelling : {"udpin:0.0.0.0:0", "udpin:[::]:0"}) {
    Probe probe(*loop, spelling);
    const test::UdpSocket sender;
    sender.send_to(probe.port(), "hello", "127.0.0.7");
    ASSERT_TRUE(until_heard(probe, "hello")) << spelling;
    EXPECT_EQ(probe.contact().address, fmt::format("127.0.0.1:{}", sender.port()));
    probe.send("answer");
    EXPECT_EQ(next_at(sender).host, "127.0.0.7") << spelling;
  }

  CONFIGURE_OR_SKIP(network, adding_ipv6("fd00::7", "lo"));
  Probe probe(*loop, "udpin:[::]:0");
  const test::UdpSocket sender(0, "::1");
  sender.send_to(probe.port(), "hello", "fd00::7");
  ASSERT_TRUE(until_heard(probe, "hello"));
  probe.send("answer");
  EXPECT_EQ(next_at(sender).host, "fd00::7");
}

TEST_P(UdpTest, SpeaksIpv6) {
  if (!test::has_ipv6_loopback()) GTEST_SKIP() << "no IPv6";
  Probe in(*loop, "udpin:[::1]:0");
  Probe out(*loop, config_of("udpout:[::1]", in.port()));
  out.send("there");
  ASSERT_TRUE(until_heard(in, "there"));
  in.send("back");
  EXPECT_TRUE(until_heard(out, "back"));
  EXPECT_EQ(out.contact().address, fmt::format("[::1]:{}", in.port()));
}

TEST_P(UdpTest, TakesTheLargestDatagramsWhole) {
  Probe probe(*loop, "udpin:127.0.0.1:0");
  const test::UdpSocket sender;
  const std::string all = numbered(1, 65507) + numbered(2, 65507);
  sender.send_to(probe.port(), all.substr(0, 65507));
  sender.send_to(probe.port(), "");
  sender.send_to(probe.port(), all.substr(65507));
  EXPECT_TRUE(until_heard(probe, all));
  EXPECT_EQ(probe.pieces.size(), 2U);
}

TEST_P(UdpTest, WaitingFramesShareDatagramsOfAtMost1000Bytes) {
  const test::UdpSocket station;
  Probe probe(*loop, config_of("udpout:127.0.0.1", station.port()));
  ASSERT_TRUE(until_peers(probe, 1));
  for (int i = 0; i < 10; ++i) probe.send(numbered(i, 250));
  probe.send(numbered(10, 251));
  probe.send(numbered(11, 250));
  turn();
  for (const std::size_t size : {1000, 1000, 751, 250}) {
    EXPECT_EQ(station.receive_datagram().value().bytes.size(), size);
  }
}

TEST_P(UdpTest, WithoutCoalescingEachFrameIsADatagram) {
  const test::UdpSocket station;
  TransportConfig config = config_of("udpout:127.0.0.1", station.port());
  config.coalesce = false;
  Probe probe(*loop, config);
  ASSERT_TRUE(until_peers(probe, 1));
  const auto frame = [](std::size_t i) { return numbered(i, i < 150 ? 40 : 20 + i * i % 7); };
  for (std::size_t i = 0; i < 300; ++i) probe.send(frame(i));
  probe.close();
  for (std::size_t i = 0; i < 300; ++i) {
    ASSERT_EQ(station.receive_datagram().value().bytes, frame(i));
  }
}

TEST_P(UdpTest, ADestinationMayStartLateAndAnswerFromAnotherPort) {
  const std::uint16_t port = test::UdpSocket().port();
  Probe probe(*loop, config_of("udpout:localhost", port));
  ASSERT_TRUE(until_peers(probe, 1));
  for (int i = 0; i < 1000; ++i) ASSERT_TRUE(probe.send(numbered(i, 100 + i % 100)));
  EXPECT_FALSE(spins());
  EXPECT_EQ(probe.contact().unsent, 0U);
  const test::UdpSocket station(port);
  probe.send("heard");
  const auto datagram = next_at(station);
  EXPECT_EQ(datagram.bytes, "heard");
  EXPECT_FALSE(probe.contact().peer->is_connectionless()) << "it must never expire";

  const test::UdpSocket other;
  station.send_to(datagram.port, "reply");
  ASSERT_TRUE(until_heard(probe, "reply"));
  other.send_to(datagram.port, "aside");
  ASSERT_TRUE(until_heard(probe, "replyaside"));
  EXPECT_EQ(probe.contact(0).text, "reply");
  EXPECT_EQ(probe.contact(1).peer->medium(), probe.contact(0).peer);
  probe.contact(1).send("still here");
  EXPECT_EQ(next_at(station).bytes, "still here");
}

TEST_P(UdpTest, FollowsASenderWhenAsked) {
  const test::UdpSocket station;
  const test::UdpSocket other;
  TransportConfig config = config_of("udpout:127.0.0.1", station.port());
  config.follow_sender = true;
  Probe probe(*loop, config);
  probe.send("first");
  other.send_to(next_at(station).port, "me");
  ASSERT_TRUE(until_heard(probe, "me"));
  probe.send("second");
  EXPECT_EQ(next_at(other).bytes, "second");
}

TEST_P(UdpTest, AnyHostMayAnswerABroadcastThatACallingLinkSends) {
  const test::UdpSocket station(0, "127.255.255.255");
  Probe probe(*loop, config_of("udpout:127.255.255.255", station.port()));
  ASSERT_TRUE(until_peers(probe, 1));
  probe.send("anyone?");
  const std::uint16_t port = next_at(station).port;
  // A local sender that happens to get the link's own port would pass for its echo.
  const test::UdpSocket first(0, "127.0.0.3");
  const test::UdpSocket second(0, "127.0.0.3");
  (first.port() == port ? second : first).send_to(port, "me", "127.0.0.1");
  EXPECT_TRUE(until_heard(probe, "me"));
}

TEST_P(UdpTest, ANameIsRetriedUntilItResolvesAndFollowedWhenItMoves) {
  const auto calls = std::make_shared<std::atomic<int>>();
  use({.resolve = [calls](const std::string&) -> Hosts {
         const int call = ++*calls;
         if (call == 1) return fail(ErrorCode::not_found, "no such name");
         return {{call == 2 ? "127.0.0.1" : "127.0.0.2"}};
       },
       .name_lifetime = {}});
  const test::UdpSocket station;
  const test::UdpSocket moved(station.port(), "127.0.0.2");
  Probe probe(*loop, config_of("udpout:station.test", station.port()));
  ASSERT_TRUE(until_state(probe, State::connecting, "cannot resolve station.test: no such name"));
  probe.send("old");
  EXPECT_EQ(next_at(station).bytes, "old");
  ASSERT_TRUE(until([&] { return probe.contact().peer->address().starts_with("127.0.0.2"); }));
  probe.send("new");
  EXPECT_EQ(next_at(moved).bytes, "new");
}

TEST_P(UdpTest, APortInUseIsRefused) {
  const test::UdpSocket holder;
  EXPECT_EQ(
      refusal_of(*loop, config_of("udpin:localhost", holder.port())),
      fmt::format("cannot listen on UDP localhost:{}: Address already in use", holder.port()));
}

TEST_P(UdpTest, WaitsForAnAddressAndReportsWhatHasNoRoute) {
  const PrivateNetwork network;
  CONFIGURE_OR_SKIP(network, "ip link set lo up");
  Probe in(*loop, "udpin:192.0.2.1:14550");
  Probe out(*loop, "udpout:192.0.2.1:14550");
  for (int i = 0; i < 30; ++i) out.send(numbered(i));
  ASSERT_TRUE(until_state(in, State::connecting, "Cannot assign requested address"));
  EXPECT_EQ(out.contact().unsent, 30U);

  ASSERT_TRUE(network.configure("ip address add 192.0.2.1/32 dev lo"));
  ASSERT_TRUE(until_state(in, State::up));
  out.send("now");
  EXPECT_TRUE(until_heard(in, "now"));
}

TEST_P(UdpTest, SendsOneByOneWhereTheWayIsTooNarrowToSegment) {
  const PrivateNetwork network;
  CONFIGURE_OR_SKIP(network, "ip link set lo up mtu 576");
  Probe in(*loop, "udpin:127.0.0.1:0");
  Probe out(*loop, config_of("udpout:127.0.0.1", in.port()));
  std::string all;
  for (int i = 0; i < 50; ++i) {
    out.send(numbered(i));
    all += numbered(i);
  }
  EXPECT_TRUE(until_heard(in, all));
  EXPECT_EQ(out.contact().unsent, 0U);
}

TEST_P(UdpTest, ASlowInterfacePushesBackAndThenDrains) {
  const PrivateNetwork network;
  CONFIGURE_OR_SKIP(network,
                    "ip link set lo up && "
                    "tc qdisc add dev lo root tbf rate 8mbit burst 20k limit 10m");
  Probe in(*loop, "udpin:127.0.0.1:0");
  Probe out(*loop, config_of("udpout:127.0.0.1", in.port()));
  ASSERT_TRUE(until_peers(out, 1));
  std::string all;
  for (int i = 0; i < 100'000 && out.send(numbered(i)); ++i) all += numbered(i);
  EXPECT_GT(out.contact().peer->refused_bytes(), 60'000U);
  EXPECT_TRUE(until_heard(in, all));
  EXPECT_EQ(out.contact().drained, 1U);
  EXPECT_EQ(out.contact().peer->refused_bytes(), 0U);
}

TEST_P(UdpTest, ABroadcastIsAnsweredThroughItsMedium) {
  const PrivateNetwork network;
  CONFIGURE_OR_SKIP(network, "ip link set lo up");
  Probe in(*loop, "udpin:0.0.0.0:0");
  Probe out(*loop, config_of("udpbcast:127.255.255.255", in.port()));
  out.send("anyone?");
  ASSERT_TRUE(until_heard(in, "anyone?"));
  in.send("me");
  ASSERT_TRUE(until_heard(out, "me"));
  EXPECT_EQ(out.contact(1).peer->medium(), out.contact(0).peer);
}

void expect_group_hears_all_but_itself(Loop& loop, const char* spelling) {
  Probe first(loop, spelling);
  Probe second(loop, spelling);
  ASSERT_TRUE(test::run_until(loop, [&] { return first.is(State::up) && second.is(State::up); }));
  first.send("one");
  ASSERT_TRUE(test::run_until(loop, [&] { return !second.received.empty(); }));
  second.send("two");
  ASSERT_TRUE(test::run_until(loop, [&] { return !first.received.empty(); }));
  EXPECT_EQ(first.text(), "two");
  EXPECT_EQ(second.text(), "one");
  EXPECT_EQ(first.contact(1).peer->medium(), first.contact(0).peer);
}

TEST_P(UdpTest, AGroupHearsOthersOnThisHostButNotItself) {
  const PrivateNetwork network;
  CONFIGURE_OR_SKIP(network, "ip link set lo up multicast on && ip route add 224.0.0.0/4 dev lo");
  expect_group_hears_all_but_itself(*loop, "mcast:239.255.145.50:14550");
}

TEST_P(UdpTest, SoDoesAnIpv6Group) {
  const PrivateNetwork network;
  CONFIGURE_OR_SKIP(network,
                    "ip link add near type veth peer name far && ip link set far up && "
                    "ip link set near up && " +
                        adding_ipv6("fe80::1", "near"));
  expect_group_hears_all_but_itself(*loop, "mcast:[ff02::145%near]:14550");
}

}  // namespace
}  // namespace mavloom::link
