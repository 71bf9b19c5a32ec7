#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "mavloom/base/text.hpp"
#include "mavloom/wire/address.hpp"

// These functions are inline so that `wire`'s own library, which firmware links, needs no heap.
namespace mavloom::wire {

/// The address as "SYSTEM/COMPONENT", such as "1/1".
inline std::string to_text(Address address) {
  return std::to_string(address.system) + '/' + std::to_string(address.component);
}

/// Reads "SYSTEM/COMPONENT". The result is empty unless both are numbers from 0 to 255.
inline std::optional<Address> parse_address(std::string_view text) {
  const auto pieces = base::split(text, '/');
  if (pieces.size() != 2) return std::nullopt;
  const auto system = base::parse_integer(pieces[0]);
  const auto component = base::parse_integer(pieces[1]);
  const auto fits = [](auto id) { return id && *id >= 0 && *id <= 255; };
  if (!fits(system) || !fits(component)) return std::nullopt;
  return Address{static_cast<std::uint32_t>(*system), static_cast<std::uint8_t>(*component)};
}

}  // namespace mavloom::wire
