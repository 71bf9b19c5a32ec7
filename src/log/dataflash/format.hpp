#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "mavloom/log/record.hpp"

namespace mavloom::log::dataflash {

/// A binary record is this marker, a type number, and the fields.
inline constexpr std::string_view marker = "\xA3\x95";
inline constexpr std::size_t header_size = 3;

/// What an FMT record says.
struct Definition {
  std::uint8_t id = 0;
  std::size_t length = 0;  ///< It includes the header.
  std::string_view name;
  std::string_view format;  ///< It has a character for each field.
  std::string_view labels;  ///< Commas separate them.
};

inline constexpr Definition fmt_definition{128, 89, "FMT", "BBnNZ",
                                           "Type,Length,Name,Format,Columns"};

/// A name is printable ASCII. The firmware's are letters and digits, but a script may choose any.
bool is_type_name(std::string_view name);

/// Returns a field without its name and offset, or nothing for an unknown character.
std::optional<RecordField> field_for(char format_character);

/// Returns the length of such records with their header, or nothing if a character is unknown.
std::optional<std::size_t> length_for(std::string_view format);

/// The characters of FMTU that stand for a number. Others mean 1.
struct Multiplier {
  char id;
  double factor;
};
inline constexpr std::array<Multiplier, 13> multipliers = {{{'2', 1e2},
                                                            {'1', 1e1},
                                                            {'0', 1},
                                                            {'A', 1e-1},
                                                            {'B', 1e-2},
                                                            {'C', 1e-3},
                                                            {'D', 1e-4},
                                                            {'E', 1e-5},
                                                            {'F', 1e-6},
                                                            {'G', 1e-7},
                                                            {'I', 1e-9},
                                                            {'!', 3.6},
                                                            {'/', 3600}}};

/// Converts GPS time to Unix time, with the leap seconds of its date.
std::int64_t utc_from_gps(std::int64_t week, std::int64_t milliseconds);

}  // namespace mavloom::log::dataflash
