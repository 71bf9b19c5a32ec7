#include "autopilot/flight/situation.hpp"

#include <cmath>

namespace mavloom::autopilot {
namespace {

// A hovering or parked vehicle's estimate wanders by less than these.
constexpr double resting_ground_speed_m_s = 0.5;
constexpr double resting_climb_m_s = 0.3;

}  // namespace

bool Situation::is_at_rest() const {
  return status.climb_m_s && std::abs(*status.climb_m_s) < resting_climb_m_s &&
         status.ground_speed_m_s.value_or(0) < resting_ground_speed_m_s;
}

bool Situation::is_moving() const { return status.climb_m_s && !is_at_rest(); }

}  // namespace mavloom::autopilot
