#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/flight/session_data.hpp"
#include "mavloom/log/compact_table.hpp"

// Which fields of which messages give each logged signal, in every format and firmware.

namespace mavloom::analysis {

/// The fields of one record, in the order of `FieldMapping::fields`. The rest are 0.
using FieldValues = std::array<double, 4>;

inline double first_field(const FieldValues& fields) { return fields[0]; }

/// A scale that is 0.01 for an integer field and 1 for a float. Some versions of ArduPilot log
/// hundredths in a field that later became a float of the same name.
inline constexpr double hundredths_if_integer = 0;

/// One way to read a signal. Its value is `combine(fields) * scale`.
struct FieldMapping {
  std::string_view message;
  std::string_view fields;  ///< Separated by spaces.
  double scale = 1;
  /// It gives NaN for a record without a reading.
  double (*combine)(const FieldValues& fields) = first_field;
  /// If set: whether the fields mean this in the session's firmware and vehicle.
  bool (*applies)(const SessionData& session) = nullptr;
  /// If set: the one instance of the signal that it gives, and the sensor whose records it reads.
  std::optional<int> gives;
  int reads = 0;
  /// Today's firmware has the message without these fields, so a forecast must not count on it.
  bool is_of_old_firmware = false;
};

struct SignalMapping {
  const SignalDefinition* signal = nullptr;
  std::vector<FieldMapping> ways;  ///< The first that gives a reading is taken.
  int instances = 1;  ///< Of this many sensors it is read, beginning with the one in use.
  /// Two records a second are enough of each sensor that is not in use.
  bool thins_standbys = false;
};

std::span<const SignalMapping> signal_mappings();

namespace signals {
/// ArduCopter's attitude target in another message. They may become the target.
inline constexpr SignalDefinition navigation_roll{"navigation.roll", "deg"};
inline constexpr SignalDefinition navigation_pitch{"navigation.pitch", "deg"};
}  // namespace signals

/// The messages and fields that the analysis reads, for a `log::TableQuery`.
std::vector<std::string> wanted_names();
std::vector<log::RowLimit> wanted_row_limits();

}  // namespace mavloom::analysis
