#include "service/parameter/codec.hpp"

#include "service/text_rows.hpp"

namespace mavloom::service {
namespace {

std::uint32_t bits_of(const float& field) {
  std::uint32_t bits = 0;
  std::memcpy(&bits, &field, sizeof bits);
  return bits;
}

}  // namespace

bool is_plain(ParameterType type) {
  return (type >= ParameterType::uint8 && type <= ParameterType::int32) ||
         type == ParameterType::real32;
}

std::optional<ParameterValue> decode_plain(const float& field, unsigned type_number,
                                           ParameterEncoding encoding) {
  const auto type = static_cast<ParameterType>(type_number);
  if (!is_plain(type)) return std::nullopt;
  if (type == ParameterType::real32 || encoding == ParameterEncoding::bytewise) {
    return ParameterValue::from_bits(type, bits_of(field));
  }
  // The cast rounds the largest integers up, out of their own range.
  if (type == ParameterType::int32 && field == 0x1p31F) return INT32_MAX;
  if (type == ParameterType::uint32 && field == 0x1p32F) return UINT32_MAX;
  const Result<ParameterValue> value = ParameterValue(field).as(type);
  return value ? std::optional(*value) : std::nullopt;
}

void encode_plain(const ParameterValue& value, ParameterEncoding encoding, float& field) {
  if (value.is_integer() && encoding == ParameterEncoding::cast) {
    field = static_cast<float>(value.number());
    return;
  }
  const auto bits = static_cast<std::uint32_t>(value.bits());
  std::memcpy(&field, &bits, sizeof bits);
}

bool survives_cast(const ParameterValue& value) {
  return !value.is_integer() || static_cast<float>(value.number()) == value.number();
}

std::optional<ParameterValue> decode_extended(const ExtendedField& field, unsigned type_number) {
  const auto type = static_cast<ParameterType>(type_number);
  if (name_of(type).empty()) return std::nullopt;
  if (type == ParameterType::text) return std::string(field.view());
  std::uint64_t bits = 0;
  wire::detail::copy_little_endian<sizeof bits>(&bits, field.chars().data());
  return ParameterValue::from_bits(type, bits);
}

ExtendedField encode_extended(const ParameterValue& value) {
  if (value.type() == ParameterType::text) return value.to_text();
  ExtendedField field;
  const std::uint64_t bits = value.bits();
  wire::detail::copy_little_endian<sizeof bits>(field.chars().data(), &bits);
  return field;
}

Result<> check_parameter_name(std::string_view name) {
  if (name.size() > Parameter::max_name_bytes) {
    return fail(ErrorCode::invalid_argument,
                "the name " + in_quotes(name) + " is longer than 16 characters");
  }
  if (name.empty() || name == hash_name || name.find('\0') != std::string_view::npos) {
    return fail(ErrorCode::invalid_argument, in_quotes(name) + " is not a parameter's name");
  }
  return {};
}

}  // namespace mavloom::service
