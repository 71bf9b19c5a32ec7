#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <pugixml.hpp>

#include "mavloom/base/text.hpp"
#include "service/mission/formats/formats.hpp"
#include "service/text_rows.hpp"

namespace mavloom::service {
namespace {

constexpr int max_kml_depth = 64;
constexpr std::size_t max_listed_shapes = 10;

struct KmlShape {
  pugi::xml_node node;
  std::string_view name;  // That of its placemark.
  bool is_polygon = false;
};

struct KmlPoint {
  autopilot::Coordinates place;
  double height = 0;
};

// Some programs write each element with a prefix, as in <kml:Polygon>.
std::string_view kml_name_of(pugi::xml_node node) {
  const std::string_view name = node.name();
  return name.substr(name.find(':') + 1);
}

pugi::xml_node kml_child(pugi::xml_node parent, std::string_view name) {
  return parent.find_child([&](pugi::xml_node child) { return kml_name_of(child) == name; });
}

Result<> find_kml_shapes(pugi::xml_node parent, std::string_view placemark, int depth,
                         std::vector<KmlShape>& shapes) {
  if (depth > max_kml_depth)
    return fail(ErrorCode::limit_exceeded, "it is nested more than 64 deep");
  for (const pugi::xml_node node : parent.children()) {
    const std::string_view kind = kml_name_of(node);
    if (kind == "Polygon" || kind == "LinearRing" || kind == "LineString") {
      shapes.push_back({node, placemark, kind != "LineString"});
      continue;
    }
    const std::string_view name =
        kind == "Placemark" ? base::trim(kml_child(node, "name").text().get()) : placemark;
    if (Result<> found = find_kml_shapes(node, name, depth + 1, shapes); !found) return found;
  }
  return {};
}

Result<KmlPoint> read_kml_point(std::string_view tuple) {
  std::vector<double> numbers;
  for (const std::string_view part : base::split(tuple, ','))
    numbers.push_back(base::parse_number(part).value_or(std::nan("")));
  if (numbers.size() == 2) numbers.push_back(0);
  constexpr double max_height_m = 1e6;
  if (numbers.size() != 3 || !(std::abs(numbers[0]) <= 180 && std::abs(numbers[1]) <= 90 &&
                               std::abs(numbers[2]) <= max_height_m)) {
    return fail(ErrorCode::invalid_data,
                in_quotes(tuple) + " is not a longitude, a latitude and a height");
  }
  return KmlPoint{{numbers[1], numbers[0]}, numbers[2]};
}

// Blanks separate the points, but Google Earth also takes them beside a comma.
Result<std::vector<KmlPoint>> read_kml_points(pugi::xml_node line) {
  std::string text;
  for (const pugi::xml_node part : kml_child(line, "coordinates").children()) {
    for (const char c : std::string_view(part.value())) {
      const bool is_blank = c == ' ' || c == '\t' || c == '\n' || c == '\r';
      if (is_blank && (text.empty() || text.back() == ' ' || text.back() == ',')) continue;
      if (c == ',' && text.ends_with(' ')) text.pop_back();
      text += is_blank ? ' ' : c;
    }
  }
  if (text.empty()) return fail(ErrorCode::invalid_data, "it has no coordinates");
  std::vector<KmlPoint> points;
  for (std::size_t start = 0, end = 0; start < text.size(); start = end + 1) {
    end = std::min(text.find(' ', start), text.size());
    const Result<KmlPoint> point =
        read_kml_point(std::string_view(text).substr(start, end - start));
    if (!point) return fail(point.error());
    if (points.size() > max_mission_items)
      return fail(ErrorCode::limit_exceeded, "there are over 65,535 items");
    points.push_back(*point);
  }
  return points;
}

Result<> add_kml_ring(pugi::xml_node ring, bool is_inclusion, Plan& plan) {
  return read_kml_points(ring).and_then([&](const std::vector<KmlPoint>& points) {
    std::vector<autopilot::Coordinates> corners;
    corners.reserve(points.size());
    for (const KmlPoint& point : points) corners.push_back(point.place);
    return append_polygon(std::move(corners), is_inclusion, plan.fence);
  });
}

// The result is what a person should be told, if anything.
Result<std::string> add_kml_polygon(pugi::xml_node polygon, bool is_inclusion, Plan& plan) {
  const pugi::xml_node outline =
      kml_name_of(polygon) == "LinearRing"
          ? polygon
          : kml_child(kml_child(polygon, "outerBoundaryIs"), "LinearRing");
  if (const Result<> added = add_kml_ring(outline, is_inclusion, plan); !added)
    return fail(added.error());
  std::string remark;
  for (const pugi::xml_node boundary : polygon.children()) {
    if (kml_name_of(boundary) != "innerBoundaryIs") continue;
    if (!is_inclusion) return "its holes are excluded too, as a fence cannot open them";
    remark = "its holes become places to stay out of";
    for (const pugi::xml_node ring : boundary.children()) {
      if (const Result<> added = add_kml_ring(ring, false, plan); !added)
        return fail(added.error().within("a hole"));
    }
  }
  return remark;
}

Result<std::string> add_kml_path(pugi::xml_node path, std::optional<double> height, Plan& plan) {
  const auto points = read_kml_points(path);
  if (!points) return fail(points.error());
  if (plan.mission.size() + points->size() > max_mission_items)
    return fail(ErrorCode::limit_exceeded, "there are over 65,535 items");
  const std::string_view mode = base::trim(kml_child(path, "altitudeMode").text().get());
  const bool has_heights =
      (mode == "absolute" || mode == "relativeToGround") &&
      std::ranges::any_of(*points, [](const KmlPoint& point) { return point.height != 0; });
  if (!height && !has_heights) {
    return fail(ErrorCode::invalid_data,
                "it lies on the ground; --height gives it metres above home to fly at");
  }
  auto frame = mode == "absolute" ? msg::MavFrame::global : msg::MavFrame::global_terrain_alt;
  if (height) frame = msg::MavFrame::global_relative_alt;
  for (const auto& [place, own_height] : *points) {
    plan.mission.push_back(
        {msg::MavCmd::nav_waypoint,
         frame,
         {0, 0, 0, 0, place.latitude, place.longitude, height.value_or(own_height)}});
  }
  if (height) return "";
  return fmt::format("its heights are above {}, as the file says, and not above home",
                     mode == "absolute" ? "sea level" : "the terrain");
}

std::string shape_in_words(const std::vector<KmlShape>& shapes, std::size_t index) {
  const KmlShape& shape = shapes[index];
  return fmt::format("{} {}{}", shape.is_polygon ? "polygon" : "path", index + 1,
                     shape.name.empty() ? "" : ' ' + in_quotes(shape.name));
}

std::string shapes_in_words(const std::vector<KmlShape>& shapes) {
  std::string words;
  for (std::size_t i = 0; i < std::min(shapes.size(), max_listed_shapes); ++i)
    words += (i == 0 ? "" : ", ") + shape_in_words(shapes, i);
  if (shapes.size() > max_listed_shapes)
    words += fmt::format(" and {} more", shapes.size() - max_listed_shapes);
  return words;
}

// Several polygons may be fields to choose from, or zones to avoid, and a vehicle may have to be
// inside all of them at once. So they are never combined unasked.
Result<std::vector<std::size_t>> choose_shapes(const std::vector<KmlShape>& shapes,
                                               const DrawingOptions& drawing) {
  if (shapes.empty()) return fail(ErrorCode::invalid_data, "the KML has no polygon and no path");
  const auto matching = [&](auto is_wanted) {
    std::vector<std::size_t> found;
    for (std::size_t i = 0; i < shapes.size(); ++i) {
      if (is_wanted(i)) found.push_back(i);
    }
    return found;
  };
  const std::string& wanted = drawing.shape;
  if (wanted.empty()) {
    const bool wants_polygon =
        !drawing.height && std::ranges::any_of(shapes, &KmlShape::is_polygon);
    auto chosen = matching([&](std::size_t i) { return shapes[i].is_polygon == wants_polygon; });
    if (chosen.size() == 1 || shapes.size() == 1)
      return chosen.empty() ? std::vector<std::size_t>{0} : chosen;
    return fail(ErrorCode::invalid_data,
                fmt::format("it has {}; choose with --shape and a name, a number or 'all'",
                            shapes_in_words(shapes)));
  }
  auto chosen =
      matching([&](std::size_t i) { return wanted == "all" || wanted == std::to_string(i + 1); });
  if (chosen.empty()) chosen = matching([&](std::size_t i) { return shapes[i].name == wanted; });
  if (!chosen.empty()) return chosen;
  return fail(ErrorCode::not_found, fmt::format("it has no shape {}, but {}", in_quotes(wanted),
                                                shapes_in_words(shapes)));
}

Result<Plan> read_kml_shapes(const std::vector<KmlShape>& shapes, const DrawingOptions& drawing) {
  const auto chosen = choose_shapes(shapes, drawing);
  if (!chosen) return fail(chosen.error());
  Plan plan;
  for (const std::size_t i : *chosen) {
    const auto remark = shapes[i].is_polygon
                            ? add_kml_polygon(shapes[i].node, !drawing.is_exclusion, plan)
                            : add_kml_path(shapes[i].node, drawing.height, plan);
    if (!remark) return fail(remark.error().within(shape_in_words(shapes, i)));
    if (!remark->empty()) plan.notes.push_back(shape_in_words(shapes, i) + ": " + *remark);
  }
  if (drawing.is_exclusion && plan.fence.empty())
    return fail(ErrorCode::invalid_argument, "--exclusion is for a polygon, and this is a path");
  if (drawing.height && plan.mission.empty())
    return fail(ErrorCode::invalid_argument, "--height is for a path, and this is a polygon");
  if (drawing.shape.empty() && shapes.size() > 1) {
    plan.notes.push_back(fmt::format("only {} is read; --shape chooses among {}",
                                     shape_in_words(shapes, chosen->front()),
                                     shapes_in_words(shapes)));
  }
  return plan;
}

}  // namespace

Result<Plan> parse_kml(std::string_view text, std::string_view name,
                       const DrawingOptions& drawing) {
  pugi::xml_document document;
  const auto parsed =
      document.load_buffer(text.data(), text.size(), pugi::parse_default, pugi::encoding_utf8);
  if (!parsed) {
    const auto breaks = std::ranges::count(text.substr(0, parsed.offset), '\n');
    return fail_at(name, breaks + 1, "malformed XML: " + base::to_lower(parsed.description()));
  }
  std::vector<KmlShape> shapes;
  Result<Plan> plan = find_kml_shapes(document, "", 0, shapes).and_then([&] {
    return read_kml_shapes(shapes, drawing);
  });
  if (!plan) return fail(plan.error().within(name));
  for (std::string& note : plan->notes) note = fmt::format("{}: {}", name, note);
  return plan;
}

}  // namespace mavloom::service
