#pragma once

#include <span>
#include <vector>

#include "analysis/spectrum/segments.hpp"

namespace mavloom::analysis::spectrum {

/// How a peak behaves as the motors change speed.
enum class Motion : std::uint8_t {
  untested,  ///< The motors' speed varied too little, or is not known, or the answer is unclear.
  stays,
  follows,
  mirrors  ///< It moves as the image of a vibration above half the rate does.
};

/// A peak, with what its naming and a notch need to know of it.
struct Peak : SpectrumPeak {
  double top_density = 0;
  double floor_density = 0;
  /// What the motors did while it was there.
  double throttle = unknown_value;
  double motor_hz = unknown_value;
  Motion motion = Motion::untested;
  bool could_mirror = false;     ///< An image explains its motion at least as well as a real peak.
  bool is_always_there = false;  ///< Most segments have it at its own frequency.
  int measured_order = 0;  ///< The multiple of the motors' measured speed at which it lies, or 0.
  bool is_on_moving_line = false;  ///< It is named as a multiple of a line that follows the motors.
  bool is_doubtful = false;
};

/// The peaks of one axis that noise does not explain. `density` is the selection's mean.
std::vector<Peak> find_peaks(const Selection& selection, std::size_t axis,
                             std::span<const float> density);

/// The bins that are nearest to a band, and exist. Both ends are included.
struct Bins {
  Bins(const Selection& selection, double low_hz, double high_hz);

  double sum(const Segment& segment, std::size_t axis) const;
  std::size_t strongest(const Segment& segment, std::size_t axis) const;
  double top(const Segment& segment, std::size_t axis) const {
    return segment.density[axis][strongest(segment, axis)];
  }

  std::size_t first;
  std::size_t last;
};

}  // namespace mavloom::analysis::spectrum
