#pragma once

#include <optional>

#include "analysis/flight/flight_signals.hpp"

// Whether a battery monitor is to be believed. Many are not wired, or are set for another pack.

namespace mavloom::analysis::subjects::battery {

/// Less is an input with nothing on it.
inline constexpr double min_pack_v = 3;

/// Unknown if the log lacks the parameter. `pack` counts from 0.
double low_voltage_set_for(const SessionData& session, int pack);

/// A limit above a pack's voltage at rest is meant for another.
bool is_for_another_pack(double limit_v, double fullest_v);

/// No battery's voltage is higher under load than at rest, and goes on rising.
bool rises_under_load(const FlightSignals& flight, int pack);

/// ArduPilot's texts give the reading, as in "Low Battery 0.05V". One that gives none is believed.
bool names_believable_voltage(const Alert& alert);

/// Why the autopilot's word on the first battery is not to be believed, if it is not.
std::optional<Argument> doubt_of_monitor(const FlightSignals& flight);

}  // namespace mavloom::analysis::subjects::battery
