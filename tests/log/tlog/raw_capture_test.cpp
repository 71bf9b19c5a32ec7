#include <gmock/gmock.h>

#include "../telemetry_script.hpp"
#include "mavloom/log/selection.hpp"
#include "mavloom/log/sessions.hpp"
#include "mavloom/log/summary.hpp"
#include "mavloom/log/tlog_frames.hpp"
#include "mavloom/messages/file_transfer_protocol.hpp"
#include "mavloom/messages/global_position_int.hpp"
#include "mavloom/messages/gps_raw_int.hpp"
#include "mavloom/messages/system_time.hpp"
#include "support/files.hpp"
#include "support/tlog_builder.hpp"

namespace mavloom::log {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;

class RawCapture : public testing::Test, protected TelemetryScript {
 protected:
  void download(std::string_view file) {
    msg::FileTransferProtocol message;
    std::ranges::copy(file.substr(0, 200), message.payload.begin() + 12);
    message.payload.back() = 1;
    add(message);
  }
};

TEST_F(RawCapture, GivesEveryFrameAndNoTimeOfReception) {
  add_heartbeat();
  fly(5000, 7000);
  add_heartbeat();
  const Reading log(raw);
  EXPECT_EQ(log.reader.format(), Format::mavlink_raw);
  ASSERT_EQ(log.records.size(), 22U);
  EXPECT_THAT(each(log.records, &Record::time_us), Each(std::nullopt));
  EXPECT_EQ(log.records[1].boot_us, 5'000'000);
  EXPECT_EQ(log.records[1].frame()->as<msg::Attitude>()->roll, 0.5F);
  EXPECT_EQ(log.cut_with_every_record(), raw);

  const Summary summary = summarize(log.reader);
  EXPECT_EQ(summary.vehicle, "quadrotor");
  EXPECT_EQ(summary.duration_us, std::nullopt);
  EXPECT_EQ(summary.start_utc_us, std::nullopt);
  EXPECT_THAT(each(summary.types, &Summary::Type::rate_hz), ElementsAre(10, std::nullopt));
}

TEST_F(RawCapture, IsNotMistakenForTheLogThatItCarriesNorTheReverse) {
  TelemetryScript carried;
  carried.fly(1000, 2000);
  for (const std::string& file : {carried.tlog, carried.raw, bin_format(1, 4, "EV", "B", "Id")})
    download(file);
  fly(5000, 5200);
  for (const auto& [bytes, format] : {std::pair(raw, Format::mavlink_raw), {tlog, Format::tlog}}) {
    const Reading log(bytes);
    EXPECT_EQ(log.reader.format(), format);
    EXPECT_EQ(log.records.size(), 5U);
    EXPECT_TRUE(log.damage.empty());
  }
}

TEST_F(RawCapture, GivesEveryFrameThoughOtherBytesFollowEach) {
  for (const std::string& between : {std::string("$GPGGA,123519*47\r\n"), std::string(4, '\0')}) {
    raw.clear();
    tlog.clear();
    for (std::uint32_t ms = 5000; ms < 8000; ms += 100) {
      raw += between;
      fly(ms, ms + 100);
      tlog += between;
    }
    for (const auto& [bytes, format] :
         {std::pair(raw, Format::mavlink_raw), {tlog, Format::tlog}}) {
      const Reading log(bytes);
      EXPECT_EQ(log.reader.format(), format);
      EXPECT_EQ(log.records.size(), 30U);
    }
  }
}

TEST_F(RawCapture, NamesItsDamageAndLosesNoSoundFrame) {
  TelemetryScript carried;
  carried.fly(1000, 1500);
  raw = "Init ArduCopter\r\n";
  fly(5000, 5300);
  download(carried.raw);
  raw.back() ^= 1;
  raw += as_text(test::RawFrame{.id = 60'123}.bytes());
  raw += as_text(test::RawFrame{.v1 = true}.bytes());
  for (const bool is_signed : {false, true}) {
    raw += as_text(test::RawFrame{.is_signed = is_signed}.bytes());
    raw.resize(raw.size() - 5);
    fly(5300, 5400);
  }
  download(carried.raw);
  raw.resize(raw.size() - 20);
  const Reading log(raw);
  EXPECT_EQ(log.records.size(), 6U);
  using enum Damage::Kind;
  EXPECT_THAT(each(log.damage, &Damage::cause),
              ElementsAre(text, bad_checksum, unknown_message, cut_record, cut_record, cut_record));
}

TEST_F(RawCapture, IsTimedAndDatedByItsVehicle) {
  add_heartbeat();
  fly(60'000, 62'000);
  add(msg::SystemTime{.time_unix_usec = start_us, .time_boot_ms = 62'000});
  add_heartbeat();
  fly(1000, 3000);
  const Reading log(raw);
  const auto sessions = or_throw(read_sessions(log.reader));
  ASSERT_EQ(sessions.size(), 2U);
  EXPECT_DOUBLE_EQ(sessions[0].time_of(log.records[11]).seconds, 61);
  EXPECT_EQ(sessions[0].boot_utc_us, start_us - 62'000'000);
  EXPECT_DOUBLE_EQ(sessions[1].end_s, 2.9);
  EXPECT_EQ(summarize(log.reader).start_utc_us, start_us - 2'000'000);

  Selector by_boot({.from = TimeBound{61'500'000, true}}, log.reader);
  EXPECT_EQ(std::ranges::count_if(log.records, [&](auto& each) { return by_boot.includes(each); }),
            6);
  Selector by_stamps({.from = TimeBound{1'000'000}}, log.reader);
  EXPECT_FALSE(by_stamps.includes(log.records[0]));
  ASSERT_FALSE(by_stamps.status());
  EXPECT_THAT(by_stamps.status().error().message, HasSubstr("no stamps"));
}

TEST_F(RawCapture, ARecordAfterAnOutageKeepsItsOwnTime) {
  fly(60'000, 61'000);
  add(msg::GpsRawInt{.time_usec = 64'900'000});
  fly(65'000, 66'000);
  const Reading log(raw);
  EXPECT_DOUBLE_EQ(or_throw(read_sessions(log.reader)).at(0).time_of(log.records[10]).seconds,
                   64.9);
}

TEST_F(RawCapture, IsNotPacedByInavsPositionsWhichAreStampedInMicroseconds) {
  for (std::uint32_t ms = 50'000; ms <= 53'000; ms += 500) {
    add(msg::GlobalPositionInt{.time_boot_ms = ms * 1000});
    add(msg::Attitude{.time_boot_ms = ms});
  }
  const auto source = memory_source(as_bytes(raw));
  TlogFrames frames(*source, wire::builtin_messages());
  WallTime last;
  while (const auto entry = frames.next()) last = entry->time;
  EXPECT_EQ(last, WallTime(std::chrono::seconds(3)));
}

TEST_F(RawCapture, IsPacedByItsVehiclesClockThroughAReboot) {
  fly(60'000, 61'100);
  add(msg::Attitude{.time_boot_ms = 900'000}, {2, 1});
  fly(1000, 1600);
  const auto source = memory_source(as_bytes(raw));
  TlogFrames frames(*source, wire::builtin_messages());
  EXPECT_FALSE(frames.has_stamps());
  WallTime last;
  while (const auto entry = frames.next()) last = entry->time;
  EXPECT_EQ(last.time_since_epoch(), std::chrono::milliseconds(1500));
}

TEST_F(RawCapture, MavproxysGiveEveryFrame) {
  SKIP_WITHOUT_SHARED();
  for (const char* name : {"plain", "with-ftp"}) {
    const Reading log(
        test::read_bytes(test::shared_path("cases/raw-capture/") + name + ".tlog.raw"));
    EXPECT_EQ(log.records.size(), 200U);
    EXPECT_TRUE(log.damage.empty());
  }
}

}  // namespace
}  // namespace mavloom::log
