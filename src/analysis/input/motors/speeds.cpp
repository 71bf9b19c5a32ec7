#include "analysis/input/motors/speeds.hpp"

#include <fmt/core.h>

#include <map>

#include "analysis/input/motors/layout.hpp"
#include "analysis/input/signals/record_set.hpp"
#include "analysis/input/signals/sensors.hpp"

namespace mavloom::analysis {
namespace {

struct SpeedField {
  std::string message;
  int sensor = 0;
  std::string field;
};

// `esc` counts from 0. ArduPilot numbers its ESCs by output, and PX4 by motor.
std::vector<SpeedField> speed_fields_of(int esc) {
  constexpr int per_message = 4;
  const int first = esc - esc % per_message;
  const std::string element = fmt::format("rpm[{}]", esc - first);
  return {{"ESC", esc, "RPM"},
          {fmt::format("ESC{}", esc + 1), 0, "RPM"},
          {fmt::format("ESC_TELEMETRY_{}_TO_{}", first + 1, first + per_message), 0, element},
          {"ESC_STATUS", first, element},
          {"esc_status", 0, fmt::format("esc[{}].esc_rpm", esc)}};
}

}  // namespace

std::vector<TimeSeries> read_motor_speeds(const SessionRecords& records,
                                          const SessionData& session) {
  std::map<std::pair<std::string, int>, RecordSet> record_sets;
  std::vector<TimeSeries> speeds;
  for (int motor = 1; motor <= std::ssize(session.motors.commands); ++motor) {
    const int esc = (session.is_px4() ? motor : output_of_motor(session, motor)) - 1;
    for (const auto& [message, sensor, field] : speed_fields_of(esc)) {
      if (!records.content().tables.contains(message)) continue;
      const std::pair key(message, sensor);
      if (!record_sets.contains(key))
        record_sets.try_emplace(key, records.content(), rows_of_sensor(records, message, sensor),
                                esc);
      const auto source = record_sets.at(key).source_for({field});
      if (source == nullptr) continue;
      TimeSeries speed = make_series(
          source, 1, [&](std::size_t i) { return std::abs(source->fields.front()[i]); });
      if (highest_of(speed.points) > 0) speeds.push_back(std::move(speed));
      break;
    }
    if (std::ssize(speeds) < motor) return {};
  }
  return speeds;
}

}  // namespace mavloom::analysis
