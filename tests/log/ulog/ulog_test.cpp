#include <gmock/gmock.h>

#include "log/reading.hpp"
#include "mavloom/log/contents.hpp"
#include "mavloom/log/summary.hpp"

namespace mavloom::log {
namespace {

using std::uint16_t, std::uint32_t, std::uint64_t, std::uint8_t;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

const std::string alt_format = ulog_message('F', "alt:uint64_t timestamp;float z;");
const std::string alt_definitions = alt_format + ulog_subscription(0, "alt");

std::string alt(uint64_t time_us, uint16_t id = 0) { return ulog_message('D', id, time_us, 2.5F); }

template <class... Parts>
std::string keyed(std::string_view key, Parts... value) {
  return packed(static_cast<uint8_t>(key.size()), key, value...);
}

TEST(Ulog, FlattensNestedTypesWithoutTheirPadding) {
  const std::string esc = packed(uint16_t{900}, '\1', '\0') + packed(uint16_t{901}, '\0', '\0');
  const Reading log(
      ulog_start() +
      ulog_message(
          'F',
          "status:uint8_t count;esc[2] esc;uint64_t timestamp;char[2] id;uint8_t[5] _padding0;") +
      ulog_message('F', "esc:uint16_t rpm;bool on;uint8_t[1] _padding0;") +
      ulog_subscription(3, "status", 1) +
      ulog_message('D', uint16_t{3}, '\2', esc, uint64_t{77}, "ab") +
      ulog_message('D', uint16_t{3}, '\2', esc, uint64_t{78}, padded("ab", 7)));
  ASSERT_EQ(log.records.size(), 2);
  const Record& record = log.records[0];
  EXPECT_EQ(record.type->name, "status#1");
  EXPECT_EQ(record.instance(), 1);
  EXPECT_EQ(record.boot_us, 77);
  EXPECT_THAT(each(record.type->fields, &RecordField::name),
              ElementsAre("count", "esc[0].rpm", "esc[0].on", "esc[1].rpm", "esc[1].on",
                          "timestamp", "id[0]", "id[1]"));
  EXPECT_THAT(
      each(record.type->fields, [&](const RecordField& field) { return record.integer(field); }),
      ElementsAre(2, 900, 1, 901, 0, 77, 'a', 'b'));
  EXPECT_EQ(record.position(record.type->fields[3]), (ByteRange{record.offset + 10, 2}));
}

TEST(Ulog, ANameMayHoldSlashesAndHyphens) {
  const Reading log(ulog_start() + ulog_message('F', "geo/point-3d:float z;") +
                    ulog_message('F', "/fmu/out-1:uint64_t timestamp;geo/point-3d at;") +
                    ulog_subscription(0, "/fmu/out-1") + alt(1));
  EXPECT_THAT(log.damage, IsEmpty());
  EXPECT_EQ(log.of_type("/fmu/out-1").at(0).value("at.z")->number(), 2.5);
}

TEST(Ulog, AParameterThatDamageReachesIsLeftOut) {
  const Reading log(ulog_start() + ulog_message('P', keyed("float WHOLE", 0.5F)) +
                    ulog_message('X', "later") + ulog_message('P', keyed("float HIT", 0.5F)) +
                    std::string(30, '\xEE') + alt_definitions + alt(1));
  EXPECT_THAT(each(read_parameters(log.reader), &LoggedParameter::name), ElementsAre("WHOLE"));
}

TEST(Ulog, FormatsThatNeverEndCostOnlyTheirOwnData) {
  std::string content = ulog_start() + ulog_message('F', "loop:uint64_t timestamp;loop next;") +
                        ulog_message('F', "none:") + ulog_message('F', "many:none[60000] a;") +
                        ulog_message('F', "vast:many[60000] a;") + alt_definitions;
  content +=
      ulog_subscription(1, "loop") + ulog_subscription(2, "vast") + alt(1) + alt(2, 1) + alt(3);
  const Reading log(content);
  EXPECT_THAT(each(log.records, &Record::time_us), ElementsAre(1, 3));
  EXPECT_THAT(each(log.damage, reason), ElementsAre("unknown message id 1"));
}

TEST(Ulog, GivesInformationParametersTextsAndDropouts) {
  const Reading log(ulog_start() + ulog_message('I', keyed("char[3] sys_name", "PX4")) +
                    ulog_message('I', keyed("uint32_t ver_sw_release", uint32_t{0x010E'02FF})) +
                    ulog_message('P', keyed("int32_t MAV_TYPE", 2)) +
                    ulog_message('P', keyed("float GAIN", 0.5F)) +
                    ulog_message('Q', '\1', keyed("float GAIN", 0.25F)) + alt_definitions +
                    alt(1000) + ulog_message('M', '\0', keyed("char[2] boot", "ab")) +
                    ulog_message('M', '\1', keyed("char[1] boot", "c")) +
                    ulog_message('P', keyed("float GAIN", 0.75F)) +
                    ulog_message('O', uint16_t{30}) +
                    ulog_message('L', '3', uint64_t{1500}, "failed") +
                    ulog_message('C', '6', uint16_t{9}, uint64_t{1600}, "tagged"));
  EXPECT_THAT(log.damage, IsEmpty());
  EXPECT_THAT(each(read_information(log.reader), &Information::value),
              ElementsAre("PX4", "17695487", "abc"));

  const auto parameters = read_parameters(log.reader);
  EXPECT_THAT(each(parameters, &LoggedParameter::value), ElementsAre(2, 0.5, 0.75));
  EXPECT_TRUE(parameters[0].is_integer);
  EXPECT_EQ(parameters[2].previous, 0.5);
  EXPECT_EQ(parameters[2].default_value, 0.25);
  EXPECT_EQ(parameters[2].place.time_us, 1000);

  const auto texts = read_texts(log.reader);
  EXPECT_THAT(each(texts, &Text::text), ElementsAre("failed", "tagged"));
  EXPECT_THAT(each(texts, &Text::severity), ElementsAre(3, 6));
  EXPECT_EQ(texts[1].tag, 9);
  EXPECT_EQ(texts[1].place.time_us, 1600);

  const Summary summary = summarize(log.reader);
  EXPECT_EQ(summary.vehicle + ", " + summary.firmware, "quadrotor, PX4 1.14.2");
  EXPECT_THAT(each(summary.gaps, &Summary::Gap::duration_us), ElementsAre(30'000));
}

TEST(Ulog, AnAppendedSectionMayFollowACutRecord) {
  const std::string data = alt_definitions + alt(1) + alt(2).substr(0, 9);
  const std::size_t appended = ulog_start().size() + data.size();
  const Reading log(ulog_start(1, appended) + data +
                    ulog_message('M', '\0', keyed("char[5] hardfault", "stack")));
  EXPECT_EQ(log.records.size(), 1);
  EXPECT_THAT(log.damage, ElementsAre(Damage{appended - 9, 9, Damage::Kind::cut_record}));
  EXPECT_THAT(each(read_information(log.reader), &Information::value), ElementsAre("stack"));

  const std::string copy = log.cut_with_every_record();
  EXPECT_TRUE(copy.starts_with(ulog_start()));
  EXPECT_THAT(Reading(copy).damage, IsEmpty());
}

TEST(Ulog, SkipsMessagesOfLaterVersionsButRefusesTheirFlags) {
  const Reading log(ulog_start() + alt_definitions + alt(1) + ulog_message('X', "new") +
                    ulog_message('Y', "er") + alt(2));
  EXPECT_THAT(log.damage, IsEmpty());
  EXPECT_THAT(each(log.records, &Record::is_doubtful), ElementsAre(false, false));
  const std::string later = ulog_start(0x100) + alt_definitions;
  EXPECT_THAT(Reader::from_bytes(as_bytes(later)).error().message,
              HasSubstr("incompatible flags 0x100"));
}

TEST(Ulog, ADamagedStartRefusesNothing) {
  for (const std::size_t begin : {0, 19}) {
    const std::string content =
        (ulog_start() + alt_definitions + alt(1) + alt(2)).replace(begin, 40, 40, '\xEE');
    EXPECT_EQ(Reading(content).records.size(), 2) << begin;
  }
}

TEST(Ulog, AWrongSizeHidesNoRecords) {
  std::string content = ulog_start() + alt_definitions + alt(1);
  const std::size_t text = content.size();
  content += ulog_message('L', '6', uint64_t{1}, "hello") + alt(2) + alt(3) + alt(4);
  content[text] = static_cast<char>(14 + 2 * alt(0).size());
  EXPECT_EQ(Reading(content).records.size(), 4);
}

TEST(Ulog, StaleTopicsStartNoEpochButASecondLogDoes) {
  std::string first =
      ulog_start() + alt_definitions + ulog_subscription(1, "alt", 1) + alt(90'000'000);
  first.replace(8, 8, packed(uint64_t{89'900'000}));
  for (uint64_t i = 0; i < 40; ++i) first += alt(i, 1);
  const Reading log(first + alt(90'100'000) + ulog_start() + alt_definitions + alt(5) + alt(6));
  EXPECT_THAT(log.damage, IsEmpty());
  EXPECT_EQ(log.records[1].time_origin, TimeOrigin::stray);
  EXPECT_EQ(log.records[41].epoch, 0);
  EXPECT_EQ(log.records[42].epoch, 1);
  EXPECT_EQ(log.records[42].type, log.records[0].type);
  EXPECT_EQ(summarize(log.reader).duration_us, 100'001);
}

}  // namespace
}  // namespace mavloom::log
