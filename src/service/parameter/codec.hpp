#pragma once

#include <cstring>
#include <optional>

#include "mavloom/service/parameter/value.hpp"
#include "mavloom/wire/field_codec.hpp"

// These functions put values into the parameter messages, and take them out. A float that holds an
// integer's bytes is only ever copied as bytes, since it can look like a signalling NaN.
namespace mavloom::service {

/// PX4 sends a checksum of all parameters as a parameter with this name.
inline constexpr std::string_view hash_name = "_HASH_CHECK";
inline constexpr std::uint16_t no_index = 65535;

/// Whether PARAM_VALUE can carry it.
bool is_plain(ParameterType type);

/// Empty if the type is unknown, or the float is not a value of it.
std::optional<ParameterValue> decode_plain(const float& field, unsigned type,
                                           ParameterEncoding encoding);

/// A cast may round: see `survives_cast`.
void encode_plain(const ParameterValue& value, ParameterEncoding encoding, float& field);
bool survives_cast(const ParameterValue& value);

using ExtendedField = wire::FixedText<ParameterValue::max_text_bytes>;
std::optional<ParameterValue> decode_extended(const ExtendedField& field, unsigned type);
ExtendedField encode_extended(const ParameterValue& value);

template <class Message>
unsigned type_in(const Message& message) {
  return static_cast<unsigned>(message.param_type);
}

template <class Message>
Message with_value(Message message, const Parameter& parameter, ParameterEncoding encoding = {}) {
  message.param_id = parameter.name;
  message.param_type = static_cast<decltype(message.param_type)>(parameter.value.type());
  if constexpr (std::is_same_v<decltype(message.param_value), float>) {
    encode_plain(parameter.value, encoding, message.param_value);
  } else {
    message.param_value = encode_extended(parameter.value);
  }
  return message;
}

Result<> check_parameter_name(std::string_view name);

}  // namespace mavloom::service
