#pragma once

#include <cstdint>
#include <optional>

#include "mavloom/wire/address.hpp"
#include "mavloom/wire/frame.hpp"

namespace mavloom::node {

/// Tells two of our programs apart when they have one address. It travels in a heartbeat's custom
/// mode, and in the time of a TIMESYNC request, which the vehicle echoes.
struct IdMark {
  static constexpr std::uint32_t nonce_mask = 0x7FFFFF;

  wire::Address address;
  std::uint32_t nonce = 0;
  /// False while the program has sent no request under this address, and so would give it up.
  bool is_in_use = false;
  /// Counts TIMESYNC requests, so that an echo can be timed.
  std::uint8_t probe = 0;

  std::uint32_t to_custom_mode() const;
  std::int64_t to_timestamp() const;
};

/// The mark in a heartbeat, or in a TIMESYNC request or its echo, if there is one.
std::optional<IdMark> id_mark_in(wire::Frame frame);

}  // namespace mavloom::node
