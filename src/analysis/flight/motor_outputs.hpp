#pragma once

#include <cstddef>
#include <vector>

#include "analysis/flight/time_series.hpp"

namespace mavloom::analysis {

/// Where a motor sits, seen from above.
struct MotorPlace {
  double bearing_deg = 0;  ///< Clockwise from the nose.
  bool turns_clockwise = false;
};

/// The motors that lift a multicopter or a VTOL. In each list, motor 1 comes first.
struct MotorOutputs {
  /// In microseconds, to which digital outputs are scaled. All come from the same records.
  std::vector<TimeSeries> commands;
  /// In revolutions a minute. Empty unless every ESC reports its own.
  std::vector<TimeSeries> speeds;
  /// Empty if the log does not give the frame's layout.
  std::vector<MotorPlace> places;
  /// The next three hold ArduCopter's defaults unless the log has its parameters.
  double floor_us = 1150;
  double ceiling_us = 1950;
  double expo = 0.65;  ///< The share of thrust that goes with the square of the command.
  bool has_known_limits = false;

  /// The first motor's points, with a source that quotes every motor. There must be commands.
  TimeSeries all_together() const;
  double middle_us() const { return (floor_us + ceiling_us) / 2; }
  /// The share of full thrust that a command asks for, from 0 to 1.
  double thrust(double command_us) const;
  double mean_thrust(std::size_t index) const;
};

}  // namespace mavloom::analysis
