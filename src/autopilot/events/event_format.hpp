#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace mavloom::autopilot {

struct EventNumberType {
  enum class Kind : std::uint8_t { unsigned_integer, signed_integer, real };

  Kind kind = Kind::unsigned_integer;
  std::size_t size = 1;

  /// By its name in metadata, such as "uint16_t".
  static std::optional<EventNumberType> named(std::string_view name);
};

struct EventEnum {
  EventNumberType type;
  bool is_bitfield = false;
  std::string separator;
  std::map<std::uint64_t, std::string> words;  ///< A negative value is extended to 64 bits.

  std::string words_for(std::uint64_t value) const;
};

/// Arguments lie one after another, little-endian and without padding.
struct EventArgument {
  EventNumberType type;
  std::size_t offset = 0;
  const EventEnum* enumeration = nullptr;

  /// A signed integer is extended to 64 bits, and a float is its bits.
  std::uint64_t value_in(std::span<const std::uint8_t> bytes) const;
};

/// Fills in a message or a description:
///
///     {2}, {1:.1m/s}                        an argument from 1, with decimals and a unit
///     \{, \<, \\                            that character
///     <param>NAME</param>                   the name
///     <a href="URL">TEXT</a>                the text, with the address behind it
///     <profile name="dev">TEXT</profile>    only in that profile, or with "!dev" in any other
///
/// Another tag is left out with its content, and what is malformed stays as it is.
std::string format_event_text(std::string_view pattern, std::span<const EventArgument> arguments,
                              std::span<const std::uint8_t> bytes, std::string_view profile);

}  // namespace mavloom::autopilot
