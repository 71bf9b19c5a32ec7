#include <gmock/gmock.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "mavloom/autopilot/vehicle_state.hpp"
#include "mavloom/service/mission/plan.hpp"
#include "support/files.hpp"

namespace mavloom::service {
namespace {

using msg::MavCmd;
using msg::MavFrame;
using nlohmann::json;
using testing::ElementsAre;
using testing::HasSubstr;

Result<Plan> plan_of_pattern(json pattern, const json& changes = json::object()) {
  pattern.merge_patch(changes);
  return parse_plan(json{{"mission", {{"items", json::array({pattern})}}}}.dump(), "f");
}

std::vector<int> commands_in(const Result<Plan>& plan) {
  std::vector<int> commands;
  for (const auto& item : plan.value().mission) commands.push_back(static_cast<int>(item.command));
  return commands;
}

// The patterns lie on the equator, where a degree is this many metres north, and east.
testing::AssertionResult is_at_metres(const autopilot::MissionItem& item, double north,
                                      double east) {
  const double is_north = item.params[4] * 110'574.3;
  const double is_east = item.params[5] * 111'319.5;
  if (std::hypot(is_north - north, is_east - east) < 0.01) return testing::AssertionSuccess();
  return testing::AssertionFailure()
         << "it is " << is_north << " m north, " << is_east << " m east";
}

json square_of_100_m() {
  const double north = 100 / 110'574.3;
  const double east = 100 / 111'319.5;
  return {{0, 0}, {north, 0}, {north, east}, {0, east}};
}

json landing_pattern() {
  return R"({"complexItemType": "fwLandingPattern", "version": 2, "altitudesAreRelative": true,
      "landingApproachCoordinate": [47, 8.01, 40], "landCoordinate": [47, 8, 1],
      "loiterRadius": 60, "loiterClockwise": false})"_json;
}

TEST(Patterns, TheSharedLandingIsAStartALoiterAndALanding) {
  SKIP_WITHOUT_SHARED();
  const auto plan = read_plan_file(test::shared_path("cases/plan-landing-pattern/landing.plan"));
  ASSERT_THAT(commands_in(plan), ElementsAre(16, 189, 31, 21));
  EXPECT_THAT(plan->mission[2].params, ElementsAre(1, 75, 0, 1, 47.5, 8.51, 40));
  EXPECT_THAT(plan->mission[3].params, ElementsAre(0, 0, 0, 0, 47.5, 8.5, 0));
}

TEST(Patterns, APlaneLoitersDownAndLands) {
  const autopilot::MissionItems expected = {
      {MavCmd::do_land_start, MavFrame::mission},
      {MavCmd::nav_loiter_to_alt, MavFrame::global_relative_alt, {1, -60, 0, 1, 47, 8.01, 40}},
      {MavCmd::nav_land, MavFrame::global_relative_alt, {0, 0, 0, 0, 47, 8, 1}}};
  EXPECT_EQ(plan_of_pattern(landing_pattern()).value().mission, expected);

  const Plan old =
      plan_of_pattern(landing_pattern(), R"({"version": 1, "altitudesAreRelative": null,
      "landingApproachCoordinate": null, "loiterCoordinate": [47, 8.01, 40],
      "loiterAltitudeRelative": true, "landAltitudeRelative": false})"_json)
          .value();
  EXPECT_EQ(old.mission.at(1), expected[1]);
  EXPECT_EQ(old.mission.at(2).frame, MavFrame::global);
}

TEST(Patterns, AVtolLandingHasEachOfItsOptions) {
  const auto plan = plan_of_pattern(landing_pattern(), R"({"complexItemType": "vtolLandingPattern",
      "altitudesAreRelative": false, "useLoiterToAlt": false, "useDoChangeSpeed": true,
      "finalApproachSpeed": 14, "stopTakingPhotos": true, "stopVideoPhotos": true})"_json);
  ASSERT_THAT(commands_in(plan), ElementsAre(189, 178, 206, 2001, 2501, 16, 85));
  EXPECT_THAT(plan->mission[1].params, ElementsAre(0, 14, -1, 0, 0, 0, 0));
  EXPECT_EQ(plan->mission[6],
            (autopilot::MissionItem{
                MavCmd::nav_vtol_land, MavFrame::global, {0, 0, 0, std::nan(""), 47, 8, 1}}));
}

TEST(Patterns, AJumpPastAPatternKeepsItsTarget) {
  json items = R"([{"command": 177, "frame": 2, "doJumpId": 1, "params": [9,1,0,0,0,0,0]}, 0,
                   {"command": 20, "frame": 2, "doJumpId": 9, "params": [0,0,0,0,0,0,0]}])"_json;
  items[1] = landing_pattern();
  EXPECT_EQ(parse_plan(json{{"items", items}}.dump(), "f").value().mission.at(0).params[0], 5);
}

json structure_scan() {
  json scan = R"({"complexItemType": "StructureScan", "version": 3, "Layers": 2, "GimbalPitch": -5,
      "EntranceAltitude": 70, "ScanBottomAlt": 10, "StructureHeight": 60, "StartFromTop": true,
      "CameraCalc": {"AdjustedFootprintFrontal": 20, "AdjustedFootprintSide": 8,
                     "DistanceToSurface": 15}})"_json;
  scan["polygon"] = square_of_100_m();
  return scan;
}

TEST(Patterns, AStructureScanCirclesEachLayerOutsideTheWalls) {
  const auto plan = plan_of_pattern(structure_scan());
  ASSERT_THAT(commands_in(plan), ElementsAre(16, 196, 16, 206, 16, 16, 16, 16, 206, 16, 206, 16, 16,
                                             16, 16, 206, 197, 16));
  const auto& items = plan->mission;
  EXPECT_TRUE(is_at_metres(items[2], -15, -15));
  EXPECT_TRUE(is_at_metres(items[4], 115, -15));
  EXPECT_TRUE(is_at_metres(items[5], 115, 115));
  EXPECT_EQ(std::tuple(items[0].params[6], items[2].params[6], items[9].params[6]),
            std::tuple(70, 50, 30));
  EXPECT_THAT(items[1].params, ElementsAre(0, 0, 0, 0, -5, 0, 90));
  EXPECT_EQ(items[3].params[0], 8);
  EXPECT_EQ(plan_of_pattern(structure_scan(), {{"StartFromTop", false}})->mission[9].params[6], 40);

  json reversed = square_of_100_m();
  std::swap(reversed[1], reversed[3]);
  EXPECT_EQ(plan_of_pattern(structure_scan(), {{"polygon", reversed}}).value().mission, items);
}

json old_survey() {
  json survey = R"({"complexItemType": "survey", "version": 3, "cameraTriggerDistance": 60,
      "cameraTriggerInTurnaround": false, "grid": {"altitude": 45, "relativeAltitude": true,
      "angle": 0, "spacing": 45, "turnAroundDistance": 0, "entryLocation": 0}})"_json;
  survey["polygon"] = square_of_100_m();
  return survey;
}

TEST(Patterns, AnOldSurveyGoesToAndFro) {
  const auto plan = plan_of_pattern(old_survey());
  ASSERT_THAT(commands_in(plan), ElementsAre(16, 206, 16, 206, 16, 206, 16, 206));
  EXPECT_TRUE(is_at_metres(plan->mission[0], 100, 35));
  EXPECT_TRUE(is_at_metres(plan->mission[2], 0, 35));
  EXPECT_TRUE(is_at_metres(plan->mission[4], 0, 80));
  EXPECT_EQ(std::pair(plan->mission[1].params[0], plan->mission[3].params[0]),
            std::pair(60.0, 0.0));

  const auto hovering = plan_of_pattern(old_survey(), {{"hoverAndCapture", true}});
  EXPECT_EQ(std::ranges::count(commands_in(hovering), 2000), 6);
  EXPECT_TRUE(is_at_metres(hovering->mission[2], 40, 35));
  const auto twice =
      plan_of_pattern(old_survey(), {{"refly90Degrees", true}, {"cameraTrigger", false}});
  ASSERT_EQ(twice.value().mission.size(), 8);
  EXPECT_NEAR(twice->mission[4].params[4], twice->mission[5].params[4], 1e-9);
}

TEST(Patterns, TheFirstVersionsSurveyTakesItsPlaceByItsNumber) {
  json survey = old_survey();
  survey.merge_patch(
      {{"complexItemType", nullptr}, {"type", "survey"}, {"id", 2}, {"cameraTrigger", false}});
  const json items = R"([{"id": 1, "command": 22, "frame": 3, "coordinate": [0, 0, 9]},
                         {"id": 6, "command": 20, "frame": 2, "coordinate": [0, 0, 0]}])"_json;
  const json file = {{"items", items}, {"complexItems", json::array({survey})}};
  EXPECT_THAT(commands_in(parse_plan(file.dump(), "f")), ElementsAre(22, 16, 16, 16, 16, 20));
}

TEST(Patterns, AnOldSurveyIsLaidOutAsQGroundControlStoredANewOne) {
  SKIP_WITHOUT_SHARED();
  const json file =
      json::parse(test::read_text(test::shared_path("corpus/missions/qgc-survey.plan")));
  const json stored = file["mission"]["items"].back();
  const Plan expected = plan_of_pattern(stored).value();
  json changes = R"({"cameraTriggerDistance": 25, "cameraTriggerInTurnaround": true,
      "grid": {"altitude": 50, "angle": 90, "spacing": 25, "turnAroundDistance": 10}})"_json;
  changes["polygon"] = stored["polygon"];
  const auto made = plan_of_pattern(old_survey(), changes);
  ASSERT_EQ(commands_in(made), commands_in(expected));
  for (std::size_t i = 0; i < expected.mission.size(); ++i) {
    const auto& ours = made->mission[i].params;
    const auto& theirs = expected.mission[i].params;
    EXPECT_LT(autopilot::distance_between({ours[4], ours[5]}, {theirs[4], theirs[5]}), 0.2) << i;
    EXPECT_EQ(std::pair(ours[0], ours[6]), std::pair(theirs[0], theirs[6]));
  }
}

TEST(Patterns, AFaultGetsItsPlaceAndCause) {
  const std::tuple<json, const char*, const char*> cases[] = {
      {landing_pattern(), R"({"altitudesAreRelative": null})", "'altitudesAreRelative' is missing"},
      {landing_pattern(), R"({"landCoordinate": [47, 8]})", "landCoordinate: expected 3 numbers"},
      {landing_pattern(), R"({"complexItemType": "Spiral"})", "the 'Spiral' stores no waypoints"},
      {structure_scan(), R"({"version": 2})", "older than version 3"},
      {structure_scan(), R"({"Layers": 60000})", "Layers: expected a whole number"},
      {structure_scan(), R"({"polygon": [[0, 0], [0, 0.001], [0, 0.002]]})", "too sharp"},
      {old_survey(), R"({"grid": {"spacing": 0}})", "grid.spacing: expected a number from 0.3"},
      {old_survey(), R"({"hoverAndCapture": true, "cameraTriggerDistance": 1e-9})", "over 65,535"},
      {old_survey(), R"({"polygon": [[0, 0], [0, 5], [5, 5]]})", "over 100 km"}};
  for (const auto& [pattern, changes, message] : cases) {
    const auto plan = plan_of_pattern(pattern, json::parse(changes));
    EXPECT_THAT(plan ? "" : plan.error().message, HasSubstr(message));
  }
}

}  // namespace
}  // namespace mavloom::service
