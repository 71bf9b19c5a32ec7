#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "analysis/input/imu/session_tables.hpp"

namespace mavloom::analysis::imu {

/// Records that each hold one sample.
struct SampleFields {
  std::array<std::string_view, 3> axes;
  double scale = 1;
  /// The field with the time of sampling, in microseconds. Without it, the record's time is used.
  std::string_view stamp{};
  /// The samples are evenly spaced, but are stamped in bunches as a FIFO is emptied.
  bool is_bunched = false;
};

/// Finds the true rate, and splits the samples into runs at each dropout. A stream that has lost
/// samples throughout loses its guard. It is empty without the fields, or with too few rows.
std::optional<Stream> read_timed_rows(const SensorRows& sensor, const SampleFields& fields,
                                      Origin origin);

/// It is NaN for more than any sensor measures, in rad/s or m/s², as such a value is corrupted.
inline float to_reading(double value) {
  constexpr double max_reading = 1e4;
  return static_cast<float>(std::abs(value) < max_reading ? value : unknown_value);
}

inline bool is_measured(const Sample& sample) {
  return is_known(sample[0] + sample[1] + sample[2]);
}

/// The columns of records that each hold up to 32 samples, in the arrays `x`, `y` and `z`.
class SampleArrays {
 public:
  explicit SampleArrays(const log::CompactTable& table);

  std::size_t size() const { return columns_.size(); }
  /// Appends the first `count` samples of a row, or nothing and false if any is corrupted.
  bool append(std::uint32_t row, std::size_t count, double scale, Run& run) const;

 private:
  std::vector<std::array<const log::CompactColumn*, 3>> columns_;
};

/// Whether a logged rate falls short of the one at which the samples were made, if that is known.
inline bool is_thinned(double rate_hz, double made_hz) {
  constexpr double min_logged_share = 0.9;
  return rate_hz < min_logged_share * made_hz;
}

}  // namespace mavloom::analysis::imu
