#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "analysis/math/series.hpp"
#include "mavloom/analysis/spectrum.hpp"
#include "mavloom/log/compact_table.hpp"

// Fast IMU samples and the motors' speeds, in terms that do not depend on the log's format.

namespace mavloom::analysis::imu {

/// Slower samples show too little of a rate controller's band, and nothing of the motors.
inline constexpr double min_rate_hz = 150;
/// Samples that are averaged or filtered down to this rate are as good as a sensor's own output,
/// which is made in the same way: the slowest gyro that ArduPilot drives gives 760 Hz.
inline constexpr double min_unfolded_rate_hz = 750;

/// What keeps vibration from above half the logged rate out of the samples.
enum class FoldGuard : std::uint8_t {
  none,
  averaged,  ///< Each sample is the mean of all that the sensor measured since the last.
  low_pass,  ///< A second-order Butterworth filter came before the samples were thinned.
  complete,  ///< They are all that the autopilot had, so only the sensor's own filter matters.
};

using Sample = std::array<float, 3>;

/// Evenly spaced samples without a gap.
struct Run {
  double begin_s = 0;
  double rate_hz = 0;
  std::vector<Sample> samples;
  std::vector<std::uint32_t> rows;  ///< For each sample, its record in `table`.
  const log::CompactTable* table = nullptr;
};

struct Origin {
  InertialSensor sensor = InertialSensor::gyro;
  int instance = 0;
  FilterStage stage = FilterStage::unknown;
  std::string message;
  FoldGuard guard = FoldGuard::none;
  double cutoff_hz = unknown_value;  ///< Of the low-pass filter.
  double rate_hz = 0;
};

struct Stream {
  Origin origin;
  std::vector<Run> runs;  ///< In time order. It has none if it is slower than `min_rate_hz`.
};

/// What measures the motors' speeds, and so could steer a notch.
enum class SpeedSource : std::uint8_t { none, esc, rpm_sensor };

struct MotorSpeeds {
  SpeedSource source = SpeedSource::none;
  std::vector<Points> motors;  ///< In revolutions a second, while they turn.
};

}  // namespace mavloom::analysis::imu
