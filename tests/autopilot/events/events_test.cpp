#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>

#include "mavloom/autopilot/event_interpreter.hpp"
#include "mavloom/autopilot/event_list.hpp"
#include "mavloom/autopilot/px4_events.hpp"
#include "support/files.hpp"

namespace mavloom::autopilot {
namespace {

using msg::MavSeverity;
using testing::ElementsAre;

// The words of one event. `pattern` is JSON's text, and `types` is a list of its arguments' types.
std::string worded(std::string_view pattern, const std::vector<std::string>& types,
                   const std::vector<std::uint8_t>& bytes, std::string_view profile = "dev") {
  std::string arguments;
  for (const std::string& type : types)
    arguments += fmt::format(R"({}{{"type": "{}"}})", arguments.empty() ? "" : ",", type);
  const std::string file = R"({"components": {
    "0": {"namespace": "common", "enums": {"side": {"type": "uint8_t", "is_bitfield": true,
      "entries": {"1": {"description": "left"}, "4": {"description": "top"}}}}},
    "1": {"namespace": "own", "enums": {
      "gear": {"type": "int16_t", "entries": {"-1": {"description": "reverse {1}"}}},
      "fault": {"type": "uint8_t", "is_bitfield": true, "separator": ", ",
        "entries": {"1": {"description": "hot"}, "2": {"description": "slow"}}}},
      "event_groups": {"default": {"events": {"5": {"message": ")" +
                           std::string(pattern) + R"(", "arguments": [)" + arguments + "]}}}}}}}";
  msg::Event event{.id = 0x01000005};
  std::ranges::copy(bytes, event.arguments.begin());
  const auto words = EventCatalogue::read(file).value().words_of(event, profile);
  return words ? words->message : "unknown";
}

TEST(EventFormat, NumbersHaveTheirSignDecimalsAndUnit) {
  EXPECT_EQ(worded("{2} {1} {3m}", {"int8_t", "uint16_t", "int32_t"},
                   {0xFE, 0x01, 0x80, 0xFF, 0xFF, 0xFF, 0xFF}),
            "32769 -2 -1 m");
  EXPECT_EQ(worded("{1}", {"uint64_t"}, std::vector<std::uint8_t>(8, 0xFF)),
            "18446744073709551615");
  EXPECT_EQ(worded("{1} {1:.1m/s} {1:.0m_v} {1:C} {1:.2}%", {"float"}, {0xDB, 0x0F, 0x49, 0x40}),
            "3.14159 3.1 m/s 3 m 3.14159 C 3.14%");
}

TEST(EventFormat, EnumsAndBitfieldsAreWords) {
  EXPECT_EQ(worded("{1}", {"gear"}, {0xFF, 0xFF}), "reverse {1}");
  EXPECT_EQ(worded("{1}", {"own::gear"}, {0xFE, 0xFF}), "(unknown: -2)");
  EXPECT_EQ(worded("{1} {2}", {"common::side", "fault"}, {7, 3}),
            "left|(unknown: 2)|top hot, slow");
}

TEST(EventFormat, TagsAndEscapes) {
  const char* profiles =
      R"( a<profile name=\"dev\"> set <param>P_{1}</param></profile><profile name=\"!dev\">, {1}</profile> )";
  EXPECT_EQ(worded(profiles, {"uint8_t"}, {7}), "a set P_{1}");
  EXPECT_EQ(worded(profiles, {"uint8_t"}, {7}, "normal"), "a, 7");
  EXPECT_EQ(worded(R"(<a href=\"u\">t</a> <a>v</a><b>gone</b>)", {}, {}), "t (u) v");
  EXPECT_EQ(worded(R"(\\{1} \\<a>x</a> \\\\)", {"uint8_t"}, {7}), R"({1} <a>x</a> \)");
}

TEST(EventFormat, WhatIsMalformedStaysAndWhatCannotBeReadIsUnknown) {
  EXPECT_EQ(worded("{0} {2} {x} <a> 1 < 2 {1", {"uint8_t"}, {7}), "{0} {2} {x} <a> 1 < 2 {1");
  EXPECT_EQ(worded("{2}", {"no_such_t", "uint8_t"}, {}), "unknown");
  EXPECT_EQ(worded("{6}", std::vector<std::string>(6, "uint64_t"), {}), "unknown");
  EXPECT_EQ(worded(std::string(9000, 'x'), {}, {}).size(), EventCatalogue::max_text_bytes);
}

TEST(Px4Events, IdsAndWordsAreThoseOfItsOwnCatalogue) {
  SKIP_WITHOUT_SHARED();
  const auto catalogue =
      EventCatalogue::read(
          test::read_text(test::shared_path("px4/protocol/metadata/all_events.json.xz")))
          .value();
  EXPECT_EQ(catalogue.size(), 381U);
  EXPECT_EQ(px4_event_id("commander_armed_by"), 26266355U);
  EXPECT_EQ(catalogue.words_of({.id = 26266355, .arguments = {4}})->message,
            "Armed by external command");
  EXPECT_EQ(catalogue.words_of({.id = px4_event_id(px4_report_start)})->role,
            EventRole::report_start);
  EXPECT_EQ(catalogue.words_of({.id = px4_event_id(px4_report_end)})->role, EventRole::report_end);

  for (const char* name : {"commander_rc_lost", "commander_gcs_lost", "check_battery_low",
                           "check_gnss_receiver_no_fix", "commander_failsafe_enter_generic"}) {
    EXPECT_EQ(catalogue.words_of({.id = px4_event_id(name)}).value().name,
              known_px4_event(px4_event_id(name)).value().name);
  }
}

class EventReports : public testing::Test {
 protected:
  // What is news of these events.
  std::vector<std::string> news_of(const std::vector<msg::Event>& events) {
    std::vector<std::string> news;
    for (const msg::Event& event : events) {
      if (const auto taken = interpreter.take(event); taken.is_news) news.push_back(taken.text);
    }
    return news;
  }

  std::vector<std::string> failing_in(std::uint32_t custom_mode) const {
    std::vector<std::string> texts;
    const CheckReport report = interpreter.report().value();
    for (const auto& check : report.failing_in(catalogue.mode_group_of(custom_mode)))
      texts.push_back(check.text);
    return texts;
  }

  const EventList list{{{10, "Hold"}, {20, "Mission"}, {30, "Land"}},
                       {},
                       {{"plan", "No plan"}, {"cell", "Weak cell"}}};
  const EventList::Failure no_plan{"plan", MavSeverity::info, {20}};
  const EventList::Failure weak_cell{"cell", MavSeverity::critical};
  const EventCatalogue catalogue = EventCatalogue::read(list.metadata()).value();
  EventInterpreter interpreter{catalogue};
};

TEST_F(EventReports, ACheckIsNewsWhenItBeginsToFail) {
  EXPECT_THAT(news_of(list.report({no_plan})), ElementsAre("No plan (for Mission)"));
  EXPECT_THAT(news_of(list.report({no_plan, weak_cell})), ElementsAre("Weak cell"));
  EXPECT_THAT(failing_in(10), ElementsAre("Weak cell"));
  EXPECT_THAT(failing_in(20), ElementsAre("Weak cell", "No plan"));
  EXPECT_THAT(news_of(list.report({})), ElementsAre());
  EXPECT_THAT(news_of(list.report({weak_cell})), ElementsAre("Weak cell"));
}

TEST_F(EventReports, OneWithAGapIsNotUsed) {
  news_of(list.report({}));
  const auto events = list.report({no_plan, weak_cell});
  news_of({events[0], events[1]});
  interpreter.note_gap();
  news_of({events[3]});
  EXPECT_FALSE(interpreter.report());
}

TEST_F(EventReports, PartsAreJoined) {
  news_of(list.report({no_plan}));
  auto second = list.report({weak_cell});
  second.front().arguments[0] = second.back().arguments[0] = 1;
  news_of(second);
  EXPECT_THAT(failing_in(20), ElementsAre("Weak cell", "No plan"));
}

TEST_F(EventReports, WithoutMetadataChecksAreKnownByTheirPlace) {
  interpreter = EventInterpreter();
  EXPECT_THAT(
      news_of(list.report({no_plan})),
      ElementsAre(fmt::format("event {}, a failing check, arguments 02", px4_event_id("plan"))));
}

}  // namespace
}  // namespace mavloom::autopilot
