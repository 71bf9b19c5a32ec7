#include "analysis/subjects/attitude/attitude.hpp"

#include <algorithm>
#include <array>

#include "analysis/flight/flight_signals.hpp"

namespace mavloom::analysis::subjects::attitude {
namespace {

using Axis = std::array<double, 3>;

Axis thrust_axis(double roll_deg, double pitch_deg) {
  const double roll = roll_deg / degrees_per_radian;
  const double pitch = pitch_deg / degrees_per_radian;
  return {std::sin(pitch) * std::cos(roll), -std::sin(roll), std::cos(pitch) * std::cos(roll)};
}

double degrees_of(double cosine) {
  return std::acos(std::clamp(cosine, -1.0, 1.0)) * degrees_per_radian;
}

double degrees_between(const Axis& a, const Axis& b) {
  return degrees_of(a[0] * b[0] + a[1] * b[1] + a[2] * b[2]);
}

double tilt_deg(double roll_deg, double pitch_deg) {
  return degrees_of(std::cos(pitch_deg / degrees_per_radian) *
                    std::cos(roll_deg / degrees_per_radian));
}

// An aircraft that is allowed to lean far is not upset until it is well past what is allowed.
void raise_upset_limit(const SessionData& session, FlightSignal& tilt) {
  constexpr double centidegrees_per_degree = 100;
  constexpr double usual_max_lean_deg = 45;
  constexpr double margin_deg = 15;
  const double allowed = std::fmax(session.parameter({"ANGLE_MAX"}) / centidegrees_per_degree,
                                   session.parameter({"ATC_ANGLE_MAX", "MPC_MAN_TILT_MAX"}));
  if (allowed > usual_max_lean_deg && allowed < on_its_side_deg) {
    tilt.limit = allowed + margin_deg;
    tilt.limit_source = "15 degrees past the logged limit of lean";
  }
}

void add_tilts(FlightSignals& flight) {
  const SessionData& session = flight.session;
  NearestSample pitch(flight.logged(signals::pitch), time_rounding_s);
  FlightSignal& in_any_mode = *flight.derive(
      signals::tilt, session.find(signals::roll),
      [&](const Reading& roll) { return tilt_deg(roll.value, pitch.at(roll.time)); });
  // Without aerobatics the two are the same, and share their values.
  FlightSignal& tilt = *flight.add(signals::attitude_tilt, &in_any_mode);
  if (!session.aerobatics.empty()) {
    tilt.points = transformed(tilt.points, [&](const Reading& each) {
      return any_holds(session.aerobatics, each.time) ? unknown_value : each.value;
    });
  }
  tilt.ignores_aerobatics = true;
  tilt.inputs = in_any_mode.inputs = flight.inputs({signals::pitch});
  raise_upset_limit(session, tilt);
}

void add_tracking_error(FlightSignals& flight) {
  constexpr double max_target_distance_s = 0.25;
  const std::vector<Span>& aerobatics = flight.session.aerobatics;
  NearestSample pitch(flight.logged(signals::pitch), time_rounding_s);
  NearestSample target_roll(flight.logged(signals::target_roll), max_target_distance_s);
  NearestSample target_pitch(flight.logged(signals::target_pitch), max_target_distance_s);
  // A target often stands for several attitudes.
  std::pair last_target(unknown_value, unknown_value);
  Axis target_axis{};
  FlightSignal& error = *flight.derive(
      signals::attitude_error, flight.session.find(signals::roll), [&](const Reading& roll) {
        if (any_holds(aerobatics, roll.time)) return unknown_value;
        const std::pair target(target_roll.at(roll.time), target_pitch.at(roll.time));
        if (std::exchange(last_target, target) != target)
          target_axis = thrust_axis(target.first, target.second);
        return degrees_between(thrust_axis(roll.value, pitch.at(roll.time)), target_axis);
      });
  error.ignores_aerobatics = true;
  error.inputs = flight.inputs({signals::pitch, signals::target_roll, signals::target_pitch});
  // A slower target leaves some attitudes without one, which says nothing about them.
  error.points = without(error.points, [&](const Reading& each) {
    return !is_known(each.value) && !any_holds(aerobatics, each.time);
  });
}

void add_spin(FlightSignals& flight) {
  if (!flight.session.can_hover()) return;
  FlightSignal* spin = flight.derive_slow(
      signals::spin, flight.session.find(signals::yaw_rate), [&](const Reading& rate) {
        return any_holds(flight.session.aerobatics, rate.time) ? unknown_value
                                                               : std::abs(rate.value);
      });
  if (spin == nullptr) return;
  spin->ignores_aerobatics = true;
  constexpr double margin_factor = 1.5;
  const double allowed =
      margin_factor * flight.session.parameter({"PILOT_Y_RATE", "Q_PLT_Y_RATE", "MPC_MAN_Y_MAX"});
  if (allowed > *rules::attitude_spin.threshold) {
    spin->limit = allowed;
    spin->limit_source = "half more than the logged limit of the pilot's yaw rate";
  }
}

// A VTOL goes on logging a target of yaw while it is on the wing, where nothing follows it.
void add_target_yaw(FlightSignals& flight) {
  FlightSignal* target = flight.add_logged(signals::target_yaw);
  if (target == nullptr || !flight.session.is_vtol()) return;
  target->points = transformed(target->points, [&](const Reading& each) {
    return flight.regimes.is_in(Regime::hover, each.time) ? each.value : unknown_value;
  });
}

void add_signals(FlightSignals& flight) {
  add_spin(flight);
  flight.add_logged(signals::yaw);
  add_target_yaw(flight);
  const bool has_roll = flight.add_logged(signals::roll) != nullptr;
  const bool has_pitch = flight.add_logged(signals::pitch) != nullptr;
  const bool has_target = flight.add_logged(signals::target_roll) != nullptr;
  flight.add_logged(signals::target_pitch);
  if (!has_roll || !has_pitch) return;
  add_tilts(flight);
  if (has_target) add_tracking_error(flight);
}

constexpr const SignalDefinition* signal_list[] = {
    &signals::roll, &signals::pitch,         &signals::target_roll,    &signals::target_pitch,
    &signals::tilt, &signals::attitude_tilt, &signals::attitude_error, &signals::spin,
    &signals::yaw,  &signals::target_yaw};
constexpr const Rule* rule_list[] = {&rules::attitude_tracking, &rules::attitude_upset,
                                     &rules::attitude_spin};

}  // namespace

constinit const Subject subject{
    .name = "the attitude",
    .signal_list = signal_list,
    .rule_list = rule_list,
    .add_signals = add_signals,
};

std::string_view why_not_of_wing(const FlightSignals& flight) {
  constexpr double nose_down_deg = -55;
  if (!flight.session.is_vtol()) return {};
  const std::vector<Span>& cruises = flight.regimes.spans_of(Regime::cruise);
  const auto longest = std::ranges::max_element(cruises, {}, &Span::length);
  const bool is_turned = longest != cruises.end() &&
                         median_of(within(flight.logged(signals::pitch), *longest)) < nose_down_deg;
  return is_turned ? "a tailsitter's attitude is logged as it hovers" : "";
}

}  // namespace mavloom::analysis::subjects::attitude
