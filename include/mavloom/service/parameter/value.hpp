#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>

#include "mavloom/base/result.hpp"

namespace mavloom::service {

/// Numbered as MAV_PARAM_EXT_TYPE. Only extended parameters can be 64 bits wide, or text.
enum class ParameterType : std::uint8_t {
  uint8 = 1,
  int8,
  uint16,
  int16,
  uint32,
  int32,
  uint64,
  int64,
  real32,
  real64,
  text,
};

/// How PARAM_VALUE and PARAM_SET put an integer into their float.
enum class ParameterEncoding : std::uint8_t {
  bytewise,  ///< Its bytes, as PX4 does.
  cast,      ///< Its value, as ArduPilot does. That is exact up to 2^24.
};

std::string_view name_of(ParameterType type);

/// A number that keeps its type and its exact bits, or text.
class ParameterValue {
 public:
  static constexpr std::size_t max_text_bytes = 128;

  ParameterValue() = default;
  ParameterValue(float number);
  ParameterValue(double number);
  ParameterValue(std::string text) : type_(ParameterType::text), text_(std::move(text)) {}
  ParameterValue(const char* text) : ParameterValue(std::string(text)) {}

  template <class Integer>
    requires std::is_integral_v<Integer>
  ParameterValue(Integer number)
      : ParameterValue(from_bits(integer_type(sizeof number, std::is_signed_v<Integer>),
                                 static_cast<std::uint64_t>(number))) {}

  /// A number from its bytes, read as little-endian. Those beyond its size are ignored.
  static ParameterValue from_bits(ParameterType type, std::uint64_t bits);

  ParameterType type() const { return type_; }
  bool is_integer() const { return type_ < ParameterType::real32; }

  /// The value's size in bytes.
  std::size_t size() const;
  std::uint64_t bits() const { return bits_; }

  /// The value as a double, or NaN for text. A 64-bit integer may be rounded.
  double number() const;

  /// The text, or the shortest text that reads back as this number.
  std::string to_text() const;

  /// The same value in another type; text is read as a number. A real number may be rounded to a
  /// real32. Any other conversion that would change the value fails.
  Result<ParameterValue> as(ParameterType type) const;

  /// The same type and value. NaN equals NaN.
  bool operator==(const ParameterValue& other) const;

 private:
  static constexpr ParameterType integer_type(std::size_t size, bool is_signed) {
    return static_cast<ParameterType>((size == 8 ? 7 : size | 1U) + (is_signed ? 1 : 0));
  }

  ParameterType type_ = ParameterType::real32;
  std::uint64_t bits_ = 0;
  std::string text_;
};

struct Parameter {
  static constexpr std::size_t max_name_bytes = 16;

  std::string name;
  ParameterValue value;

  friend bool operator==(const Parameter&, const Parameter&) = default;
};

}  // namespace mavloom::service
