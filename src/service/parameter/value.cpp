#include "mavloom/service/parameter/value.hpp"

#include <fmt/core.h>

#include <bit>
#include <charconv>
#include <cmath>

#include "mavloom/base/text.hpp"
#include "service/text_rows.hpp"

namespace mavloom::service {
namespace {

bool is_signed_type(ParameterType type) { return static_cast<unsigned>(type) % 2 == 0; }

std::int64_t sign_extended(const ParameterValue& value) {
  const std::size_t unused = 64 - 8 * value.size();
  return static_cast<std::int64_t>(value.bits() << unused) >> unused;
}

std::optional<ParameterValue> number_in(std::string_view text) {
  if (const auto whole = base::parse_integer(text)) return *whole;
  std::uint64_t large = 0;
  const char* end = text.data() + text.size();
  const auto parsed = std::from_chars(text.data(), end, large);
  if (parsed.ec == std::errc{} && parsed.ptr == end) return large;
  if (const auto real = parse_real(text)) return *real;
  return std::nullopt;
}

std::optional<ParameterValue> as_integer(const ParameterValue& value, ParameterType type) {
  const double number = value.number();
  std::uint64_t bits = value.bits();
  if (!value.is_integer()) {
    if (number != std::trunc(number) || number < -0x1p63 || number >= 0x1p64) return std::nullopt;
    bits = number < 0 ? static_cast<std::uint64_t>(static_cast<std::int64_t>(number))
                      : static_cast<std::uint64_t>(number);
  } else if (number < 0) {
    bits = static_cast<std::uint64_t>(sign_extended(value));
  }
  ParameterValue result = ParameterValue::from_bits(type, bits);
  const auto kept =
      is_signed_type(type) ? static_cast<std::uint64_t>(sign_extended(result)) : result.bits();
  if (kept != bits || (result.number() < 0) != (number < 0)) return std::nullopt;
  return result;
}

}  // namespace

std::string_view name_of(ParameterType type) {
  static constexpr std::string_view names[] = {"",      "uint8",  "int8",   "uint16",
                                               "int16", "uint32", "int32",  "uint64",
                                               "int64", "real32", "real64", "text"};
  return type <= ParameterType::text ? names[static_cast<std::size_t>(type)] : "";
}

ParameterValue::ParameterValue(float number) : bits_(std::bit_cast<std::uint32_t>(number)) {}
ParameterValue::ParameterValue(double number)
    : type_(ParameterType::real64), bits_(std::bit_cast<std::uint64_t>(number)) {}

ParameterValue ParameterValue::from_bits(ParameterType type, std::uint64_t bits) {
  ParameterValue value;
  value.type_ = type;
  value.bits_ = value.size() == 8 ? bits : bits & ((std::uint64_t{1} << (8 * value.size())) - 1);
  return value;
}

std::size_t ParameterValue::size() const {
  if (is_integer()) return std::size_t{1} << ((static_cast<unsigned>(type_) - 1) / 2);
  if (type_ == ParameterType::text) return text_.size();
  return type_ == ParameterType::real32 ? 4 : 8;
}

double ParameterValue::number() const {
  if (type_ == ParameterType::real32)
    return std::bit_cast<float>(static_cast<std::uint32_t>(bits_));
  if (type_ == ParameterType::real64) return std::bit_cast<double>(bits_);
  if (type_ == ParameterType::text) return std::nan("");
  return is_signed_type(type_) ? static_cast<double>(sign_extended(*this))
                               : static_cast<double>(bits_);
}

std::string ParameterValue::to_text() const {
  if (type_ == ParameterType::real32) return real_text(static_cast<float>(number()));
  if (type_ == ParameterType::real64) return real_text(number());
  if (type_ == ParameterType::text) return text_;
  return is_signed_type(type_) ? std::to_string(sign_extended(*this)) : std::to_string(bits_);
}

Result<ParameterValue> ParameterValue::as(ParameterType type) const {
  if (type == ParameterType::text) {
    if (text_.size() <= max_text_bytes && text_.find('\0') == std::string::npos)
      return ParameterValue(to_text());
    return fail(ErrorCode::limit_exceeded,
                fmt::format("a text holds up to {} bytes, and no NUL", max_text_bytes));
  }
  if (type == type_) return *this;
  if (type_ == ParameterType::text) {
    const auto parsed = number_in(text_);
    return parsed ? parsed->as(type)
                  : fail(ErrorCode::invalid_argument, in_quotes(text_) + " is not a number");
  }
  const double real = number();
  if (type == ParameterType::real64) return ParameterValue(real);
  if (type == ParameterType::real32) {
    constexpr double rounds_to_infinity = 0x1.ffffffp127;
    if (!std::isfinite(real) || std::abs(real) < rounds_to_infinity)
      return ParameterValue(static_cast<float>(real));
  } else if (const auto whole = as_integer(*this, type)) {
    return *whole;
  }
  return fail(ErrorCode::invalid_argument,
              fmt::format("{} does not fit the type {}", to_text(), name_of(type)));
}

bool ParameterValue::operator==(const ParameterValue& other) const {
  if (type_ != other.type_ || text_ != other.text_) return false;
  if (bits_ == other.bits_ || is_integer()) return bits_ == other.bits_;
  return number() == other.number() || (std::isnan(number()) && std::isnan(other.number()));
}

}  // namespace mavloom::service
