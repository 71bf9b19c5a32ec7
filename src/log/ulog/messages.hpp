#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "mavloom/log/record.hpp"

namespace mavloom::log::ulog {

inline constexpr std::string_view magic = "ULog\x01\x12\x35";
inline constexpr std::string_view sync_bytes = "\x2F\x73\x13\x20\x25\x0C\xBB\x12";
inline constexpr std::size_t file_header_size = 16;

/// A message is a 16-bit size, a letter, and a body of that size.
inline constexpr std::size_t header_size = 3;
inline constexpr std::size_t max_body_size = 0xFFFF;
/// A data message's body begins with its subscription's id.
inline constexpr std::size_t data_header_size = header_size + 2;

/// The flags message holds eight compatible bytes, eight incompatible ones and three offsets.
inline constexpr std::size_t flags_size = 40;
inline constexpr std::size_t incompatible_flags_offset = 8;
inline constexpr std::size_t appended_offsets_offset = 16;

/// A format's name has letters, digits, and any of "_-/".
bool is_format_name(std::string_view text);

/// These are the parts of a declaration such as "float[4] q".
struct Declaration {
  std::string_view type;
  std::optional<std::size_t> array_size;
  std::string_view name;
};
std::optional<Declaration> parse_declaration(std::string_view text);

/// Returns nothing for the name of a nested type.
std::optional<StoredType> basic_type(std::string_view name);

/// The body of an information, parameter or default message.
struct KeyValue {
  std::uint8_t flags = 0;  ///< Whether a part is continued, or which defaults it gives.
  Declaration key;
  StoredType type = StoredType::uint8;
  wire::Bytes value;

  /// Returns the first element, or 0.
  Value number() const;
};
std::optional<KeyValue> parse_key_value(char letter, wire::Bytes body);

/// Tells whether a body is what its letter promises. It takes constant time. It returns false for
/// data, and for a letter that is not known.
bool is_well_formed(char letter, wire::Bytes body);

/// Returns a label such as "parameter", or nothing for a letter that is not known.
std::string_view label_of(char letter);

}  // namespace mavloom::log::ulog
