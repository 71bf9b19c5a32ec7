#include "mavloom/log/writers.hpp"

#include <gmock/gmock.h>

#include <cmath>

#include "mavloom/log/contents.hpp"
#include "reading.hpp"

namespace mavloom::log {
namespace {

using testing::HasSubstr;

TEST(DataflashWriter, WritesTheBytesThatArduPilotWould) {
  std::string out;
  DataflashWriter writer(out);
  const auto type = or_throw(writer.define({"POS", "QLcn", "TimeUS,Lat,Roll,Tag"}));
  or_throw(writer.write(type, {5, -35.3632621, 1.256, "ab"}));
  EXPECT_EQ(out,
            bin_format(128, 89, "FMT", "BBnNZ", "Type,Length,Name,Format,Columns") +
                bin_format(1, 21, "POS", "QLcn", "TimeUS,Lat,Roll,Tag") +
                bin_record(1, std::uint64_t{5}, -353'632'621, std::int16_t{126}, padded("ab", 4)));
}

TEST(DataflashWriter, UnitsDefinedMidwayKeepTheClockRunning) {
  std::string out;
  DataflashWriter writer(out);
  or_throw(writer.write(or_throw(writer.define({"A", "Q", "TimeUS"})), {9'000'000}));
  const auto baro = or_throw(writer.define({"BARO", "QBh", "TimeUS,I,Alt", "s#m", "F-B"}));
  or_throw(writer.write(baro, {9'000'001, 2, 150}));
  const Reading log(out);
  const Record& record = log.records.back();
  EXPECT_EQ(record.epoch, 0);
  EXPECT_EQ(record.instance(), 2);
  EXPECT_EQ(record.type->fields[2].unit, "m");
  EXPECT_EQ(record.type->fields[2].multiplier, 0.01);
}

TEST(DataflashWriter, EveryHalfFloatSurvives) {
  std::string halves = bin_format(1, 5, "H", "g", "V");
  for (std::uint32_t bits = 0; bits <= 0xFFFF; bits += 7)
    halves += bin_record(1, static_cast<std::uint16_t>(bits));
  std::string out;
  DataflashWriter writer(out);
  const auto type = or_throw(writer.define({"H", "g", "V"}));
  const Reading log(halves);
  for (const Record& record : log.of_type("H")) {
    const double number = record.value("V")->number();
    out.clear();
    or_throw(writer.write(type, {number}));
    ASSERT_TRUE(std::isnan(number) || out == as_text(record.bytes)) << number;
  }
}

TEST(DataflashWriter, RefusesWhatDoesNotFitAndWritesNoneOfIt) {
  std::string out;
  DataflashWriter writer(out);
  const auto type = or_throw(writer.define({"T", "Bcn", "A,B,C"}));
  const std::string before = out;
  EXPECT_EQ(writer.write(type, {256, 0, ""}).error().message, "T.A cannot hold 256");
  EXPECT_EQ(writer.write(type, {1, 400.0, ""}).error().message, "T.B cannot hold 400");
  EXPECT_EQ(writer.write(type, {1, NAN, ""}).error().message, "T.B cannot hold nan");
  EXPECT_EQ(writer.write(type, {1, 0, "longer"}).error().message, "T.C cannot hold longer");
  EXPECT_EQ(writer.write(type, {1}).error().message, "T takes 3 values, not 1");
  using Case = std::pair<DataflashWriter::Definition, const char*>;
  for (const auto& [definition, cause] :
       {Case{{"LONGER", "B", "A"}, "name"}, Case{{"U", "x", "A"}, "format"},
        Case{{"U", "BB", "A"}, "label"}, Case{{"U", "ZZZZ", "A,B,C,D"}, "255"},
        Case{{"U", "B", "A", "mm"}, "units"}, Case{{"T", "B", "A"}, "already"}}) {
    EXPECT_THAT(writer.define(definition).error().message, HasSubstr(cause));
  }
  EXPECT_EQ(out, before);
}

TEST(UlogWriter, WritesTheBytesThatPx4Would) {
  std::string out;
  UlogWriter writer(out, 0);
  or_throw(writer.define("outer", "uint64_t timestamp;inner[2] in"));
  or_throw(writer.define("inner", "int16_t v;uint8_t[2] _padding0;"));
  or_throw(writer.parameter("N", 3));
  or_throw(writer.write(or_throw(writer.subscribe("outer", 1)), {7, -1, 2}));
  or_throw(writer.text(8, 4, "careful"));
  EXPECT_EQ(out, ulog_start() + ulog_message('F', "outer:uint64_t timestamp;inner[2] in;") +
                     ulog_message('F', "inner:int16_t v;uint8_t[2] _padding0;") +
                     ulog_message('P', '\x09', "int32_t N", 3) + ulog_subscription(0, "outer", 1) +
                     ulog_message('D', std::uint16_t{0}, std::uint64_t{7}, 0xFFFF, 2) +
                     ulog_message('L', '4', std::uint64_t{8}, "careful"));
}

TEST(UlogWriter, LeavesOutOnlyTheOutermostPaddingAtTheEnd) {
  std::string out;
  UlogWriter writer(out, 0);
  or_throw(writer.define("outer", "uint64_t timestamp;inner in;uint8_t[4] _padding0;"));
  or_throw(writer.define("inner", "int16_t v;uint8_t[2] _padding0;"));
  or_throw(writer.write(or_throw(writer.subscribe("outer")), {7, 2}));
  EXPECT_TRUE(out.ends_with(ulog_message('D', std::uint16_t{0}, std::uint64_t{7}, 2)));
  EXPECT_EQ(Reading(out).records.size(), 1);
}

TEST(UlogWriter, AddsSyncMessagesAndKeepsTheFormatsRules) {
  std::string out;
  UlogWriter writer(out, 0);
  or_throw(writer.information("sys_name", "PX4"));
  or_throw(writer.define("a", "uint64_t timestamp;"));
  or_throw(writer.define("timeless", "float x;"));
  EXPECT_THAT(writer.define("a", "float x;").error().message, HasSubstr("already"));
  EXPECT_THAT(writer.define("b", "float;").error().message, HasSubstr("'float' is not"));
  EXPECT_THAT(writer.subscribe("timeless").error().message, HasSubstr("timestamp"));
  EXPECT_THAT(writer.subscribe("absent").error().message, HasSubstr("not defined"));
  const auto topic = or_throw(writer.subscribe("a"));
  EXPECT_THAT(writer.define("late", "float x;").error().message,
              HasSubstr("before the first subscription"));
  for (int i = 0; i < 7000; ++i) or_throw(writer.write(topic, {i}));
  writer.dropout(12);
  const Reading log(out);
  EXPECT_EQ(log.records.size(), 7000);
  EXPECT_THAT(log.headers, testing::IsSupersetOf({"sync", "dropout"}));
  EXPECT_EQ(read_information(log.reader).at(0).value, "PX4");
}

}  // namespace
}  // namespace mavloom::log
