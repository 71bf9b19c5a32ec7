#include <fmt/core.h>

#include "mavloom/service/parameter/file.hpp"

namespace mavloom::service {

// The header is three 16-bit numbers: the magic, the count in this file and the total count. Each
// entry then has a byte of type and flags, a byte with the lengths of the name's shared and own
// parts, the own part, the value and perhaps a default. The shared part is the beginning of the
// name before.
Result<std::vector<Parameter>> unpack_parameters(std::span<const std::uint8_t> bytes) {
  constexpr std::uint64_t magic = 0x671B;
  constexpr std::uint64_t magic_with_defaults = 0x671C;
  constexpr ParameterType types[] = {ParameterType::int8, ParameterType::int16,
                                     ParameterType::int32, ParameterType::real32};
  std::size_t at = 0;
  const auto take = [&](std::size_t size) {
    std::uint64_t number = 0;
    for (std::size_t i = 0; i < size; ++i, ++at) {
      if (at < bytes.size()) number |= std::uint64_t{bytes[at]} << (8 * i);
    }
    return number;
  };
  const std::uint64_t mark = take(2);
  const std::uint64_t count = take(2);
  if (mark != magic && mark != magic_with_defaults)
    return fail(ErrorCode::invalid_data, "it is not a param.pck");
  if (take(2) != count)
    return fail(ErrorCode::invalid_data, "the param.pck holds only a part of the parameters");

  std::vector<Parameter> parameters;
  std::string name;
  while (at < bytes.size()) {
    const std::size_t start = at;
    const std::uint64_t kind = take(1);
    if (kind == 0) continue;  // A zero is padding, which keeps a value within one read.
    const std::uint64_t lengths = take(1);
    const std::uint64_t type = (kind & 0xFU) - 1;
    const std::size_t shared = lengths & 0xFU;
    const std::size_t own = (lengths >> 4U) + 1;
    if (type >= std::size(types) || shared > name.size() ||
        shared + own > Parameter::max_name_bytes || parameters.size() == count) {
      return fail(ErrorCode::invalid_data,
                  fmt::format("the param.pck is damaged at byte {}", start));
    }
    name.resize(shared);
    for (std::size_t i = 0; i < own; ++i) name += static_cast<char>(take(1));
    const std::size_t size = ParameterValue::from_bits(types[type], 0).size();
    parameters.push_back({name, ParameterValue::from_bits(types[type], take(size))});
    const bool has_default = mark == magic_with_defaults && (kind & 0x10U) != 0;
    if (has_default) take(size);
  }
  if (at > bytes.size() || parameters.size() != count)
    return fail(ErrorCode::invalid_data, "the param.pck is cut short");
  return parameters;
}

}  // namespace mavloom::service
