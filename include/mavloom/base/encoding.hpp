#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace mavloom::base {

/// The encodings in which editors and spreadsheets save text.
enum class TextEncoding : std::uint8_t { utf8, utf16_little_endian, utf16_big_endian };

inline constexpr std::string_view utf8_byte_order_mark = "\xEF\xBB\xBF";

/// What the byte-order mark at the start of a file says. A file without one is UTF-8.
TextEncoding encoding_of(std::string_view file_start);

/// The 16-bit units of UTF-16 text, in this machine's byte order. An odd last byte is left out.
std::u16string utf16_units(std::string_view bytes, TextEncoding encoding);

/// A text file's content as UTF-8 without a byte-order mark, with lines that end in `\n`.
std::string normalize_text(std::string_view bytes);

/// `text`, with U+FFFD in place of each byte that is not part of a well-formed UTF-8 character.
std::string replace_invalid_utf8(std::string_view text);

/// The first `count` characters of UTF-8 text, as a view into it. An invalid byte counts as one.
std::string_view first_characters(std::string_view text, std::size_t count);

}  // namespace mavloom::base
