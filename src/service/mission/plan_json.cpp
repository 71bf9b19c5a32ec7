#include <fmt/core.h>

#include <cmath>
#include <map>
#include <nlohmann/json.hpp>
#include <stdexcept>

#include "service/command/coordinates.hpp"
#include "service/mission/formats.hpp"
#include "service/mission/wire_item.hpp"
#include "service/text_rows.hpp"

namespace mavloom::service {
namespace {

using Json = nlohmann::json;
using msg::MavCmd;
using msg::MavFrame;

// This is a JSON value with its path, for messages. A value of the wrong kind throws, and
// `parse_plan_json` catches that.
class PlanNode {
 public:
  PlanNode(const Json& json, std::string path) : json_(&json), path_(std::move(path)) {}

  [[noreturn]] void refuse(std::string_view cause) const {
    throw std::runtime_error(fmt::format("{}: {}", path_.empty() ? "the plan" : path_, cause));
  }

  bool has(const char* key) const { return json_->contains(key) && !json_->at(key).is_null(); }

  PlanNode operator[](const char* key) const {
    if (!has(key)) refuse(fmt::format("'{}' is missing", key));
    return {json_->at(key), path_.empty() ? key : path_ + '.' + key};
  }

  std::vector<PlanNode> elements() const {
    if (!json_->is_array()) refuse("expected a list");
    if (json_->size() > max_mission_items) refuse("there are over 65,535 items");
    std::vector<PlanNode> nodes;
    for (const Json& element : *json_)
      nodes.emplace_back(element, fmt::format("{}[{}]", path_, nodes.size()));
    return nodes;
  }
  std::vector<PlanNode> elements_of(const char* key) const {
    return has(key) ? (*this)[key].elements() : std::vector<PlanNode>();
  }

  double number() const {
    if (!json_->is_number() && !json_->is_null()) refuse("expected a number");
    return json_->is_null() ? std::nan("") : json_->get<double>();
  }
  double number_or(const char* key, double fallback) const {
    return has(key) ? (*this)[key].number() : fallback;
  }

  int whole(int max) const {
    const double value = number();
    if (!(value >= 0 && value <= max) || value != std::trunc(value)) {
      refuse(fmt::format("expected a whole number from 0 to {}", max));
    }
    return static_cast<int>(value);
  }

  std::vector<double> numbers(std::size_t least, std::size_t most) const {
    std::vector<double> values;
    for (const PlanNode& element : elements()) values.push_back(element.number());
    if (values.size() < least || values.size() > most)
      refuse(fmt::format("expected {} numbers", most));
    values.resize(most);
    return values;
  }

  bool is_set(const char* key) const {
    if (has(key) && !json_->at(key).is_boolean()) (*this)[key].refuse("expected true or false");
    return !has(key) || json_->at(key).get<bool>();
  }

  std::string text() const {
    if (!json_->is_string()) refuse("expected text");
    return json_->get<std::string>();
  }

  autopilot::MissionItem checked(const autopilot::MissionItem& item) const {
    if (const Result<> fits = check_item(item); !fits) refuse(fits.error().message);
    return item;
  }

  autopilot::MissionItem point(MavCmd command, MavFrame frame, double param1 = 0) const {
    const std::vector<double> at = numbers(2, 3);
    if (std::isnan(at[0]) || std::isnan(at[1])) refuse("expected a latitude and a longitude");
    return checked({command, frame, {param1, 0, 0, 0, at[0], at[1], at[2]}});
  }

 private:
  const Json* json_;
  std::string path_;
};

autopilot::MissionItem read_simple_item(const PlanNode& node) {
  autopilot::MissionItem item{static_cast<MavCmd>(node["command"].whole(65535)),
                              static_cast<MavFrame>(node["frame"].whole(255)),
                              {},
                              node.is_set("autoContinue")};
  const bool has_coordinate = node.has("coordinate");
  std::ranges::copy(node["params"].numbers(has_coordinate ? 4 : 7, 7), item.params.begin());
  if (has_coordinate) std::ranges::copy(node["coordinate"].numbers(3, 3), item.params.begin() + 4);
  return node.checked(with_unset_restored(item));
}

// A survey and a corridor scan store the items that they stand for. The other patterns do not.
std::vector<PlanNode> simple_items_of(const PlanNode& node) {
  if (!node.has("complexItemType")) return {node};
  constexpr const char* generated = "TransectStyleComplexItem";
  if (node.has(generated) && !node[generated].elements_of("Items").empty())
    return node[generated]["Items"].elements();
  node.refuse(
      fmt::format("the {} stores no waypoints; upload it with QGroundControl, which makes them, "
                  "and download the mission",
                  in_quotes(node["complexItemType"].text())));
}

void read_mission(const PlanNode& node, Plan& plan) {
  if (node.has("firmwareType")) plan.firmware_type = node["firmwareType"].whole(255);
  if (node.has("vehicleType")) plan.vehicle_type = node["vehicleType"].whole(255);
  plan.cruise_speed = node.number_or("cruiseSpeed", plan.cruise_speed);
  plan.hover_speed = node.number_or("hoverSpeed", plan.hover_speed);
  if (node.has("plannedHomePosition")) {
    const PlanNode home = node["plannedHomePosition"];
    if (!std::isnan(home.numbers(2, 3)[0]))
      plan.home = home.point(MavCmd::nav_waypoint, MavFrame::global);
  }

  std::map<int, std::size_t> numbers;
  std::vector<std::pair<std::size_t, PlanNode>> jumps;
  for (const PlanNode& listed : node["items"].elements()) {
    for (const PlanNode& item : simple_items_of(listed)) {
      plan.mission.push_back(read_simple_item(item));
      if (item.has("doJumpId"))
        numbers.emplace(item["doJumpId"].whole(INT32_MAX), plan.mission.size());
      if (plan.mission.back().command == MavCmd::do_jump)
        jumps.emplace_back(plan.mission.size() - 1, item);
    }
  }
  numbers.emplace(0, 0);  // A jump to 0 leads to home.
  for (const auto& [index, jump] : jumps) {
    const auto target = numbers.find(jump["params"].elements()[0].whole(INT32_MAX));
    if (target == numbers.end()) jump.refuse("DO_JUMP leads to no item");
    plan.mission[index].params[0] = static_cast<double>(target->second);
  }
}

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
    read_polygon(polygon["polygon"].elements(), polygon.is_set("inclusion"), fence);
  }
  for (const PlanNode& circle : node.elements_of("circles")) {
    const MavCmd command = circle.is_set("inclusion") ? MavCmd::nav_fence_circle_inclusion
                                                      : MavCmd::nav_fence_circle_exclusion;
    fence.push_back(circle["circle"]["center"].point(command, MavFrame::global,
                                                     circle["circle"]["radius"].number()));
  }
  if (node.has("breachReturn")) {
    fence.push_back(
        node["breachReturn"].point(MavCmd::nav_fence_return_point, MavFrame::global_relative_alt));
  }
}

}  // namespace

Result<Plan> parse_plan_json(std::string_view text, std::string_view name) {
  constexpr int max_depth = 64;
  try {
    const auto limit_depth = [](int depth, Json::parse_event_t /*event*/, Json& /*value*/) {
      if (depth > max_depth) throw std::runtime_error("it is nested more than 64 deep");
      return true;
    };
    const Json json = Json::parse(text, limit_depth);
    const PlanNode root(json, "");
    Plan plan;
    read_mission(root.has("items") ? root : root["mission"], plan);
    if (root.has("geoFence")) read_fence(root["geoFence"], plan.fence);
    if (root.has("rallyPoints")) {
      for (const PlanNode& point : root["rallyPoints"].elements_of("points")) {
        plan.rally.push_back(point.point(MavCmd::nav_rally_point, MavFrame::global_relative_alt));
      }
    }
    for (const auto& [type, is_stated] : {std::pair(MissionType::mission, true),
                                          std::pair(MissionType::fence, root.has("geoFence")),
                                          std::pair(MissionType::rally, root.has("rallyPoints"))}) {
      if (is_stated && plan.list(type).empty()) plan.stated_empty.push_back(type);
    }
    return plan;
  } catch (const Json::exception& error) {
    // The text after the error's id gives the line and the cause.
    const std::string_view what = error.what();
    return fail(ErrorCode::invalid_data,
                fmt::format("{}: {}", name, what.substr(what.find(' ') + 1, 300)));
  } catch (const std::runtime_error& error) {
    return fail(ErrorCode::invalid_data, fmt::format("{}: {}", name, error.what()));
  }
}

}  // namespace mavloom::service
