#pragma once

#include "mavloom/autopilot/vehicle_state.hpp"
#include "mavloom/service/mission/plan.hpp"

namespace mavloom::service {

/// It follows "is not" in the error for a file of another format.
inline constexpr std::string_view plan_file_words = "a mission, fence or rally file";

Result<Plan> parse_plan_json(std::string_view text, std::string_view name);
Result<Plan> parse_kml(std::string_view text, std::string_view name, const DrawingOptions& drawing);

/// Whether the bytes begin as ArduPilot's mission.dat, fence.dat and rally.dat do.
bool is_packed_list(std::string_view bytes);
Result<Plan> parse_packed_list(std::string_view bytes, std::string_view name);

/// Appends a polygon's items. Corners that repeat the one before, or close the ring, are left out.
Result<> append_polygon(std::vector<autopilot::Coordinates> corners, bool is_inclusion,
                        autopilot::MissionItems& fence);

/// The plan's home or, for formats and vehicles that need one, a substitute at its first position.
autopilot::MissionItem home_of(const Plan& plan);

/// Restores NaN in an item from a file. PX4 returns an unset fifth or sixth parameter as the least
/// integer, which some programs save as it is.
autopilot::MissionItem with_unset_restored(autopilot::MissionItem item);

}  // namespace mavloom::service
