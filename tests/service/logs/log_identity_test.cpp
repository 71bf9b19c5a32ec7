// That a copy is of one log, and of the one that was asked for.

#include <gmock/gmock.h>

#include <algorithm>
#include <optional>

#include "mavloom/messages/command_ack.hpp"
#include "mavloom/messages/command_long.hpp"
#include "mavloom/messages/heartbeat.hpp"
#include "mavloom/messages/log_data.hpp"
#include "mavloom/messages/log_entry.hpp"
#include "mavloom/messages/timesync.hpp"
#include "mavloom/service/time/server.hpp"
#include "service/support/pairs.hpp"

namespace mavloom::test {
namespace {

using namespace service;
using namespace std::chrono_literals;

const LogServerOptions logs_as_px4{.imitates = autopilot::Family::px4};

// The rest of what a station hears from PX4.
class Px4Presence final : public Service {
 public:
  explicit Px4Presence(Host& host)
      : Service(host, {}), clock_(host, host.now()), next_(host.now()) {
    reschedule();
  }

 private:
  Instant deadline() const override { return next_; }
  void on_deadline() override {
    send(Channel::any, msg::Heartbeat{.autopilot = msg::MavAutopilot::px4});
    next_ = now() + 1s;
  }

  TimeServer clock_;
  Instant next_;
};

// Logs of one vehicle begin alike.
Content flight_log(std::size_t size, std::uint64_t seed) {
  Content content = noise(size, seed);
  std::ranges::copy(noise(1000, 99), content.begin());
  return content;
}

TEST(LogIdentity, ALogThatTakesTheIdOnTheWayIsNeverSplicedIn) {
  for (const autopilot::Family family : {autopilot::Family::ardupilot, autopilot::Family::px4}) {
    for (const Duration outage : {0s, 8s}) {
      for (Duration before = 500ms; before < 4s; before += 400ms) {
        VirtualLink link({.bytes_per_s = 5760});
        const auto card = make_memory_storage();
        const auto local = make_memory_storage();
        std::optional<LogServer> server;
        const auto boot_with = [&](const Content& log) {
          put(*card, "a.bin", log);
          server.emplace(link.vehicle(), card, LogServerOptions{.imitates = family});
        };
        boot_with(flight_log(20'000, 1));
        const LogClient client(link.ground(), VirtualLink::to_vehicle);
        const autopilot::ListedLog log{autopilot::log_traits(family).first_id, 20'000};
        const auto download = [&](const auto& then) { client.download(log, local, "copy", then); };
        const auto cut = link.await<Transferred>([&](const auto& then) {
          download(then);
          link.run_for(before);
          server.reset();
          link.run_for(outage);
          boot_with(flight_log(20'000, 2));
        });
        EXPECT_EQ(cut.cause, FailureKind::mismatch) << cut;
        EXPECT_TRUE(local->list("/")->empty());
        EXPECT_TRUE(link.await<Transferred>(download));
        EXPECT_EQ(stored(*local, "copy"), flight_log(20'000, 2));
      }
    }
  }
}

TEST(LogIdentity, APartOfAnotherLogIsSetAside) {
  LogPair logs;
  const Content content = flight_log(20'000, 1);
  put(*logs.remote, "a.bin", content);
  // Only its second eighth differs, as if an earlier download had been spliced.
  Content part(content.begin(), content.begin() + 18'000);
  std::fill_n(part.begin() + 2250, 2250, 0);
  put(*logs.local, "copy.part", part);
  EXPECT_EQ(logs.download().cause, FailureKind::mismatch);
  EXPECT_TRUE(logs.download());
  EXPECT_EQ(stored(*logs.local, "copy"), content);
  EXPECT_EQ(stored(*logs.local, "copy.old1.part"), part);
}

TEST(LogIdentity, WhatIsLeftOfAnEarlierFlightWithTheSameNameIsKept) {
  LogPair logs;
  put(*logs.remote, "a.bin", flight_log(20'000, 1));
  put(*logs.local, "copy.part", flight_log(9000, 2));
  EXPECT_TRUE(logs.download());
  EXPECT_EQ(stored(*logs.local, "copy"), flight_log(20'000, 1));
  EXPECT_EQ(stored(*logs.local, "copy.part"), flight_log(9000, 2));
}

TEST(LogIdentity, AnotherFlightIsRefusedAndACopyIsNotFetchedAgain) {
  for (const Content& old : {flight_log(20'000, 1), flight_log(20'000, 2), flight_log(19'900, 1)}) {
    LogPair logs;
    put(*logs.remote, "a.bin", flight_log(20'000, 1));
    put(*logs.local, "copy", old);
    EXPECT_EQ(bool(logs.download(logs.list().value.at(0))), old == flight_log(20'000, 1));
    EXPECT_EQ(stored(*logs.local, "copy"), old);
    EXPECT_LE(logs.link.count<msg::LogData>(), 4U);
  }
}

TEST(Px4Logs, SilenceWhileItAnswersOtherRequestsMeansNoLogs) {
  LogPair logs({}, logs_as_px4);
  const Px4Presence presence(logs.link.vehicle());
  const auto listed = logs.list();
  EXPECT_TRUE(listed && listed.value.empty()) << listed;
  EXPECT_LT(logs.link.elapsed(), 7s);
  put(*logs.remote, "a.ulg", noise(5));
  EXPECT_TRUE(logs.erase());
  EXPECT_TRUE(logs.remote->list("/")->empty());
}

TEST(Px4Logs, AcksServeWhereTimesyncIsFilteredOut) {
  LogPair logs({}, logs_as_px4);
  const Px4Presence presence(logs.link.vehicle());
  const Script acks(logs.link.vehicle(), ids_of<msg::CommandLong>(),
                    [&](wire::Frame frame, const Peer& from) {
                      const msg::MavCmd command = frame.as<msg::CommandLong>().value().command;
                      logs.link.vehicle().send(from.channel, msg::CommandAck{command});
                    });
  logs.link.filter = [](wire::Frame frame) { return !frame.is<msg::Timesync>(); };
  const auto listed = logs.list();
  EXPECT_TRUE(listed && listed.value.empty()) << listed;
  EXPECT_THAT(listed.message, testing::HasSubstr("lists nothing"));
  EXPECT_LT(logs.link.elapsed(), 15s);
}

TEST(Px4Logs, LogsThatItCannotListAreErasedToo) {
  for (std::uint64_t seed = 1; seed <= 50; ++seed) {
    LogPair logs(quarter_lost(seed), logs_as_px4);
    const Px4Presence presence(logs.link.vehicle());
    put(*logs.remote, "a.ulg", noise(5));
    logs.link.filter = [](wire::Frame frame) { return !frame.is<msg::LogEntry>(); };
    EXPECT_TRUE(logs.erase()) << seed;
    EXPECT_TRUE(logs.remote->list("/")->empty()) << seed;
  }
}

TEST(Px4Logs, HeartbeatsAloneDoNotShowThatItHearsUs) {
  LogPair logs({}, logs_as_px4);
  const Px4Presence presence(logs.link.vehicle());
  put(*logs.remote, "a.ulg", noise(5));
  logs.link.filter = [](wire::Frame frame) { return frame.source().system == 1; };
  EXPECT_EQ(logs.list().cause, FailureKind::no_answer);
  EXPECT_EQ(logs.erase().status, Status::failed);
}

TEST(LogSeeds, LossIsNeverTakenForPx4sLackOfLogs) {
  over_many_links([](const Conditions& conditions) {
    LogPair logs(conditions, logs_as_px4);
    const Px4Presence presence(logs.link.vehicle());
    const std::size_t count = conditions.seed % 4 == 0 ? 0 : 1;
    if (count > 0) put(*logs.remote, "a.ulg", noise(5));
    const auto listed = logs.list();
    EXPECT_TRUE(!listed || listed.value.size() == count);
    return bool(listed);
  });
}

void deal_out(const std::vector<wire::FrameBuffer>& frames, Host& even, Host& odd) {
  for (const wire::FrameBuffer& each : frames) {
    (each.frame().sequence() % 2 == 0 ? even : odd).receive(each.frame(), Channel{1});
  }
}

// Replies have no target, so each station here also hears those to the other.
TEST(LogSeeds, TwoClientsAtOnce) {
  int completed = 0;
  for (std::uint64_t seed = 1; seed <= 1000 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    LogPair logs(harsh(seed), seed % 2 == 0 ? logs_as_px4 : LogServerOptions{});
    Host& second = logs.link.add_station({254, 1});
    std::vector<wire::FrameBuffer> overheard;
    logs.link.filter = [&](wire::Frame frame) {
      if (frame.source().system == 1) overheard.emplace_back(frame);
      return true;
    };
    const std::vector<Content> contents = {noise(700, seed), noise(700 + seed % 3, seed + 1000)};
    put(*logs.remote, "a.bin", contents[seed % 2 == 0 ? 1 : 0]);  // PX4 puts the newest first.
    put(*logs.remote, "b.bin", contents[seed % 2 == 0 ? 0 : 1]);
    int ended = 0;
    for (const std::size_t i : {0, 1}) {
      const autopilot::ListedLog log{static_cast<std::uint16_t>(seed % 5 == 0 ? 0 : i)};
      const auto check = [&, i, log](const Outcome<Transferred>& done) {
        const auto copy = stored(*logs.local, std::to_string(i));
        EXPECT_EQ(copy, done ? std::optional(contents[log.id]) : std::nullopt);
        completed += done ? 1 : 0;
        ++ended;
      };
      LogClient(i == 0 ? logs.link.ground() : second, VirtualLink::to_vehicle)
          .download(log, logs.local, std::to_string(i), {check});
    }
    while (ended < 2) {
      logs.link.run_for(500ms);
      deal_out(std::exchange(overheard, {}), second, logs.link.ground());
    }
  }
  EXPECT_GT(completed, 1950);
}

}  // namespace
}  // namespace mavloom::test
