#include <gmock/gmock.h>

#include "mavloom/messages/log_data.hpp"
#include "mavloom/messages/log_entry.hpp"
#include "mavloom/messages/log_request_data.hpp"
#include "mavloom/messages/log_request_list.hpp"
#include "mavloom/service/logs/client.hpp"
#include "mavloom/service/logs/server.hpp"
#include "service/support/pairs.hpp"

namespace mavloom::test {
namespace {

using namespace service;
using namespace std::chrono_literals;
using ::testing::HasSubstr;

TEST(Logs, DownloadsLogsOfEverySize) {
  for (const std::size_t size : {0, 1, 89, 90, 91, 90 * 1024, 90 * 1024 + 1}) {
    LogPair logs;
    put(*logs.remote, "a.bin", noise(size));
    const auto done = logs.download(logs.list().value.at(0));
    ASSERT_TRUE(done) << size << done;
    EXPECT_EQ(stored(*logs.local, "copy"), noise(size));
  }
}

TEST(Logs, ListsAndErasesOnlyLogs) {
  bool is_armed = true;
  LogPair logs({}, {.first_id = 1, .may_erase = [&] { return !is_armed; }});
  EXPECT_TRUE(logs.list());
  EXPECT_TRUE(logs.remote->make_folder("day"));
  put(*logs.remote, "1.BIN", noise(5));
  put(*logs.remote, "day/2.ulg", noise(7));
  put(*logs.remote, "notes.txt", noise(9));
  EXPECT_EQ(logs.list().value, (std::vector<autopilot::ListedLog>{{1, 5}, {2, 7}}));
  EXPECT_EQ(logs.download({.id = 3}).cause, FailureKind::not_found);
  EXPECT_EQ(logs.download({.id = 1, .size = 6}).cause, FailureKind::mismatch);

  EXPECT_THAT(logs.erase().message, HasSubstr("still lists 2 of its 2 logs"));
  is_armed = false;
  EXPECT_TRUE(logs.erase());
  EXPECT_TRUE(logs.list().value.empty());
  EXPECT_TRUE(stored(*logs.remote, "notes.txt"));
}

TEST(Logs, AnEraseThatCannotBeCheckedIsUnconfirmed) {
  LogPair logs;
  put(*logs.remote, "a.bin", noise(5));
  logs.link.filter = [frames = 3](wire::Frame) mutable { return frames-- > 0; };
  EXPECT_EQ(logs.erase().status, Status::unconfirmed);
  EXPECT_THAT(logs.list().message, HasSubstr("while armed"));
}

TEST(Logs, ResumesOnlyTheSameLog) {
  const Content original = noise(20'000);
  Content same_header = noise(20'000, 2);
  std::copy_n(original.begin(), 6000, same_header.begin());
  for (const Content& later : {original, same_header, noise(100)}) {
    LogPair logs;
    put(*logs.remote, "a.bin", original);
    logs.link.filter = [frames = 100](wire::Frame) mutable { return frames-- > 0; };
    EXPECT_EQ(logs.download().cause, FailureKind::no_answer);
    EXPECT_FALSE(stored(*logs.local, "copy"));

    logs.link.filter = nullptr;
    put(*logs.remote, "a.bin", later);
    const auto done = logs.download(logs.list().value.at(0));
    EXPECT_EQ(stored(*logs.local, "copy"), later);
    EXPECT_EQ(done.value.kept_bytes > 8000, later == original);
  }
}

TEST(Logs, GoesByTheRealEndNotTheListedSize) {
  const std::pair<std::size_t, bool> cases[] = {{21'000, true}, {19'000, true}, {5000, false}};
  for (const auto& [real_size, is_whole] : cases) {
    LogPair logs;
    put(*logs.remote, "a.bin", noise(20'000));
    const autopilot::ListedLog listed = logs.list().value.at(0);
    put(*logs.remote, "a.bin", noise(real_size));
    EXPECT_EQ(bool(logs.download(listed)), is_whole);
    EXPECT_EQ(stored(*logs.local, is_whole ? "copy" : "copy.part"), noise(real_size));
  }
}

TEST(Logs, EndsWithoutAnAnswerBeyondTheEnd) {
  LogPair logs;
  put(*logs.remote, "a.ulg", noise(900));
  logs.link.filter = [](wire::Frame frame) {
    const auto chunk = frame.as<msg::LogData>();
    return !chunk || chunk->count > 0;
  };
  EXPECT_TRUE(logs.download());
  EXPECT_EQ(stored(*logs.local, "copy"), noise(900));
}

TEST(Logs, AnotherStationsShortChunkIsNoEnd) {
  LogPair logs({.bytes_per_s = 5760});
  put(*logs.remote, "a.bin", noise(9000));
  const auto done = logs.link.await<Transferred>([&](const auto& then) {
    logs.client.download({}, logs.local, "copy", then);
    logs.link.run_for(200ms);
    logs.link.ground().send(Channel::any, msg::LogRequestData{1, 1, 0, 4500, 100});
  });
  EXPECT_TRUE(done);
  EXPECT_EQ(stored(*logs.local, "copy"), noise(9000));
}

TEST(Logs, RenumberingOnTheWayIsAFailure) {
  LogPair logs({.bytes_per_s = 5760});
  put(*logs.remote, "a.bin", noise(9000));
  put(*logs.remote, "b.bin", noise(8000, 2));
  const auto done = logs.link.await<Transferred>([&](const auto& then) {
    logs.client.download({}, logs.local, "copy", then);
    logs.link.run_for(500ms);
    EXPECT_TRUE(logs.remote->remove_file("a.bin"));
    logs.link.ground().send(Channel::any, msg::LogRequestList{1, 1, 0, 9});
  });
  EXPECT_THAT(done.message, HasSubstr("renumbered"));
  EXPECT_TRUE(logs.local->list("/")->empty());
}

TEST(LogSeeds, ListThenDownload) {
  over_many_links([](const Conditions& conditions) {
    const std::uint16_t first = conditions.seed % 2;
    LogPair logs(conditions, {.first_id = first});
    const Content content = noise(conditions.seed * 37 % 1800, conditions.seed);
    for (const char* name : {"a.bin", "c.bin", "d.bin"}) put(*logs.remote, name, {1});
    put(*logs.remote, "b.bin", content);
    logs.link.filter = [&](wire::Frame frame) {
      EXPECT_LE(frame.as<msg::LogRequestList>().value_or(msg::LogRequestList{}).start, first + 3);
      return true;
    };
    const auto listed = logs.list();
    if (!listed) return false;
    EXPECT_EQ(listed.value.size(), 4U);
    const auto done = logs.download(listed.value.at(1));
    EXPECT_EQ(stored(*logs.local, "copy"), done ? std::optional(content) : std::nullopt);
    return bool(done);
  });
}

TEST(LogSeeds, LogsOfSeveralRanges) {
  const Content content = noise(250'000);
  for (std::uint64_t seed = 8; seed < 16; ++seed) {
    LogPair logs(harsh(seed));
    put(*logs.remote, "a.bin", content);
    const auto done = logs.download();
    ASSERT_TRUE(done) << seed << done << logs.link.progress.done;
    EXPECT_EQ(stored(*logs.local, "copy"), content);
  }
}

TEST(LogSeeds, Erase) {
  over_many_links([](const Conditions& conditions) {
    LogPair logs(conditions);
    for (const char* name : {"a.bin", "b.bin"}) put(*logs.remote, name, {1});
    const auto done = logs.erase();
    if (done.status != Status::unconfirmed) {
      EXPECT_EQ(logs.remote->list("/")->empty(), bool(done));
    }
    return bool(done);
  });
}

TEST(Logs, ReachesSixtyFivePercentOfARadiosRate) {
  LogPair logs({.loss = 0.05, .round_trip = 200ms, .bytes_per_s = 5760});
  put(*logs.remote, "a.bin", noise(1'000'000));
  ASSERT_TRUE(logs.download());
  EXPECT_GT(1e6 / to_seconds(logs.link.elapsed()) / 5760, 0.65);
}

}  // namespace
}  // namespace mavloom::test
