#include "mavloom/analysis/report.hpp"

#include <algorithm>

namespace mavloom::analysis {
namespace {

template <class Enum>
std::string_view nth_name(Enum value, std::initializer_list<std::string_view> names) {
  return names.begin()[static_cast<std::size_t>(value)];
}

}  // namespace

const Signal* Flight::signal(std::string_view id) const {
  const auto found = std::ranges::find(signal_list, id, &Signal::id);
  return found == signal_list.end() ? nullptr : &*found;
}

std::string_view name_of(RuleState state) {
  return nth_name(state, {"triggered", "clear", "unassessable", "not_applicable"});
}

std::string_view name_of(CauseKind kind) {
  return nth_name(kind, {"motor", "thrust", "vibration", "compass", "gps", "battery", "power", "rc",
                         "link", "estimator", "unknown"});
}

std::string_view name_of(Confidence confidence) {
  return nth_name(confidence, {"possible", "likely"});
}

std::string_view name_of(PhaseKind kind) {
  return nth_name(kind, {"ground", "takeoff", "airborne", "landing", "upset", "down", "under_way"});
}

std::string_view name_of(VehicleKind kind) {
  return nth_name(kind, {"multicopter", "helicopter", "plane", "rover", "submarine", "unknown"});
}

std::string_view name_of(Autopilot autopilot) {
  return nth_name(autopilot, {"ardupilot", "px4", "unknown"});
}

}  // namespace mavloom::analysis
