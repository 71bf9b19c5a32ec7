#include "mavloom/log/selection.hpp"

#include <gmock/gmock.h>

#include <cstring>

#include "mavloom/log/parameter_selection.hpp"
#include "mavloom/log/record_values.hpp"
#include "support/tlog_builder.hpp"

namespace mavloom::log {
namespace {

// It reboots after the record at 13 s.
constexpr std::string_view rebooting_text_log =
    "FMT, 128, 89, FMT, BBnNZ, Type,Length,Name,Format,Columns\n"
    "FMT, 1, 15, ATT, Qf, TimeUS,Roll\n"
    "FMT, 2, 75, MSG, QZ, TimeUS,Message\n"
    "ATT, 10000000, 0.1\n"
    "ATT, 11000000, 2\n"
    "MSG, 12000000, Low Battery\n"
    "ATT, 13000000, 3\n"
    "ATT, 1000000, 4\n"
    "ATT, 1200000, 5\n"
    "ATT, 1400000, 6\n";

Reader rebooting_log() {
  return *Reader::from_bytes({reinterpret_cast<const std::uint8_t*>(rebooting_text_log.data()),
                              rebooting_text_log.size()});
}

std::vector<std::int64_t> selected_ms(Selector& selector) {
  std::vector<std::int64_t> times;
  for (const Record& record : rebooting_log().records()) {
    if (selector.includes(record) && record.type->name != "FMT")
      times.push_back(*record.time_us / 1000);
  }
  return times;
}

std::vector<std::int64_t> selected_ms(const Selection& selection) {
  Selector selector(selection, rebooting_log());
  return selected_ms(selector);
}

Selection only_where(const std::string& text) { return {.conditions = {*Condition::parse(text)}}; }

TEST(Selector, TakesTypesByWildcardInEitherCase) {
  EXPECT_THAT(selected_ms({.types = {"m?g"}}), testing::ElementsAre(12000));
  EXPECT_THAT(selected_ms({.types = {"*"}, .excluded_types = {"A*"}}), testing::ElementsAre(12000));
}

TEST(Selector, CountsTimeOnAcrossAReboot) {
  EXPECT_THAT(selected_ms({.from = TimeBound{3'000'000}, .to = TimeBound{3'200'000}}),
              testing::ElementsAre(13000, 1000, 1200));
  EXPECT_THAT(selected_ms({.from = TimeBound{12'000'000, true}}),
              testing::ElementsAre(12000, 13000));
  EXPECT_THAT(selected_ms({.epoch = 1}), testing::ElementsAre(1000, 1200, 1400));
}

TEST(Selector, CountsFromZeroAfterARestart) {
  Selector selector({.to = TimeBound{1'000'000}});
  EXPECT_THAT(selected_ms(selector), testing::ElementsAre(10000, 11000));
  selector.restart();
  EXPECT_THAT(selected_ms(selector), testing::ElementsAre(10000, 11000));
}

TEST(Selector, ComparesNumbersAndText) {
  EXPECT_THAT(selected_ms(only_where("ATT.Roll>=5")), testing::ElementsAre(1200, 1400));
  EXPECT_THAT(selected_ms(only_where("Roll==0.1")), testing::ElementsAre(10000));
  EXPECT_THAT(selected_ms(only_where("Message~battery")), testing::ElementsAre(12000));
  EXPECT_EQ(Condition::parse("1<Roll<2").error().code, ErrorCode::invalid_argument);
}

TEST(Selector, NamesWhatMatchedNothing) {
  Selector selector({.types = {"ATT", "GSP"},
                     .conditions = {*Condition::parse("Roll>0"), *Condition::parse("Rol>0")}});
  EXPECT_THAT(selected_ms(selector), testing::IsEmpty());
  EXPECT_THAT(selector.unmatched().types, testing::ElementsAre("GSP"));
  EXPECT_THAT(selector.unmatched().conditions, testing::ElementsAre("Rol>0"));
}

TEST(Selector, KnowsABackwardsRangeOnlyOnOneClock) {
  EXPECT_TRUE((Selection{.from = TimeBound{2}, .to = TimeBound{1}}).is_backwards());
  EXPECT_FALSE((Selection{.from = TimeBound{2, true}, .to = TimeBound{1}}).is_backwards());
}

TEST(RecordValues, ReadsTheFieldsOfATextLine) {
  const Reader reader = rebooting_log();
  const auto record = reader.record_at(rebooting_text_log.find("MSG, 12"));
  RecordValues values;
  values.load(*record);
  EXPECT_EQ(values.value(*record->type->field("TimeUS")).integer(), 12'000'000);
  EXPECT_EQ(values.value(*record->type->field("Message")).text(), "Low Battery");
}

// A PARAM_VALUE from a sender that says it has five parameters.
test::RawFrame one_of_five_parameters(std::uint8_t system, char name, float value) {
  test::RawFrame frame{
      .id = 22, .crc_extra = 220, .payload = std::vector<std::uint8_t>(25), .system = system};
  std::memcpy(frame.payload.data(), &value, sizeof value);
  frame.payload[4] = 5;
  frame.payload[8] = static_cast<std::uint8_t>(name);
  frame.payload[24] = 9;  // MAV_PARAM_TYPE_REAL32.
  return frame;
}

TEST(ParameterSelection, TakesOneSendersFirstOrLastValuesOrItsChanges) {
  test::TlogBuilder tlog;
  tlog.add(one_of_five_parameters(1, 'B', 2)).add(one_of_five_parameters(1, 'A', 1));
  tlog.add(one_of_five_parameters(2, 'C', 7)).add(one_of_five_parameters(1, 'B', 3));
  const Reader reader = *Reader::from_bytes(tlog.bytes);
  const auto listed = [&](const ParameterSelection& selection) {
    std::string text;
    for (const LoggedParameter& each : select_parameters(reader, selection).parameters)
      text += each.name + std::to_string(static_cast<int>(each.value));
    return text;
  };
  EXPECT_EQ(listed({}), "A1B3");
  EXPECT_EQ(listed({ParameterSelection::Values::initial}), "A1B2");
  EXPECT_EQ(listed({ParameterSelection::Values::changes}), "B3");
  EXPECT_EQ(listed({.source = wire::Address{2, 0}}), "C7");
  EXPECT_EQ(listed({.source = wire::Address{3, 0}}), "");

  const SelectedParameters selected = select_parameters(reader);
  EXPECT_EQ(selected.source, (wire::Address{1, 1}));
  EXPECT_THAT(selected.other_sources, testing::ElementsAre(wire::Address{2, 1}));
  EXPECT_EQ(selected.logged_count, 2U);
  EXPECT_EQ(selected.announced_count, 5);
  EXPECT_TRUE(selected.is_partial());
}

}  // namespace
}  // namespace mavloom::log
