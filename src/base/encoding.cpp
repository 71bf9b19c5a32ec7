#include "mavloom/base/encoding.hpp"

#include <algorithm>
#include <boost/endian/conversion.hpp>
#include <boost/locale/utf.hpp>
#include <iterator>

#include "mavloom/base/text.hpp"

namespace mavloom::base {
namespace {

namespace utf = boost::locale::utf;

constexpr utf::code_point replacement_character = 0xFFFD;

// Boost's `utf_to_utf` would drop an invalid character, and so could join two numbers into one.
template <class Unit>
std::string to_valid_utf8(std::basic_string_view<Unit> units) {
  std::string text;
  for (auto next = units.begin(); next != units.end();) {
    const auto start = next;
    const utf::code_point code = utf::utf_traits<Unit>::decode(next, units.end());
    const bool is_valid = utf::is_valid_codepoint(code);
    if (!is_valid) next = start + 1;
    utf::utf_traits<char>::encode(is_valid ? code : replacement_character,
                                  std::back_inserter(text));
  }
  return text;
}

// A program that writes "\r\n" to a file in Windows' text mode produces "\r\r\n".
std::string with_plain_line_ends(std::string_view text) {
  std::string plain;
  plain.reserve(text.size());
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] != '\r') {
      plain += text[at];
    } else if (!text.substr(at).starts_with("\r\n") && !text.substr(at).starts_with("\r\r\n")) {
      plain += '\n';
    }
  }
  return plain;
}

}  // namespace

TextEncoding encoding_of(std::string_view file_start) {
  if (file_start.starts_with("\xFF\xFE")) return TextEncoding::utf16_little_endian;
  return file_start.starts_with("\xFE\xFF") ? TextEncoding::utf16_big_endian : TextEncoding::utf8;
}

std::u16string utf16_units(std::string_view bytes, TextEncoding encoding) {
  const auto* first = reinterpret_cast<const unsigned char*>(bytes.data());
  std::u16string units(bytes.size() / 2, u'\0');
  for (std::size_t i = 0; i < units.size(); ++i) {
    units[i] = encoding == TextEncoding::utf16_big_endian
                   ? boost::endian::load_big_u16(first + 2 * i)
                   : boost::endian::load_little_u16(first + 2 * i);
  }
  return units;
}

std::string normalize_text(std::string_view bytes) {
  std::string converted;
  if (const TextEncoding encoding = encoding_of(bytes); encoding != TextEncoding::utf8) {
    converted = to_valid_utf8<char16_t>(utf16_units(bytes, encoding));
    bytes = converted;
  }
  if (bytes.starts_with(utf8_byte_order_mark)) bytes.remove_prefix(utf8_byte_order_mark.size());
  return with_plain_line_ends(bytes);
}

std::string replace_invalid_utf8(std::string_view text) { return to_valid_utf8(text); }

std::size_t utf8_length(std::string_view text) {
  auto next = text.begin();
  const utf::code_point code = utf::utf_traits<char>::decode(next, text.end());
  return utf::is_valid_codepoint(code) ? static_cast<std::size_t>(next - text.begin()) : 0;
}

std::string_view first_characters(std::string_view text, std::size_t count) {
  std::size_t end = 0;
  for (; count > 0 && end < text.size(); --count) {
    end += std::max<std::size_t>(1, utf8_length(text.substr(end)));
  }
  return text.substr(0, end);
}

}  // namespace mavloom::base
