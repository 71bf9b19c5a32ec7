#include "mavloom/log/sessions.hpp"
#include "mavloom/log/compact_table.hpp"

#include <gmock/gmock.h>

#include <array>

#include "log/reading.hpp"
#include "mavloom/log/gatherers.hpp"
#include "mavloom/log/selection.hpp"
#include "mavloom/log/tlog_frames.hpp"
#include "mavloom/log/writers.hpp"
#include "mavloom/messages/attitude.hpp"
#include "mavloom/messages/heartbeat.hpp"
#include "mavloom/messages/servo_output_raw.hpp"
#include "mavloom/messages/sys_status.hpp"
#include "mavloom/messages/system_time.hpp"
#include "mavloom/wire/pack.hpp"

namespace mavloom::log {
namespace {

using Basis = RecordTime::Basis;

// A log's sessions, and the times of its records. It checks that tables give the same times.
struct TimedLog : Reading {
  explicit TimedLog(const std::string& content)
      : Reading(content), sessions(or_throw(read_sessions(reader))) {
    for (const CompactTable& table : or_throw(read_compact_tables(reader))) {
      for (const BootSession& session : sessions) expect_same_times(session, table);
    }
  }

  void expect_same_times(const BootSession& session, const CompactTable& table) const {
    RowTimes times(session, table);
    for (std::size_t row = times.first_row(); row < times.end_row(); ++row) {
      const Record& record =
          *std::ranges::lower_bound(records, table.offsets[row], {}, &Record::offset);
      EXPECT_EQ(times.at(row).seconds, session.time_of(record).seconds) << record.offset;
      EXPECT_EQ(times.at(row).basis, session.time_of(record).basis) << record.offset;
    }
  }

  RecordTime time_of(std::string_view type, std::size_t index, std::size_t session = 0) const {
    return sessions.at(session).time_of(of_type(type).at(index));
  }

  std::vector<BootSession> sessions;
};

class OnboardSessions : public testing::Test {
 protected:
  void add(std::uint64_t time_us) { content += bin_record(1, time_us, 0.0F); }
  // At 20 Hz, from the first second up to the last.
  void add_seconds(std::uint64_t first, std::uint64_t last) {
    for (std::uint64_t us = first * 1'000'000; us <= last * 1'000'000; us += 50'000) add(us);
  }

  std::string content = bin_format(1, 15, "ATT", "Qf", "TimeUS,Roll");
};

TEST_F(OnboardSessions, RunFromBootToBoot) {
  add_seconds(30, 40);
  const std::uint64_t reboot = content.size();
  add_seconds(2, 5);
  const TimedLog log(content);
  ASSERT_EQ(log.sessions.size(), 2U);
  const BootSession& first = log.sessions[0];
  const BootSession& second = log.sessions[1];
  EXPECT_EQ(first.range, (ByteRange{0, reboot}));
  EXPECT_EQ(second.range, (ByteRange{reboot, content.size() - reboot}));
  EXPECT_EQ(std::pair(first.begin_s, first.end_s), std::pair(30.0, 40.0));
  EXPECT_EQ(std::pair(second.begin_s, second.end_s), std::pair(2.0, 5.0));
  EXPECT_FALSE(first.follows_reboot);
  EXPECT_TRUE(second.follows_reboot);
  EXPECT_EQ(second.clock, ClockKind::boot);
  EXPECT_EQ(second.source, std::nullopt);
  EXPECT_EQ(log.time_of("ATT", 202, 1).seconds, 2.05);
  EXPECT_EQ(log.time_of("FMT", 0).basis, Basis::none);
  EXPECT_EQ(log.time_of("FMT", 0).seconds, 30);
}

TEST_F(OnboardSessions, ACorruptedStampTakesTheTimeBeforeIt) {
  for (const std::uint64_t corrupted_us : {1'400'000'000U, 43'000'000U, 20'000'000U}) {
    content.resize(89);
    add_seconds(30, 35);
    add(corrupted_us);
    add_seconds(35, 40);
    const TimedLog log(content);
    ASSERT_EQ(log.sessions.size(), 1U);
    EXPECT_EQ(log.sessions[0].end_s, 40);
    EXPECT_EQ(log.time_of("ATT", 100).basis, Basis::stamp);
    EXPECT_EQ(log.time_of("ATT", 101).basis, Basis::neighbours);
    EXPECT_EQ(log.time_of("ATT", 101).seconds, 35);
  }
}

TEST_F(OnboardSessions, ALoneStampAtTheEndIsDoubtfulAndLengthensNothing) {
  add_seconds(30, 35);
  add(43'000'000);
  const TimedLog log(content);
  EXPECT_EQ(log.sessions.at(0).end_s, 35);
  EXPECT_EQ(log.time_of("ATT", 101).basis, Basis::doubtful);
  EXPECT_EQ(log.time_of("ATT", 101).seconds, 35);
}

TEST_F(OnboardSessions, APauseIsKept) {
  add_seconds(30, 31);
  add_seconds(90, 91);
  const TimedLog log(content);
  EXPECT_EQ(log.sessions.at(0).end_s, 91);
  EXPECT_EQ(log.time_of("ATT", 21).basis, Basis::stamp);
  EXPECT_EQ(log.time_of("ATT", 21).seconds, 90);
}

TEST_F(OnboardSessions, UnixStampsCountFromTheFirst) {
  add_seconds(1'700'000'000, 1'700'000'002);
  const TimedLog log(content);
  EXPECT_EQ(log.sessions.at(0).clock, ClockKind::log);
  EXPECT_EQ(log.sessions[0].end_s, 2);
  EXPECT_EQ(log.time_of("ATT", 20).seconds, 1);
}

TEST_F(OnboardSessions, ALogWithoutStampsIsTimedByItsControlRecords) {
  content = bin_format(1, 7, "CTUN", "f", "ThrOut") + bin_format(2, 7, "ATT", "f", "Roll");
  for (int i = 0; i <= 20; ++i) content += bin_record(1, 0.5F) + bin_record(2, 0.0F);
  const TimedLog log(content);
  EXPECT_EQ(log.sessions.at(0).clock, ClockKind::counted);
  EXPECT_DOUBLE_EQ(log.sessions[0].end_s, 2);
  EXPECT_DOUBLE_EQ(log.time_of("ATT", 7).seconds, 0.7);
}

TEST_F(OnboardSessions, ABoundIsTakenOnTheLogsClockOrRefusedWhetherOrNotTheLogGrows) {
  constexpr std::int64_t unix_s = 1'700'000'000;
  for (const std::int64_t first_s : {std::int64_t{30}, unix_s}) {
    content.resize(89);
    add_seconds(first_s, first_s + 2);
    const Reading log(content);
    for (const std::int64_t bound_s : {std::int64_t{31}, unix_s + 1}) {
      const Selection selection{.from = TimeBound{bound_s * 1'000'000, true}};
      for (Selector selector : {Selector(selection), Selector(selection, log.reader)}) {
        const auto count = std::ranges::count_if(
            log.records, [&](const Record& record) { return selector.includes(record); });
        EXPECT_EQ(count, bound_s == first_s + 1 ? 21 : 0);
        EXPECT_EQ(selector.status().has_value(), bound_s == first_s + 1);
      }
    }
  }
}

TEST_F(OnboardSessions, TooManyAreRefused) {
  for (std::size_t boot = 0; boot <= max_sessions; ++boot) {
    for (std::uint64_t step = 0; step < 40; ++step) add(1'000'000 + step * 400'000);
  }
  const auto sessions = read_sessions(or_throw(Reader::from_bytes(as_bytes(content))));
  ASSERT_FALSE(sessions);
  EXPECT_EQ(sessions.error().code, ErrorCode::limit_exceeded);
}

TEST_F(OnboardSessions, TablesAndSeriesOutliveTheirReader) {
  add_seconds(1, 2);
  const auto open = [&] { return or_throw(Reader::from_bytes(as_bytes(content))); };
  const Table table = or_throw(read_tables(open(), {.names = {"ATT"}})).at(0);
  const Series series = or_throw(read_series(open(), "ATT.TimeUS")).at(0);
  // These would take over the memory of the first readers, if it had been freed.
  content = bin_format(1, 15, "BAT", "Qf", "Stamp,Volt") + bin_record(1, std::uint64_t{}, 0.0F);
  const std::array others = {open(), open()};
  EXPECT_EQ(table.type->name, "ATT");
  EXPECT_EQ((*table.column("TimeUS"))[20], 2e6);
  EXPECT_EQ(series.table.columns.at(0).element.name(), "TimeUS");
  EXPECT_EQ(series.values.at(1), 1.05e6);
}

class TlogSessions : public testing::Test {
 protected:
  template <class Message>
  void add(const Message& message, wire::Address source = {1, 1}) {
    append_tlog_record(content, wire::pack({source}, message).frame(),
                       WallTime(std::chrono::microseconds(now_us)));
    now_us += 50'000;
  }
  void add_heartbeat(wire::Address source = {1, 1}) {
    add(msg::Heartbeat{.type = msg::MavType::quadrotor, .autopilot = msg::MavAutopilot::px4},
        source);
  }
  // Each tenth of a second has an ATTITUDE and, 50 ms later, a SYS_STATUS.
  void fly(std::uint32_t first_ms, std::uint32_t last_ms) {
    for (std::uint32_t ms = first_ms; ms <= last_ms; ms += 100) {
      add(msg::Attitude{.time_boot_ms = ms});
      add(msg::SysStatus{});
    }
  }

  static constexpr std::int64_t start_us = 1'700'000'000'000'000;
  std::int64_t now_us = start_us;
  std::string content;
};

TEST_F(TlogSessions, ARecordIsTimedByTheVehiclesClock) {
  add_heartbeat();
  add(msg::SystemTime{.time_unix_usec = start_us + 7'000'000, .time_boot_ms = 59'950});
  fly(60'000, 61'000);
  add(msg::Heartbeat{.type = msg::MavType::gcs}, {255, 190});
  const TimedLog log(content);
  ASSERT_EQ(log.sessions.size(), 1U);
  const BootSession& session = log.sessions[0];
  EXPECT_EQ(session.source, (wire::Address{1, 1}));
  EXPECT_EQ(session.clock, ClockKind::boot);
  EXPECT_EQ(session.boot_utc_us, start_us + 7'000'000 - 59'950'000);
  EXPECT_DOUBLE_EQ(session.begin_s, 59.9);
  EXPECT_DOUBLE_EQ(session.end_s, 61.05);
  EXPECT_DOUBLE_EQ(log.time_of("SYS_STATUS", 3).seconds, 60.35);
  EXPECT_DOUBLE_EQ(log.time_of("HEARTBEAT", 1).seconds, 61.1);
}

TEST_F(TlogSessions, AStepOfTheReceiversClockMovesNoRecordPastItsNeighbours) {
  fly(60'000, 61'000);
  now_us += 7'200'000'000;
  add(msg::SysStatus{});
  fly(61'100, 62'000);
  const TimedLog log(content);
  ASSERT_EQ(log.sessions.size(), 1U);
  EXPECT_DOUBLE_EQ(log.time_of("SYS_STATUS", 11).seconds, 61.1);
  EXPECT_DOUBLE_EQ(log.sessions[0].end_s, 62.05);
}

// Anchors are unpacked 256 at a time, and each needs the 16 after it.
TEST_F(TlogSessions, ARebootIsFoundAfterAnyNumberOfAnchors) {
  for (const std::uint32_t anchors : {239U, 240U, 241U, 255U, 256U, 257U}) {
    content.clear();
    add_heartbeat();
    fly(60'100, 60'000 + anchors * 100);
    const std::uint64_t reboot = content.size();
    fly(1000, 3000);
    const auto sessions = or_throw(read_sessions(Reading(content).reader));
    ASSERT_EQ(sessions.size(), 2U) << anchors;
    EXPECT_EQ(sessions[1].range.offset, reboot) << anchors;
    EXPECT_DOUBLE_EQ(sessions[0].end_s, 60 + anchors / 10.0) << anchors;
  }
}

TEST_F(TlogSessions, ARebootBeginsAtItsFirstHeartbeat) {
  // The second drop is small, but larger than the new time since boot.
  for (const std::uint32_t last_ms : {61'000U, 8'500U}) {
    content.clear();
    add_heartbeat();
    fly(last_ms - 1000, last_ms);
    now_us += 1'900'000;
    const std::uint64_t reboot = content.size();
    add_heartbeat();
    fly(1000, 2000);
    const TimedLog log(content);
    ASSERT_EQ(log.sessions.size(), 2U);
    EXPECT_EQ(log.sessions[0].range, (ByteRange{0, reboot}));
    EXPECT_DOUBLE_EQ(log.sessions[0].end_s, last_ms / 1e3);
    EXPECT_EQ(log.sessions[1].range.offset, reboot);
    EXPECT_DOUBLE_EQ(log.sessions[1].begin_s, 0.95);
    EXPECT_TRUE(log.sessions[1].follows_reboot);
  }
}

TEST_F(TlogSessions, OneFalseBootTimeStartsNoSessionAndIsNotBelieved) {
  for (const std::uint32_t false_ms : {3000U, 900'000U}) {
    content.clear();
    fly(60'000, 61'000);
    fly(false_ms, false_ms);
    fly(61'200, 62'000);
    const TimedLog log(content);
    ASSERT_EQ(log.sessions.size(), 1U);
    EXPECT_DOUBLE_EQ(log.time_of("ATTITUDE", 11).seconds, 61.1);
  }
}

TEST_F(TlogSessions, AMessagesOwnTimeCountsEvenAfterItsCounterRanOverAndWithoutItsColumn) {
  fly(5'000'000, 5'001'000);
  add(msg::ServoOutputRaw{.time_usec = static_cast<std::uint32_t>(5'000'900'000)});
  const TimedLog log(content);
  EXPECT_DOUBLE_EQ(log.time_of("SERVO_OUTPUT_RAW", 0).seconds, 5000.9);
  const CompactTable table =
      or_throw(read_compact_tables(log.reader, {.names = {"SERVO_OUTPUT_RAW.port"}})).at(0);
  EXPECT_EQ(table.columns.size(), 1U);
  EXPECT_DOUBLE_EQ(RowTimes(log.sessions[0], table).at(0).seconds, 5000.9);
}

TEST_F(TlogSessions, EachVehicleHasItsOwn) {
  add_heartbeat({2, 1});
  fly(60'000, 61'000);
  add_heartbeat({2, 1});
  const TimedLog log(content);
  ASSERT_EQ(log.sessions.size(), 2U);
  EXPECT_EQ(log.sessions[0].source, (wire::Address{1, 1}));
  EXPECT_EQ(log.sessions[1].source, (wire::Address{2, 1}));
  EXPECT_EQ(log.sessions[1].clock, ClockKind::log);
  EXPECT_DOUBLE_EQ(log.sessions[1].end_s, 1.15);
}

TEST_F(TlogSessions, ALogWithoutAVehicleIsOneSession) {
  for (int i = 0; i < 5; ++i) add(msg::Heartbeat{.type = msg::MavType::gcs}, {255, 190});
  const TimedLog log(content);
  ASSERT_EQ(log.sessions.size(), 1U);
  EXPECT_EQ(log.sessions[0].source, std::nullopt);
  EXPECT_DOUBLE_EQ(log.sessions[0].end_s, 0.2);
  EXPECT_DOUBLE_EQ(log.time_of("HEARTBEAT", 3).seconds, 0.15);
}

TEST_F(TlogSessions, ASelectionTakesBootTimeFromThemAndUnixTimeFromTheStamps) {
  fly(60'000, 61'000);
  const Reading log(content);
  const auto count_from = [&](std::int64_t time_us) {
    Selector selector({.from = TimeBound{time_us, true}}, log.reader);
    return std::ranges::count_if(log.records,
                                 [&](const Record& record) { return selector.includes(record); });
  };
  EXPECT_EQ(count_from(60'950'000), 3);
  EXPECT_EQ(count_from(start_us + 1'000'000), 2);
}

TEST_F(TlogSessions, ASelectionRefusesABootTimeThatItCannotKnow) {
  fly(60'000, 61'000);
  add_heartbeat({2, 1});
  const Reading log(content);
  const auto count_with = [&](Selector& selector) {
    return std::ranges::count_if(log.records,
                                 [&](const Record& record) { return selector.includes(record); });
  };
  const TimeBound since_boot{60'950'000, true};
  Selector growing({.from = since_boot});
  EXPECT_EQ(count_with(growing), 0);
  EXPECT_THAT(growing.status().error().message, testing::HasSubstr("still growing"));
  Selector by_unix_time({.from = TimeBound{start_us + 1'000'000, true}});
  EXPECT_EQ(count_with(by_unix_time), 3);
  EXPECT_TRUE(by_unix_time.status());

  Selector both({.from = since_boot}, log.reader);
  count_with(both);
  EXPECT_THAT(both.status().error().message, testing::HasSubstr("vehicle 2/1 sent none"));
  Selector first({.sources = {{1, 1}}, .from = since_boot}, log.reader);
  EXPECT_EQ(count_with(first), 3);
  EXPECT_TRUE(first.status());
}

TEST_F(TlogSessions, ASelectionByBootTimeFailsWithThem) {
  for (std::size_t boot = 0; boot <= max_sessions; ++boot) {
    for (std::uint32_t ms = 1000; ms <= 7000; ms += 1000) {
      add(msg::Attitude{.time_boot_ms = ms});
      now_us += 1'000'000;
    }
  }
  const Selector selector({.from = TimeBound{0, true}},
                          or_throw(Reader::from_bytes(as_bytes(content))));
  ASSERT_FALSE(selector.status());
  EXPECT_EQ(selector.status().error().code, ErrorCode::limit_exceeded);
}

TEST_F(TlogSessions, FramesComeWithTheirStampsAndTheDamageBetween) {
  add_heartbeat();
  const std::uint64_t end = content.size();
  content += "Init ArduCopter V4.5.7\n";
  add_heartbeat({2, 1});
  const auto file = memory_source(as_bytes(content));
  const wire::MessageTable& messages = dialect::Dialect::builtin().table();
  EXPECT_TRUE(is_tlog(*file, messages));
  EXPECT_FALSE(is_tlog(*memory_source(as_bytes("no frames in here")), messages));
  TlogFrames frames(*file, messages);
  EXPECT_EQ(frames.next().value().length, end);
  EXPECT_EQ(frames.next().value().damage, Damage::Kind::text);
  const TlogEntry last = frames.next().value();
  EXPECT_EQ(last.frame.value().source(), (wire::Address{2, 1}));
  EXPECT_EQ(last.time.time_since_epoch().count(), start_us + 50'000);
  EXPECT_FALSE(frames.next());
}

TEST_F(TlogSessions, GatherersShareOnePass) {
  fly(60'000, 61'000);
  const Reading log(content);
  const auto summary = summary_gatherer(log.reader);
  const auto sessions = session_gatherer(log.reader);
  const std::array<Listener*, 2> both = {summary.get(), sessions.get()};
  ASSERT_TRUE(read_entries(log.reader, both));
  const Summary gathered = summary->finish();
  EXPECT_EQ(gathered.records, 22U);
  EXPECT_DOUBLE_EQ(or_throw(sessions->finish(gathered)).at(0).end_s, 61.05);
}

}  // namespace
}  // namespace mavloom::log
