#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "mavloom/analysis/spectrum.hpp"

// A quadcopter's flight whose IMU holds known tones, logged in each way that an autopilot has.

namespace mavloom::analysis::vibrating {

inline constexpr double liftoff_s = 12;
inline constexpr double hover_throttle_percent = 36;

struct Tone {
  double hz = 0;         ///< In the hover.
  double amplitude = 0;  ///< On the x axis. The y axis has half of it, and z only noise.
  bool follows_motors = false;
  bool is_on_z = false;  ///< It is then on that axis alone.
};

struct Craft {
  std::vector<Tone> tones{};
  std::vector<Tone> ground_tones{};  ///< These take the others' place until liftoff.
  double noise = 0.01;               ///< Its standard deviation.
  double swing = 0;                  ///< The motors' speed varies by this share, up and down.
  double esc_hz = 0;                 ///< If set, the ESCs report this speed in the hover.
  double flight_s = 8;
  bool flies = true;
  std::string_view banner = "ArduCopter V4.5.7 (2a3dc4b7)";
  std::map<std::string_view, double> parameters{};
};

/// How one sensor's samples are logged.
struct Sampling {
  std::string_view message;
  double rate_hz = 1000;
  int instance = 0;
  double gain = 1;
  std::size_t batch_samples = 512;
  /// The rate that IMU.GHz, sensor_combined's period or a FIFO's `dt` claim, if it is another.
  double claimed_hz = 0;
  /// Of each record by its number: whether it is lost, and how late it is stamped.
  std::function<bool(std::size_t)> is_lost{};
  std::function<double(std::size_t)> lateness_s{};
};

/// "ISBD", "GYR", "GYR1" or "IMU". The vehicle has one IMU, which is also logged at 10 Hz.
std::string dataflash_log(Craft craft, const std::vector<Sampling>& samplings);
/// "sensor_gyro_fifo", "sensor_combined" or "vehicle_angular_velocity".
std::string ulog_log(Craft craft, const std::vector<Sampling>& samplings);

/// `bytes` must outlive the reader.
log::Reader reader_of(const std::string& bytes);
SpectrumData data_of(const std::string& bytes);
SpectrumReport spectra_of(const std::string& bytes, const SpectrumScope& scope = {});

/// The gyro's peaks on the x axis.
std::vector<SpectrumPeak> gyro_x(const std::vector<SpectrumPeak>& peaks);
/// All proposed values by name.
std::map<std::string, double> proposed(const SpectrumReport& report);

}  // namespace mavloom::analysis::vibrating
