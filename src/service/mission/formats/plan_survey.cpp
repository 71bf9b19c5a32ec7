#include <algorithm>
#include <numbers>

#include "service/mission/formats/plan_area.hpp"
#include "service/mission/formats/plan_patterns.hpp"

namespace mavloom::service {
namespace {

constexpr double max_survey_length_m = 100'000;

struct SurveyLine {
  EastNorth entry;
  EastNorth exit;
};

using SurveyLines = std::vector<SurveyLine>;

// The line at `x` across turned corners, from the polygon's lowest point on it to its highest.
std::optional<SurveyLine> line_across(const std::vector<EastNorth>& corners, double x) {
  std::vector<std::pair<double, std::size_t>> crossings;
  for (std::size_t i = 0; i < corners.size(); ++i) {
    const EastNorth from = corners[i];
    const EastNorth edge = corners[(i + 1) % corners.size()] - from;
    if (edge.real() == 0) continue;
    const double share = (x - from.real()) / edge.real();
    if (share >= 0 && share <= 1) crossings.emplace_back(from.imag() + share * edge.imag(), i);
  }
  if (crossings.empty()) return std::nullopt;
  const auto [low, high] = std::ranges::minmax(crossings);
  if (low.first == high.first) return std::nullopt;
  // It starts on the edge that comes first in the polygon.
  const SurveyLine line{{x, low.first}, {x, high.first}};
  return low.second < high.second ? line : SurveyLine{line.exit, line.entry};
}

void turn_each_round(SurveyLines& lines) {
  for (SurveyLine& line : lines) std::swap(line.entry, line.exit);
}

// Parallel lines over the polygon, all in the direction of the first.
SurveyLines lines_over(std::vector<EastNorth> corners, double angle_deg, double spacing_m,
                       const PlanNode& grid) {
  const auto east = [](EastNorth at) { return at.real(); };
  const auto north = [](EastNorth at) { return at.imag(); };
  const auto [west_end, east_end] = std::ranges::minmax(corners, {}, east);
  const auto [south_end, north_end] = std::ranges::minmax(corners, {}, north);
  const EastNorth least(west_end.real(), south_end.imag());
  const EastNorth size = EastNorth(east_end.real(), north_end.imag()) - least;
  const EastNorth centre = least + size / 2.0;
  const EastNorth turn = std::polar(1.0, angle_deg * std::numbers::pi / 180);
  for (EastNorth& corner : corners) corner = (corner - centre) * turn;

  // QGroundControl counts its lines from this far beside the centre, which fixes where they lie.
  const double start = -(std::max(size.real(), size.imag()) / 2 + 1000);
  const auto [left, right] = std::ranges::minmax(corners, {}, east);
  if ((right.real() - left.real()) / spacing_m > max_mission_items)
    grid.refuse("there are over 65,535 items");
  SurveyLines lines;
  const auto first = static_cast<int>(std::max(0.0, (left.real() - start) / spacing_m));
  for (int i = first; start + i * spacing_m <= right.real(); ++i) {
    if (const auto line = line_across(corners, start + i * spacing_m)) lines.push_back(*line);
  }
  if (lines.size() < 2) {
    const auto middle = line_across(corners, 0);
    if (!middle) grid.refuse("no line crosses the polygon");
    lines = {*middle};
  }
  const bool is_upward = lines[0].entry.imag() < lines[0].exit.imag();
  for (SurveyLine& line : lines) {
    if ((line.entry.imag() < line.exit.imag()) != is_upward) std::swap(line.entry, line.exit);
    line = {line.entry / turn + centre, line.exit / turn + centre};
  }
  return lines;
}

// A second pass starts near where the first one ended.
void start_near(EastNorth place, SurveyLines& lines) {
  const double first_entry = std::abs(lines.front().entry - place);
  const double first_exit = std::abs(lines.front().exit - place);
  if (std::abs(lines.back().entry - place) < std::min(first_entry, first_exit)) {
    std::ranges::reverse(lines);
  } else if (first_exit < first_entry) {
    turn_each_round(lines);
  }
}

class SurveyFlight {
 public:
  SurveyFlight(const PlanNode& node, Plan& plan)
      : node_(node), area_(node["polygon"]), items_(plan.mission) {
    const PlanNode grid = node["grid"];
    if (!grid.flag_or("relativeAltitude", true)) frame_ = msg::MavFrame::global;
    height_ = grid["altitude"].number_between(-max_survey_length_m, max_survey_length_m);
    if (grid.has("turnAroundDistance"))
      turnaround_m_ = grid["turnAroundDistance"].number_between(0, max_survey_length_m);
    if (node.flag_or("cameraTrigger", true) && node.has("cameraTriggerDistance"))
      trigger_m_ = node["cameraTriggerDistance"].number_between(0, max_survey_length_m);
    hovers_ = trigger_m_ > 0 && node.flag_or("hoverAndCapture", false);
    triggers_ = trigger_m_ > 0 && !hovers_;
    triggers_in_turns_ = triggers_ && node.flag_or("cameraTriggerInTurnaround", true);
  }

  void fly() {
    const PlanNode grid = node_["grid"];
    double angle = grid["angle"].number_between(-360, 360);
    if (std::abs(angle) > 90) angle -= std::copysign(180, angle);
    constexpr double least_spacing_m = 0.3;
    const double spacing = grid["spacing"].number_between(least_spacing_m, max_survey_length_m);
    const int entry_corner = grid.has("entryLocation") ? grid["entryLocation"].whole(3) : 1;
    const int passes = node_.flag_or("refly90Degrees", false) ? 2 : 1;
    for (int pass = 0; pass < passes; ++pass) {
      SurveyLines lines = lines_over(area_.corners(), angle + 90 * pass, spacing, grid);
      if (entry_corner >= 2) turn_each_round(lines);
      if (entry_corner % 2 == 1) std::ranges::reverse(lines);
      if (pass > 0) start_near(last_place_, lines);
      for (std::size_t i = 0; i < lines.size(); ++i) {
        if (i % 2 == 1) std::swap(lines[i].entry, lines[i].exit);
        fly_line(lines[i], pass == 0 && i == 0);
      }
    }
    if (triggers_in_turns_) items_.push_back(camera_trigger_item(0, true));
  }

 private:
  void fly_line(const SurveyLine& line, bool is_first) {
    const double length = std::abs(line.exit - line.entry);
    if (length == 0) return;
    const EastNorth along = (line.exit - line.entry) / length;
    if (turnaround_m_ > 0) {
      fly_to(line.entry - along * turnaround_m_);
      if (is_first && triggers_in_turns_) items_.push_back(camera_trigger_item(trigger_m_, true));
    }
    if (hovers_) {
      for (int i = 0; i * trigger_m_ < length; ++i) hover_at(line.entry + along * (i * trigger_m_));
      hover_at(line.exit);
    } else {
      fly_to(line.entry);
      if (triggers_) items_.push_back(camera_trigger_item(trigger_m_, true));
      fly_to(line.exit);
      if (triggers_ && !triggers_in_turns_) items_.push_back(camera_trigger_item(0, true));
    }
    if (turnaround_m_ > 0) fly_to(line.exit + along * turnaround_m_);
  }

  void fly_to(EastNorth place) {
    if (items_.size() >= max_mission_items) node_.refuse("there are over 65,535 items");
    items_.push_back(area_.waypoint(place, frame_, height_));
    last_place_ = place;
  }

  void hover_at(EastNorth place) {
    constexpr double hover_s = 4;
    const double unset = std::nan("");
    fly_to(place);
    items_.back().params[0] = hover_s;
    items_.push_back({msg::MavCmd::image_start_capture,
                      msg::MavFrame::mission,
                      {0, 0, 1, 0, unset, unset, unset}});
  }

  const PlanNode& node_;
  PlanArea area_;
  autopilot::MissionItems& items_;
  msg::MavFrame frame_ = msg::MavFrame::global_relative_alt;
  double height_ = 0;
  double turnaround_m_ = 0;
  double trigger_m_ = 0;
  bool hovers_ = false;
  bool triggers_ = false;
  bool triggers_in_turns_ = false;
  EastNorth last_place_;
};

}  // namespace

void append_survey_grid(const PlanNode& node, Plan& plan) {
  SurveyFlight(node, plan).fly();
  plan.notes.push_back(node.note(
      "this old survey stores no waypoints, so they are laid out as QGroundControl does today"));
}

}  // namespace mavloom::service
