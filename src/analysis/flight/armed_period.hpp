#pragma once

#include <optional>
#include <vector>

#include "analysis/flight/session_data.hpp"

namespace mavloom::analysis {

/// The time from one arming to the next disarming. It has two extents, so that lost records can
/// only widen what must be seen: `airborne` is when it is known to have flown, and `watched` is
/// when it may have.
struct ArmedPeriod {
  Span armed;
  Span watched;
  std::vector<Span> airborne;
  bool start_is_seen = false;
  bool end_is_seen = false;
  bool is_disarmed = false;  ///< Otherwise the records end first.
  /// The records show it on the ground throughout, which is more than not showing it in the air.
  bool stayed_on_ground = false;
  double ground_level_m = 0;
  /// From this time on it was hardly higher than where it ended.
  std::optional<double> touchdown;

  /// From the first takeoff to the last landing. It has no length if the vehicle never flew.
  Span aloft() const {
    if (airborne.empty()) return {armed.end, armed.end};
    return {airborne.front().begin, airborne.back().end};
  }
  /// When it reached the ground for good or, if that is not known, the end of `aloft`.
  double end_of_flight() const { return touchdown.value_or(aloft().end); }
};

/// A rotorcraft's motors only idle below this throttle.
inline constexpr double idle_throttle_percent = 10;
inline bool is_above_idle(double throttle) { return throttle >= idle_throttle_percent; }
/// A vehicle that reads no more than this above its ground level may be on the ground.
inline constexpr double max_ground_height_m = 3;

/// In time order. If there are more than `max_flights`, only their armed times are found.
std::vector<ArmedPeriod> find_armed_periods(const SessionData& session);

}  // namespace mavloom::analysis
