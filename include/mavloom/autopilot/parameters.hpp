#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "mavloom/autopilot/family.hpp"

namespace mavloom::autopilot {

/// Why an autopilot keeps a parameter for itself, so that a backup's value must not be written.
struct KeptParameter {
  std::string_view reason;  ///< Such as "is measured at each boot".
  /// Writing it loses a mission, a fence or the other parameters.
  bool is_destructive = false;
};

/// The value that another parameter has or is about to get, if there is such a parameter.
using ParameterLookup = std::function<std::optional<double>(const std::string& name)>;

/// Why the autopilot keeps this parameter, or empty if it is the user's to set. A sensor's offset
/// is the user's if `settings` shows that the autopilot does not measure it at boot.
std::optional<KeptParameter> kept_parameter(Family family, std::string_view name,
                                            const ParameterLookup& settings = {});

/// The name as this autopilot spells it. ArduPilot and PX4 know only capitals, and ArduPilot gives
/// no error for any other spelling.
std::string parameter_spelling(Family family, std::string_view name);

/// Whether the autopilot sends an integer as a float of the same value, and not as its bytes. It is
/// empty if that is unknown.
std::optional<bool> casts_integer_parameters(Family family);

/// ArduPilot ignores a write of NaN or an infinity, without an answer.
bool takes_only_finite_parameters(Family family);

/// Whether the autopilot may offer its parameters as the file `@PARAM/param.pck`.
bool has_packed_parameters(Family family);

}  // namespace mavloom::autopilot
