#include <gmock/gmock.h>

#include <cmath>

#include "mavloom/dialect/dialect.hpp"
#include "mavloom/service/command/command.hpp"

namespace mavloom::service {
namespace {

auto are_command_values(const std::vector<double>& values) {
  return testing::Pointwise(testing::NanSensitiveDoubleEq(), values);
}

TEST(NamedCommandValues, GoToTheirPlaces) {
  const auto whole = are_command_values({-1, 1, NAN, NAN, 47.3, -8.5, 20});
  EXPECT_THAT(
      parse_command("reposition", {"altitude=20", "Latitude=47.3", "longitude=-8.5"})->params,
      whole);
  EXPECT_THAT(parse_command("reposition", {"lat=47.3", "lon=-8.5", "height=20"})->params, whole);
  EXPECT_THAT(parse_command("reposition", {"5", "0", "param7=20"})->params,
              are_command_values({5, 0, NAN, NAN, NAN, NAN, 20}));
  EXPECT_THAT(parse_command("takeoff", {"10", "yaw=90"})->params,
              are_command_values({NAN, NAN, NAN, 90, NAN, NAN, 10}));
  EXPECT_EQ(parse_command("takeoff", {"altitude=10"})->given, 7);
  EXPECT_THAT(parse_command("change_speed", {"speed=4"})->params,
              are_command_values({NAN, 4, NAN, NAN, NAN, NAN, NAN}));
  EXPECT_EQ(parse_command("gripper", {"1", "action=grab"})->params[1], 1);
  EXPECT_EQ(parse_command("reposition", {"bitmask=change_mode|relative_yaw"})->params[1], 3);
}

TEST(NamedCommandValues, WhatCouldBeMisreadIsRefused) {
  const struct {
    std::string command;
    std::vector<std::string> values;
    std::string cause;
  } cases[] = {{"reposition", {"47.3", "8.5", "altitude=20"}, "look like a position"},
               {"reposition", {"altitude=20", "5"}, "must come before"},
               {"reposition", {"5", "speed=6"}, "speed is given twice"},
               {"reposition", {"l=1"}, "latitude (param5) or longitude (param6)"},
               {"reposition", {"depth=1"}, "it takes speed, bitmask, radius"},
               {"reposition", {"=1"}, "no parameter ''"},
               {"reposition", {"altitude="}, "not a number"},
               {"takeoff", {"10", "altitude=20"}, "altitude is given twice"},
               {"gripper", {"action=drop"}, "release, grab"}};
  for (const auto& [command, values, cause] : cases) {
    const auto read = parse_command(command, values);
    ASSERT_FALSE(read) << cause;
    EXPECT_THAT(read.error().message, testing::HasSubstr(cause));
  }
}

TEST(NamedCommandValues, NoNameLeadsToAnotherParameter) {
  std::size_t taken = 0;
  for (const auto& entry : dialect::Dialect::builtin().enumeration("MAV_CMD")->entries) {
    for (const CommandParameter& each : command_parameters(static_cast<msg::MavCmd>(entry.value))) {
      const auto read = parse_command(entry.name, {each.names.at(0) + "=77"});
      if (!read) {
        EXPECT_THAT(read.error().message, testing::HasSubstr("could be")) << entry.name;
        continue;
      }
      EXPECT_EQ(read->params.at(each.index - 1), 77) << entry.name << ' ' << each.names[0];
      ++taken;
    }
  }
  EXPECT_GT(taken, 500);
}

}  // namespace
}  // namespace mavloom::service
