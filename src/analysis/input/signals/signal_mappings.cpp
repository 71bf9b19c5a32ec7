#include "analysis/input/signals/signal_mappings.hpp"

#include <set>

#include "analysis/input/signals/mapping_tools.hpp"
#include "analysis/input/signals/sensors.hpp"
#include "mavloom/base/text.hpp"

namespace mavloom::analysis {

std::span<const SignalMapping> signal_mappings() {
  static const std::vector<SignalMapping> all = [] {
    std::vector<SignalMapping> both = mappings::of_motion();
    for (SignalMapping& mapping : mappings::of_sensors()) both.push_back(std::move(mapping));
    return both;
  }();
  return all;
}

std::vector<std::string> wanted_names() {
  constexpr std::size_t max_dataflash_name_size = 4;
  constexpr int max_escs = 12;
  // These are read by name, not through a mapping: clocks, motors, modes, events and missions.
  std::set<std::string> names = {"HEARTBEAT",
                                 "HIGH_LATENCY",
                                 "HIGH_LATENCY2",
                                 "SERVO_OUTPUT_RAW",
                                 "MISSION_ITEM",
                                 "MISSION_ITEM_INT",
                                 "MISSION_ITEM_REACHED",
                                 "SYSTEM_TIME.time_boot_ms",
                                 "ESC_TELEMETRY_1_TO_4.rpm",
                                 "ESC_TELEMETRY_5_TO_8.rpm",
                                 "ESC_TELEMETRY_9_TO_12.rpm",
                                 "ESC_STATUS.rpm",
                                 "RCOU",
                                 "ESC.Instance",
                                 "ESC.RPM",
                                 "EV",
                                 "ERR",
                                 "ARM",
                                 "MODE",
                                 "CMD",
                                 "WDOG",
                                 "actuator_motors.control",
                                 "actuator_outputs.output",
                                 "vehicle_status.nav_state",
                                 "mission_result.seq_reached",
                                 "navigator_mission_item"};
  for (int esc = 0; esc < max_escs; ++esc) {
    names.insert("ESC" + std::to_string(esc + 1) + ".RPM");
    names.insert("esc_status.esc[" + std::to_string(esc) + "].esc_rpm");
  }
  names.insert(std::begin(fields_that_choose_sensors), std::end(fields_that_choose_sensors));
  const auto add_way = [&](std::string_view message, const FieldMapping& way) {
    const auto add = [&](std::string_view field) {
      names.insert(std::string(message) + '.' + std::string(field));
    };
    for (const std::string_view field : base::split(way.fields, ' ')) add(field);
    for (const std::string_view field : {"time_boot_ms", "time_usec"}) add(field);
    if (message.size() <= max_dataflash_name_size) std::ranges::for_each(instance_fields, add);
  };
  for (const SignalMapping& mapping : signal_mappings()) {
    for (const FieldMapping& way : mapping.ways) {
      for (const std::string_view message : names_of_sensors(way.message)) add_way(message, way);
    }
  }
  return {names.begin(), names.end()};
}

// These come more often than any rule needs, and would take much of the time and memory.
std::vector<log::RowLimit> wanted_row_limits() {
  constexpr std::int64_t motion_us = 17'000;
  constexpr std::int64_t speed_us = 150'000;
  constexpr std::int64_t choice_us = 450'000;
  return {{"IMU", motion_us, true},
          {"sensor_combined", motion_us},
          {"ESC", speed_us},
          {"esc_status", speed_us},
          {"ESC_TELEMETRY_1_TO_4", speed_us},
          {"ESC_TELEMETRY_5_TO_8", speed_us},
          {"XKFS", choice_us}};
}

}  // namespace mavloom::analysis
