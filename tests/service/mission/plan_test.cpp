#include "mavloom/service/mission/plan.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "mavloom/messages/command_int.hpp"
#include "service/command/coordinates.hpp"
#include "service/mission/wire_item.hpp"
#include "support/files.hpp"

namespace mavloom::service {
namespace {

using testing::HasSubstr;

Result<Plan> corpus_plan(const std::string& name) {
  return read_plan_file(test::shared_path("corpus/missions/" + name));
}

std::string plan_fault(std::string_view text) {
  const auto plan = parse_plan(text, "f");
  return plan ? "" : plan.error().message;
}

TEST(PlanFiles, EveryOneOfTheCorpusIsReadAndWrittenBothWays) {
  SKIP_WITHOUT_SHARED();
  const std::tuple<const char*, std::size_t, std::size_t, std::size_t> files[] = {
      {"mp-crlf.waypoints", 5, 0, 0},       {"mavproxy-quadplane-long.txt", 173, 0, 0},
      {"wpl-fence.txt", 0, 13, 0},          {"legacy-fence.txt", 0, 6, 0},
      {"legacy-rally.txt", 0, 0, 2},        {"qgc-survey.plan", 13, 0, 0},
      {"qgc-rally.plan", 5, 0, 2},          {"qgc-old-coordinate.plan", 5, 0, 0},
      {"qgc-structure-scan.plan", 19, 0, 0}};
  for (const auto& [name, mission, fence, rally] : files) {
    SCOPED_TRACE(name);
    const auto plan = corpus_plan(name);
    ASSERT_TRUE(plan) << plan.error().message;
    EXPECT_EQ(std::tuple(plan->mission.size(), plan->fence.size(), plan->rally.size()),
              std::tuple(mission, fence, rally));
    for (const MissionType type : mission_types) {
      EXPECT_EQ(parse_plan(to_waypoints_text(*plan, type), name).value().list(type),
                plan->list(type));
    }
    const Plan again = parse_plan(to_plan_json(*plan).value(), name).value();
    EXPECT_EQ(again.mission, plan->mission);
    EXPECT_EQ(again.rally, plan->rally);
    EXPECT_EQ(again.fence.size(), fence);
  }
}

TEST(PlanFiles, ValuesKeepTheirPrecision) {
  SKIP_WITHOUT_SHARED();
  EXPECT_THAT(
      to_waypoints_text(*corpus_plan("qgc-rally.plan"), MissionType::mission),
      HasSubstr("\n1\t0\t3\t22\t0\t0\t0\tNaN\t47.397763168426465\t8.545600849401296\t50\t1\n"));
  EXPECT_EQ(corpus_plan("qgc-old-coordinate.plan")->mission[0].params[5], -122.090763);
  EXPECT_EQ(corpus_plan("legacy-fence.txt")->fence[1].params,
            (std::array<double, 7>{5, 0, 0, 0, -27.360502, 151.229477, 0}));
}

TEST(PlanFiles, JumpsFollowTheirItemForEachAutopilot) {
  const Plan plan = parse_plan(R"({"mission": {"items": [
      {"command": 22, "frame": 3, "doJumpId": 7, "params": [0,0,0,0,1,2,3]},
      {"command": 16, "frame": 3, "doJumpId": 4, "params": [0,0,0,0,1,2,3]},
      {"command": 177, "frame": 2, "doJumpId": 9, "params": [4,2,0,0,0,0,0]}]}})",
                               "f")
                        .value();
  for (const HomeItem home : {HomeItem::first, HomeItem::absent}) {
    const autopilot::MissionItems items = items_for_vehicle(plan, MissionType::mission, home);
    EXPECT_EQ(items.at(static_cast<std::size_t>(items.back().params[0])), plan.mission[1]);
    Plan back;
    take_from_vehicle(back, MissionType::mission, items, home);
    EXPECT_EQ(back.mission, plan.mission);
  }
}

TEST(PlanFiles, OnlyAPositionIsScaled) {
  const Plan plan =
      parse_plan("QGC WPL 110\n0 0 3 203 0 0 0 0 1 0 0 1\n1 0 3 16 0 0 0 0 1 0 0 1\n", "f").value();
  const WireItems items = to_wire(plan.mission, MissionType::mission).value();
  EXPECT_EQ(items.at(0).x, 1);  // The camera's shutter, in a file that has no home.
  EXPECT_EQ(items.at(1).x, 10'000'000);
}

TEST(PlanFiles, ActuatorValuesAreScaledOnTheLinkAndNotInFiles) {
  const Plan plan =
      parse_plan("QGC WPL 110\n0 0 2 187 nan nan nan nan 0.4 -0.6 0 1\n", "f").value();
  const WireItems items = to_wire(plan.mission, MissionType::mission).value();
  EXPECT_EQ(std::pair(items.at(0).x, items.at(0).y), std::pair(4'000'000, -6'000'000));
  const Plan back{.mission = from_wire(items)};
  EXPECT_THAT(to_waypoints_text(back, MissionType::mission), HasSubstr("\t0.4\t-0.6\t"));
  EXPECT_EQ(parse_plan(to_plan_json(back).value(), "f").value().mission, plan.mission);

  msg::CommandInt command{.command = msg::MavCmd::do_set_actuator};
  ASSERT_TRUE(put_params(plan.mission[0].params, command));
  EXPECT_EQ(std::pair(command.x, command.y), std::pair(4'000'000, -6'000'000));
  command.command = msg::MavCmd::user_1;
  EXPECT_FALSE(put_params(plan.mission[0].params, command));
}

TEST(PlanFiles, WhatPx4ReportsIsWrittenAsStationsReadIt) {
  const Plan plan = parse_plan(R"({"mission": {"items": [
      {"command": 530, "frame": 2, "params": [0,2,null,null,-2147483648,-2147483648,null]},
      {"command": 16, "frame": 6, "params": [0,0,0,0,1,2,3]},
      {"command": 16, "frame": 11, "params": [0,0,0,0,1,2,3]}]}})",
                               "f")
                        .value();
  const auto items = nlohmann::json::parse(to_plan_json(plan).value())["mission"]["items"];
  EXPECT_TRUE(items[0]["params"][4].is_null());
  EXPECT_EQ(items[1]["frame"], 3);
  EXPECT_EQ(items[2]["frame"], 10);
  EXPECT_EQ(items[2]["AltitudeMode"], 4);
  EXPECT_THAT(to_waypoints_text(plan, MissionType::mission), HasSubstr("\n2\t0\t3\t16\t"));
}

TEST(PlanFiles, ARallyPointAboveTheSeaKeepsItsHeight) {
  const Plan plan{
      .home =
          autopilot::MissionItem{
              msg::MavCmd::nav_waypoint, msg::MavFrame::global, {0, 0, 0, 0, 1, 2, 489}},
      .rally = {{msg::MavCmd::nav_rally_point, msg::MavFrame::global, {0, 0, 0, 0, 1, 2, 519}}}};
  EXPECT_EQ(parse_plan(to_plan_json(plan).value(), "f").value().rally.at(0).params[6], 30);
}

TEST(PlanFiles, OrdinaryVariantsGiveTheSameItems) {
  const autopilot::MissionItems expected = {
      {msg::MavCmd::nav_land, msg::MavFrame::global, {0, 0, 0, 0, -35.25, 149.5, 1.125}}};
  for (const std::string_view text :
       {"\xEF\xBB\xBFQGC WPL 110\r\n0 1 0 16 0 0 0 0 1 2 3 "
        "1\r\n\r\n1\t0\t0\t21\t0\t0\t0\t0\t-35.25\t149.5\t1.125\t1",
        "Field 7, 2024\n\nQGC WPL "
        "110;;;\n0;1;0;16;0;0;0;0;1;2;3;1\n1;0;0;21;0;0;0;0;-35,25;149,5;1,125;1;\n;;;\n",
        "\"QGC WPL 110\"\n# a comment\n1,0,0,21,0,0,0,0,\"-35.25\",149.5,1.125,1\n",
        "QGC WPL 120\n0\t0\t0\t21\t0\t0\t0\t0\t-35,25\t149,5\t1,125\t1\n"}) {
    const auto plan = parse_plan(text, "f");
    ASSERT_TRUE(plan) << plan.error().message;
    EXPECT_EQ(plan->mission, expected) << text;
  }
}

TEST(PlanFiles, TheOlderFilesHaveVariantsToo) {
  for (const char* text :
       {"RALLY 40.5;-105.25;30;0;0;0", "Rally points\nRALLY 40.5,-105.25,30,0,0,0",
        "\"RALLY 40,5\"\t\"-105,25\"\t30\t0\t0\t0"}) {
    EXPECT_EQ(parse_plan(text, "f").value().rally.at(0).params,
              (std::array<double, 7>{0, 0, 0, 0, 40.5, -105.25, 30}))
        << text;
  }
  const Plan plan = parse_plan("Field 7\n1,5\t2,5\n3,5\t4\n5\t6\n7\t8\n3,5\t4\n", "f").value();
  EXPECT_EQ(plan.fence.at(0).params[5], 2.5);
}

TEST(PlanFiles, SkippedAndRepeatedNumbersAreTakenInLineOrder) {
  const std::string start = "QGC WPL 110\n0 1 0 16 0 0 0 0 1 2 3 1\n1 0 3 22 0 0 0 0 0 0 9 1\n";
  const Plan plan =
      parse_plan(
          start + "7 0 3 16 0 0 0 0 1 2 8 1\n3 0 3 177 1 2 0 0 0 0 7 1\n3 0 3 20 0 0 0 0 0 0 6 1",
          "f")
          .value();
  std::vector<double> heights;
  for (const auto& item : plan.mission) heights.push_back(item.params[6]);
  EXPECT_THAT(heights, testing::ElementsAre(9, 8, 7, 6));
  EXPECT_EQ(plan.mission.at(2).params[0], 1);
  EXPECT_THAT(plan.notes, testing::ElementsAre(HasSubstr("line 4 is numbered 7, not 2")));

  EXPECT_THAT(plan_fault(start + "3 0 3 16 0 0 0 0 1 2 8 1\n4 0 3 177 3 2 0 0 0 0 0 1"),
              HasSubstr("line 5: DO_JUMP leads to item 3, but counting gives line 5"));
  EXPECT_THAT(plan_fault(start + "8 0 3 16 0 0 0 0 1 2 8 1\n9 0 3 177 8 2 0 0 0 0 0 1"),
              HasSubstr("line 5: DO_JUMP leads to item 8, but numbers are skipped"));
}

TEST(PlanFiles, TheSharedMisnumberedMissionsAreInLineOrder) {
  SKIP_WITHOUT_SHARED();
  for (const char* name : {"skipped.waypoints", "repeated.waypoints"}) {
    const Plan plan = read_plan_file(test::shared_path("cases/mission-numbering/") + name).value();
    std::vector<int> commands;
    for (const auto& item : plan.mission) commands.push_back(static_cast<int>(item.command));
    EXPECT_THAT(commands, testing::ElementsAre(22, 16, 20)) << name;
    EXPECT_EQ(plan.home->params[6], 400);
  }
}

TEST(PlanFiles, EveryVersionAndStationGivesTheSameItems) {
  const autopilot::MissionItems expected = {
      {msg::MavCmd::nav_waypoint, msg::MavFrame::global_relative_alt, {1, 2, 3, 4, 47.5, 8.5, 30}}};
  const std::string home = R"("plannedHomePosition": [47, 8, 400])";
  const std::string old_home = R"("plannedHomePosition": {"coordinate": [47, 8, 400]})";
  for (const std::string& text : std::vector<std::string>{
           "QGC WPL 100\n0 0 25 0 0 0 0 1 8 47 400 0 1\n1 3 25 3 4 1 2 0 8.5 47.5 30 0 1\n",
           "QGC WPL 110\n0 1 0 16 0 0 0 0 47 8 400\n1 0 3 WAYPOINT 1 2 3 4 47.5 8.5 30\n",
           "QGC WPL 110\n0 1 0 16 0 0 0 0 47 8 400 1 home\n1 0 3 16 1 2 3 4 47.5 8.5 30 1 the barn",
           R"({"MAV_AUTOPILOT": 3, "version": "1.0", "items": [{"type": "missionItem", "id": 1,
               "command": 16, "frame": 3, "param1": 1, "param2": 2, "param3": 3, "param4": 4,
               "coordinate": [47.5, 8.5, 30]}], )" +
               old_home + '}',
           R"({"fileType": "Mission", "version": 2, "items": [{"command": 16, "frame": 3,
               "params": [1, 2, 3, 4], "coordinate": [47.5, 8.5, 30]}], )" +
               home + '}',
           R"({"fileType": null, "geoFence": null, "groundStation": "MissionPlanner", "mission": {
               "items": [{"autoContinue": false, "doJumpId": 0, "type": null, "command": 16,
               "complexItemType": null, "frame": 3, "params": [1, 2, 3, 4, 47.5, 8.5, 30]}], )" +
               home + "}}"}) {
    const auto plan = parse_plan(text, "f");
    ASSERT_TRUE(plan) << plan.error().message;
    EXPECT_EQ(plan->mission, expected) << text;
    EXPECT_EQ(plan->home.value().params, (std::array<double, 7>{0, 0, 0, 0, 47, 8, 400})) << text;
  }
}

TEST(PlanFiles, MissionPlannersJumpsCountItems) {
  const auto plan = parse_plan(R"({"groundStation": "MissionPlanner", "mission": {"items": [
      {"command": 22, "frame": 3, "doJumpId": 0, "params": [0,0,0,0,1,2,3]},
      {"command": 16, "frame": 3, "doJumpId": 0, "params": [0,0,0,0,1,2,3]},
      {"command": 177, "frame": 3, "doJumpId": 0, "params": [2,5,0,0,0,0,0]}]}})",
                               "f");
  EXPECT_EQ(plan.value().mission.at(2).params[0], 2);
}

TEST(PlanFiles, AnOldFenceOrRallyFileSaysNothingOfTheMission) {
  const Plan fence = parse_plan(R"({"fileType": "GeoFence", "version": 1, "breachReturn": [2, 3],
      "polygon": [[1, 2], [3, 2], [3, 5]], "parameters": [{"name": "FENCE_ACTION"}]})",
                                "f")
                         .value();
  ASSERT_EQ(fence.fence.size(), 4);
  EXPECT_EQ(fence.fence[2].params, (std::array<double, 7>{3, 0, 0, 0, 3, 5, 0}));
  EXPECT_EQ(fence.fence[3].command, msg::MavCmd::nav_fence_return_point);
  EXPECT_THAT(fence.notes, testing::ElementsAre(HasSubstr("parameters are left out")));
  const Plan rally =
      parse_plan(R"({"fileType": "RallyPoints", "points": [[1, 2, 30]]})", "f").value();
  EXPECT_EQ(rally.rally.at(0).params[6], 30);
  EXPECT_TRUE(fence.stated_empty.empty() && rally.stated_empty.empty());
}

TEST(PlanFiles, ArduPilotsPackedListIsRead) {
  const autopilot::MissionItems items = {
      {msg::MavCmd::nav_waypoint, msg::MavFrame::global, {0, 0, 0, 0, 47, 8, 400}},
      {msg::MavCmd::nav_land, msg::MavFrame::global_relative_alt, {0, 0, 0, 1, -35.25, 149.5, 2}}};
  std::string bytes("\x3D\x76\0\0\0\0\0\0\x02\0", 10);
  const WireItems sent = to_wire(items, MissionType::mission).value();
  for (const msg::MissionItemInt& item : sent) {
    std::array<std::uint8_t, 38> payload{};
    item.encode(payload.data());
    bytes.append(payload.begin(), payload.end());
  }
  const Plan plan = parse_plan(bytes, "f").value();
  EXPECT_EQ(plan.home, items[0]);
  EXPECT_THAT(plan.mission, testing::ElementsAre(items[1]));
  EXPECT_THAT(plan_fault(bytes.substr(0, 48)), HasSubstr("not one whole list"));
}

TEST(PlanFiles, AnotherFormatIsNamed) {
  const std::pair<std::string, const char*> cases[] = {
      {std::string("\0\0\x27\x0A\0\0\0\0", 8), "it is a shapefile"},
      {"<?xml version=\"1.0\"?>\n<gpx><rte/></gpx>", "it is a GPX file"},
      {"<mission><missionitem no=\"1\"/></mission>", "it is an INAV or MultiWii mission"},
      {R"({"type": "Polygon", "coordinates": [[[8, 47]]]})", "it is a GeoJSON file"},
      {"latitude,longitude,altitude(m)\n47,8,30\n", "it is a Litchi CSV file"},
      {"RTL_ALT,1500\nWPNAV_SPEED,500\n", "it is a parameter file"},
      {"1,47.5,8.5,30,5\n2,47.6,8.5,30,5\n", "it is a table of 5 columns"},
      {"47.5,8.5,30\n47.6,8.5,30\n47.6,8.6,30\n", "it is a table of 3 columns"},
      {"field\n1\n 8.5 47.5\n 8.6 47.5\n 8.6 47.6\nEND\nEND\n", "it is an OpenStreetMap polygon"},
      {"<g:LinearRing xmlns:g='http://www.opengis.net/gml'>"
       "<g:coordinates>47,8 48,8 48,9</g:coordinates></g:LinearRing>",
       "it is a GML file"},
      {R"({"fileType": "CameraData"})", "it is QGroundControl's 'CameraData' file"},
      {"QGC WPL PB 110\nwaypoint {\n}\n", "is a mission as protobuf text"}};
  for (const auto& [text, message] : cases) EXPECT_THAT(plan_fault(text), HasSubstr(message));
}

TEST(PlanFiles, AFaultGetsItsPlaceAndCause) {
  const std::string start = "QGC WPL 110\n0 1 0 16 0 0 0 0 1 2 3 1\n";
  const std::pair<std::string, const char*> cases[] = {
      {start + "1 0 3 16 0 0 0 0 1 2", "line 3: expected 12 columns, not 10"},
      {start + "1 0 3 16 0 0 0 0 1 east 3 1", "line 3: 'east' in column 10 is not a number"},
      {start + "1 0 3 16 0 0 0 0 1 2 3", "line 3: expected 12 columns, not 11"},
      {start + "1 0 3 16 0 0 0 0 149 -35 3 1", "line 3: the latitude 149 is beyond 90"},
      {start + "1 0 3 177 5 0 0 0 0 0 0 1", "line 3: DO_JUMP leads to no item"},
      {"0 1 0 16 0 0 0 0 1 2 3 1", "line 1: the line 'QGC WPL 110' is missing"},
      {"1 2\n3 4\n5 6\n7 8\n9 9",
       "line 5: the last point repeats neither the first nor the second"},
      {"1 2\n3 4\n5 6\n#N/A 1\n7 8\n3 4", "line 4: '#N/A' is a spreadsheet's error"},
      {"n/a 2.5\n3 4\n5 6\n7 8\n3 4", "line 1: 'n/a' in column 1 is not a number"},
      {"Lon,Lat\n8,47\n9,47\n9,48\n8,47", "line 1: the longitude comes first"},
      {"My field\n<kml></kml>", "text stands before the KML's first tag"},
      {"nan 2.5\n3 4\n5 6\n7 8\n3 4", "line 1: the position is missing"},
      {"RALY 1 2 3 0 0 0\nRALLY 1 2 3 0 0 0", "line 1: expected RALLY, not 'RALY'"},
      {"RALLY nan 2 3 0 0 0", "line 1: the position is missing"},
      {"RTL_ALT,5", "is not a mission"},
      {"", "is not a mission"},
      {"{\n\"mission\": {,}", "line 2"},
      {R"({"mission": {"items": [{"command": 16, "frame": 3, "params": [1]}]}})",
       "mission.items[0].params: expected 7 numbers"},
      {R"({"mission": {"items": [{"command": "16"}]}})",
       "mission.items[0].command: expected a number"},
      {"{\"mission\":" + std::string(100000, '['), "nested more than 64 deep"}};
  for (const auto& [text, message] : cases) EXPECT_THAT(plan_fault(text), HasSubstr(message));
}

TEST(PlanFiles, WhatAPlanCannotHoldIsRefusedByName) {
  const autopilot::MissionItem above_sea{msg::MavCmd::nav_rally_point, msg::MavFrame::global};
  EXPECT_THAT(to_plan_json({.rally = {above_sea}}).error().message,
              HasSubstr("rally item 0, NAV_RALLY_POINT"));
  const autopilot::MissionItem corner{
      msg::MavCmd::nav_fence_polygon_vertex_inclusion, msg::MavFrame::global, {4}};
  EXPECT_THAT(to_plan_json({.fence = {corner, corner, corner}}).error().message,
              HasSubstr("lacks corners"));
}

}  // namespace
}  // namespace mavloom::service
