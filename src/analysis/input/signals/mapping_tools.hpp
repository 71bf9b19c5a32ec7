#pragma once

#include <algorithm>
#include <cstdint>

#include "analysis/input/signals/signal_mappings.hpp"

// What the tables of mappings are written with.

namespace mavloom::analysis::mappings {

// MAVLink fills a field with its largest value where it has no reading.
inline constexpr double no_reading_16 = UINT16_MAX;
inline constexpr double no_reading_8 = UINT8_MAX;

using Values = FieldValues;

inline double if_positive(const Values& v) { return v[0] > 0 ? v[0] : unknown_value; }
inline double if_not_negative(const Values& v) { return v[0] >= 0 ? v[0] : unknown_value; }
inline double if_measured(const Values& v) {
  return v[0] > 0 && v[0] != no_reading_16 ? v[0] : unknown_value;
}
inline double if_given_16(const Values& v) { return v[0] < no_reading_16 ? v[0] : unknown_value; }
inline double if_given_8(const Values& v) { return v[0] < no_reading_8 ? v[0] : unknown_value; }
inline double if_percentage(const Values& v) {
  return v[0] >= 0 && v[0] <= percent ? v[0] : unknown_value;
}
inline double largest(const Values& v) { return std::max({v[0], v[1], v[2], v[3]}); }
inline double is_zero(const Values& v) { return v[0] == 0 ? 1 : 0; }
inline double is_either_set(const Values& v) { return v[0] != 0 || v[1] != 0 ? 1 : 0; }
template <int Value>
double equals(const Values& v) {
  return v[0] == Value ? 1 : 0;
}

inline bool has_bits(double flags, std::uint32_t mask) {
  return flags >= 0 && flags < 0x1p32 && (static_cast<std::uint32_t>(flags) & mask) != 0;
}
template <std::uint32_t Mask>
double has_flag(const Values& v) {
  return has_bits(v[0], Mask) ? 1 : 0;
}

// The fields are SYS_STATUS's three masks. A sensor that is absent or disabled has no health.
template <std::uint32_t Mask>
double is_unhealthy(const Values& v) {
  if (!has_bits(v[0], Mask) || !has_bits(v[1], Mask)) return unknown_value;
  return has_bits(v[2], Mask) ? 0 : 1;
}

inline double magnitude(const Values& v) {
  const double length = std::sqrt(v[0] * v[0] + v[1] * v[1] + v[2] * v[2]);
  return length > 0 ? length : unknown_value;
}

inline constexpr std::string_view sensor_flags =
    "onboard_control_sensors_present onboard_control_sensors_enabled "
    "onboard_control_sensors_health";
inline constexpr double rad = degrees_per_radian;

inline bool on_px4(const SessionData& session) { return session.is_px4(); }
inline bool on_winged(const SessionData& session) { return session.has_wings(); }

/// ArduPlane's CTUN has other fields than ArduCopter's. A forecast can tell that only by this.
inline bool on_wingless(const SessionData& session) { return !session.has_wings(); }

/// A way for messages that hold a further sensor's reading in a field of their own.
inline FieldMapping as_instance(int instance, FieldMapping way) {
  way.gives = instance;
  return way;
}

inline FieldMapping of_old_firmware(FieldMapping way) {
  way.is_of_old_firmware = true;
  return way;
}

/// How the vehicle moved and what it was asked to do, and what its sensors said.
std::vector<SignalMapping> of_motion();
std::vector<SignalMapping> of_sensors();

}  // namespace mavloom::analysis::mappings
