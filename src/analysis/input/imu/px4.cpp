#include <fmt/core.h>

#include <algorithm>

#include "analysis/input/imu/runs.hpp"
#include "analysis/input/imu/sources.hpp"

// The meanings are those of PX4Gyroscope.cpp, VehicleIMU.cpp and VehicleAngularVelocity.cpp.

namespace mavloom::analysis::imu {
namespace {

struct TopicNames {
  InertialSensor sensor;
  std::string_view name;  // As in sensor_gyro, gyro_device_id and gyro_rate_hz.
  std::array<std::string_view, 3> combined_axes;
  std::string_view combined_period;
};

constexpr TopicNames px4_sensors[] = {
    {InertialSensor::gyro,
     "gyro",
     {"gyro_rad[0]", "gyro_rad[1]", "gyro_rad[2]"},
     "gyro_integral_dt"},
    {InertialSensor::accel,
     "accel",
     {"accelerometer_m_s2[0]", "accelerometer_m_s2[1]", "accelerometer_m_s2[2]"},
     "accelerometer_integral_dt"}};

// Each record holds the samples since the last, and is stamped with its newest. Its `dt` is only
// the data sheet's, so the true rate comes from the stamps.
class FifoReader {
 public:
  explicit FifoReader(const SensorRows& sensor)
      : sensor_(sensor),
        arrays_(*sensor.table),
        counts_(sensor.table->column("samples")),
        scales_(sensor.table->column("scale")),
        stamps_(sensor.usual("timestamp_sample") > 0 ? sensor.table->column("timestamp_sample")
                                                     : nullptr),
        interval_s_(sensor.usual("dt") / 1e6) {}

  std::optional<Stream> read(Origin origin) const {
    if (counts_ == nullptr || scales_ == nullptr || !(interval_s_ > 0)) return std::nullopt;
    Stream stream{std::move(origin), {}};
    double elapsed_s = 0;
    double intervals = 0;
    bool is_open = false;
    for (std::size_t i = 0; i < sensor_.rows.size(); ++i) {
      const Row& row = sensor_.rows[i];
      const double count = count_at(i);
      if (!(count >= 1 && count <= static_cast<double>(arrays_.size()))) {
        is_open = false;
        continue;
      }
      if (is_open && !follows_gap(i)) {
        elapsed_s += stamp_at(i) - stamp_at(i - 1);
        intervals += count;
      } else {
        stream.runs.push_back({row.time - count * interval_s_, 0, {}, {}, sensor_.table});
      }
      is_open = arrays_.append(row.index, static_cast<std::size_t>(count), (*scales_)[row.index],
                               stream.runs.back());
    }
    stream.origin.rate_hz = elapsed_s > 0 ? intervals / elapsed_s : 1 / interval_s_;
    for (Run& run : stream.runs) run.rate_hz = stream.origin.rate_hz;
    if (stream.origin.rate_hz < min_rate_hz) stream.runs.clear();
    return stream;
  }

 private:
  double count_at(std::size_t i) const { return (*counts_)[sensor_.rows[i].index]; }
  double stamp_at(std::size_t i) const {
    return stamps_ != nullptr ? (*stamps_)[sensor_.rows[i].index] / 1e6 : sensor_.rows[i].time;
  }
  double excess_s(std::size_t i) const {
    return stamp_at(i) - stamp_at(i - 1) - count_at(i) * interval_s_;
  }

  // A stamp that is only late has a prompt one beside it. A lost record leaves its time for good.
  bool follows_gap(std::size_t i) const {
    constexpr double min_lost_records = 0.6;
    const double limit_s = min_lost_records * count_at(i) * interval_s_;
    const double excess = excess_s(i);
    if (stamp_at(i) < stamp_at(i - 1)) return true;
    if (excess <= limit_s) return false;
    return (i + 1 == sensor_.rows.size() || excess + excess_s(i + 1) > limit_s) &&
           (i < 2 || excess + excess_s(i - 1) > limit_s);
  }

  const SensorRows& sensor_;
  SampleArrays arrays_;
  const log::CompactColumn* counts_;
  const log::CompactColumn* scales_;
  const log::CompactColumn* stamps_;
  double interval_s_;
};

class Px4Reader {
 public:
  Px4Reader(const SessionTables& session, const TopicNames& names, std::vector<Stream>& streams)
      : session_(session),
        names_(names),
        streams_(streams),
        sensors_(session.sensors(fmt::format("sensor_{}", names.name))),
        device_field_(fmt::format("{}_device_id", names.name)),
        // The filters left the drivers in the release that brought this parameter.
        driver_stage_(session.has_parameter("IMU_INTEG_RATE") ? FilterStage::before
                                                              : FilterStage::unknown) {}

  void read() {
    for (const SensorRows& rows : session_.sensors(fmt::format("sensor_{}_fifo", names_.name))) {
      add(FifoReader(rows).read({names_.sensor, instance_of(rows.usual("device_id"), rows.instance),
                                 FilterStage::before, std::string(rows.table->type->base_name()),
                                 FoldGuard::complete}));
    }
    for (const SensorRows& rows : sensors_) {
      add_averaged(rows, {{"x", "y", "z"}, 1, "timestamp_sample"}, rows.instance,
                   published_rate(rows.usual("device_id")));
    }
    const int in_use = instance_in_use();
    for (const SensorRows& rows : session_.sensors("sensor_combined")) {
      // Old firmware gives the period in seconds.
      const double period = rows.usual(names_.combined_period);
      const double made_hz = period > 0 ? (period < 1 ? 1 : 1e6) / period : unknown_value;
      add_averaged(rows, {names_.combined_axes}, in_use, made_hz);
    }
    if (names_.sensor != InertialSensor::gyro) return;
    for (const SensorRows& rows : session_.sensors("vehicle_angular_velocity")) {
      add(read_timed_rows(rows, {{"xyz[0]", "xyz[1]", "xyz[2]"}, 1, "timestamp_sample"},
                          {names_.sensor, in_use, FilterStage::after, "", FoldGuard::low_pass,
                           session_.weakest_cutoff("IMU_GYRO_CUTOFF")}));
    }
  }

 private:
  void add(std::optional<Stream> stream) {
    if (stream) streams_.push_back(std::move(*stream));
  }

  // The averages cover all the time only if each of them was logged.
  void add_averaged(const SensorRows& rows, const SampleFields& fields, int instance,
                    double made_hz) {
    auto stream = read_timed_rows(
        rows, fields, {names_.sensor, instance, driver_stage_, "", FoldGuard::averaged});
    if (stream && !is_known(made_hz) && stream->origin.rate_hz < min_unfolded_rate_hz)
      stream->origin.guard = FoldGuard::none;
    if (stream && is_thinned(stream->origin.rate_hz, made_hz))
      stream->origin.guard = FoldGuard::none;
    add(std::move(stream));
  }

  int instance_of(double device, int otherwise) const {
    for (const SensorRows& rows : sensors_) {
      if (device > 0 && rows.usual("device_id") == device) return rows.instance;
    }
    return otherwise;
  }

  int instance_in_use() const {
    const std::vector<SensorRows> choices = session_.sensors("sensor_selection");
    return choices.empty() ? 0 : instance_of(choices.front().usual(device_field_), 0);
  }

  double published_rate(double device) const {
    for (const SensorRows& status : session_.sensors("vehicle_imu_status")) {
      const double rate_hz = status.usual(fmt::format("{}_rate_hz", names_.name));
      if (status.usual(device_field_) == device && rate_hz > 0) return rate_hz;
    }
    return unknown_value;
  }

  const SessionTables& session_;
  const TopicNames& names_;
  std::vector<Stream>& streams_;
  std::vector<SensorRows> sensors_;
  std::string device_field_;
  FilterStage driver_stage_;
};

}  // namespace

void add_px4_streams(const SessionTables& session, std::vector<Stream>& streams) {
  for (const TopicNames& names : px4_sensors) Px4Reader(session, names, streams).read();
}

}  // namespace mavloom::analysis::imu
