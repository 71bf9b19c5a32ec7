#include <algorithm>
#include <initializer_list>
#include <utility>

#include "mavloom/analysis/report.hpp"
#include "mavloom/autopilot/status.hpp"

namespace mavloom::analysis {
namespace {

// A value that has no name yet is "unknown".
template <class Enum>
std::string_view name_among(Enum value,
                            std::initializer_list<std::pair<Enum, std::string_view>> names) {
  for (const auto& [named, name] : names) {
    if (named == value) return name;
  }
  return "unknown";
}

template <class Item>
const Item* find_by_key(const std::vector<Item>& items, std::string_view id, int instance) {
  const auto found = std::ranges::find_if(
      items, [&](const Item& item) { return item.instance == instance && item.id == id; });
  return found == items.end() ? nullptr : &*found;
}

}  // namespace

std::vector<Signal> Report::signals_with_points(std::size_t flight) const {
  std::vector<Signal> all = flights[flight].signal_list;
  std::vector<Signal> computed;
  for (Signal& signal : all) {
    if (signal.points_left_out == 0) continue;
    if (computed.empty()) computed = compute_signals(flight);
    // It may be missing if a text log has changed, since the names of its modes are read again.
    if (const Signal* found = find_by_key(computed, signal.id, signal.instance)) signal = *found;
  }
  return all;
}

const Signal* Flight::signal(std::string_view id, int instance) const {
  return find_by_key(signal_list, id, instance);
}

const RuleResult* Flight::rule(std::string_view id, int instance) const {
  return find_by_key(rules, id, instance);
}

std::string_view name_of(RuleState state) {
  using enum RuleState;
  return name_among(state, {{triggered, "triggered"},
                            {clear, "clear"},
                            {unassessable, "unassessable"},
                            {not_applicable, "not_applicable"}});
}

std::string_view name_of(CauseKind kind) {
  using enum CauseKind;
  return name_among(kind, {{motor, "motor"},
                           {thrust, "thrust"},
                           {vibration, "vibration"},
                           {compass, "compass"},
                           {gps, "gps"},
                           {battery, "battery"},
                           {power, "power"},
                           {rc, "rc"},
                           {link, "link"},
                           {estimator, "estimator"},
                           {barometer, "barometer"},
                           {airspeed, "airspeed"},
                           {stall, "stall"},
                           {control, "control"},
                           {tuning, "tuning"},
                           {imu, "imu"},
                           {land_detector, "land_detector"},
                           {processor, "processor"},
                           {leak, "leak"},
                           {logging, "logging"},
                           {setup, "setup"}});
}

std::string_view name_of(Confidence confidence) {
  using enum Confidence;
  return name_among(confidence, {{possible, "possible"}, {likely, "likely"}});
}

std::string_view name_of(PhaseKind kind) {
  using enum PhaseKind;
  return name_among(kind, {{ground, "ground"},
                           {takeoff, "takeoff"},
                           {airborne, "airborne"},
                           {landing, "landing"},
                           {upset, "upset"},
                           {down, "down"},
                           {under_way, "under_way"},
                           {hover, "hover"},
                           {transition, "transition"},
                           {cruise, "cruise"}});
}

std::string_view name_of(Outcome outcome) {
  using enum Outcome;
  return name_among(outcome, {{not_flown, "not_flown"},
                              {uneventful, "uneventful"},
                              {failsafe, "failsafe"},
                              {forced_landing, "forced_landing"},
                              {log_stops, "log_stops"},
                              {loss_of_control, "loss_of_control"},
                              {impact, "impact"}});
}

std::string_view name_of(autopilot::VehicleKind kind) { return to_string(kind); }

std::string_view name_of(autopilot::Family family) {
  using enum autopilot::Family;
  return name_among(family, {{ardupilot, "ardupilot"}, {px4, "px4"}});
}

}  // namespace mavloom::analysis
