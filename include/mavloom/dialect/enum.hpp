#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace mavloom::dialect {

/// What one of a command's seven parameters means.
struct CommandParameter {
  int index = 0;  ///< From 1.
  std::string_view label;
  std::string_view units;
  std::string_view enum_name;
};

struct EnumEntry {
  std::string_view name;                     ///< "MAV_TYPE_QUADROTOR"
  std::string_view short_name;               ///< "QUADROTOR": the end of `name`.
  std::uint64_t value = 0;                   ///< A negative value is held in two's complement.
  std::vector<CommandParameter> parameters;  ///< For a MAV_CMD, its labelled parameters.
};

/// An enum or a set of flags. It lives as long as its `Dialect`. Look-ups are linear.
struct Enum {
  std::string_view name;
  bool is_bitmask = false;
  std::vector<EnumEntry> entries;  ///< In the order of their definition.

  /// The entry with this value, or null.
  const EnumEntry* find(std::uint64_t value) const;

  /// The entry with this full or short name, in either case, or null.
  const EnumEntry* find(std::string_view entry_name) const;

  /// The short name of a value ("QUADROTOR"), or its number if it has none.
  std::string value_text(std::uint64_t value) const;

  /// The short names of the flags that are set, then any other bits: "GPS|BATTERY|0x80".
  std::string flags_text(std::uint64_t value) const;
};

}  // namespace mavloom::dialect
