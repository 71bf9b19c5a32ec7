#pragma once

#include "analysis/engine/subject.hpp"

// What the autopilot itself says of its troubles. Other subjects use it to support their causes.

namespace mavloom::analysis {

namespace signals {
/// 1 while a failsafe is in force. In received records it comes with every heartbeat.
inline constexpr SignalDefinition failsafe{"failsafe", ""};
}  // namespace signals

namespace rules {
/// The reports in a flight, in time order: those of a failsafe, and those of any fault.
std::vector<const Alert*> find_failsafe_reports(const FlightSignals& flight);
std::vector<const Alert*> find_all_reports(const FlightSignals& flight);

inline constexpr Rule failsafe_active{
    .id = "failsafe.active",
    .title = "Failsafe in force",
    .signal = &signals::failsafe,
    .fault = FaultSide::flagged,
    .threshold = flag_threshold,
    .hold_s = 2,
    .source = sources::own_flag,
    .find_reports = find_failsafe_reports,
};
inline constexpr Rule autopilot_report{
    .id = report_rule_id,
    .title = "Fault reported by the autopilot",
    .source = "the autopilot's texts and errors",
    .find_reports = find_all_reports,
};
}  // namespace rules

namespace subjects::failsafe {
extern const Subject subject;
}  // namespace subjects::failsafe

}  // namespace mavloom::analysis
