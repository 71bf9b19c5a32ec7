#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "mavloom/autopilot/flight_settings.hpp"

namespace mavloom::autopilot {

/// Rates in hertz, by the name of a message or topic.
using MessageRates = std::map<std::string, double, std::less<>>;

/// What the on-board log of a flight would hold with this setting, of the messages that tell what
/// the vehicle did and measured. It is empty for a firmware whose logging is not known. `version`
/// is 406 for 4.6, or 0 for the newest.
MessageRates logged_rates(Firmware firmware, int version, const LogSetting& setting);

/// The bits of `LogSetting::mask` that `logged_rates` depends on. Those that add most to a log's
/// size come first.
std::vector<std::uint32_t> log_mask_bits(Firmware firmware);

}  // namespace mavloom::autopilot
