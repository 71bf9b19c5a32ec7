#pragma once

#include <cstdint>
#include <optional>

#include "mavloom/monitor/snapshot.hpp"

// RADIO_STATUS has no units, and each maker fills it in its own way.
namespace mavloom::monitor {

/// The radios whose scale is known. ExpressLRS and Wi-Fi bridges are among the others.
enum class RadioKind : std::uint8_t { other, sik, mlrs };

/// Tells the radio by its address and by the fields that it fills, since several use SiK's address.
RadioKind kind_of(const RadioReading& radio);

/// What one end of a radio link hears.
struct Reception {
  double signal_dbm = 0;
  /// Above the noise for SiK. For mLRS, which receives below the noise, above its sensitivity.
  double margin_db = 0;
};

/// They are empty if the scale is not known, or that end reports nothing.
std::optional<Reception> near_reception(const RadioReading& radio);
std::optional<Reception> far_reception(const RadioReading& radio);

/// Whether the radio says that it does not hear the other end.
bool lacks_partner(const RadioReading& radio);

/// Whether `rx_errors` counts packets. The ESP8266 bridge puts a percentage there.
bool counts_errors(const RadioReading& radio);

}  // namespace mavloom::monitor
