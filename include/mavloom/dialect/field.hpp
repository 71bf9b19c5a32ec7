#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "mavloom/dialect/enum.hpp"

namespace mavloom::dialect {

enum class FieldType : std::uint8_t {
  character,
  uint8,
  int8,
  uint16,
  int16,
  uint32,
  int32,
  uint64,
  int64,
  float32,
  float64
};

/// As the XML spells it: "uint8_t".
std::string_view type_name(FieldType type);

constexpr std::size_t size_of(FieldType type) {
  constexpr std::uint8_t sizes[] = {1, 1, 1, 2, 2, 4, 4, 8, 8, 4, 8};
  return sizes[static_cast<std::size_t>(type)];
}

/// A field of a message, and the handle by which it is read and written: find it once and keep the
/// pointer, which is valid as long as its `Dialect`.
///
/// A payload may be as it was sent (`frame.payload()`): trimmed bytes read as zero, and so does an
/// `index` past the end of an array. Reading allocates nothing, `display` apart.
struct Field {
  using Payload = std::span<const std::uint8_t>;

  std::string_view name;
  std::string_view units;
  std::string_view enum_name;
  const Enum* enumeration = nullptr;  ///< Null without `enum_name`, or if nothing defines it.
  std::string_view invalid_text;      ///< The XML's spelling of "no reading": "UINT16_MAX".
  std::optional<double> invalid;      ///< Its value, which may be NaN.
  FieldType type = FieldType::uint8;
  std::uint8_t array_length = 0;  ///< 0 for a single value.
  std::uint8_t offset = 0;        ///< In the payload.
  bool is_extension = false;
  bool is_instance = false;  ///< It tells battery 0 from battery 1.
  bool is_bitmask = false;
  bool is_protocol_version = false;  ///< HEARTBEAT's `mavlink_version`.

  constexpr bool is_text() const { return type == FieldType::character; }
  constexpr bool is_array() const { return array_length != 0; }
  constexpr bool is_real() const { return type >= FieldType::float32; }
  constexpr bool is_signed_integer() const {
    return type == FieldType::int8 || type == FieldType::int16 || type == FieldType::int32 ||
           type == FieldType::int64;
  }
  constexpr std::size_t count() const { return is_array() ? array_length : 1; }
  constexpr std::size_t size() const { return count() * size_of(type); }

  /// The bytes as an unsigned number: exact for unsigned fields, and a float's bit pattern.
  std::uint64_t bits(Payload payload, std::size_t index = 0) const;

  /// Exact for integers, but a `uint64_t` above 2^63 wraps: use `bits`. A float loses its
  /// fraction, and is 0 if it does not fit.
  std::int64_t integer(Payload payload, std::size_t index = 0) const;

  double number(Payload payload, std::size_t index = 0) const;

  /// The bytes before the first NUL, as a view into `payload`. They may be anything.
  std::string_view text(Payload payload) const;

  /// Whether the value is the one that the definition reserves for "no reading".
  bool is_invalid(Payload payload, std::size_t index = 0) const;

  /// The value as text for a person, safe in a terminal: "0.25 rad", "QUADROTOR", "[1, 2] mV",
  /// "65535 (invalid)".
  std::string display(Payload payload) const;

  /// Each of these returns false, and writes nothing, if the field cannot hold the value, or if
  /// the element lies outside the field or `payload`. Only a float is rounded.
  [[nodiscard]] bool set_bits(std::span<std::uint8_t> payload, std::uint64_t value,
                              std::size_t index = 0) const;
  [[nodiscard]] bool set_integer(std::span<std::uint8_t> payload, std::int64_t value,
                                 std::size_t index = 0) const;
  [[nodiscard]] bool set_number(std::span<std::uint8_t> payload, double value,
                                std::size_t index = 0) const;
  [[nodiscard]] bool set_text(std::span<std::uint8_t> payload, std::string_view value) const;
};

}  // namespace mavloom::dialect
