#include "mavloom/autopilot/mission_comparison.hpp"

#include <gtest/gtest.h>

#include <limits>
#include <string>

#include "mavloom/autopilot/mission_storage.hpp"

namespace mavloom::autopilot {
namespace {

using msg::MavCmd;
using msg::MavFrame;

constexpr double unset_item_param = std::numeric_limits<double>::quiet_NaN();

MissionItem placed_item(MavCmd command, double first, double second = 0, double third = 0,
                        double fourth = 0) {
  return {command, MavFrame::global_relative_alt, {first, second, third, fourth, 47.4, 8.5, 20}};
}

// "same", "slight" or "matters".
std::string weight_in_words(const ItemDifferences& differences) {
  std::string words = "same";
  for (const ItemDifference& difference : differences) {
    if (difference.matters()) return "matters";
    words = "slight";
  }
  return words;
}

std::string foreseen_for(Family family, const MissionItem& item, bool is_plane = false) {
  const MissionItem home = placed_item(MavCmd::nav_waypoint, 0);
  return weight_in_words(
      predict_differences(mission_traits(family, is_plane), MissionType::mission, {home, item}));
}

TEST(MissionComparison, ALostMinusSignIsPointedOutButAFarHomeIsNot) {
  const MissionTraits traits = mission_traits(Family::ardupilot, false);
  MissionItems items(4, placed_item(MavCmd::nav_waypoint, 0));
  items[0].params[4] = -35;
  EXPECT_TRUE(mission_cautions(traits, items).empty());
  items[2].params[5] = -8.5;
  EXPECT_TRUE(mission_cautions(traits, items).at(0).starts_with("item 2 is 127"));
}

TEST(MissionComparison, ArduPilotsFieldsEndWhereItsSourceSays) {
  const std::pair<MissionItem, const char*> cases[] = {
      {placed_item(MavCmd::nav_loiter_time, 65535), "same"},
      {placed_item(MavCmd::nav_loiter_time, 65536), "matters"},
      {placed_item(MavCmd::nav_loiter_time, 30, 0, -1), "same"},
      {placed_item(MavCmd::nav_loiter_time, 30, 0, 150), "matters"},
      {placed_item(MavCmd::nav_loiter_turns, 0.5, 0, -2550), "same"},
      {placed_item(MavCmd::nav_loiter_turns, 255, 0, 305), "slight"},
      {placed_item(MavCmd::nav_loiter_turns, 256), "matters"},
      {placed_item(MavCmd::nav_loiter_turns, 1, 0, 2600), "matters"},
      {placed_item(MavCmd::nav_waypoint, 2.7, 300, 0, 45), "slight"},
      {placed_item(MavCmd::nav_land, 0, 0, 0, unset_item_param), "same"},
      {placed_item(MavCmd::nav_takeoff, -5), "matters"},
      {placed_item(MavCmd::nav_payload_place, 700), "matters"},
      {{MavCmd::do_jump, MavFrame::mission, {1, -1}}, "same"},
      {{MavCmd::do_jump, MavFrame::mission, {1, 40000}}, "matters"},
      {{MavCmd::do_set_servo, MavFrame::mission, {300, 1500}}, "matters"}};
  for (const auto& [item, expected] : cases) {
    EXPECT_EQ(foreseen_for(Family::ardupilot, item), expected)
        << name_of(item.command) << ' ' << item.params[0];
  }
  EXPECT_EQ(foreseen_for(Family::ardupilot, placed_item(MavCmd::nav_waypoint, 0, 300), true),
            "matters");
}

TEST(MissionComparison, Px4KeepsWhatArduPilotCannot) {
  EXPECT_EQ(foreseen_for(Family::px4, placed_item(MavCmd::nav_loiter_time, 70000, 0, 150)), "same");
  EXPECT_EQ(foreseen_for(Family::px4, placed_item(MavCmd::nav_waypoint, 0, 0, 0, -90)), "same");
  EXPECT_EQ(foreseen_for(Family::px4, {MavCmd::do_jump, MavFrame::mission, {0, -1}}), "same");
}

TEST(MissionComparison, AnUnknownAutopilotMayOnlyKeepTheMeaning) {
  const MissionItem sent = placed_item(MavCmd::nav_waypoint, 3, 0, 0, unset_item_param);
  const auto weight_if = [&](auto alter) {
    MissionItem held = sent;
    alter(held);
    return weight_in_words(compare_lists({}, MissionType::mission, {sent}, {held}));
  };
  EXPECT_EQ(weight_if([](MissionItem& held) {
              held.frame = MavFrame::global_relative_alt_int;
              held.params = {3, unset_item_param, 0, 0, 47.4, 8.5, 19.99};
            }),
            "same");
  EXPECT_EQ(weight_if([](MissionItem& held) { held.frame = MavFrame::global_int; }), "matters");
  EXPECT_EQ(weight_if([](MissionItem& held) { held.params[0] = 0; }), "matters");
  EXPECT_EQ(weight_if([](MissionItem& held) { held.params[4] = 47.4F; }), "slight");
  EXPECT_EQ(weight_if([](MissionItem& held) { held.params[4] += 5e-5; }), "matters");
  EXPECT_EQ(weight_if([](MissionItem& held) { held.params[6] = 19.9; }), "matters");
  EXPECT_EQ(weight_if([](MissionItem& held) { held.autocontinue = false; }), "matters");
  EXPECT_EQ(weight_in_words(compare_lists({}, MissionType::mission, {sent, sent}, {sent})),
            "matters");
}

TEST(MissionComparison, AnUnsetActuatorIsNotZero) {
  const MissionItem sent{MavCmd::do_set_actuator, MavFrame::mission, {unset_item_param}};
  const MissionItem held{MavCmd::do_set_actuator, MavFrame::mission};
  EXPECT_FALSE(is_same_item({}, MissionType::mission, sent, held));
}

TEST(MissionItemsToSend, EachAutopilotGetsItsOwnSpelling) {
  const MissionItem speed{MavCmd::do_change_speed, MavFrame::global, {1, 5, -1, 0, 47.4, 8.5, 20}};
  EXPECT_EQ(item_to_send(mission_traits(Family::px4), speed),
            (MissionItem{MavCmd::do_change_speed, MavFrame::mission, {1, 5, -1}}));

  MissionItem land = placed_item(MavCmd::nav_land, 0, unset_item_param);
  land.params[4] = land.params[5] = unset_item_param;
  EXPECT_EQ(item_to_send(mission_traits(Family::ardupilot), land).params,
            (std::array<double, 7>{0, 0, 0, 0, 0, 0, 20}));
}

}  // namespace
}  // namespace mavloom::autopilot
