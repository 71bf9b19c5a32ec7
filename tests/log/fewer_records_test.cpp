// A cut that leaves out a log's end, and readings that leave out rows or rates.

#include <gmock/gmock.h>

#include "log/reading.hpp"
#include "mavloom/log/compact_table.hpp"
#include "mavloom/log/gatherers.hpp"
#include "mavloom/log/writers.hpp"

namespace mavloom::log {
namespace {

// Two IMUs, each logged every 10 ms for a second.
std::string two_imus() {
  std::string bytes;
  DataflashWriter writer(bytes);
  const auto imu = or_throw(writer.define({"IMU", "QBf", "TimeUS,I,GyrX", "s#-", "F--"}));
  for (std::uint64_t i = 0; i < 200; ++i)
    or_throw(writer.write(imu, {1'000'000 + i / 2 * 10'000, i % 2, 0.5}));
  return bytes;
}

std::string one_topic() {
  std::string bytes;
  UlogWriter writer(bytes, 1'000'000);
  or_throw(writer.define("load", "uint64_t timestamp;float share;"));
  const auto topic = or_throw(writer.subscribe("load"));
  for (std::uint64_t i = 0; i < 100; ++i)
    or_throw(writer.write(topic, {1'000'000 + i * 10'000, 0.5}));
  return bytes;
}

std::string roll_as_text() {
  std::string text =
      "FMT, 128, 89, FMT, BBnNZ, Type,Length,Name,Format,Columns\nFMT, 1, 15, ATT, Qf, "
      "TimeUS,Roll\n";
  for (int i = 0; i < 100; ++i)
    text += "ATT, " + std::to_string(1'000'000 + i * 10'000) + ", 2.5\n";
  return text;
}

std::string in_utf16(const std::string& text) {
  std::string wide = "\xFF\xFE";
  for (const char letter : text) wide.append({letter, '\0'});
  return wide;
}

std::string cut_to(const Reading& log, std::int64_t from_us, std::int64_t to_us) {
  std::string copy;
  const auto keeps = [&](const Record& record) {
    return record.time_us >= from_us && record.time_us < to_us;
  };
  or_throw(cut(log.reader, keeps, [&](std::string_view piece) {
    copy += piece;
    return Result<>();
  }));
  return copy;
}

TEST(CutMark, IsMadeOnceAndOnlyWhereTheEndIsLeftOut) {
  for (const std::string& bytes :
       {two_imus(), one_topic(), roll_as_text(), in_utf16(roll_as_text())}) {
    const Reading whole(bytes);
    SCOPED_TRACE(name_of(whole.reader.format()));
    EXPECT_FALSE(is_cut_short(whole.reader));
    EXPECT_FALSE(is_cut_short(Reading(cut_to(whole, 1'500'000, INT64_MAX)).reader));

    const Reading start(cut_to(whole, 0, 1'500'000));
    EXPECT_TRUE(is_cut_short(start.reader));
    EXPECT_THAT(start.damage, testing::IsEmpty());
    EXPECT_EQ(cut_to(start, 0, 1'200'000), cut_to(whole, 0, 1'200'000));
  }
}

TEST(Summaries, WithoutRatesCountTheSame) {
  const Reading log(two_imus());
  const auto gatherer = summary_gatherer_without_rates(log.reader);
  Listener* const listener = gatherer.get();
  or_throw(read_entries(log.reader, {&listener, 1}));
  const Summary summary = gatherer->finish();
  EXPECT_EQ(summary.records, log.records.size());
  EXPECT_EQ(summary.duration_us, summarize(log.reader).duration_us);
  EXPECT_EQ(std::ranges::find(summary.types, "IMU", &Summary::Type::name)->count, 200U);
}

TEST(RowLimits, LeaveOutCloseRowsAndFurtherInstances) {
  const Reading log(two_imus());
  const auto thinned =
      or_throw(read_compact_tables(log.reader, {.names = {"IMU"}}, {{"IMU", 35'000}}));
  ASSERT_EQ(thinned.size(), 2U);
  EXPECT_EQ(thinned[1].rows(), 25U);
  EXPECT_EQ(thinned[1].time_us(1) - thinned[1].time_us(0), 40'000);

  const auto first =
      or_throw(read_compact_tables(log.reader, {.names = {"IMU"}}, {{"IMU", 0, true}}));
  ASSERT_EQ(first.size(), 1U);
  EXPECT_EQ(first[0].rows(), 100U);
}

}  // namespace
}  // namespace mavloom::log
