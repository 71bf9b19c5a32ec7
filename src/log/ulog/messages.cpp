#include "log/ulog/messages.hpp"

#include <array>
#include <utility>

#include "log/bytes.hpp"
#include "mavloom/base/text.hpp"

namespace mavloom::log::ulog {
namespace {

constexpr std::size_t max_inspected = 256;

bool is_format(std::string_view text) {
  const std::string_view start = text.substr(0, max_inspected);
  const std::size_t colon = start.find(':');
  if (colon == std::string_view::npos || !is_format_name(start.substr(0, colon))) return false;
  const std::string_view first = start.substr(colon + 1, start.find(';') - colon - 1);
  return colon + 1 == text.size() ||
         (parse_declaration(first) && (text.ends_with(';') || text.size() == start.size()));
}

// A logged text begins with a level, as a digit or a number, and a time whose top byte is zero.
bool is_logged_text(wire::Bytes body, std::size_t text_offset) {
  if (body.size() < text_offset || body[text_offset - 1] != 0) return false;
  const bool has_letter = body.size() > text_offset && body[text_offset] >= ' ';
  return (body[0] >= '0' && body[0] <= '7') || (body[0] <= 7 && has_letter);
}

}  // namespace

bool is_format_name(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, [](char c) {
    return c == '-' || c == '/' || is_identifier({&c, 1});
  });
}

std::optional<Declaration> parse_declaration(std::string_view text) {
  const std::size_t space = text.find(' ');
  if (space == std::string_view::npos || space + 1 == text.size()) return std::nullopt;
  Declaration declaration{.type = text.substr(0, space), .name = text.substr(space + 1)};
  if (const std::size_t bracket = declaration.type.find('['); bracket != std::string_view::npos) {
    if (!declaration.type.ends_with(']')) return std::nullopt;
    const auto size =
        base::parse_integer(declaration.type.substr(bracket + 1, space - bracket - 2));
    if (!size || *size < 0 || std::cmp_greater(*size, max_body_size)) return std::nullopt;
    declaration.array_size = *size;
    declaration.type = declaration.type.substr(0, bracket);
  }
  if (!is_format_name(declaration.type)) return std::nullopt;
  return declaration;
}

std::optional<StoredType> basic_type(std::string_view name) {
  using enum StoredType;
  static constexpr std::array<std::pair<std::string_view, StoredType>, 12> types = {{
      {"float", float32},
      {"double", float64},
      {"bool", int8},
      {"char", int8},
      {"uint8_t", uint8},
      {"int8_t", int8},
      {"uint16_t", uint16},
      {"int16_t", int16},
      {"uint32_t", uint32},
      {"int32_t", int32},
      {"uint64_t", uint64},
      {"int64_t", int64},
  }};
  for (const auto& [known, type] : types) {
    if (known == name) return type;
  }
  return std::nullopt;
}

Value KeyValue::number() const {
  return value.size() < size_of(type) ? Value(0) : decode_number(type, value.data(), 1);
}

std::optional<KeyValue> parse_key_value(char letter, wire::Bytes body) {
  const std::size_t key_start = letter == 'M' || letter == 'Q' ? 2 : 1;
  if (body.size() < key_start || key_start + body[key_start - 1] > body.size()) return std::nullopt;
  const std::size_t key_size = body[key_start - 1];
  const auto key = parse_declaration(as_text(body.subspan(key_start, key_size)));
  const auto type = key ? basic_type(key->type) : std::nullopt;
  if (!type) return std::nullopt;
  const wire::Bytes value = body.subspan(key_start + key_size);
  if (!key->array_size && value.size() != size_of(*type)) return std::nullopt;
  return KeyValue{key_start == 2 ? body[0] : std::uint8_t{0}, *key, *type, value};
}

bool is_well_formed(char letter, wire::Bytes body) {
  switch (letter) {
    case 'F':
      return is_format(as_text(body));
    case 'I':
    case 'M':
    case 'P':
    case 'Q':
      return parse_key_value(letter, body).has_value();
    case 'A':
      return body.size() > 3 && body.size() < max_inspected &&
             is_format_name(until_nul(as_text(body.subspan(3))));
    case 'L':
      return is_logged_text(body, 9);
    case 'C':
      return is_logged_text(body, 11);
    case 'R':
    case 'O':
      return body.size() == 2;
    case 'S':
      return as_text(body) == sync_bytes;
    default:
      return false;
  }
}

std::string_view label_of(char letter) {
  static constexpr std::array<std::pair<char, std::string_view>, 13> labels = {{
      {'D', "data"},
      {'B', "flags"},
      {'F', "format"},
      {'I', "information"},
      {'M', "information"},
      {'P', "parameter"},
      {'Q', "parameter default"},
      {'A', "subscription"},
      {'R', "end of subscription"},
      {'L', "text"},
      {'C', "text"},
      {'O', "dropout"},
      {'S', "sync"},
  }};
  for (const auto& [known, label] : labels) {
    if (known == letter) return label;
  }
  return {};
}

}  // namespace mavloom::log::ulog
