// This file holds the autopilot's failsafes. They know only what the sensors say.

#include "sim/autopilot/autopilot.hpp"

#include <utility>

namespace mavloom::sim {

struct Autopilot::Failsafe {
  Subsystem subsystem;
  bool (*is_met)(const Autopilot&);
  double hold_s;                 ///< How long the condition must be met.
  std::optional<Mode> response;  ///< If empty, it disarms.
  Remark raised;
  std::optional<Remark> cleared;            ///< If empty, it stays raised until the next arming.
  double Settings::* px4_action = nullptr;  ///< Where PX4 lets a parameter choose the response.
};

const std::array<Autopilot::Failsafe, 6> Autopilot::failsafes = {{
    {Subsystem::rc,
     [](const Autopilot& a) {
       // PX4 has no RC failsafe if it was armed without sticks.
       return a.settings.rc_failsafe != 0 && !a.has_sticks() &&
              (a.had_sticks_at_arming_ || !a.is_px4());
     },
     0, Mode::return_home, Remark::rc_lost, Remark::rc_regained, &Settings::rc_failsafe},
    {Subsystem::station, [](const Autopilot& a) { return a.fails(Check::station); }, 0,
     Mode::return_home, Remark::station_lost, Remark::station_regained,
     &Settings::station_failsafe},
    {Subsystem::battery,
     [](const Autopilot& a) { return a.readings_.voltage < a.settings.low_voltage; }, 10,
     Mode::return_home, Remark::battery_low},
    {Subsystem::battery,
     [](const Autopilot& a) { return a.readings_.voltage < a.settings.critical_voltage; }, 10,
     Mode::land, Remark::battery_critical},
    {Subsystem::estimator,
     [](const Autopilot& a) {
       const Estimate::Ratios& ratios = a.estimate().ratios;
       const double limit = a.settings.estimator_limit;
       const int over =
           (ratios.velocity > limit) + (ratios.position > limit) + (ratios.compass > limit);
       return !a.estimate().has_position || (limit > 0 && over >= 2);
     },
     1, Mode::land, Remark::position_lost},
    {Subsystem::crash,
     [](const Autopilot& a) {
       return a.settings.crash_check != 0 && a.readings_.rates.length() < 1 &&
              a.estimate().attitude.tilt_from(a.control().attitude) > radians(30);
     },
     2, std::nullopt, Remark::crashed},
}};

bool Autopilot::is_in_failsafe() const {
  return is_armed_ && (has_lost_setpoints_ || std::ranges::any_of(alarms_, &Alarm::is_raised));
}

void Autopilot::watch_failsafes(double dt) {
  for (std::size_t i = 0; i < failsafes.size() && is_armed_; ++i) {
    const Failsafe& failsafe = failsafes[i];
    Alarm& alarm = alarms_[i];
    alarm.held = failsafe.is_met(*this) ? alarm.held + dt : 0;
    const bool is_raised = alarm.held > failsafe.hold_s || (alarm.is_raised && !failsafe.cleared);
    if (std::exchange(alarm.is_raised, is_raised) == is_raised) continue;

    events_.on_trouble(failsafe.subsystem, is_raised);
    events_.on_remark(is_raised ? failsafe.raised : failsafe.cleared.value_or(failsafe.raised), {});
    if (is_raised) respond_to(failsafe);
  }
}

void Autopilot::respond_to(const Failsafe& failsafe) {
  guidance_.is_blind |= failsafe.subsystem == Subsystem::estimator;
  if (!failsafe.response || is_landed_) return disarm(std::nullopt);
  Mode response = *failsafe.response;
  if (is_px4() && failsafe.px4_action != nullptr) {
    if (settings.*failsafe.px4_action == 1) response = Mode::hold;
    if (settings.*failsafe.px4_action == 3) response = Mode::land;
  }
  events_.on_remark(Remark::failsafe, {});
  if (response != mode_ && can_enter(response) &&
      (response == Mode::land || !guidance_.is_landing())) {
    enter(response);
  }
}

// PX4 leaves OFFBOARD when its setpoints stop. The pilot takes over if there is one, and otherwise
// it returns home.
void Autopilot::watch_setpoints() {
  if (!is_armed_ || mode_ != Mode::guided || !fails(Check::setpoints)) return;
  has_lost_setpoints_ = true;
  events_.on_remark(Remark::failsafe, {});
  const Mode without_pilot = can_enter(Mode::return_home) ? Mode::return_home : Mode::land;
  enter(has_sticks() ? Mode::piloted : without_pilot);
}

}  // namespace mavloom::sim
