#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "mavloom/autopilot/command_preparation.hpp"
#include "preflight/plan/reviews.hpp"

namespace mavloom::preflight {
namespace {

using autopilot::Movement;
using autopilot::VehicleKind;

bool flies_far(VehicleKind kind) {
  return kind == VehicleKind::plane || kind == VehicleKind::vtol || kind == VehicleKind::unknown;
}

void review_position(PlanUnderReview& review, std::size_t index, Movement movement) {
  const autopilot::MissionItem& item = review.plan.mission[index];
  const autopilot::Firmware firmware = review.context.firmware;
  const autopilot::Coordinates given{item.params[4], item.params[5]};
  if (place_of(item) || std::isnan(given.latitude + given.longitude)) return;
  if (!given.is_zero()) {
    review.add(Severity::error, "bad_position", index,
               fmt::format("is at {:.7g}, {:.7g}, which is not on Earth; are latitude and "
                           "longitude swapped?",
                           given.latitude, given.longitude));
  } else if (autopilot::reads_zero_position_as_here(firmware)) {
    if (movement != Movement::waypoint) return;
    review.add(Severity::warning, "zero_position", index,
               "is at 0°N 0°E, which this autopilot reads as where the vehicle is");
  } else if (firmware != autopilot::Firmware::unknown || movement == Movement::waypoint) {
    review.add(Severity::error, "zero_position", index,
               "is at 0°N 0°E, towards which PX4 would fly; give it a position");
  }
}

// A file that names no airframe may be a rover's, whose heights are all 0.
bool may_be_for_surface(const PlanUnderReview& review) {
  return review.context.kind == VehicleKind::unknown &&
         std::ranges::none_of(review.plan.mission, [](const autopilot::MissionItem& item) {
           const Movement movement = autopilot::movement_of(item.command);
           return movement == Movement::takeoff ||
                  (movement != Movement::none && item.params[6] > 0);
         });
}

void review_low_height(PlanUnderReview& review, std::size_t index, Movement movement,
                       Severity severity) {
  const autopilot::MissionItem& item = review.plan.mission[index];
  const msg::MavFrame frame = autopilot::plain_frame(item.frame);
  const double given = item.params[6];
  if (given == 0 && movement != Movement::takeoff) {
    // To ArduPilot, an item with neither a position nor a height means "here".
    if (!place_of(item)) return;
    if (autopilot::reads_zero_height_as_present(review.context.firmware)) {
      return review.add(Severity::warning, "low_height", index,
                        "has a height of 0, so the vehicle stays as high as it is");
    }
  }
  const double above_home = review.height_in(msg::MavFrame::global_relative_alt, item);
  if (!(above_home <= 0)) return;
  if (frame == msg::MavFrame::global) {
    review.add(std::min(severity, review.severity_by_home()), "suspicious_frame", index,
               fmt::format("is {:g} m above sea level, which is {:.0f} m below home; was it meant "
                           "to be above home?",
                           given, std::abs(above_home)));
  } else {
    review.add(severity, "low_height", index,
               fmt::format("is at {:g} m above {}", given,
                           frame == msg::MavFrame::global_terrain_alt ? "the ground" : "home"));
  }
}

void review_great_height(PlanUnderReview& review, std::size_t index) {
  // An altitude above sea level that is taken for a height is a usual height above home's altitude.
  constexpr double least_telling_altitude_m = 200;
  constexpr double most_usual_height_m = 150;
  const autopilot::MissionItem& item = review.plan.mission[index];
  const double above_home = review.height_in(msg::MavFrame::global_relative_alt, item);
  const double home_altitude = review.home ? review.home->altitude : 0;
  if (autopilot::plain_frame(item.frame) != msg::MavFrame::global &&
      home_altitude > least_telling_altitude_m && above_home > home_altitude &&
      above_home < home_altitude + most_usual_height_m) {
    review.add(Severity::warning, "suspicious_frame", index,
               fmt::format("is {:g} m above home, which lies at {:.0f} m; was it meant to be "
                           "above sea level?",
                           above_home, home_altitude));
  } else if (above_home > autopilot::target_bounds::rise) {
    review.add(Severity::warning, "great_height", index,
               fmt::format("is {:.0f} m above home; check its unit", above_home));
  }
}

void review_distances(PlanUnderReview& review) {
  // Beyond these, a first waypoint is out of sight, and more likely left over from another field.
  constexpr double usual_reach_m = 1'000;
  constexpr double usual_reach_on_wings_m = 10'000;
  const bool is_far_flier = flies_far(review.context.kind);
  const double bound =
      is_far_flier ? autopilot::target_bounds::plane_distance : autopilot::target_bounds::distance;
  for (const Leg& leg : review.legs) {
    const double length = autopilot::distance_between(leg.from, leg.to);
    if (leg.is_from_home && length > (is_far_flier ? usual_reach_on_wings_m : usual_reach_m)) {
      review.add(length > bound ? review.severity_by_home() : Severity::warning, "far_from_home",
                 leg.index,
                 fmt::format("leads {} from {}", distance_text(length),
                             review.context.home ? "home" : "the file's home"));
    } else if (length > bound) {
      review.add(Severity::error, "long_leg", leg.index,
                 fmt::format("leads {} from the position before it; check its signs and digits",
                             distance_text(length)));
    }
  }
}

}  // namespace

void review_places(PlanUnderReview& review) {
  const VehicleKind kind = review.context.kind;
  const bool has_heights = kind != VehicleKind::rover && kind != VehicleKind::submarine;
  const Severity of_low_height = error_if(!may_be_for_surface(review));
  for (std::size_t i = 0; i < review.plan.mission.size(); ++i) {
    const autopilot::MissionItem& item = review.plan.mission[i];
    const Movement movement = autopilot::movement_of(item.command);
    if (movement == Movement::none || movement == Movement::return_home ||
        item.command == msg::MavCmd::nav_altitude_wait) {
      continue;
    }
    if (!autopilot::has_global_position(item)) {
      review.add(error_if(review.context.firmware != autopilot::Firmware::unknown),
                 "suspicious_frame", i,
                 fmt::format("is in frame {}, which gives no place on Earth",
                             static_cast<unsigned>(item.frame)));
      continue;
    }
    review_position(review, i, movement);
    if (!has_heights) continue;
    if (autopilot::plain_frame(item.frame) == msg::MavFrame::global_terrain_alt &&
        review.context.demands.lacks_terrain_data) {
      review.add(Severity::warning, "no_terrain", i,
                 "is above terrain, of which the vehicle keeps no data; it needs a rangefinder");
    }
    if (movement == Movement::landing) continue;
    review_low_height(review, i, movement, of_low_height);
    review_great_height(review, i);
  }
  review_distances(review);
}

}  // namespace mavloom::preflight
