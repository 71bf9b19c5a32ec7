#include <gtest/gtest.h>

#include "mavloom/messages/ping.hpp"
#include "mavloom/service/task.hpp"
#include "service/support/virtual_link.hpp"

namespace mavloom::service {
namespace {

using namespace std::chrono_literals;
using test::VirtualLink;

// Sends a PING until it comes back, and gives the number of tries.
class EchoTask final : public Task<int> {
 public:
  EchoTask(Host& host, Callbacks<int> callbacks)
      : Task(host, VirtualLink::to_vehicle, ids_of<msg::Ping>(), std::move(callbacks), "echo") {}

 private:
  void on_start() override { on_deadline(); }
  Instant deadline() const override { return retry_.deadline(); }
  void on_deadline() override {
    if (retry_.is_exhausted(now())) return finish(failed(FailureKind::no_answer, "no answer"));
    send(msg::Ping{});
    retry_.sent(now());
  }
  void on_frame(wire::Frame /*frame*/, const Peer& /*from*/) override {
    const int tries = retry_.tries();
    retry_.answered(now());
    finish(confirmed(), tries);
  }

  Retry retry_ = make_retry();
};

class Flood final : public Service {
 public:
  Flood(Host& host, std::uint32_t label) : Service(host, {}), label_(label) {
    offer(VirtualLink::to_ground.channel);
  }

 private:
  std::optional<Packet> pull(Channel /*channel*/) override { return msg::Ping{.seq = label_}; }
  std::uint32_t label_;
};

struct HostTest : testing::Test {
  Operation echo(Callbacks<int> callbacks) {
    return link.ground().start(std::make_unique<EchoTask>(link.ground(), std::move(callbacks)));
  }
  Outcome<int> await_echo() {
    return link.await<int>([&](auto callbacks) { echo(callbacks); });
  }

  VirtualLink link;
  std::optional<test::Script> mirror{
      std::in_place, link.vehicle(), ids_of<msg::Ping>(),
      [this](wire::Frame, const Peer& from) { link.vehicle().send(from.channel, msg::Ping{}); }};
};

TEST_F(HostTest, TasksOfOneLaneTakeTurns) {
  std::vector<Duration> ends;
  for (int i = 0; i < 2; ++i) echo({[&](const auto&) { ends.push_back(link.elapsed()); }});
  link.run_for(1s);
  ASSERT_EQ(ends.size(), 2);
  EXPECT_GE(ends[1] - ends[0], link.conditions.round_trip);
}

TEST_F(HostTest, ARemovedServiceAnswersNoMoreAndPatienceEnds) {
  EXPECT_TRUE(await_echo());
  mirror.reset();
  EXPECT_EQ(await_echo().cause, FailureKind::no_answer);
  EXPECT_NEAR(to_seconds(link.elapsed()), to_seconds(Host::default_patience), 0.1);
}

TEST_F(HostTest, CancellingCallsBackAndAbandoningDoesNot) {
  mirror.reset();
  std::vector<FailureKind> causes;
  const Callbacks<int> note{[&](const Outcome<int>& outcome) { causes.push_back(outcome.cause); }};
  Operation running = echo(note);
  Operation waiting = echo(note);
  link.run_for(1ms);
  waiting.cancel();
  running.abandon();
  EXPECT_TRUE(causes.empty());
  link.run_for(1min);
  EXPECT_EQ(causes, std::vector{FailureKind::cancelled});
  EXPECT_FALSE(running.is_running());
  EXPECT_EQ(link.count<msg::Ping>(), 1);
}

TEST_F(HostTest, TimeoutsFollowTheRoundTrip) {
  for (const Duration round_trip : {Duration(3s), Duration(200ms)}) {
    link.conditions.round_trip = round_trip;
    for (int i = 0; i < 60; ++i) {
      EXPECT_TRUE(await_echo());
      link.run_for(5s);
    }
    EXPECT_EQ(await_echo().value, 1);
    EXPECT_LT(link.ground().round_trip({1, 1}).timeout(), round_trip * 3 / 2);
  }
}

TEST_F(HostTest, BulkSharesTheLineAndNeverQueues) {
  link.conditions.bytes_per_s = 2100;
  test::Inbox<msg::Ping> inbox(link.ground());
  {
    const Flood first(link.vehicle(), 1);
    const Flood second(link.vehicle(), 2);
    link.run_for(1s);
  }
  link.run_for(1min);
  ASSERT_NEAR(inbox.messages.size(), 100, 1);
  for (std::size_t i = 0; i < inbox.messages.size(); ++i) {
    EXPECT_EQ(inbox.messages[i].seq, i % 2 + 1);
  }
}

TEST_F(HostTest, FramesForOthersAreIgnored) {
  test::Inbox<msg::Ping> inbox(link.ground());
  link.vehicle().send(Channel::any, msg::Ping{.seq = 1, .target_system = 7});
  link.vehicle().send(Channel::any, msg::Ping{.seq = 2, .target_system = 255});
  link.run_for(1s);
  ASSERT_EQ(inbox.messages.size(), 1);
  EXPECT_EQ(inbox.messages[0].seq, 2);
}

}  // namespace
}  // namespace mavloom::service
