#include "mavloom/base/json_writer.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "mavloom/base/text.hpp"

namespace mavloom::base {
namespace {

constexpr std::array<bool, 256> needs_no_escape = [] {
  std::array<bool, 256> table{};
  for (unsigned char c = ' '; c <= '~'; ++c) table[c] = c != '"' && c != '\\';
  return table;
}();

}  // namespace

JsonWriter& JsonWriter::key(std::string_view name) {
  value(name);
  out_ += ':';
  needs_comma_ = false;
  return *this;
}

JsonWriter& JsonWriter::value(std::string_view text) {
  constexpr std::string_view digits = "0123456789abcdef";
  const auto is_plain = [](unsigned char c) { return needs_no_escape[c]; };
  token("\"");
  while (true) {
    const auto plain = std::find_if_not(text.begin(), text.end(), is_plain) - text.begin();
    out_ += text.substr(0, plain);
    text.remove_prefix(plain);
    if (text.empty()) break;

    const auto lead = static_cast<unsigned char>(text[0]);
    const std::size_t length = utf8_length(text);
    // C1 controls are escaped too, as JSON is often read in a terminal.
    const auto code = static_cast<unsigned char>(length == 2 && lead == 0xC2 ? text[1] : text[0]);
    if (length == 0) {
      out_ += "\xEF\xBF\xBD";
    } else if (lead == '"' || lead == '\\') {
      out_ += {'\\', text[0]};
    } else if (code < 0xA0) {
      out_ += {'\\', 'u', '0', '0', digits[code >> 4U], digits[code & 0xFU]};
    } else {
      out_ += text.substr(0, length);
    }
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  out_ += '"';
  return *this;
}

template <std::floating_point Real>
JsonWriter& JsonWriter::real(Real number) {
  if (std::isnan(number)) return value("nan");
  if (std::isinf(number)) return value(number < 0 ? "-inf" : "inf");
  std::array<char, 32> digits;
  const char* end = std::to_chars(digits.data(), digits.data() + digits.size(), number).ptr;
  const std::string_view text(digits.data(), end);
  token(text);
  // So that a reader gives a field one type, whatever its value.
  if (text.find_first_of(".e") == std::string_view::npos) out_ += ".0";
  return *this;
}

JsonWriter& JsonWriter::value(float number) { return real(number); }
JsonWriter& JsonWriter::value(double number) { return real(number); }

}  // namespace mavloom::base
