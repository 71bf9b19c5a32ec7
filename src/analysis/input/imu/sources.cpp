#include "analysis/input/imu/sources.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/input/firmware_settings.hpp"
#include "analysis/input/imu/runs.hpp"

namespace mavloom::analysis::imu {
namespace {

constexpr int max_numbered_escs = 12;
constexpr int escs_in_message = 4;
constexpr unsigned usual_batch_samples = 1024;

struct TelemetrySource {
  std::string_view message;
  int instance;
  double gyro_scale;
  double accel_scale;
};

constexpr double milli = 1e-3;
constexpr TelemetrySource telemetry_sources[] = {{"RAW_IMU", 0, milli, (milli * gravity_m_s2)},
                                                 {"SCALED_IMU", 0, milli, (milli * gravity_m_s2)},
                                                 {"SCALED_IMU2", 1, milli, (milli * gravity_m_s2)},
                                                 {"SCALED_IMU3", 2, milli, (milli * gravity_m_s2)},
                                                 {"HIGHRES_IMU", 0, 1, 1}};

// A link's scheduler takes whichever sample is newest, so nothing guards these against folding.
void add_telemetry_streams(const SessionTables& session, std::vector<Stream>& streams) {
  for (const auto& [message, first_instance, gyro_scale, accel_scale] : telemetry_sources) {
    for (const SensorRows& rows : session.sensors(message)) {
      const int instance = first_instance + rows.instance;
      if (auto gyro = read_timed_rows(rows, {{"xgyro", "ygyro", "zgyro"}, gyro_scale},
                                      {InertialSensor::gyro, instance}))
        streams.push_back(std::move(*gyro));
      if (auto accel = read_timed_rows(rows, {{"xacc", "yacc", "zacc"}, accel_scale},
                                       {InertialSensor::accel, instance}))
        streams.push_back(std::move(*accel));
    }
  }
}

// Each of these gives a message, and its fields that hold revolutions a minute.
using SpeedFields = std::vector<std::pair<std::string, std::vector<std::string>>>;

SpeedFields esc_speed_fields() {
  const std::vector<std::string> four = {"rpm[0]", "rpm[1]", "rpm[2]", "rpm[3]"};
  SpeedFields all = {{"esc_status", {}}, {"ESC", {"RPM"}}, {"ESC_STATUS", four}};
  for (int esc = 0; esc < max_numbered_escs; ++esc) {
    all.front().second.push_back(fmt::format("esc[{}].esc_rpm", esc));
    all.push_back({fmt::format("ESC{}", esc + 1), {"RPM"}});
    if (esc % escs_in_message == 0)
      all.emplace_back(fmt::format("ESC_TELEMETRY_{}_TO_{}", esc + 1, esc + escs_in_message), four);
  }
  return all;
}

SpeedFields sensor_speed_fields() {
  return {{"RPM", {"RPM", "rpm1"}}, {"rpm", {"rpm_estimate", "indicated_frequency_rpm"}}};
}

// An ESC that turns backwards gives a negative speed, but a sensor means "no reading" by one.
Points turning_speeds(const SensorRows& sensor, const log::CompactColumn& rpm, SpeedSource source) {
  constexpr double seconds_per_minute = 60;
  constexpr double min_rpm = 1;
  constexpr double max_rpm = 1e6;
  std::vector<Point> points;
  for (const Row& row : sensor.rows) {
    const double speed = source == SpeedSource::esc ? std::abs(rpm[row.index]) : rpm[row.index];
    if (speed >= min_rpm && speed < max_rpm && (points.empty() || row.time >= points.back().time))
      points.push_back({row.time, speed / seconds_per_minute});
  }
  return Points(points);
}

MotorSpeeds speeds_from(const SessionTables& session, const SpeedFields& all, SpeedSource source) {
  MotorSpeeds speeds;
  for (const auto& [message, fields] : all) {
    for (const SensorRows& sensor : session.sensors(message)) {
      // Only the first RPM sensor is taken to measure the rotor.
      if (source == SpeedSource::rpm_sensor && sensor.instance > 0) continue;
      for (const std::string& field : fields) {
        const log::CompactColumn* rpm = sensor.table->column(field);
        Points points = rpm != nullptr ? turning_speeds(sensor, *rpm, source) : Points();
        if (!points.empty()) speeds.motors.push_back(std::move(points));
      }
    }
  }
  if (!speeds.motors.empty()) speeds.source = source;
  return speeds;
}

constexpr std::string_view test_flight = "fly for a minute with climbs and descents.";

unsigned logged_bits(const SessionReport& session, std::string_view name, double otherwise = 0) {
  return parameter_bits(last_parameter(session, name).value_or(otherwise));
}

std::string ardupilot_advice(const SessionReport& session) {
  constexpr int first_with_raw_samples = 303;
  constexpr int first_with_batches = 306;
  constexpr int first_with_both_stages = 403;
  constexpr unsigned raw_imu = 1U << 19U;
  constexpr unsigned raw_gyros = 3;
  const int version = firmware_version(session.firmware).value_or(first_with_both_stages);
  if (version < first_with_raw_samples)
    return "This firmware cannot log fast IMU samples: update it, and set INS_LOG_BAT_MASK to 1.";
  if (version < first_with_batches && !last_parameter(session, "INS_LOG_BAT_MASK"))
    return fmt::format("Set bit 19 (raw IMU) of LOG_BITMASK, and {}", test_flight);
  std::string steps = "Set INS_LOG_BAT_MASK to 1, ";
  if (version >= first_with_both_stages)
    steps = "Set INS_LOG_BAT_MASK to 1 and INS_LOG_BAT_OPT to 4 (before and after the filters), ";
  if (logged_bits(session, "INS_LOG_BAT_CNT", usual_batch_samples) < usual_batch_samples)
    steps += fmt::format("raise INS_LOG_BAT_CNT to {}, ", usual_batch_samples);
  // Raw logging takes the samples away from the batches.
  if ((logged_bits(session, "INS_RAW_LOG_OPT") & raw_gyros) != 0)
    steps += "clear INS_RAW_LOG_OPT, ";
  if ((logged_bits(session, "LOG_BITMASK") & raw_imu) != 0)
    steps += "clear bit 19 of LOG_BITMASK, ";
  return fmt::format("{}reboot, and {}", steps, test_flight);
}

std::string px4_advice(const SessionReport& session, bool is_received) {
  constexpr int first_with_fifo = 111;
  constexpr unsigned default_profile = 1;
  constexpr unsigned gyro_fifo = 1U << 8U;
  constexpr unsigned high_rate_and_fifos = 1U << 4U | gyro_fifo | 1U << 9U;
  if (firmware_version(session.firmware).value_or(first_with_fifo) < first_with_fifo)
    return "This firmware cannot log its IMU's FIFO: update it, and set bit 8 of SDLOG_PROFILE.";
  const unsigned profile = logged_bits(session, "SDLOG_PROFILE", default_profile);
  if ((profile & gyro_fifo) != 0 && !is_received) {
    return "SDLOG_PROFILE asks for the gyro's FIFO already. If that has gaps, log fewer topics or "
           "use a "
           "faster SD card. If the IMU has none, set bit 4 and raise IMU_GYRO_RATEMAX to 800 or "
           "more.";
  }
  return fmt::format(
      "Set SDLOG_PROFILE to {} (with high rate, raw FIFO gyro and raw FIFO accelerometer), reboot, "
      "and {}",
      profile | high_rate_and_fifos, test_flight);
}

}  // namespace

log::TableQuery table_query() {
  // clang-format off
  log::TableQuery query{.names = {
      "ISBH", "ISBD", "GYR", "GYR1", "GYR2", "GYR3", "ACC", "ACC1", "ACC2", "ACC3",
      "IMU", "IMU2", "IMU3", "ESC.Instance", "RPM.I",
      "sensor_gyro_fifo", "sensor_accel_fifo", "sensor_gyro", "sensor_accel", "sensor_combined",
      "vehicle_angular_velocity", "sensor_selection", "vehicle_imu_status"},
    .only_sound = true};
  // clang-format on
  for (const TelemetrySource& source : telemetry_sources) query.names.emplace_back(source.message);
  for (const SpeedFields& all : {esc_speed_fields(), sensor_speed_fields()}) {
    for (const auto& [message, fields] : all) {
      for (const std::string& field : fields)
        query.names.push_back(fmt::format("{}.{}", message, field));
    }
  }
  return query;
}

std::vector<Stream> read_streams(const SessionTables& session) {
  std::vector<Stream> streams;
  add_ardupilot_streams(session, streams);
  add_px4_streams(session, streams);
  add_telemetry_streams(session, streams);
  return streams;
}

MotorSpeeds read_speeds(const SessionTables& session) {
  MotorSpeeds speeds = speeds_from(session, esc_speed_fields(), SpeedSource::esc);
  if (speeds.source != SpeedSource::none) return speeds;
  return speeds_from(session, sensor_speed_fields(), SpeedSource::rpm_sensor);
}

std::string logging_advice(const SessionReport& session, bool is_received) {
  const std::string_view where = is_received ? "Use the on-board log. " : "";
  switch (session.autopilot) {
    case autopilot::Family::ardupilot:
      return fmt::format("{}{}", where, ardupilot_advice(session));
    case autopilot::Family::px4:
      return fmt::format("{}{}", where, px4_advice(session, is_received));
    default:
      return fmt::format(
          "{}Log every sample of the gyro: with INS_LOG_BAT_MASK on ArduPilot, or bit 8 of "
          "SDLOG_PROFILE on PX4.",
          where);
  }
}

}  // namespace mavloom::analysis::imu
