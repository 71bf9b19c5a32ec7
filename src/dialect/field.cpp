#include "mavloom/dialect/field.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "mavloom/base/text.hpp"

namespace mavloom::dialect {
namespace {

constexpr double two_to_63 = 0x1p63;

/// How many bits a 64-bit number has beyond those of an element.
unsigned spare_bits(FieldType type) { return 64 - 8 * size_of(type); }

std::int64_t sign_extended(std::uint64_t bits, FieldType type) {
  return static_cast<std::int64_t>(bits << spare_bits(type)) >> spare_bits(type);
}

/// The invalid values "[0:]" and "[0,]" mean that the first element decides for the whole array.
bool first_element_decides(const Field& field) {
  return field.invalid_text.ends_with(":]") || field.invalid_text.ends_with(",]");
}

std::string element_text(const Field& field, Field::Payload payload, std::size_t index) {
  const std::uint64_t bits = field.bits(payload, index);
  if (field.is_real()) {
    const double number = field.number(payload, index);
    if (std::isnan(number)) return "nan";
    if (field.type == FieldType::float64) return fmt::format("{}", number);
    return fmt::format("{}", static_cast<float>(number));
  }
  const std::int64_t integer = field.integer(payload, index);
  if (field.enumeration != nullptr) {
    return field.is_bitmask ? field.enumeration->flags_text(bits)
                            : field.enumeration->value_text(static_cast<std::uint64_t>(integer));
  }
  if (field.is_bitmask) return fmt::format("{:#x}", bits);
  return field.is_signed_integer() ? std::to_string(integer) : std::to_string(bits);
}

}  // namespace

std::uint64_t Field::bits(Payload payload, std::size_t index) const {
  if (index >= count()) return 0;
  const std::size_t start = offset + index * size_of(type);
  std::uint64_t value = 0;
  for (std::size_t end = std::min(start + size_of(type), payload.size()); end > start; --end) {
    value = value << 8U | payload[end - 1];
  }
  return value;
}

std::int64_t Field::integer(Payload payload, std::size_t index) const {
  if (is_real()) {
    const double real = number(payload, index);
    return real >= -two_to_63 && real < two_to_63 ? static_cast<std::int64_t>(real) : 0;
  }
  const std::uint64_t raw = bits(payload, index);
  return is_signed_integer() ? sign_extended(raw, type) : static_cast<std::int64_t>(raw);
}

double Field::number(Payload payload, std::size_t index) const {
  const std::uint64_t raw = bits(payload, index);
  if (type == FieldType::float32) return std::bit_cast<float>(static_cast<std::uint32_t>(raw));
  if (type == FieldType::float64) return std::bit_cast<double>(raw);
  if (is_signed_integer()) return static_cast<double>(sign_extended(raw, type));
  return static_cast<double>(raw);
}

std::string_view Field::text(Payload payload) const {
  if (offset >= payload.size()) return {};
  const std::string_view whole(reinterpret_cast<const char*>(payload.data()) + offset,
                               std::min(size(), payload.size() - offset));
  return whole.substr(0, whole.find('\0'));
}

bool Field::is_invalid(Payload payload, std::size_t index) const {
  if (!invalid) return false;
  if (first_element_decides(*this)) index = 0;
  const double value = number(payload, index);
  if (std::isnan(*invalid)) return std::isnan(value);
  if (type == FieldType::float32) return value == static_cast<float>(*invalid);
  if (is_real() || *invalid >= 0) return value == *invalid;
  // Some definitions give -1 for an unsigned field, meaning all bits set.
  return static_cast<double>(sign_extended(bits(payload, index), type)) == *invalid;
}

std::string Field::display(Payload payload) const {
  if (is_text()) return base::printable(text(payload));
  std::string shown = is_array() ? "[" : "";
  bool all_invalid = true;
  for (std::size_t i = 0; i < count(); ++i) {
    if (i != 0) shown += ", ";
    shown += element_text(*this, payload, i);
    all_invalid = all_invalid && is_invalid(payload, i);
  }
  if (is_array()) shown += ']';
  if (all_invalid && enumeration == nullptr) return shown + " (invalid)";
  if (!units.empty()) shown.append(" ").append(base::printable(units));
  return shown;
}

bool Field::set_bits(std::span<std::uint8_t> payload, std::uint64_t value,
                     std::size_t index) const {
  if (index >= count() || value > UINT64_MAX >> spare_bits(type)) return false;
  const std::size_t start = offset + index * size_of(type);
  if (start + size_of(type) > payload.size()) return false;
  for (std::size_t i = 0; i < size_of(type); ++i) payload[start + i] = (value >> (8 * i)) & 0xFFU;
  return true;
}

bool Field::set_integer(std::span<std::uint8_t> payload, std::int64_t value,
                        std::size_t index) const {
  if (is_real()) return set_number(payload, static_cast<double>(value), index);
  const auto raw = static_cast<std::uint64_t>(value);
  if (!is_signed_integer()) return value >= 0 && set_bits(payload, raw, index);
  return sign_extended(raw, type) == value &&
         set_bits(payload, raw & UINT64_MAX >> spare_bits(type), index);
}

bool Field::set_number(std::span<std::uint8_t> payload, double value, std::size_t index) const {
  if (type == FieldType::float64) {
    return set_bits(payload, std::bit_cast<std::uint64_t>(value), index);
  }
  if (type == FieldType::float32) {
    const auto rounded = static_cast<float>(value);
    return std::isinf(rounded) == std::isinf(value) &&
           set_bits(payload, std::bit_cast<std::uint32_t>(rounded), index);
  }
  if (value != std::trunc(value) || value < -two_to_63 || value >= 2 * two_to_63) return false;
  if (value < two_to_63) return set_integer(payload, static_cast<std::int64_t>(value), index);
  return type == FieldType::uint64 && set_bits(payload, static_cast<std::uint64_t>(value), index);
}

bool Field::set_text(std::span<std::uint8_t> payload, std::string_view value) const {
  if (!is_text() || value.size() > size() || offset + size() > payload.size()) return false;
  const auto room = payload.subspan(offset, size());
  std::fill(std::copy(value.begin(), value.end(), room.begin()), room.end(), 0);
  return true;
}

}  // namespace mavloom::dialect
