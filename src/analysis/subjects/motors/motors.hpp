#pragma once

#include "analysis/engine/subject.hpp"
#include "analysis/flight/signals.hpp"

// One motor that is dead or weak. Logs hold commands, not thrust, so the motor that is driven
// hardest is the weak one.

namespace mavloom::analysis {

namespace signals {
/// One for each of `MotorOutputs::commands`.
inline constexpr SignalDefinition motor_commands[] = {
    {"motor.1", "us"}, {"motor.2", "us"},  {"motor.3", "us"},  {"motor.4", "us"},
    {"motor.5", "us"}, {"motor.6", "us"},  {"motor.7", "us"},  {"motor.8", "us"},
    {"motor.9", "us"}, {"motor.10", "us"}, {"motor.11", "us"}, {"motor.12", "us"}};
/// The highest command, and the lowest while the highest is above the middle of the range.
inline constexpr SignalDefinition motor_highest{"motor.highest", "us", &motor_commands[0]};
inline constexpr SignalDefinition motor_lowest{"motor.lowest", "us", &motor_commands[0]};
/// The spread of the commands' slow means.
inline constexpr SignalDefinition motor_spread{"motor.spread", "us", &motor_commands[0]};
/// The share of its thrust that one motor must lack to explain the commands.
inline constexpr SignalDefinition motor_deficit{"motor.deficit", "%", &motor_commands[0]};
/// The same, as a sudden and lasting change.
inline constexpr SignalDefinition motor_step{"motor.step", "%", &motor_commands[0], {&height}};
/// How far one ESC's speed, for its command, is from the others'.
inline constexpr SignalDefinition motor_speed{"motor.speed", "%"};
}  // namespace signals

namespace rules {
inline constexpr Rule motor_ceiling{
    .id = "motor.ceiling",
    .title = "Motor at its ceiling",
    .signal = &signals::motor_highest,
    .hold_s = 1,
    .source = sources::anatele,
    .scope = scopes::like_motors,
};
inline constexpr Rule motor_floor{
    .id = "motor.floor",
    .title = "Motor at its floor while another works",
    .signal = &signals::motor_lowest,
    .fault = FaultSide::below,
    .hold_s = 2,
    .source = sources::anatele,
    .scope = scopes::like_motors,
};
inline constexpr Rule motor_imbalance{
    .id = "motor.imbalance",
    .title = "Motors out of balance",
    .signal = &signals::motor_spread,
    .threshold = 75,
    .hold_s = 2,
    .source = sources::log_analyzer,
    .scope = scopes::like_motors,
    .clear_share = share_for_means,
    .check = "Check the centre of gravity, and that no motor's mount is twisted.",
};
inline constexpr Rule motor_weak{
    .id = "motor.weak",
    .title = "One motor short of thrust",
    .signal = &signals::motor_deficit,
    .threshold = 30,
    .hold_s = 5,
    .source = sources::reasoned,
    .scope = scopes::like_motors,
    .clear_share = share_for_means,
};
inline constexpr Rule motor_step{
    .id = "motor.step",
    .title = "Sudden loss in one motor",
    .signal = &signals::motor_step,
    .threshold = 12,
    .hold_s = 2,
    .source = sources::reasoned,
    .scope = scopes::like_motors,
    .clear_share = share_for_means,
};
inline constexpr Rule motor_speed{
    .id = "motor.speed",
    .title = "One motor's speed at odds with its command",
    .signal = &signals::motor_speed,
    .threshold = 50,
    .hold_s = 1,
    .source = sources::reasoned,
    .scope = scopes::like_motors,
    .if_absent = "the log has no speeds from the ESCs",
};
}  // namespace rules

namespace subjects::motors {
extern const Subject subject;

/// Where the log lacks the limits, the ceiling is taken to be at least this.
inline constexpr double min_possible_ceiling_us = 1800;

void add_signals(FlightSignals& flight);
}  // namespace subjects::motors

}  // namespace mavloom::analysis
