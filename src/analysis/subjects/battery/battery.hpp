#pragma once

#include "analysis/engine/subject.hpp"

// The flight battery running low or collapsing.

namespace mavloom::analysis {

namespace signals {
inline constexpr SignalDefinition battery_voltage{"battery.voltage", "V"};
inline constexpr SignalDefinition battery_current{"battery.current", "A"};
inline constexpr SignalDefinition battery_charge{"battery.charge", "%"};
/// The voltage of one cell.
inline constexpr SignalDefinition battery_cell{"battery.cell", "V", &battery_voltage};
/// The fall of the voltage from a little earlier, unless the load has grown.
inline constexpr SignalDefinition battery_sag{"battery.sag", "%", &battery_voltage};
}  // namespace signals

namespace rules {
inline constexpr Rule battery_low{
    .id = "battery.low",
    .title = "Battery below its set voltage",
    .signal = &signals::battery_voltage,
    .fault = FaultSide::below,
    .hold_s = 10,
    .source = "logged BATT_LOW_VOLT",
    .topic = AlertTopic::battery,
};
inline constexpr Rule battery_cell{
    .id = "battery.cell",
    .title = "Cells nearly empty",
    .signal = &signals::battery_cell,
    .fault = FaultSide::below,
    .threshold = 3.3,
    .hold_s = 10,
    .source = sources::reasoned,
};
inline constexpr Rule battery_charge{
    .id = "battery.charge",
    .title = "Little charge left",
    .signal = &signals::battery_charge,
    .fault = FaultSide::below,
    .threshold = 15,
    .hold_s = 2,
    .source = "PX4's BAT_LOW_THR",
};
inline constexpr Rule battery_sag{
    .id = "battery.sag",
    .title = "Battery voltage fell without more load",
    .signal = &signals::battery_sag,
    .threshold = 10,
    .hold_s = 5,
    .source = sources::reasoned,
    .clear_share = share_for_means,
};
}  // namespace rules

namespace subjects::battery {
extern const Subject subject;
}  // namespace subjects::battery

}  // namespace mavloom::analysis
