#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <string_view>

namespace mavloom::schedule {

/// A stream with this rate sends every new sample.
inline constexpr float each_sample = std::numeric_limits<float>::infinity();

/// One stream of a mode. The message is given by name, as a few exist only in some dialects.
struct ModeStream {
  std::string_view message;
  float hz = 0;
};

/// What a link streams until it is asked for something else.
struct LinkMode {
  enum class Bandwidth : std::uint8_t {
    normal,
    low,           ///< ONBOARD_COMPUTER_STATUS that arrives on the link is not forwarded.
    high_latency,  ///< Every byte is paid for: only its streams, commands and acks are sent.
  };

  std::string_view name;
  std::span<const ModeStream> streams;
  Bandwidth bandwidth = Bandwidth::normal;
};

/// PX4's modes, in the order of their numbers in `MAV_n_MODE`. The data is static.
std::span<const LinkMode> px4_modes();
/// The mode with this name, such as "onboard", or null.
const LinkMode* find_px4_mode(std::string_view name);

/// Messages that ArduPilot streams at one rate.
struct StreamGroup {
  std::string_view name;
  std::string_view parameter;   ///< The end of its parameter's name, after `SRn_` or `MAVn_`.
  std::uint8_t request_id = 0;  ///< Its id in REQUEST_DATA_STREAM, where 0 means all groups.
  std::span<const std::string_view> messages;
};

std::span<const StreamGroup> ardupilot_groups();

}  // namespace mavloom::schedule
