#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <string_view>

namespace mavloom::schedule {

/// As a stream's rate: every new sample is sent.
inline constexpr float each_sample = std::numeric_limits<float>::infinity();

/// Messages go by name, as a few exist only in some dialects.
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

/// In the order of their numbers in PX4's `MAV_n_MODE`.
std::span<const LinkMode> px4_modes();
/// Null if there is none.
const LinkMode* find_px4_mode(std::string_view name);

/// Messages that ArduPilot streams at one rate.
struct StreamGroup {
  std::string_view name;
  std::string_view parameter;   ///< What follows `SRn_` or `MAVn_`.
  std::uint8_t request_id = 0;  ///< In REQUEST_DATA_STREAM, where 0 stands for all groups.
  std::span<const std::string_view> messages;
};

std::span<const StreamGroup> ardupilot_groups();

}  // namespace mavloom::schedule
