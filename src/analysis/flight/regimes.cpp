#include "analysis/flight/regimes.hpp"

#include "analysis/flight/signals.hpp"

namespace mavloom::analysis {
namespace {

struct RegimeChange {
  double time = 0;
  Regime regime = Regime::hover;
};

void note_regime(std::vector<RegimeChange>& changes, double time, Regime regime) {
  if (changes.back().regime != regime) changes.push_back({time, regime});
}

void add_reported_regimes(const Points& states, std::vector<RegimeChange>& changes) {
  constexpr double hover_state = 3;   // MAV_VTOL_STATE_MC
  constexpr double cruise_state = 4;  // MAV_VTOL_STATE_FW
  for (const Point state : states) {
    if (!is_known(state.value)) continue;
    note_regime(changes, state.time,
                state.value == hover_state    ? Regime::hover
                : state.value == cruise_state ? Regime::cruise
                                              : Regime::transition);
  }
}

// ArduPlane logs the lift throttle only while those rotors run. A tlog has one throttle for both
// drives, so there only the speed tells.
void add_inferred_regimes(const SessionData& session, Span window,
                          std::vector<RegimeChange>& changes) {
  constexpr double max_hover_speed_m_s = 12;
  constexpr double max_hover_throttle_percent = 50;
  constexpr double max_distance_s = 0.5;
  const bool logs_lift =
      !session.recording.is_received && session.find(signals::throttle) != nullptr;
  const bool has_airspeed = session.find(signals::airspeed) != nullptr;
  NearestSample lift(session.points(signals::throttle), max_distance_s);
  NearestSample forward(session.points(signals::forward_throttle), max_distance_s);
  MovingMean speed(
      within(session.points(has_airspeed ? signals::airspeed : signals::ground_speed), window));
  const Points heights = thinned(within(session.points(signals::height), window), max_distance_s);
  for (const double time : heights.times()) {
    const bool is_fast = speed.over({time - 1, time + 1}) > max_hover_speed_m_s;
    if (logs_lift ? !lift.index_at(time) : is_fast) {
      note_regime(changes, time, Regime::cruise);
    } else {
      const bool is_pushed = logs_lift && forward.at(time) > max_hover_throttle_percent;
      note_regime(changes, time, is_fast || is_pushed ? Regime::transition : Regime::hover);
    }
  }
}

}  // namespace

Regimes::Regimes(const SessionData& session, Span window) {
  std::vector<RegimeChange> changes = {
      {window.begin, session.can_hover() ? Regime::hover : Regime::cruise}};
  if (session.is_vtol()) {
    const Points states = within(session.points(signals::vtol_state), window);
    states.empty() ? add_inferred_regimes(session, window, changes)
                   : add_reported_regimes(states, changes);
  }
  for (std::size_t i = 0; i < changes.size(); ++i) {
    spans_[static_cast<int>(changes[i].regime)].push_back(
        {changes[i].time, i + 1 < changes.size() ? changes[i + 1].time : window.end});
  }
}

}  // namespace mavloom::analysis
