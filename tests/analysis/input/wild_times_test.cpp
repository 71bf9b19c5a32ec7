// One corrupted time stamp moves no flight's ends, and makes no cause.

#include <gtest/gtest.h>

#include <cmath>

#include "analysis/scripted_flight.hpp"

namespace mavloom::analysis {
namespace {

struct Stamped {
  std::string type;
  log::ByteRange range;
  std::int64_t time_us = 0;
};

std::vector<Stamped> stamped_records(const std::string& bytes) {
  std::vector<Stamped> all;
  const Input input = input_of(bytes);
  for (const log::Record& record : input.reader.records()) {
    if (record.time_origin == log::TimeOrigin::own)
      all.push_back({record.type->name, record.range(), record.time_us.value_or(0)});
  }
  return all;
}

std::string restamped(std::string bytes, Dress dress, const Stamped& record, double shift) {
  const auto stamp = static_cast<std::uint64_t>(record.time_us + std::llround(shift * 1e6));
  const std::size_t header = dress == Dress::ulog ? 5 : 3;
  for (std::size_t i = 0; i < sizeof stamp; ++i) {
    bytes.at(record.range.offset + (dress == Dress::tlog ? 7 - i : header + i)) =
        static_cast<char>(stamp >> (8 * i));
  }
  return bytes;
}

void expect_same_flight(const Report& spoilt, const Report& sound) {
  ASSERT_EQ(spoilt.flights.size(), 1U);
  EXPECT_EQ(spoilt.sessions.size(), 1U);
  EXPECT_NEAR(spoilt.flights[0].armed.begin, sound.flights.at(0).armed.begin, 0.25);
  EXPECT_NEAR(spoilt.flights[0].armed.end, sound.flights[0].armed.end, 0.25);
  EXPECT_EQ(causes_in(spoilt), causes_in(sound));
}

// Armed from its first record to its last, so that these are the flight's ends.
std::string five_seconds_aloft(Dress dress) {
  return log_of(dress,
                [](Moment& now) { now.is_logged = now.station_is_logged = now.is_in(29.85, 35); });
}

TEST(WildTimes, AtEitherEndOrInTheMiddleChangeNothing) {
  for (const Dress dress : all_dresses) {
    const std::string bytes =
        filtered(five_seconds_aloft(dress), [](auto, double time) { return time > 20; });
    const Report sound = report_of(bytes);
    const std::vector<Stamped> records = stamped_records(bytes);
    for (const Stamped& record : {records.front(), records[records.size() / 2], records.back()}) {
      for (const double shift : {1400.0, 8.0, -15.0}) {
        SCOPED_TRACE(testing::Message()
                     << record.type << " at " << record.range.offset << " by " << shift);
        expect_same_flight(report_of(restamped(bytes, dress, record, shift)), sound);
      }
    }
  }
}

TEST(WildTimes, BeforeDamageAreNoReboot) {
  for (const Dress dress : all_dresses) {
    const std::string bytes = five_seconds_aloft(dress);
    const std::vector<Stamped> records = stamped_records(bytes);
    const std::size_t middle = records.size() / 2;
    std::string spoilt = restamped(bytes, dress, records[middle], 1400);
    spoilt.at(records[middle + 1].range.offset + (dress == Dress::tlog ? 8 : 2)) = '\x7F';
    const Report report = report_of(spoilt);
    SCOPED_TRACE(report.files[0].format);
    EXPECT_GT(report.files[0].damaged_bytes, 0U);
    expect_same_flight(report, report_of(bytes));
  }
}

TEST(WildTimes, OfEventsComeFromTheRecordsAroundThem) {
  const std::string bytes = log_of(Dress::dataflash, [](Moment& now) {
    if (now.is_in(68, 68.05)) now.text = "Radio Failsafe";
  });
  const Report sound = report_of(bytes);
  ASSERT_EQ(causes_in(sound), "");
  for (const Stamped& record : stamped_records(bytes)) {
    const double time = filter_time(record.time_us);
    if ((record.type != "EV" && record.type != "MSG") || time < arming_time) continue;
    SCOPED_TRACE(time);
    expect_same_flight(report_of(restamped(bytes, Dress::dataflash, record, 40 - time)), sound);
  }
}

TEST(WildTimes, OfBootInATlogsLastRecordAreNoRebootAndNoLongerFlight) {
  const std::string bytes = five_seconds_aloft(Dress::tlog);
  const Report sound = report_of(bytes);
  for (const double boot_time : {-1400.0, 34.0}) {
    SCOPED_TRACE(boot_time);
    expect_same_flight(report_of(log_of(Dress::tlog,
                                        [&](Moment& now) {
                                          now.is_logged = now.station_is_logged =
                                              now.is_in(29.85, 35);
                                          if (now.time > 34.85) now.boot_time = boot_time;
                                        })),
                       sound);
  }
}

}  // namespace
}  // namespace mavloom::analysis
