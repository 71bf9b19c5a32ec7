#include <gmock/gmock.h>

#include <cmath>

#include "mavloom/service/command/command.hpp"
#include "mavloom/service/logs/choice.hpp"
#include "mavloom/service/mission/saving.hpp"
#include "mavloom/service/parameter/changes.hpp"
#include "mavloom/service/shell/output_filter.hpp"

namespace mavloom::service {
namespace {

TEST(LogChoices, TheLatestIsNotGuessed) {
  const std::vector<autopilot::ListedLog> undated = {{1, 100, 0}, {2, 200, 0}, {3, 0, 0}};
  EXPECT_EQ(choose_logs(undated, {}, autopilot::Family::ardupilot).value().at(0).id, 2);
  EXPECT_EQ(choose_logs(undated, {}, autopilot::Family::px4).error().code, ErrorCode::unsupported);
  EXPECT_EQ(
      choose_logs(undated, parse_log_choice("all").value(), autopilot::Family::px4).value().size(),
      2U);
  EXPECT_EQ(
      choose_logs(undated, parse_log_choice("9").value(), autopilot::Family::px4).error().message,
      "the vehicle has logs 1 to 3, and no 9");
  EXPECT_FALSE(parse_log_choice("65536"));
  EXPECT_EQ(log_file_name({7, 1, 1'700'000'000}, autopilot::Family::px4),
            "log-7-2023-11-14T22-13-20Z.ulg");
}

TEST(ParameterChangesFound, AValueMustFitTheVehiclesType) {
  const std::vector<Parameter> held = {{"A", std::int8_t{1}}, {"B", std::int8_t{1}}, {"C", 0.1F}};
  const std::vector<Parameter> wanted = {{"A", 300.0}, {"B", 2.0}, {"C", 0.1}, {"D", 1.0}};
  const ParameterChanges found = find_changes(autopilot::Family::px4, wanted, held);
  ASSERT_EQ(found.changes.size(), 1U);
  EXPECT_EQ(found.changes[0].to, ParameterValue(std::int8_t{2}));
  EXPECT_EQ(found.unfit.at(0).name, "A");
  EXPECT_EQ(found.unknown.at(0).name, "D");
  EXPECT_EQ(to_json(compare(std::span(held).last(1), {})),
            R"({"differences":[{"name":"C","a":0.1,"b":null}]})");
}

TEST(SavedPlans, TheNameChoosesTheFormat) {
  const Plan plan{
      .mission = {{.command = msg::MavCmd::nav_waypoint, .params = {0, 0, 0, 0, 47, 8, 30}}}};
  EXPECT_THAT(lists_in(plan), testing::ElementsAre(MissionType::mission));
  EXPECT_THAT(plan_text_for("a.txt", plan, lists_in(plan)).value(),
              testing::StartsWith("QGC WPL 110"));
  EXPECT_THAT(plan_text_for("a.PLAN", plan, lists_in(plan)).value(),
              testing::HasSubstr("\"fileType\""));
  EXPECT_FALSE(check_plan_file_name("a.txt", {MissionType::mission, MissionType::fence}));
  EXPECT_FALSE(check_plan_file_name("a.kml", {}));
}

TEST(CommandsFromWords, KeepUnsetValuesUnset) {
  const Command command = parse_command("reposition", {"-1", "NaN"}, "global").value();
  EXPECT_EQ(command.id, msg::MavCmd::do_reposition);
  EXPECT_EQ(command.params[0], -1);
  EXPECT_TRUE(std::isnan(command.params[1]));
  EXPECT_EQ(command.frame, msg::MavFrame::global);
  EXPECT_EQ(parse_command("land", {"low"}).error().message, "'low' is not a number");
}

TEST(FilteredShellOutput, MayColourATerminalButNotRetitleIt) {
  ShellOutputFilter terminal(true);
  EXPECT_EQ(terminal.filter("\x1b[3"), "");
  EXPECT_EQ(terminal.filter("1mred"), "\x1b[31mred");
  EXPECT_THAT(terminal.filter("\x1b]0;title\a"), testing::Not(testing::HasSubstr("\x1b")));
  EXPECT_EQ(ShellOutputFilter(false).filter("\x1b[31mred\r\n"), "red\n");
}

}  // namespace
}  // namespace mavloom::service
