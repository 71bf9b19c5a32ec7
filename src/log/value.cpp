#include "mavloom/log/value.hpp"

#include <cmath>
#include <limits>

#include "log/bytes.hpp"
#include "mavloom/base/text.hpp"

namespace mavloom::log {
namespace {

float from_half(std::uint16_t bits) {
  const auto exponent = static_cast<int>((bits >> 10U) & 0x1FU);
  const auto fraction = static_cast<float>(bits & 0x3FFU);
  float size = std::ldexp(exponent == 0 ? 2 * fraction : fraction + 1024, exponent - 25);
  if (exponent == 31) size = fraction == 0 ? INFINITY : NAN;
  return (bits & 0x8000U) != 0 ? -size : size;
}

template <class Integer>
Value divided(const std::uint8_t* at, double divisor) {
  const auto stored = load<Integer>(at);
  return divisor == 1 ? Value(stored) : Value(static_cast<double>(stored) / divisor);
}

}  // namespace

double Value::number() const {
  return std::visit(
      []<class T>(T held) {
        if constexpr (std::is_same_v<T, std::string_view>) {
          return base::parse_number(held).value_or(std::numeric_limits<double>::quiet_NaN());
        } else {
          return static_cast<double>(held);
        }
      },
      content_);
}

std::int64_t Value::integer() const {
  if (const auto* held = std::get_if<std::uint64_t>(&content_)) {
    return static_cast<std::int64_t>(*held);
  }
  if (const auto* held = std::get_if<std::int64_t>(&content_)) return *held;
  const double real = number();
  return std::abs(real) < 0x1p63 ? static_cast<std::int64_t>(real) : 0;
}

std::string_view Value::text() const {
  return is_text() ? std::get<std::string_view>(content_) : std::string_view();
}

Value decode_number(StoredType type, const std::uint8_t* at, double divisor) {
  switch (type) {
    case StoredType::text:
    case StoredType::uint8:
      return *at;
    case StoredType::int8:
      return load<std::int8_t>(at);
    case StoredType::uint16:
      return divided<std::uint16_t>(at, divisor);
    case StoredType::int16:
      return divided<std::int16_t>(at, divisor);
    case StoredType::uint32:
      return divided<std::uint32_t>(at, divisor);
    case StoredType::int32:
      return divided<std::int32_t>(at, divisor);
    case StoredType::uint64:
      return load<std::uint64_t>(at);
    case StoredType::int64:
      return load<std::int64_t>(at);
    case StoredType::float16:
      return from_half(load<std::uint16_t>(at));
    case StoredType::float32:
      return load<float>(at);
    case StoredType::float64:
      break;
  }
  return load<double>(at);
}

}  // namespace mavloom::log
