#include "analysis/input/signals/sensors.hpp"

#include <algorithm>
#include <array>

namespace mavloom::analysis {
namespace {

constexpr int most_sensors = 9;  // PX4 runs an estimator for each pair of an IMU and a compass.

constexpr std::array<std::string_view, 3> sensor_names[] = {
    {"GPS", "GPS2"},
    {"GPA", "GPA2"},
    {"MAG", "MAG2", "MAG3"},
    {"BARO", "BAR2", "BAR3"},
    {"BAT", "BAT2"},
    {"CURR", "CUR2"},
    {"ARSP", "ASP2"},
    {"NKF4", "NKF9"},
    {"XKF4", "XKF9"},
    {"GPS_RAW_INT", "GPS2_RAW"},
    {"RAW_IMU", "SCALED_IMU2", "SCALED_IMU3"},
    {"SCALED_PRESSURE", "SCALED_PRESSURE2", "SCALED_PRESSURE3"}};

void note_sensor(SensorChanges& changes, double time, double sensor) {
  if (!(sensor >= 0 && sensor < most_sensors)) return;
  if (changes.empty()) time = -forever;
  if (changes.empty() || changes.back().sensor != sensor)
    changes.push_back({time, static_cast<int>(sensor)});
}

SensorChanges named_in(const std::vector<TimedRow>& rows, std::string_view field) {
  SensorChanges changes;
  RowField chosen(field);
  for (const TimedRow& row : rows) note_sensor(changes, row.time, chosen.of(row));
  return changes;
}

// PX4 names the sensor in use by its device id, which each sensor's own topic has too.
SensorChanges named_by_device(const SessionRecords& records, std::string_view chooser,
                              std::string_view chooser_field, std::string_view message,
                              std::string_view field) {
  std::map<double, double> sensors;
  for (const log::CompactTable* table : records.tables(message)) {
    const double device = TimedRow{table, table->rows() - 1}[field];
    if (device > 0) sensors.emplace(device, table->instance);
  }
  SensorChanges changes;
  if (sensors.size() < 2) return changes;
  RowField chosen(chooser_field);
  for (const TimedRow& row : rows_of_sensor(records, chooser, 0)) {
    const double device = chosen.of(row);
    if (device > 0 && sensors.contains(device)) note_sensor(changes, row.time, sensors.at(device));
  }
  return changes;
}

// Where the log does not mark the receiver in use, this is how the autopilots choose: the better
// fix, or the same fix from clearly more satellites.
SensorChanges receivers_in_use(const SessionRecords& records, const SessionData& session,
                               std::string_view message, std::string_view fix,
                               std::string_view satellites) {
  constexpr double worth_of_fix = 1000;
  constexpr double clearly_more_satellites = 2;
  std::vector<std::pair<TimedRow, int>> all;
  for (const int sensor : {1, 0}) {
    for (const TimedRow& row : rows_of_sensor(records, message, sensor))
      all.emplace_back(row, sensor);
    if (all.empty()) return {};
  }
  std::ranges::stable_sort(all, {}, [](const auto& each) { return each.first.time; });
  RowField is_used("U");
  RowField fix_type(fix);
  RowField count(satellites);
  const bool switches = session.parameter({"GPS_AUTO_SWITCH"}) != 0;
  SensorChanges changes;
  std::array<double, 2> quality{};
  int best = session.parameter({"GPS_PRIMARY"}) == 1 ? 1 : 0;
  for (const auto& [row, sensor] : all) {
    if (is_known(is_used.of(row))) {
      if (is_used.of(row) != 0) note_sensor(changes, row.time, sensor);
      continue;
    }
    quality.at(sensor) = worth_of_fix * fix_type.of(row) + std::fmod(count.of(row), UINT8_MAX);
    if (switches && quality.at(1 - best) >= quality.at(best) + clearly_more_satellites)
      best = 1 - best;
    note_sensor(changes, row.time, best);
  }
  return changes;
}

int swapped_with_first(int number, int in_use) {
  if (number == in_use) return 0;
  return number == 0 ? in_use : number;
}

}  // namespace

std::vector<std::string_view> names_of_sensors(std::string_view message) {
  for (const auto& names : sensor_names) {
    if (names[0] == message) return {names.begin(), std::ranges::find(names, "")};
  }
  return {message};
}

std::vector<TimedRow> rows_of_sensor(const SessionRecords& records, std::string_view message,
                                     int sensor, double interval_s) {
  for (const log::CompactTable* table : records.tables(message)) {
    const auto* unmarked = std::ranges::find_if(instance_fields, [&](std::string_view name) {
      return table->type->instance_field == nullptr && table->column(name) != nullptr;
    });
    if (unmarked == std::end(instance_fields)) {
      if (std::cmp_equal(table->instance, sensor)) return records.rows(*table, interval_s);
      continue;
    }
    const log::CompactColumn& numbers = *table->column(*unmarked);
    std::vector<TimedRow> rows = records.rows(*table);
    std::erase_if(rows, [&](const TimedRow& row) { return numbers[row.index] != sensor; });
    return rows;
  }
  const std::vector<std::string_view> names = names_of_sensors(message);
  if (sensor == 0 || sensor >= std::ssize(names)) return {};
  const std::vector<const log::CompactTable*> tables = records.tables(names[sensor]);
  return tables.empty() ? std::vector<TimedRow>() : records.rows(*tables.front(), interval_s);
}

SensorsInUse::SensorsInUse(const SessionRecords& records, const SessionData& session)
    : records_(records) {
  const auto named = [&](std::string_view message, std::string_view field) {
    return named_in(rows_of_sensor(records, message, 0), field);
  };
  const std::string_view selector = "estimator_selector_status";
  changes_["XKFS"] = changes_["XKF4"] = named("XKF4", "PI");
  changes_["NKF4"] = named("NKF4", "PI");
  changes_["estimator_status"] = named(selector, "primary_instance");
  changes_["GPA"] = changes_["GPS"] = receivers_in_use(records, session, "GPS", "Status", "NSats");
  changes_["GPS_RAW_INT"] =
      receivers_in_use(records, session, "GPS_RAW_INT", "fix_type", "satellites_visible");
  const std::vector<TimedRow> lane_choices = rows_of("XKFS", 0).rows;
  changes_["MAG"] = named_in(lane_choices, "MI");
  if (changes_["MAG"].empty() && session.parameter({"COMPASS_USE"}) == 0 &&
      session.parameter({"COMPASS_USE2"}) > 0)
    changes_["MAG"] = {{-forever, 1}};
  changes_["BARO"] = named_in(lane_choices, "BI");
  changes_["ARSP"] = named("ARSP", "Pri");
  if (changes_["ARSP"].empty()) changes_["ARSP"] = named("ARSP", "Primary");
  changes_["vehicle_magnetometer"] =
      named_by_device(records, selector, "mag_device_id", "vehicle_magnetometer", "device_id");
  changes_["sensor_mag"] =
      named_by_device(records, "vehicle_magnetometer", "device_id", "sensor_mag", "device_id");
  changes_["sensor_baro"] =
      named_by_device(records, "vehicle_air_data", "baro_device_id", "sensor_baro", "device_id");
  changes_["sensor_gps"] =
      named_by_device(records, "vehicle_gps_position", "device_id", "sensor_gps", "device_id");

  // Each of ArduPilot's lanes runs on the IMU of its own number.
  SensorChanges imus = named_by_device(records, selector, "accel_device_id", "vehicle_imu_status",
                                       "accel_device_id");
  for (const std::string_view lanes : {"XKF4", "NKF4", "estimator_status"}) {
    if (imus.empty()) imus = changes_[lanes];
  }
  for (const SensorChange& change : imus) imus_.insert(change.sensor);
  if (imus_.empty()) imus_.insert(0);
}

InstanceRows SensorsInUse::rows_of(std::string_view message, int instance,
                                   double interval_s) const {
  const auto found = changes_.find(message);
  if (found == changes_.end() || found->second.empty()) {
    // A log may number its only sensor from 1.
    const std::vector<const log::CompactTable*> tables = records_.tables(message);
    const int first =
        tables.empty() ? 0 : static_cast<int>(tables.front()->instance % (UINT8_MAX + 1));
    return {rows_of_sensor(records_, message, first + instance, interval_s), first + instance};
  }
  const SensorChanges& changes = found->second;
  std::set<int> sensors;
  for (const SensorChange& change : changes)
    sensors.insert(swapped_with_first(instance, change.sensor));
  InstanceRows all;
  std::size_t most = 0;
  for (const int sensor : sensors) {
    std::vector<TimedRow> rows = rows_of_sensor(records_, message, sensor, interval_s);
    if (changes.size() == 1) return {std::move(rows), sensor};
    std::size_t now = 0;
    std::erase_if(rows, [&](const TimedRow& row) {
      while (now + 1 < changes.size() && changes[now + 1].time <= row.time) ++now;
      return swapped_with_first(sensor, changes[now].sensor) != instance;
    });
    if (rows.size() > most) all.sensor = sensor;
    most = std::max(most, rows.size());
    const auto middle = all.rows.insert(all.rows.end(), rows.begin(), rows.end());
    std::ranges::inplace_merge(all.rows, middle, {}, &TimedRow::time);
  }
  return all;
}

}  // namespace mavloom::analysis
