#pragma once

#include "analysis/engine/subject.hpp"
#include "analysis/flight/signals.hpp"
#include "analysis/subjects/attitude/attitude.hpp"

// Loss of control and impact. This subject finds the outcome of a flight, and names an accident
// that no other subject explains.

namespace mavloom::analysis {

namespace signals {
/// The rate of descent around the touchdown, and 0 at other times.
inline constexpr SignalDefinition impact_speed{"impact.speed", "m/s", &climb};
/// The height at which it was disarmed under power, and 0 at other times.
inline constexpr SignalDefinition disarm_height{"disarm.height", "m", &height};
/// The tilt, but 0 while it moves fast or follows its target.
inline constexpr SignalDefinition resting_tilt{"crash.tilt", "deg", &roll};
}  // namespace signals

namespace rules {
inline constexpr Rule crash_check{
    .id = "crash.check",
    .title = "Lasting loss of control",
    .signal = &signals::attitude_error,
    .threshold = 30,
    .hold_s = 2,
    .source = sources::crash_check,
    .scope = scopes::rotorcraft,
    .topic = AlertTopic::crash,
    .shows_loss_of_control = true,
};
inline constexpr Rule crash_overturned{
    .id = "crash.overturned",
    .title = "Lying on its side or back",
    .signal = &signals::resting_tilt,
    .threshold = 60,
    .hold_s = 5,
    .source = sources::reasoned,
    .scope = {{autopilot::VehicleKind::multicopter, autopilot::VehicleKind::vtol,
               autopilot::VehicleKind::rover},
              "it is for multicopters and rovers",
              false,
              Regime::hover},
    .shows_loss_of_control = true,
};
inline constexpr Rule crash_impact{
    .id = "crash.impact",
    .title = "Impact",
    .signal = &signals::impact_speed,
    .threshold = 4,
    .hold_s = 0.3,
    .source = sources::reasoned,
    .scope = scopes::aircraft,
    .clear_share = share_for_means,
    .shows_loss_of_control = true,
};
inline constexpr Rule crash_disarm{
    .id = "crash.disarm",
    .title = "Disarmed in the air",
    .signal = &signals::disarm_height,
    .threshold = 10,
    .source = sources::reasoned,
    .scope = scopes::rotorcraft,
    .clear_share = share_for_means,
    .shows_loss_of_control = true,
};
}  // namespace rules

namespace subjects::crash {
extern const Subject subject;
}  // namespace subjects::crash

}  // namespace mavloom::analysis
