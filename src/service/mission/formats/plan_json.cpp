#include <algorithm>
#include <map>

#include "autopilot/metadata_json.hpp"
#include "mavloom/base/text.hpp"
#include "service/mission/formats/formats.hpp"
#include "service/mission/formats/plan_patterns.hpp"
#include "service/text_rows.hpp"

namespace mavloom::service {
namespace {

using Json = nlohmann::json;
using msg::MavCmd;
using msg::MavFrame;

// The first version names each parameter, and the second still keeps the position apart.
autopilot::MissionItem read_simple_item(const PlanNode& node) {
  autopilot::MissionItem item{static_cast<MavCmd>(node["command"].whole(65535)),
                              static_cast<MavFrame>(node["frame"].whole(255)),
                              {},
                              node.flag_or("autoContinue", true)};
  const bool has_coordinate = node.has("coordinate");
  if (has_coordinate && !node.has("params")) {
    const double unset = std::nan("");
    item.params = {node.number_or("param1", unset), node.number_or("param2", unset),
                   node.number_or("param3", unset), node.number_or("param4", unset)};
  } else {
    std::ranges::copy(node["params"].numbers(has_coordinate ? 4 : 7, 7), item.params.begin());
  }
  if (has_coordinate) std::ranges::copy(node["coordinate"].numbers(3, 3), item.params.begin() + 4);
  return node.checked(with_unset_restored(item));
}

// The first version lists surveys apart, and each has the number that it takes among the items.
std::vector<PlanNode> listed_items_of(const PlanNode& mission) {
  std::vector<PlanNode> items = mission["items"].elements();
  const std::vector<PlanNode> surveys = mission.elements_of("complexItems");
  if (surveys.empty()) return items;
  items.insert(items.end(), surveys.begin(), surveys.end());
  std::ranges::stable_sort(items, {},
                           [](const PlanNode& item) { return item["id"].whole(INT32_MAX); });
  return items;
}

class MissionJsonReader {
 public:
  // Mission Planner leaves the ids and autoContinue at their zeros, and means neither.
  MissionJsonReader(Plan& plan, bool is_from_mission_planner)
      : plan_(plan), is_from_mission_planner_(is_from_mission_planner) {}

  void read(const PlanNode& mission) {
    read_settings(mission);
    for (const PlanNode& item : listed_items_of(mission)) {
      const std::string pattern =
          item.text_or_empty(item.has("complexItemType") ? "complexItemType" : "type");
      if (item.has("complexItemType") || pattern == "survey") {
        add_pattern(item, pattern);
      } else {
        add_simple(item);
      }
      if (plan_.mission.size() > max_mission_items) item.refuse("there are over 65,535 items");
    }
    numbers_.emplace(0, 0);  // A jump to 0 leads to home.
    for (const auto& [index, jump] : jumps_) {
      double& target = plan_.mission[index].params[0];
      const auto found = std::isnan(target) ? numbers_.end() : numbers_.find(target);
      if (found == numbers_.end()) jump.refuse("DO_JUMP leads to no item");
      target = static_cast<double>(found->second);
    }
  }

 private:
  void read_settings(const PlanNode& mission) {
    for (const char* key : {"MAV_AUTOPILOT", "firmwareType"}) {
      if (mission.has(key)) plan_.firmware_type = mission[key].whole(255);
    }
    if (!is_from_mission_planner_) {
      if (mission.has("vehicleType")) plan_.vehicle_type = mission["vehicleType"].whole(255);
      plan_.cruise_speed = mission.number_or("cruiseSpeed", plan_.cruise_speed);
      plan_.hover_speed = mission.number_or("hoverSpeed", plan_.hover_speed);
    }
    if (!mission.has("plannedHomePosition")) return;
    const PlanNode given = mission["plannedHomePosition"];
    const PlanNode home = given.has("coordinate") ? given["coordinate"] : given;
    if (!std::isnan(home.numbers(2, 3)[0]))
      plan_.home = home.point(MavCmd::nav_waypoint, MavFrame::global);
  }

  void add_simple(const PlanNode& node) {
    autopilot::MissionItem& item = plan_.mission.emplace_back(read_simple_item(node));
    const std::size_t number = plan_.mission.size();
    if (item.command == MavCmd::do_jump) jumps_.emplace_back(number - 1, node);
    const char* id = node.has("doJumpId") ? "doJumpId" : "id";
    if (is_from_mission_planner_) {
      item.autocontinue = true;
      numbers_.emplace(number, number);
    } else if (node.has(id)) {
      numbers_.emplace(node[id].number(), number);
    }
  }

  // Today's surveys and corridor scans store the items that they stand for. The others do not.
  void add_pattern(const PlanNode& node, const std::string& pattern) {
    constexpr const char* stored = "TransectStyleComplexItem";
    if (node.has(stored) && !node[stored].elements_of("Items").empty()) {
      for (const PlanNode& item : node[stored]["Items"].elements()) add_simple(item);
      return;
    }
    const std::size_t before = plan_.mission.size();
    if (pattern == "fwLandingPattern") {
      append_landing_pattern(node, MavCmd::nav_land, plan_);
    } else if (pattern == "vtolLandingPattern") {
      append_landing_pattern(node, MavCmd::nav_vtol_land, plan_);
    } else if (pattern == "StructureScan") {
      append_structure_scan(node, plan_);
    } else if (pattern == "survey" && node.has("grid")) {
      append_survey_grid(node, plan_);
    } else {
      node.refuse(
          fmt::format("the {} stores no waypoints; upload it with the station that made "
                      "it, and download the mission",
                      in_quotes(pattern)));
    }
    for (std::size_t i = before; i < plan_.mission.size(); ++i) node.checked(plan_.mission[i]);
    if (node.has("id")) numbers_.emplace(node["id"].number(), before + 1);
  }

  Plan& plan_;
  bool is_from_mission_planner_;
  std::map<double, std::size_t> numbers_;  // From the file's ids to our numbers.
  std::vector<std::pair<std::size_t, PlanNode>> jumps_;
};

void read_polygon(const std::vector<PlanNode>& corners, bool is_inclusion,
                  autopilot::MissionItems& fence) {
  if (!corners.empty() && corners.size() < 3)
    corners.back().refuse("a polygon needs three corners");
  const MavCmd command = is_inclusion ? MavCmd::nav_fence_polygon_vertex_inclusion
                                      : MavCmd::nav_fence_polygon_vertex_exclusion;
  for (const PlanNode& corner : corners) {
    fence.push_back(corner.point(command, MavFrame::global, static_cast<double>(corners.size())));
  }
}

void read_fence(const PlanNode& node, autopilot::MissionItems& fence) {
  read_polygon(node.elements_of("polygon"), true, fence);  // Version 1 has a single polygon.
  for (const PlanNode& polygon : node.elements_of("polygons")) {
    read_polygon(polygon["polygon"].elements(), polygon.flag_or("inclusion", true), fence);
  }
  for (const PlanNode& circle : node.elements_of("circles")) {
    const MavCmd command = circle.flag_or("inclusion", true) ? MavCmd::nav_fence_circle_inclusion
                                                             : MavCmd::nav_fence_circle_exclusion;
    fence.push_back(circle["circle"]["center"].point(command, MavFrame::global,
                                                     circle["circle"]["radius"].number()));
  }
  if (node.has("breachReturn")) {
    fence.push_back(
        node["breachReturn"].point(MavCmd::nav_fence_return_point, MavFrame::global_relative_alt));
  }
}

void read_rally_points(const PlanNode& node, autopilot::MissionItems& rally) {
  for (const PlanNode& point : node.elements_of("points"))
    rally.push_back(point.point(MavCmd::nav_rally_point, MavFrame::global_relative_alt));
}

// Before the .plan, each list had a file of its own, whose root is what a .plan has as a member.
Plan read_plan_root(const PlanNode& root) {
  const std::string file_type = root.text_or_empty("fileType");
  Plan plan;
  std::vector<MissionType> stated;
  if (file_type != "GeoFence" && file_type != "RallyPoints") {
    if (!file_type.empty() && file_type != "Plan" && file_type != "Mission")
      root.refuse(fmt::format("it is QGroundControl's {} file, not a plan", in_quotes(file_type)));
    MissionJsonReader(plan, root.text_or_empty("groundStation") == "MissionPlanner")
        .read(root.has("items") ? root : root["mission"]);
    stated.push_back(MissionType::mission);
  }
  if (file_type == "GeoFence" || root.has("geoFence")) {
    const PlanNode fence = root.has("geoFence") ? root["geoFence"] : root;
    read_fence(fence, plan.fence);
    if (plan.fence.size() > max_mission_items) fence.refuse("there are over 65,535 items");
    if (!fence.elements_of("parameters").empty())
      plan.notes.push_back(fence["parameters"].note("the fence's parameters are left out"));
    stated.push_back(MissionType::fence);
  }
  if (file_type == "RallyPoints" || root.has("rallyPoints")) {
    read_rally_points(root.has("rallyPoints") ? root["rallyPoints"] : root, plan.rally);
    stated.push_back(MissionType::rally);
  }
  for (const MissionType type : stated) {
    if (plan.list(type).empty()) plan.stated_empty.push_back(type);
  }
  return plan;
}

}  // namespace

Result<Plan> parse_plan_json(std::string_view text, std::string_view name) {
  // The parser's own callback could limit the depth, but makes a long list take quadratic time.
  if (autopilot::is_nested_too_deeply(text))
    return fail(ErrorCode::invalid_data, fmt::format("{}: it is nested more than 64 deep", name));
  try {
    const Json json = Json::parse(text);
    Plan plan = read_plan_root(PlanNode(json, ""));
    for (std::string& note : plan.notes) note = fmt::format("{}: {}", name, note);
    return plan;
  } catch (const Json::exception& error) {
    // The text after the error's id gives the line and the cause.
    const std::string_view what = error.what();
    return fail(ErrorCode::invalid_data,
                fmt::format("{}: {}", name, base::printable(what.substr(what.find(' ') + 1, 300))));
  } catch (const std::runtime_error& error) {
    return fail(ErrorCode::invalid_data, fmt::format("{}: {}", name, error.what()));
  }
}

}  // namespace mavloom::service
