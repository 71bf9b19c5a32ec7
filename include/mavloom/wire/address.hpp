#pragma once

#include <compare>
#include <cstdint>

namespace mavloom::wire {

/// A component of a system. As a target, 0 stands for all of them.
struct Address {
  /// The system id is one byte on the wire. It is wider here as a draft of the protocol widens it.
  std::uint32_t system = 0;
  std::uint8_t component = 0;

  friend constexpr auto operator<=>(const Address&, const Address&) = default;

  /// Whether a frame with this target is meant for `receiver`.
  constexpr bool includes(Address receiver) const {
    return system == 0 ||
           (system == receiver.system && (component == 0 || component == receiver.component));
  }
};

}  // namespace mavloom::wire
