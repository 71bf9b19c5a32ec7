#pragma once

#include <map>
#include <set>
#include <string_view>
#include <vector>

#include "analysis/flight/session_data.hpp"
#include "analysis/input/session_records.hpp"

// Which records come from which of several like sensors, and which of those was in use when.

namespace mavloom::analysis {

/// The DataFlash fields that number the sensors in a log which does not mark its instance field.
inline constexpr std::string_view instance_fields[] = {"I", "IMU", "C", "Inst", "Instance"};

inline constexpr const char* fields_that_choose_sensors[] = {
    "GPS.U",
    "GPS2.U",
    "XKF4.PI",
    "NKF4.PI",
    "XKFS.C",
    "XKFS.MI",
    "XKFS.BI",
    "ARSP.Pri",
    "ARSP.Primary",
    "estimator_selector_status.primary_instance",
    "estimator_selector_status.accel_device_id",
    "estimator_selector_status.mag_device_id",
    "vehicle_imu_status.accel_device_id",
    "vehicle_magnetometer.device_id",
    "vehicle_air_data.baro_device_id",
    "vehicle_gps_position.device_id",
    "sensor_baro.device_id",
    "sensor_mag.device_id",
    "sensor_gps.device_id"};

/// `message`, and then the names under which older logs and tlogs hold its further sensors.
std::vector<std::string_view> names_of_sensors(std::string_view message);

/// The rows of one sensor, counted from 0 as the autopilot does.
std::vector<TimedRow> rows_of_sensor(const SessionRecords& records, std::string_view message,
                                     int sensor, double interval_s = 0);

/// From `time` on, `sensor` was in use.
struct SensorChange {
  double time = 0;
  int sensor = 0;
};
using SensorChanges = std::vector<SensorChange>;

struct InstanceRows {
  std::vector<TimedRow> rows;
  int sensor = 0;  ///< The one that gave most of them.
};

/// Numbers sensors so that instance 0 is the one in use: at each time, that one has changed places
/// with the first. IMUs and batteries keep their own numbers.
class SensorsInUse {
 public:
  /// It reads the choices at once, so that their tables may be freed. `records` must outlive this.
  SensorsInUse(const SessionRecords& records, const SessionData& session);

  InstanceRows rows_of(std::string_view message, int instance, double interval_s = 0) const;
  const std::set<int>& imus() const { return imus_; }

 private:
  const SessionRecords& records_;
  std::map<std::string_view, SensorChanges> changes_;  // By message. The first begins the session.
  std::set<int> imus_;
};

}  // namespace mavloom::analysis
