#include <fmt/core.h>

#include <array>
#include <cstdint>
#include <limits>

#include "dialect/definitions.hpp"
#include "mavloom/base/text.hpp"

namespace mavloom::dialect {
namespace {

constexpr std::size_t largest_payload = 255;
constexpr std::string_view protocol_version_type = "uint8_t_mavlink_version";
constexpr std::array<std::string_view, 11> type_names = {
    "char",    "uint8_t",  "int8_t",  "uint16_t", "int16_t", "uint32_t",
    "int32_t", "uint64_t", "int64_t", "float",    "double"};

/// CRC-16/MCRF4XX over the words of a definition. `wire` has a faster one, but is built after this.
class DefinitionChecksum {
 public:
  void add_byte(std::uint8_t byte) {
    auto mixed = static_cast<std::uint8_t>(byte ^ sum_);
    mixed ^= mixed << 4U;
    sum_ = (sum_ >> 8U) ^ (mixed << 8U) ^ (mixed << 3U) ^ (mixed >> 4U);
  }
  void add_word(std::string_view word) {
    for (const char letter : word) add_byte(letter);
    add_byte(' ');
  }
  std::uint8_t folded() const { return (sum_ ^ (sum_ >> 8U)) & 0xFFU; }

 private:
  std::uint16_t sum_ = 0xFFFF;
};

void note_special_field(Message& message, const Field& field) {
  wire::MessageSpec& spec = message.spec;
  if (field.is_instance && spec.instance_length == 0) {
    spec.instance_offset = field.offset;
    spec.instance_length = field.size();
  }
  if (field.is_array() || field.is_real()) return;
  if (field.name == "target_system" ||
      (field.name == "target" && message.name == "MANUAL_CONTROL")) {
    spec.target_system_offset = field.offset;
  }
  if (field.name == "target_component") spec.target_component_offset = field.offset;
}

/// The value of a name such as "INT16_MAX".
std::optional<double> integer_limit(std::string_view name) {
  const bool is_unsigned = name.starts_with("UINT");
  const bool is_max = name.ends_with("_MAX");
  if (!(is_unsigned || name.starts_with("INT")) || !(is_max || name.ends_with("_MIN"))) return {};
  name.remove_prefix(is_unsigned ? 4 : 3);
  const auto width = base::parse_integer(name.substr(0, name.find('_'))).value_or(0);
  if (width < 8 || width > 64) return {};
  const std::uint64_t largest = UINT64_MAX >> (64 - width + (is_unsigned ? 0 : 1));
  if (is_max) return static_cast<double>(largest);
  return is_unsigned ? 0 : -static_cast<double>(largest) - 1;
}

}  // namespace

std::string_view type_name(FieldType type) { return type_names[static_cast<std::size_t>(type)]; }

Result<> parse_field_type(std::string_view spelling, Field& field) {
  field.is_protocol_version = spelling == protocol_version_type;
  const std::size_t bracket = spelling.find('[');
  const std::string_view element =
      field.is_protocol_version ? "uint8_t" : base::trim(spelling.substr(0, bracket));
  std::size_t type = 0;
  while (type < type_names.size() && type_names[type] != element) ++type;
  if (type == type_names.size()) {
    return fail(
        ErrorCode::invalid_data,
        fmt::format(
            "unknown type '{}'; use char, float, double, or int8_t to int64_t and their uint forms",
            spelling));
  }
  field.type = static_cast<FieldType>(type);
  if (bracket == std::string_view::npos) return {};

  const auto length =
      base::parse_integer(spelling.substr(bracket + 1, spelling.size() - bracket - 2));
  if (!spelling.ends_with(']') || !length || *length < 1 || *length > UINT8_MAX) {
    return fail(ErrorCode::invalid_data,
                fmt::format("the array length in '{}' must be a number from 1 to 255", spelling));
  }
  field.array_length = *length;
  return {};
}

std::string field_type_spelling(const Field& field) {
  if (field.is_protocol_version) return std::string(protocol_version_type);
  if (!field.is_array()) return std::string(type_name(field.type));
  return fmt::format("{}[{}]", type_name(field.type), field.array_length);
}

// On the wire, the base fields are sorted by element size, largest first, and the extensions follow
// in the XML's order. CRC_EXTRA is a checksum of the message's name and its base fields in that
// order.
Result<> lay_out(Message& message) {
  std::size_t total = 0;
  for (const Field& field : message.fields) total += field.size();
  if (total == 0)
    return fail(ErrorCode::invalid_data, fmt::format("message {} has no fields", message.name));
  if (total > largest_payload) {
    return fail(ErrorCode::limit_exceeded,
                fmt::format("message {} needs a payload of {} bytes; the most is {}", message.name,
                            total, largest_payload));
  }

  DefinitionChecksum checksum;
  checksum.add_word(message.name);
  std::size_t offset = 0;
  for (const std::size_t element_size : {8, 4, 2, 1}) {
    for (Field& field : message.fields) {
      if (field.is_extension || size_of(field.type) != element_size) continue;
      field.offset = offset;
      offset += field.size();
      checksum.add_word(type_name(field.type));
      checksum.add_word(field.name);
      if (field.is_array()) checksum.add_byte(field.array_length);
    }
  }
  message.spec.crc_extra = checksum.folded();
  message.spec.base_length = offset;
  message.spec.full_length = total;
  for (Field& field : message.fields) {
    if (field.is_extension) {
      field.offset = offset;
      offset += field.size();
    }
    note_special_field(message, field);
  }
  return {};
}

std::optional<double> resolve_invalid(const Field& field) {
  std::string_view text = field.invalid_text;
  if (text.starts_with('[') && text.ends_with(']')) text = text.substr(1, text.size() - 2);
  if (text.ends_with(':') || text.ends_with(',')) text.remove_suffix(1);
  if (text.empty()) return {};
  if (base::equal_ignoring_case(text, "nan")) return std::numeric_limits<double>::quiet_NaN();
  if (const auto limit = integer_limit(text)) return limit;
  if (const auto whole = base::parse_integer(text)) return static_cast<double>(*whole);
  if (const auto real = base::parse_number(text)) return real;
  const EnumEntry* entry = field.enumeration != nullptr ? field.enumeration->find(text) : nullptr;
  if (entry == nullptr) return {};
  return static_cast<double>(static_cast<std::int64_t>(entry->value));
}

}  // namespace mavloom::dialect
