#include "log/encode.hpp"

#include <fmt/core.h>

#include <cmath>
#include <cstring>
#include <limits>
#include <utility>

namespace mavloom::log {
namespace {

template <class Number>
bool store_as(Number number, char* out) {
  std::memcpy(out, &number, sizeof number);
  return true;
}

template <class Integer>
bool store_integer(const Value& value, double divisor, char* out) {
  const auto store_exact = [&](auto whole) {
    return std::in_range<Integer>(whole) && store_as(static_cast<Integer>(whole), out);
  };
  if (divisor == 1) {
    if (const auto* held = std::get_if<std::int64_t>(&value.content())) return store_exact(*held);
    if (const auto* held = std::get_if<std::uint64_t>(&value.content())) return store_exact(*held);
  }
  const double rounded = std::round(value.number() * divisor);
  return std::abs(rounded) < 0x1p63 && store_exact(static_cast<std::int64_t>(rounded));
}

std::uint16_t to_half(double number) {
  const unsigned sign = std::signbit(number) ? 0x8000 : 0;
  if (std::isnan(number)) return 0x7E00;
  if (std::abs(number) >= 65520) return sign | 0x7C00U;
  // A mantissa that rounds up to 2048 carries into the exponent, which gives the right result.
  const int exponent = std::max(std::ilogb(std::abs(number) + 0x1p-100), -14);
  const auto steps = static_cast<int>(std::nearbyint(std::ldexp(std::abs(number), 10 - exponent)));
  return sign | static_cast<unsigned>((exponent + 14) * 1024 + steps);
}

bool store_value(const RecordField& field, const Value& value, char* out) {
  if (field.is_text() != value.is_text()) return false;
  switch (field.type) {
    case StoredType::text:
      if (value.text().size() > field.count) return false;
      value.text().copy(out, field.count);
      return true;
    case StoredType::uint8:
      return store_integer<std::uint8_t>(value, field.divisor, out);
    case StoredType::int8:
      return store_integer<std::int8_t>(value, field.divisor, out);
    case StoredType::uint16:
      return store_integer<std::uint16_t>(value, field.divisor, out);
    case StoredType::int16:
      return store_integer<std::int16_t>(value, field.divisor, out);
    case StoredType::uint32:
      return store_integer<std::uint32_t>(value, field.divisor, out);
    case StoredType::int32:
      return store_integer<std::int32_t>(value, field.divisor, out);
    case StoredType::uint64:
      return store_integer<std::uint64_t>(value, field.divisor, out);
    case StoredType::int64:
      return store_integer<std::int64_t>(value, field.divisor, out);
    case StoredType::float16:
      return store_as(to_half(value.number()), out);
    case StoredType::float32:
      return store_as(static_cast<float>(value.number()), out);
    case StoredType::float64:
      break;
  }
  return store_as(value.number(), out);
}

}  // namespace

Result<std::string> encode_payload(const RecordType& type, std::span<const Value> values) {
  std::size_t wanted = 0;
  for (const RecordField& field : type.fields) wanted += field.elements();
  if (values.size() != wanted) {
    return fail(ErrorCode::invalid_argument,
                fmt::format("{} takes {} values, not {}", type.name, wanted, values.size()));
  }
  std::string payload(type.size, '\0');
  const Value* value = values.data();
  for (const RecordField& field : type.fields) {
    for (std::size_t i = 0; i < field.elements(); ++i, ++value) {
      if (store_value(field, *value, &payload[field.offset + i * size_of(field.type)])) continue;
      const auto shown =
          std::visit([](auto held) { return fmt::format("{}", held); }, value->content());
      return fail(ErrorCode::invalid_argument,
                  fmt::format("{}.{} cannot hold {}", type.name, Element{&field, i}.name(), shown));
    }
  }
  return payload;
}

}  // namespace mavloom::log
