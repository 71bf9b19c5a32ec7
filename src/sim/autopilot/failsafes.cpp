// The autopilot's failsafes, with ArduCopter's words. They know only what the sensors say.

#include "sim/autopilot/autopilot.hpp"

namespace mavloom::sim {

struct Autopilot::Failsafe {
  Subsystem subsystem;
  bool (*is_met)(const Autopilot&);
  double hold;
  std::optional<Mode> response;  ///< If empty, it disarms.
  std::string_view text;
  std::string_view cleared_text;  ///< If empty, it stays raised until the next arming.
};

const std::array<Autopilot::Failsafe, 6> Autopilot::failsafes = {{
    {Subsystem::rc, [](const Autopilot& a) { return a.settings.rc_failsafe != 0 && !a.has_rc(); },
     0, Mode::return_home, "Radio Failsafe", "Radio Failsafe Cleared"},
    {Subsystem::station,
     [](const Autopilot& a) {
       return a.settings.station_failsafe != 0 && a.seconds_without_station_ > 5;
     },
     0, Mode::return_home, "GCS Failsafe", "GCS Failsafe Cleared"},
    {Subsystem::battery,
     [](const Autopilot& a) { return a.readings_.voltage < a.settings.low_voltage; }, 10,
     Mode::return_home, "Battery Failsafe: battery 1 is low", ""},
    {Subsystem::battery,
     [](const Autopilot& a) { return a.readings_.voltage < a.settings.critical_voltage; }, 10,
     Mode::land, "Battery Failsafe: battery 1 is critical", ""},
    {Subsystem::estimator,
     [](const Autopilot& a) {
       const Estimate::Ratios& ratios = a.estimate().ratios;
       const double limit = a.settings.estimator_limit;
       const int over =
           (ratios.velocity > limit) + (ratios.position > limit) + (ratios.compass > limit);
       return !a.estimate().has_position || (limit > 0 && over >= 2);
     },
     1, Mode::land, "EKF Failsafe: changed to LAND Mode", ""},
    {Subsystem::crash,
     [](const Autopilot& a) {
       return a.settings.crash_check != 0 && a.readings_.rates.length() < 1 &&
              a.estimate().attitude.tilt_from(a.control().attitude) > radians(30);
     },
     2, std::nullopt, "Crash: Disarming", ""},
}};

bool Autopilot::is_in_failsafe() const {
  return is_armed_ && std::ranges::any_of(alarms_, &Alarm::is_raised);
}

void Autopilot::watch_failsafes(double dt) {
  for (std::size_t i = 0; i < failsafes.size() && is_armed_; ++i) {
    const Failsafe& failsafe = failsafes[i];
    Alarm& alarm = alarms_[i];
    alarm.held = failsafe.is_met(*this) ? alarm.held + dt : 0;
    const bool is_raised =
        alarm.held > failsafe.hold || (alarm.is_raised && failsafe.cleared_text.empty());
    if (std::exchange(alarm.is_raised, is_raised) == is_raised) continue;

    events_.on_trouble(failsafe.subsystem, is_raised);
    events_.on_text(failsafe.response ? msg::MavSeverity::warning : msg::MavSeverity::emergency,
                    is_raised ? failsafe.text : failsafe.cleared_text);
    if (!is_raised) continue;
    guidance_.is_blind |= failsafe.subsystem == Subsystem::estimator;
    if (!failsafe.response || is_landed_) {
      (void)disarm(true);
    } else if (failsafe.response == Mode::land || !guidance_.is_landing()) {
      (void)set_mode(*failsafe.response);
    }
  }
}

}  // namespace mavloom::sim
