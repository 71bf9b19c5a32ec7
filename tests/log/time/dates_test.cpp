#include <fmt/core.h>
#include <gmock/gmock.h>

#include <set>

#include "../telemetry_script.hpp"
#include "mavloom/log/contents.hpp"
#include "mavloom/log/sessions.hpp"
#include "mavloom/log/summary.hpp"
#include "mavloom/messages/global_position_int.hpp"
#include "mavloom/messages/gps2_raw.hpp"
#include "mavloom/messages/gps_raw_int.hpp"
#include "mavloom/messages/system_time.hpp"
#include "support/files.hpp"

namespace mavloom::log {
namespace {

using testing::ElementsAre;

constexpr std::int64_t ms_in_week = 604'800'000;
constexpr std::int64_t us_in_day = 86'400'000'000;
// The vehicle boots 20 s before GPS week 2300 begins, on 4 February 2024.
constexpr std::int64_t boot_gps_ms = 2300 * ms_in_week - 20'000;
constexpr std::int64_t boot_date_us = 1'707'004'762'000'000;

// The dates of the boot that the log's records imply.
std::set<std::int64_t> boot_dates_in(const Reading& log) {
  std::set<std::int64_t> dates;
  for (const Record& record : log.records) {
    if (record.utc_us && record.boot_us) dates.insert(*record.utc_us - *record.boot_us);
  }
  return dates;
}

// Every test's log begins 10 s after the boot.
void expect_right_date(const std::string& content, UtcSource source) {
  const Reading log(content);
  EXPECT_THAT(boot_dates_in(log), ElementsAre(boot_date_us));
  const Summary summary = summarize(log.reader);
  EXPECT_EQ(summary.start_utc_us, boot_date_us + 10'000'000);
  EXPECT_EQ(summary.utc_source, source);
  EXPECT_EQ(or_throw(read_sessions(log.reader)).at(0).boot_utc_us, boot_date_us);
  EXPECT_EQ(log.reader.record_at(log.records.back().offset)->utc_us, log.records.back().utc_us);
}

class DataflashDates : public testing::Test {
 protected:
  DataflashDates() {
    define(1, 19, "GPS", "QBBIH", "TimeUS,I,Status,GMS,GWk");
    define(2, 19, "GPS2", "QBBIH", "TimeUS,U,Status,GMS,GWk");
    define(3, 20, "RTC", "QQB", "TimeUS,Epoch,SourceType");
  }

  void define(std::uint8_t id, std::uint8_t length, const char* name, const char* format,
              const char* labels) {
    binary += bin_format(id, length, name, format, labels);
    text += fmt::format("FMT, {}, {}, {}, {}, {}\n", id, length, name, format, labels);
  }

  struct Fix {
    std::int64_t error_ms = 0;
    std::uint8_t instance = 0;
    std::uint8_t status = 3;
    std::uint8_t id = 1;
  };

  void add_gps(std::int64_t boot_ms, const Fix& fix) {
    const std::int64_t gps_ms = boot_gps_ms + boot_ms + fix.error_ms;
    const auto time = static_cast<std::uint32_t>(gps_ms % ms_in_week);
    const auto week = static_cast<std::uint16_t>(gps_ms / ms_in_week);
    binary += bin_record(fix.id, boot_ms * 1000, fix.instance, fix.status, time, week);
    text += fmt::format("{}, {}, {}, {}, {}, {}\n", fix.id == 1 ? "GPS" : "GPS2", boot_ms * 1000,
                        fix.instance, fix.status, time, week);
  }

  void add_gps(std::int64_t from_ms, std::int64_t to_ms, const Fix& fix) {
    for (std::int64_t ms = from_ms; ms < to_ms; ms += 200) add_gps(ms, fix);
  }

  void add_rtc(std::int64_t boot_us, std::int64_t utc_us) {
    binary += bin_record(3, boot_us, utc_us, std::uint8_t{1});
    text += fmt::format("RTC, {}, {}, 1\n", boot_us, utc_us);
  }

  void expect_dated_by(UtcSource source) const {
    expect_right_date(binary, source);
    expect_right_date(text, source);
  }

  std::string binary;
  std::string text;
};

TEST_F(DataflashDates, AWeekThatLagsAtItsTurnMovesNothing) {
  add_gps(10'000, 20'000, {});
  add_gps(20'000, 60'000, {.error_ms = -ms_in_week});
  add_gps(60'000, 61'000, {});
  expect_dated_by(UtcSource::gps);
}

TEST_F(DataflashDates, BadSamplesMoveNothingEvenIfTheyComeFirst) {
  add_gps(10'000, 10'600, {.error_ms = -3 * ms_in_week});
  add_gps(10'600, 30'000, {});
  add_gps(30'000, {.error_ms = 1000});
  add_gps(30'200, 31'000, {});
  // The receiver stops, and its last time is logged again and again.
  for (std::int64_t ms = 31'000; ms < 50'000; ms += 200) add_gps(ms, {.error_ms = 30'800 - ms});
  add_gps(50'000, {.error_ms = 3'600'000});
  expect_dated_by(UtcSource::gps);
}

TEST_F(DataflashDates, ASampleThatIsAFractionOfASecondOffMovesNothing) {
  for (std::int64_t ms = 10'000; ms <= 20'000; ms += 200)
    add_gps(ms, {.error_ms = ms % 5000 == 0 ? 300 : 0});
  expect_dated_by(UtcSource::gps);
}

TEST_F(DataflashDates, ASmallStepIsFollowedFromItsSecondSample) {
  add_gps(10'000, 20'000, {});
  add_gps(20'000, 20'400, {.error_ms = 300});
  EXPECT_EQ(Reading(binary).records.back().utc_us, boot_date_us + 20'500'000);
}

TEST_F(DataflashDates, ACamerasRecordsServeWithoutAGps) {
  for (const char* name : {"CAM", "TRIG"}) {
    const std::int64_t gps_ms = boot_gps_ms + 10'000;
    expect_right_date(
        bin_format(4, 17, name, "QIH", "TimeUS,GPSTime,GPSWeek") +
            bin_record(4, std::int64_t{10'000'000}, static_cast<std::uint32_t>(gps_ms % ms_in_week),
                       static_cast<std::uint16_t>(gps_ms / ms_in_week)),
        UtcSource::clock);
  }
}

TEST_F(DataflashDates, ASecondReceiverServesWhileTheFirstHasNoFix) {
  for (std::int64_t ms = 10'000; ms < 12'000; ms += 200) {
    add_gps(ms, {.error_ms = -900 * ms_in_week, .status = 1});
    add_gps(ms, {.id = 2});
  }
  expect_dated_by(UtcSource::gps);
}

TEST_F(DataflashDates, ReceiversThatDisagreeDoNotTakeTurns) {
  for (std::int64_t ms = 10'000; ms < 30'000; ms += 200) {
    add_gps(ms, {.error_ms = 3000, .instance = 1});
    add_gps(ms, {});
  }
  expect_dated_by(UtcSource::gps);
}

TEST_F(DataflashDates, AFixWithoutHeightHasTheTimeAndAnOldReceiverIsMended) {
  add_gps(10'000, 12'000, {.error_ms = -1024 * ms_in_week, .status = 2});
  expect_dated_by(UtcSource::gps);
}

TEST_F(DataflashDates, TheClockServesWithoutAGps) {
  add_gps(10'000, {.status = 1});
  add_rtc(10'100'000, 0);
  add_rtc(10'200'000, boot_date_us + 10'200'000);
  add_gps(10'400, {.status = 1});
  expect_dated_by(UtcSource::clock);
}

TEST_F(DataflashDates, AGpsOverrulesTheClock) {
  add_rtc(10'000'000, boot_date_us - 400 * us_in_day);
  add_gps(10'200, 12'000, {});
  expect_dated_by(UtcSource::gps);
}

TEST_F(DataflashDates, OfLastingDatesTheLongestIsTheLogs) {
  add_gps(10'000, 30'000, {.error_ms = -5 * ms_in_week});
  add_gps(30'000, 130'000, {});
  add_gps(130'000, 150'000, {.error_ms = 7'200'000});
  add_gps(150'000, 170'000, {});
  const Reading log(binary);
  EXPECT_EQ(summarize(log.reader).start_utc_us, boot_date_us + 10'000'000);
  EXPECT_EQ(log.records.back().utc_us, boot_date_us + 169'800'000);
}

TEST_F(DataflashDates, ALogAcrossSaturdayMidnightRunsOnWithItsBootClock) {
  SKIP_WITHOUT_SHARED();
  const Reading log(test::read_bytes(test::shared_path("cases/gps-week-rollover/midnight.bin")));
  EXPECT_EQ(boot_dates_in(log).size(), 1U);
  EXPECT_THAT(each(log.of_type("GPS"), &Record::utc_us), testing::Each(testing::Ne(std::nullopt)));
}

class UlogDates : public testing::Test {
 protected:
  void inform(const std::string& key, auto value) {
    content += ulog_message('I', static_cast<std::uint8_t>(key.size()), key, value);
  }

  // The first receiver has no fix. The second one's first time is wrong.
  void add_receivers(std::uint8_t fix) {
    content += ulog_message('F',
                            "sensor_gps:uint64_t timestamp;uint64_t time_utc_usec;uint8_t "
                            "fix_type;") +
               ulog_message('F', "cpuload:uint64_t timestamp;") +
               ulog_subscription(0, "sensor_gps") + ulog_subscription(1, "sensor_gps", 1) +
               ulog_subscription(2, "cpuload");
    for (std::int64_t us = 10'000'000; us < 12'000'000; us += 200'000) {
      const std::int64_t utc_us = boot_date_us + us + (us == 10'000'000 ? us_in_day : 0);
      content += ulog_message('D', std::uint16_t{2}, us) +
                 ulog_message('D', std::uint16_t{0}, us, std::int64_t{0}, std::uint8_t{0}) +
                 ulog_message('D', std::uint16_t{1}, us, utc_us, fix);
    }
  }

  std::string content = ulog_start();
};

TEST_F(UlogDates, TheBootsDateServesWithoutItsTimeZone) {
  inform("int32_t time_ref_utc", std::int32_t{-7200});
  inform("uint64_t boot_time_utc_us", boot_date_us - 7'200'000'000);
  add_receivers(0);
  expect_right_date(content, UtcSource::clock);
}

TEST_F(UlogDates, AnyReceiverOverrulesTheBootsDate) {
  inform("uint64_t boot_time_utc_us", boot_date_us - 30 * us_in_day);
  add_receivers(3);
  expect_right_date(content, UtcSource::gps);
}

class TlogDates : public testing::Test, protected TelemetryScript {
 protected:
  // The recorder's clock is unset.
  TlogDates() { now_us = 50'000'000; }

  template <class AddDate>
  void fly_with(AddDate add_date) {
    add_heartbeat();
    for (std::uint32_t ms = 10'000; ms < 20'000; ms += 1000) {
      add(msg::GlobalPositionInt{.time_boot_ms = ms, .lat = 1, .lon = 1});
      add_date(ms, static_cast<std::uint64_t>(boot_date_us + std::int64_t{ms} * 1000));
      fly(ms, ms + 1000);
    }
  }
};

TEST_F(TlogDates, TheVehiclesClockCountsButNotItsBadSamplesNorAStations) {
  add(msg::SystemTime{.time_unix_usec = 1'456'000'000'000'000, .time_boot_ms = 5}, {255, 190});
  fly_with([&](std::uint32_t ms, std::uint64_t utc_us) {
    const bool is_bad = ms == 10'000 || ms == 15'000;
    add(msg::SystemTime{.time_unix_usec = utc_us + (is_bad ? us_in_day : 0), .time_boot_ms = ms});
  });
  const Reading log(tlog);
  EXPECT_EQ(summarize(log.reader).start_utc_us, boot_date_us + 10'000'000);
  EXPECT_EQ(or_throw(read_sessions(log.reader)).at(0).boot_utc_us, boot_date_us);
  const std::vector<TrackPoint> track = read_track(log.reader);
  ASSERT_EQ(track.size(), 10U);
  for (const TrackPoint& point : track)
    EXPECT_EQ(point.utc_us, boot_date_us + *point.place.boot_us);
}

TEST_F(TlogDates, AFalseTimeSinceBootBesideADateMisdatesNoOtherRecord) {
  fly_with([&](std::uint32_t ms, std::uint64_t utc_us) {
    const std::uint32_t sent_ms = ms == 10'000 ? 3'600'000 : ms == 19'000 ? 1000 : ms;
    add(msg::SystemTime{.time_unix_usec = utc_us, .time_boot_ms = sent_ms});
  });
  for (const std::string& content : {tlog, raw})
    EXPECT_THAT(boot_dates_in(Reading(content)), ElementsAre(boot_date_us));
}

TEST_F(TlogDates, AReceiversOwnStampsServeWithoutSystemTime) {
  fly_with([&](std::uint32_t ms, std::uint64_t utc_us) {
    add(msg::GpsRawInt{.time_usec = 1'100'000'000'000'000});
    add(msg::Gps2Raw{.time_usec = utc_us - (ms == 10'000 ? us_in_day : 0),
                     .fix_type = msg::GpsFixType::dgps});
  });
  expect_right_date(tlog, UtcSource::gps);
}

TEST_F(TlogDates, AnUnsetClockDatesNothing) {
  fly_with([&](std::uint32_t ms, std::uint64_t /*utc_us*/) {
    add(msg::SystemTime{.time_boot_ms = ms});
    add(msg::SystemTime{.time_unix_usec = 1'456'000'000'000'000, .time_boot_ms = ms}, {255, 190});
  });
  const Reading log(tlog);
  EXPECT_EQ(summarize(log.reader).start_utc_us, std::nullopt);
  EXPECT_EQ(read_track(log.reader).at(0).utc_us, std::nullopt);
}

}  // namespace
}  // namespace mavloom::log
