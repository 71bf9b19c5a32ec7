#include "mavloom/signing/key_file.hpp"

#include <csignal>
#include <cstdio>
#include <thread>

#include "mavloom/signing/key.hpp"
#include "signing/reservation.hpp"
#include "support/files.hpp"
#include "wire/streams.hpp"

namespace mavloom::signing {
namespace {

using namespace std::chrono_literals;
using wire::Timestamp;

constexpr WallTime today{1'800'000'000s};
constexpr WallTime unset{};
constexpr Timestamp today_in_ticks = wire::timestamp_from_unix(today.time_since_epoch().count());

wire::FrameBuffer sign_beat(KeyFile& key, WallTime now) {
  return key.sign({wire::fixtures::heartbeat().data(), &wire::fixtures::heartbeat_spec}, 0, now);
}

Timestamp next_timestamp(KeyFile& key, WallTime now) {
  return wire::signature_timestamp(sign_beat(key, now).frame());
}

class KeyFileTest : public testing::Test {
 protected:
  Result<KeyFile> try_open(WallTime now, const std::string& state_path = "") {
    return KeyFile::open(path_, {state_path, [now] { return now; }});
  }
  KeyFile open(WallTime now) { return try_open(now).value(); }

  // Runs `use` in a process that is then killed, and returns its result.
  Timestamp before_a_kill(WallTime now, const std::function<Timestamp(KeyFile&)>& use) {
    const auto run = [&] {
      KeyFile key = open(now);
      folder_.write("result", std::to_string(use(key)));
      std::raise(SIGKILL);
    };
    EXPECT_EXIT(run(), testing::KilledBySignal(SIGKILL), "");
    return std::stoull(test::read_text(folder_.path("result")));
  }

  test::TempFolder folder_;
  std::string path_ = folder_.write("key", "passphrase=secret words");
  std::string state_path_ = path_ + ".timestamp";
};

TEST_F(KeyFileTest, SignsAndVerifiesWithItsKey) {
  KeyFile key = open(today);
  EXPECT_TRUE(key.holds(key_from_passphrase("secret words")));
  EXPECT_FALSE(key.holds(key_from_passphrase("other words")));
  const wire::FrameBuffer frame = sign_beat(key, today);
  EXPECT_EQ(key.verify(frame.frame(), today), wire::Verdict::ok);
  EXPECT_EQ(key.verify(frame.frame(), today), wire::Verdict::replayed);
  EXPECT_EQ(open(today).verify(frame.frame(), today + 61s), wire::Verdict::too_old);
  EXPECT_FALSE(key.state_error());
}

TEST_F(KeyFileTest, ARestartWithoutAClockGoesOnFromTheLastTimestamp) {
  {
    KeyFile key = open(today);
    EXPECT_EQ(next_timestamp(key, today), today_in_ticks);
  }
  EXPECT_EQ(test::read_text(state_path_), "mavloom signing state 1\ntimestamp 37992960000000\n");
  KeyFile key = open(unset);
  EXPECT_EQ(next_timestamp(key, unset), today_in_ticks + 1);
}

TEST_F(KeyFileTest, NoTimestampRepeatsAfterAKill) {
  for (const auto jump : {0s, 8s, 3600s}) {
    const Timestamp last = before_a_kill(today, [&](KeyFile& key) {
      for (int i = 0; i < 1000; ++i) sign_beat(key, today + jump);
      return next_timestamp(key, today + jump);
    });
    KeyFile key = open(unset);
    EXPECT_GT(next_timestamp(key, unset), last) << jump.count();
  }
}

TEST_F(KeyFileTest, RepeatedKillsDoNotPushTheTimestampOutOfPeersWindow) {
  Timestamp last = 0;
  for (int i = 0; i < 10; ++i) {
    const Timestamp sent =
        before_a_kill(today, [](KeyFile& key) { return next_timestamp(key, today); });
    EXPECT_GT(sent, last);
    last = sent;
  }
  EXPECT_LT(last, today_in_ticks + wire::new_stream_window / 2);
}

TEST_F(KeyFileTest, APeersTimestampIsStoredAndThenFollowed) {
  const Timestamp ahead = today_in_ticks + 3600 * wire::ticks_per_second;
  const Timestamp last = before_a_kill(unset, [&](KeyFile& key) {
    wire::SigningState peer(key_from_passphrase("secret words"), sha256, {}, ahead);
    EXPECT_EQ(key.verify(peer.sign(sign_beat(key, unset).frame(), 0, 0).frame(), unset),
              wire::Verdict::ok);
    // The writer's thread must store it first. The limit only ends a test that has failed.
    const auto limit = std::chrono::steady_clock::now() + 60s;
    while (next_timestamp(key, unset) < ahead && std::chrono::steady_clock::now() < limit) {
      std::this_thread::yield();
    }
    return next_timestamp(key, unset);
  });
  EXPECT_GT(last, ahead);
  KeyFile key = open(unset);
  EXPECT_GT(next_timestamp(key, unset), last);
}

TEST_F(KeyFileTest, OneProcessLeavingKeepsAnothersReservation) {
  for (const bool leaver_came_first : {true, false}) {
    std::remove(state_path_.c_str());
    std::optional<KeyFile> first = open(today);
    std::optional<KeyFile> second = open(today);
    (leaver_came_first ? first : second).reset();
    EXPECT_GE(TimestampFile(state_path_).read().value(), today_in_ticks + Reservation::lead);
  }
}

TEST_F(KeyFileTest, AStateThatCannotBeReadIsRefusedAndKept) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "not a signing state"},
      {std::string(4097, ' '), "limit of 4096"},
      {"passphrase=secret words", "not a signing state"},
      {"mavloom signing state 2\ntimestamp 5\n", "another version"},
      {"mavloom signing state 1\n", "no valid timestamp"},
      {"mavloom signing state 1\ntimestamp -5\n", "no valid timestamp"},
      {"mavloom signing state 1\ntimestamp 281474976710656\n", "no valid timestamp"},
  };
  for (const auto& [content, cause] : cases) {
    folder_.write("key.timestamp", content);
    const Result<KeyFile> key = try_open(today);
    ASSERT_FALSE(key) << content;
    EXPECT_THAT(key.error().message, testing::HasSubstr(cause));
    EXPECT_THAT(key.error().message, testing::HasSubstr(state_path_));
    EXPECT_THAT(key.error().message, testing::Not(testing::HasSubstr("secret")));
    EXPECT_EQ(test::read_text(state_path_), content);
  }
}

TEST_F(KeyFileTest, AStateSavedByAnEditorIsRead) {
  folder_.write("key.timestamp", "\xEF\xBB\xBFmavloom signing state 1 \r\ntimestamp 500\r\n\r\n");
  KeyFile key = open(unset);
  EXPECT_EQ(next_timestamp(key, unset), 501U);
}

TEST_F(KeyFileTest, AStateThatCannotBeWrittenIsReportedAndSigningGoesOn) {
  KeyFile key = try_open(today, path_ + "/below-a-file").value();
  EXPECT_THAT(key.state_error().value().message, testing::HasSubstr("will not survive a restart"));
  EXPECT_EQ(next_timestamp(key, today + 1h), today_in_ticks + 3600 * wire::ticks_per_second);
}

}  // namespace
}  // namespace mavloom::signing
