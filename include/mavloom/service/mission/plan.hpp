#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "mavloom/base/result.hpp"
#include "mavloom/service/mission/item.hpp"

namespace mavloom::service {

/// What a mission file holds, whichever autopilot it is for.
struct Plan {
  std::optional<autopilot::MissionItem> home;
  /// The items, without home. A DO_JUMP's target counts these from 1.
  autopilot::MissionItems mission;
  autopilot::MissionItems fence;
  autopilot::MissionItems rally;

  /// These four are QGroundControl's settings, which no vehicle is sent.
  int firmware_type = 0;     ///< A MAV_AUTOPILOT.
  int vehicle_type = 2;      ///< A MAV_TYPE.
  double cruise_speed = 15;  ///< In m/s, as is the next.
  double hover_speed = 5;

  /// What was skipped in reading the plan, worded for a person.
  std::vector<std::string> notes;

  /// The lists that the file says are empty, as a .plan does. Of any other empty list it says
  /// nothing, so uploading it never clears that list.
  std::vector<MissionType> stated_empty;

  autopilot::MissionItems& list(MissionType type);
  const autopilot::MissionItems& list(MissionType type) const;
};

/// Whether item 0 of a vehicle's mission is its home, as on ArduPilot.
enum class HomeItem : std::uint8_t { absent, first };

/// These two convert one of a plan's lists to the vehicle's numbering, and back.
autopilot::MissionItems items_for_vehicle(const Plan& plan, MissionType type, HomeItem home);
void take_from_vehicle(Plan& plan, MissionType type, autopilot::MissionItems items, HomeItem home);

/// What a drawing does not say. Only KML and .poly files take these, and any other refuses them.
struct DrawingOptions {
  /// Which of a KML file's polygons and paths to read: its name, its number from 1, or "all".
  std::string shape;
  /// A polygon is a place to stay out of. Otherwise it is one to stay in.
  bool is_exclusion = false;
  /// A path is flown this many metres above home, whatever heights it has.
  std::optional<double> height;
};

/// Reads the mission, fence and rally files of QGroundControl, Mission Planner, MAVProxy and
/// ArduPilot, and KML and KMZ, telling them by content. An error gives `name`, the place and the
/// cause. The ending of `name` counts only for a list of corners that is not closed: .poly or .fen.
Result<Plan> parse_plan(std::string_view bytes, std::string_view name,
                        const DrawingOptions& drawing = {});

/// `parse_plan` on a file of at most 32 MiB.
Result<Plan> read_plan_file(const std::string& path, const DrawingOptions& drawing = {});

/// Writes one list as QGC WPL 110 text.
std::string to_waypoints_text(const Plan& plan, MissionType type);

/// QGroundControl's .plan. It refuses a fence or rally item that the format has no place for. The
/// format gives their heights above home, so one above sea level is converted if `home` has a
/// height.
Result<std::string> to_plan_json(const Plan& plan);

}  // namespace mavloom::service
