#include <gmock/gmock.h>

#include <cmath>
#include <filesystem>

#include "log/reading.hpp"
#include "mavloom/log/columns.hpp"
#include "mavloom/log/contents.hpp"
#include "mavloom/log/summary.hpp"
#include "support/files.hpp"

namespace mavloom::log {
namespace {

using std::int16_t, std::int32_t, std::int64_t, std::int8_t;
using std::uint16_t, std::uint32_t, std::uint64_t, std::uint8_t;
using testing::ElementsAre;
using testing::IsEmpty;

const std::string baro_format = bin_format(7, 16, "BARO", "QBf", "TimeUS,I,Alt");

std::string baro(uint64_t time_us, uint8_t instance = 0, float altitude = 1.5F) {
  return bin_record(7, time_us, instance, altitude);
}

double number_in(const Record& record, std::string_view name) {
  return record.value(name).value().number();
}

TEST(DataflashBinary, DecodesEveryFormatCharacter) {
  const Reading log(
      bin_format(1, 48, "NUM", "bBhHiIqQgfdM", "b,B,h,H,i,I,q,Q,g,f,d,M") +
      bin_format(2, 167, "MORE", "cCeELnNZa", "c,C,e,E,L,n,N,Z,a") +
      bin_record(1, int8_t{-1}, uint8_t{255}, int16_t{-2}, uint16_t{65535}, int32_t{-3},
                 uint32_t{4'000'000'000}, int64_t{INT64_MIN + 1}, uint64_t{UINT64_MAX},
                 uint16_t{0xC100}, 0.1F, 0.1, uint8_t{5}) +
      bin_record(2, int16_t{-150}, uint16_t{35999}, int32_t{-12345}, uint32_t{4'000'000'001},
                 int32_t{-353632621}, "FULL", padded(std::string("cut\0here", 8), 16),
                 padded("text, with a comma", 64), padded(packed(int16_t{7}, int16_t{-8}), 64)));
  const auto values = [](const Record& record) {
    return each(record.type->fields,
                [&](const RecordField& field) { return record.value(field).content(); });
  };
  using V = Value::Content;
  EXPECT_EQ(values(log.records.at(2)),
            (std::vector<V>{int64_t{-1}, uint64_t{255}, int64_t{-2}, uint64_t{65535}, int64_t{-3},
                            uint64_t{4'000'000'000}, int64_t{INT64_MIN + 1}, uint64_t{UINT64_MAX},
                            -2.5F, 0.1F, 0.1, uint64_t{5}}));
  EXPECT_EQ(values(log.records.at(3)),
            (std::vector<V>{-1.5, 359.99, -123.45, 40'000'000.01, -35.3632621, "FULL", "cut",
                            "text, with a comma", int64_t{7}}));
  EXPECT_EQ(number_in(log.records[3], "a[1]"), -8);
  EXPECT_FALSE(log.records[3].value("a[32]"));
}

TEST(DataflashBinary, ATypeMayBeDefinedLateAgainOrAnew) {
  const Reading log(bin_format(1, 4, "EV", "B", "Id") + baro(1) + baro_format + baro(2) +
                    baro_format + baro(3) + bin_format(7, 5, "RPM", "H", "Value") +
                    bin_record(7, uint16_t{900}));
  EXPECT_THAT(log.damage, IsEmpty());
  const auto baros = log.of_type("BARO");
  EXPECT_THAT(each(baros, &Record::time_us), ElementsAre(1, 2, 3));
  EXPECT_EQ(baros.front().type, baros.back().type);
  EXPECT_EQ(number_in(log.records.back(), "Value"), 900);
  EXPECT_EQ(log.reader.record_at(baros[1].offset + 5)->type, baros[1].type);
}

TEST(DataflashBinary, AScriptMayNameATypeFreely) {
  const Reading log(baro_format + bin_format(9, 4, "I/O%", "B", "On") + bin_record(9, uint8_t{1}) +
                    baro(1));
  EXPECT_THAT(log.damage, IsEmpty());
  EXPECT_EQ(number_in(log.of_type("I/O%").at(0), "On"), 1);
}

TEST(DataflashBinary, AParameterThatDamageReachesIsLeftOut) {
  std::string content = bin_format(1, 23, "PARM", "Nf", "Name,Value");
  for (const char* name : {"BEFORE", "HIT", "LOST", "AFTER"})
    content += bin_record(1, padded(name, 16), 0.5F);
  const Reading log(content.replace(89 + 2 * 23 - 2, 10, 10, '\x77'));
  EXPECT_THAT(each(read_parameters(log.reader), &LoggedParameter::name),
              ElementsAre("BEFORE", "AFTER"));
}

TEST(DataflashBinary, ACorruptedDefinitionReplacesNone) {
  const Reading log(baro_format + baro(1) + bin_format(7, 99, "GPS", "Qx", "TimeUS") + baro(2) +
                    bin_format(128, 10, "FMT", "Q", "T") + baro_format + baro(3));
  EXPECT_THAT(log.damage, IsEmpty());
  EXPECT_EQ(log.of_type("BARO").size(), 3);
}

TEST(DataflashBinary, AnUnknownCharacterCostsOnlyTheFieldsFromThere) {
  const Reading log(baro_format + bin_format(9, 9, "NEW", "HxH", "A,B,C") +
                    bin_record(9, uint16_t{4}, uint32_t{0}) + baro(1));
  EXPECT_THAT(each(log.of_type("NEW").at(0).type->fields, &RecordField::name), ElementsAre("A"));
  EXPECT_THAT(log.damage, IsEmpty());
}

TEST(DataflashBinary, ReportsRecordsOfATypeWithoutDefinition) {
  const Reading log(baro_format + baro(1) + bin_record(99, 1.0) + baro(2));
  EXPECT_THAT(log.damage, ElementsAre(Damage{105, 11, Damage::Kind::unknown_message, 99}));
  EXPECT_EQ(log.of_type("BARO").size(), 2);
}

TEST(DataflashBinary, UnitsAndInstancesHoldFromTheFirstRecord) {
  const std::string content =
      bin_format(1, 16, "GPS", "QBch", "TimeUS,I,Spd,Acc") +
      bin_format(2, 44, "FMTU", "QBNN", "TimeUS,FmtType,UnitIds,MultIds") +
      bin_format(3, 76, "UNIT", "QbZ", "TimeUS,Id,Label") +
      bin_format(4, 20, "MULT", "Qbd", "TimeUS,Id,Mult") +
      bin_record(1, uint64_t{1}, uint8_t{1}, int16_t{250}, int16_t{30}) +
      bin_record(2, uint64_t{2}, uint8_t{1}, padded("s#nn", 16), padded("F-Bz", 16)) +
      bin_record(3, uint64_t{3}, 'n', padded("m/s", 64)) + bin_record(4, uint64_t{4}, 'z', 0.5);
  const Reader reader = or_throw(Reader::from_bytes(as_bytes(content)));
  const Record gps = reader.record_at(4 * 89).value();
  EXPECT_EQ(gps.instance(), 1);
  EXPECT_THAT(each(gps.type->fields, &RecordField::unit), ElementsAre("", "", "m/s", "m/s"));
  EXPECT_THAT(each(gps.type->fields, &RecordField::multiplier), ElementsAre(1e-6, 1, 1, 0.5));
  EXPECT_EQ(number_in(gps, "Spd"), 2.5);
  EXPECT_EQ(gps.position(gps.type->fields[2]), (ByteRange{4 * 89 + 12, 2}));
}

TEST(DataflashBinary, ARebootStartsAnEpochAndAStrayTimeDoesNot) {
  std::string content = baro_format;
  for (const uint64_t seconds : {50, 51, 3, 52, 9000, 53, 54, 2, 3})
    content += baro(seconds * 1'000'000);
  const Reading log(content);
  using enum TimeOrigin;
  const auto baros = log.of_type("BARO");
  EXPECT_THAT(each(baros, &Record::time_origin),
              ElementsAre(own, own, stray, own, stray, own, own, own, own));
  EXPECT_THAT(each(baros, &Record::epoch), ElementsAre(0, 0, 0, 0, 0, 0, 0, 1, 1));
  EXPECT_EQ(baros.back().epoch_cause, EpochCause::reboot);
  EXPECT_EQ(summarize(log.reader).duration_us, 5'000'000);
}

TEST(DataflashBinary, AWrapIsToldFromAReboot) {
  std::string content = bin_format(1, 7, "ATT", "I", "TimeMS");
  for (const uint32_t ms : {0xFFFF'FF00U, 0xFFFF'FFF0U, 100U, 200U}) content += bin_record(1, ms);
  EXPECT_EQ(Reading(content).records.back().epoch_cause, EpochCause::wrap);
}

TEST(DataflashBinary, AnOldGpsRecordGivesBootTimeAndUtcWithItsLeapSeconds) {
  const Reading log(bin_format(1, 14, "GPS", "BIHI", "Status,TimeMS,Week,T") +
                    bin_format(2, 4, "EV", "B", "Id") +
                    bin_record(1, uint8_t{1}, uint32_t{0}, uint16_t{0}, uint32_t{4000}) +
                    bin_record(1, uint8_t{3}, uint32_t{16'000}, uint16_t{1800}, uint32_t{5000}) +
                    bin_record(2, uint8_t{10}));
  EXPECT_EQ(log.records[0].time_us, std::nullopt);
  EXPECT_EQ(log.records[2].utc_us, std::nullopt);
  const Record& event = log.records.back();
  EXPECT_EQ(event.time_origin, TimeOrigin::borrowed);
  EXPECT_EQ(event.boot_us, 5'000'000);
  EXPECT_EQ(event.utc_us, 1'404'604'800'000'000);  // Midnight of 6 July 2014.
}

const std::string text_log =
    "12\n"
    "\n"
    "ArduCopter V3.1.5 (ee63c88b)\n"
    "FMT, 128, 89, FMT, BBnNZ, Type,Length,Name,Format\n"
    "FMT, 1, 13, ATT, Icf, TimeMS,Roll,Yaw\n"
    "FMT, 3, 6, MODE, Mh, Mode,ThrCrs\n"
    "FMT, 4, 67, MSG, Z, Message\n"
    "FMT, 5, 3, STRT, , \n"
    "FMT, 6, 69, ISBD, aH, x,N\n"
    "ATT, 1000, -1.25, NaN\n"
    "MODE, Stabilize, 424\n"
    "MSG, Low, very low\n"
    "STRT\n"
    "ISBD, [1, -2, 3], 9\n"
    "ATT, 1100, 2.50, 1E-05\n";

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size()) {
    text.replace(at, from.size(), to);
  }
  return text;
}

std::string as_utf16(std::string_view text, bool is_big_endian) {
  std::string wide = is_big_endian ? "\xFE\xFF" : "\xFF\xFE";
  for (const char c : text) wide += is_big_endian ? std::string{'\0', c} : std::string{c, '\0'};
  return wide;
}

std::string with_decimal_commas(const std::string& text) {
  return replaced(replaced(text, "-1.25", "-1,25"), "2.50", "2,50");
}

TEST(DataflashText, ReadsTheSameHoweverItWasSaved) {
  const std::string bare = replaced(
      replaced(replaced(text_log, ", ", ","), "Low,very", "Low, very"), "[1,-2,3]", "[1 -2 3]");
  const std::string semicolons = replaced(replaced(bare, ",", ";"), "Low; very", "Low, very");
  for (const std::string& content :
       {text_log, bare, semicolons, replaced(semicolons, ";", "\t"), replaced(bare, "\n", ",,,\n"),
        replaced(text_log, "\n", "\r\n"), replaced(text_log, "\n", "\r"),
        replaced(text_log, "\n", " \n\n"), text_log.substr(0, text_log.size() - 1),
        replaced(text_log, "Low, very low", "\"Low, very low\""), "\xEF\xBB\xBF" + text_log,
        as_utf16(text_log, false), as_utf16(text_log, true), with_decimal_commas(text_log),
        with_decimal_commas(semicolons)}) {
    SCOPED_TRACE(content);
    const Reading log(content);
    EXPECT_THAT(log.damage, IsEmpty());
    ASSERT_EQ(log.records.size(), 12);
    EXPECT_EQ(summarize(log.reader).firmware, "ArduCopter V3.1.5 (ee63c88b)");
    EXPECT_EQ(number_in(log.records[6], "Roll"), -1.25);
    EXPECT_TRUE(std::isnan(number_in(log.records[6], "Yaw")));
    EXPECT_EQ(log.records[7].value("Mode")->text(), "Stabilize");
    EXPECT_EQ(log.records[7].time_us, 1'000'000);
    EXPECT_THAT(each(read_texts(log.reader), &Text::text), ElementsAre("Low, very low"));
    EXPECT_EQ(number_in(log.records[10], "x[1]"), -2);
    EXPECT_EQ(number_in(log.records[10], "N"), 9);
    EXPECT_THAT(or_throw(read_series(log.reader, "ATT.Roll")).at(0).values,
                ElementsAre(-1.25, 2.5));

    const ByteRange yaw = log.records[11].position(log.records[11].type->fields[2]);
    EXPECT_EQ(replaced(content.substr(yaw.offset, yaw.length), {"\0", 1}, ""), "1E-05");
  }
}

TEST(DataflashText, ReportsEachKindOfBrokenLine) {
  using enum Damage::Kind;
  const std::string good = "ATT, 1200, 1, 2\n";
  const Reading log(text_log + "ATT, 1150\n" + good + "what is this\n" + good +
                    "ATT, 1, 2ATT, 1160, 3, 4\n" + good + "ATT, 1200, 1, 2" +
                    std::string(40, '\0') + good + "AT");
  EXPECT_EQ(log.of_type("ATT").size(), 6);
  EXPECT_THAT(each(log.damage, &Damage::cause),
              ElementsAre(cut_record, noise, cut_record, cut_record, zeros, cut_record));
}

TEST(DataflashText, ACommaIsDecimalOnlyWhereItCanBeNothingElse) {
  const Reading log(text_log + "ATT, 1200, 1,5\n" + "ATT,1300,1,5,2,25\n" + "ATT,1400,1.5,2,7\n");
  const auto attitudes = log.of_type("ATT");
  ASSERT_EQ(attitudes.size(), 4);
  EXPECT_EQ(number_in(attitudes[2], "Roll"), 1);
  EXPECT_EQ(number_in(attitudes[2], "Yaw"), 5);
  EXPECT_EQ(number_in(attitudes[3], "Roll"), 1.5);
  ASSERT_EQ(log.damage.size(), 1);
  EXPECT_EQ(log.damage[0].offset, attitudes[2].range().end());
}

TEST(DataflashText, ALogWithoutBootTimeRunsOnGpsTime) {
  const Reading log(
      "FMT, 1, 8, GPS, BI, Status,Time\nFMT, 2, 4, EV, B, Id\nGPS, 1, 0\nGPS, 3, 308900200\nEV, "
      "10\n");
  EXPECT_EQ(log.records[2].time_us, std::nullopt);
  EXPECT_EQ(log.records.back().time_us, 308'900'200'000);
  EXPECT_EQ(log.records.back().boot_us, std::nullopt);
}

}  // namespace
}  // namespace mavloom::log
