#pragma once

#include "analysis/engine/excursion.hpp"
#include "analysis/engine/subject.hpp"
#include "analysis/flight/signals.hpp"

// Records that end in the air. This subject tells who fell silent, and the subjects of the power
// and of the link take up what points to them.

namespace mavloom::analysis {

namespace signals {
/// The height at which the records end in flight, and 0 at other times.
inline constexpr SignalDefinition end_height{"end.height", "m", &height};
/// The same, if a new boot follows.
inline constexpr SignalDefinition reboot_height{"reboot.height", "m", &height};
}  // namespace signals

namespace rules {
inline constexpr Rule log_reboot{
    .id = "log.reboot",
    .title = "Reboot in flight",
    .signal = &signals::reboot_height,
    .threshold = max_ground_height_m,
    .source = sources::log_analyzer,
    .scope = scopes::aircraft,
};
inline constexpr Rule log_ends_airborne{
    .id = "log.ends_airborne",
    .title = "Records end in the air",
    .signal = &signals::end_height,
    .threshold = max_ground_height_m,
    .source = sources::log_analyzer,
    .scope = scopes::aircraft,
};
}  // namespace rules

namespace subjects::ending {
extern const Subject subject;

enum class Explanation : std::uint8_t {
  not_needed,  ///< The records do not end in the air, or only after an accident.
  reboot,
  power,  ///< The power failed, or else the recorder on board.
  link,
  unknown,
  recording_stopped,  ///< The station fell silent too, or the log was cut.
};

Explanation explain(const Assessment& assessment);

/// A fall of the board's or the battery's voltage that lasts until the records end.
struct FinalVoltageDrop {
  const Rule* rule = nullptr;
  std::string_view owner;  ///< "board's" or "battery's".
  Excursion excursion;
};

std::vector<FinalVoltageDrop> find_final_voltage_drops(const Assessment& assessment);

/// Whether it was still in the air when its armed time or its records ended.
bool is_airborne_at_end(const ArmedPeriod& period);

/// Adds a signal that is 0, but for the last height above the ground before `time`. With no `time`
/// it is 0 throughout. Returns null if the log has no height.
FlightSignal* add_height_mark(FlightSignals& flight, SignalKey key, std::optional<double> time);
}  // namespace subjects::ending

}  // namespace mavloom::analysis
