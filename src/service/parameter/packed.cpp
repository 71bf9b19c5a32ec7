#include <fmt/core.h>

#include <algorithm>

#include "mavloom/service/parameter/file.hpp"

namespace mavloom::service {
namespace {

constexpr std::uint64_t packed_magic = 0x671B;
constexpr std::uint64_t packed_magic_with_defaults = 0x671C;
constexpr std::uint64_t packed_default_flag = 0x10;
constexpr ParameterType packed_types[] = {ParameterType::int8, ParameterType::int16,
                                          ParameterType::int32, ParameterType::real32};

}  // namespace

// The header is three 16-bit numbers: the magic, the count in this file and the total count. Each
// entry then has a byte of type and flags, a byte with the lengths of the name's shared and own
// parts, the own part, the value and perhaps a default. The shared part is the beginning of the
// name before.
Result<PackedParameters> unpack_parameters_and_defaults(std::span<const std::uint8_t> bytes) {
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
  if (mark != packed_magic && mark != packed_magic_with_defaults)
    return fail(ErrorCode::invalid_data, "it is not a param.pck");
  if (take(2) != count)
    return fail(ErrorCode::invalid_data, "the param.pck holds only a part of the parameters");

  std::vector<Parameter> parameters;
  std::vector<ParameterValue> defaults;
  std::string name;
  while (at < bytes.size()) {
    const std::size_t start = at;
    const std::uint64_t kind = take(1);
    if (kind == 0) continue;  // A zero is padding, which keeps a value within one read.
    const std::uint64_t lengths = take(1);
    const std::uint64_t type = (kind & 0xFU) - 1;
    const std::size_t shared = lengths & 0xFU;
    const std::size_t own = (lengths >> 4U) + 1;
    if (type >= std::size(packed_types) || shared > name.size() ||
        shared + own > Parameter::max_name_bytes || parameters.size() == count) {
      return fail(ErrorCode::invalid_data,
                  fmt::format("the param.pck is damaged at byte {}", start));
    }
    name.resize(shared);
    for (std::size_t i = 0; i < own; ++i) name += static_cast<char>(take(1));
    const std::size_t size = ParameterValue::from_bits(packed_types[type], 0).size();
    parameters.push_back({name, ParameterValue::from_bits(packed_types[type], take(size))});
    if (mark != packed_magic_with_defaults) continue;
    // A default is left out where the value equals it.
    defaults.push_back((kind & packed_default_flag) != 0
                           ? ParameterValue::from_bits(packed_types[type], take(size))
                           : parameters.back().value);
  }
  if (at > bytes.size() || parameters.size() != count)
    return fail(ErrorCode::invalid_data, "the param.pck is cut short");
  return PackedParameters{std::move(parameters), std::move(defaults)};
}

Result<std::vector<Parameter>> unpack_parameters(std::span<const std::uint8_t> bytes) {
  return unpack_parameters_and_defaults(bytes).map(
      [](PackedParameters list) { return std::move(list.parameters); });
}

Result<std::vector<std::uint8_t>> pack_parameters(const PackedParameters& list) {
  const std::size_t count = list.parameters.size();
  const bool has_defaults = !list.defaults.empty();
  if (count > UINT16_MAX || (has_defaults && list.defaults.size() != count)) {
    return fail(ErrorCode::invalid_argument,
                "a param.pck holds up to 65535 parameters, with a default for each or for none");
  }
  std::vector<std::uint8_t> bytes;
  const auto put = [&](std::uint64_t number, std::size_t size) {
    for (std::size_t i = 0; i < size; ++i)
      bytes.push_back(static_cast<std::uint8_t>(number >> (8 * i)));
  };
  put(has_defaults ? packed_magic_with_defaults : packed_magic, 2);
  put(count, 2);
  put(count, 2);
  std::string_view before;
  for (std::size_t i = 0; i < count; ++i) {
    const auto& [name, value] = list.parameters[i];
    const ParameterValue& usual = has_defaults ? list.defaults[i] : value;
    const auto* type = std::ranges::find(packed_types, value.type());
    if (type == std::end(packed_types) || usual.type() != *type || name.empty() ||
        name.size() > Parameter::max_name_bytes) {
      return fail(ErrorCode::invalid_argument, "a param.pck cannot hold '" + name + "'");
    }
    // The own part has at least one letter.
    const std::string_view head(name.data(), name.size() - 1);
    const auto shared =
        static_cast<std::size_t>(std::ranges::mismatch(head, before).in1 - head.begin());
    const auto type_code = static_cast<std::uint64_t>(type - std::begin(packed_types)) + 1;
    put(type_code | (usual != value ? packed_default_flag : 0), 1);
    put(shared | (head.size() - shared) << 4U, 1);
    for (const char letter : name.substr(shared)) put(static_cast<std::uint8_t>(letter), 1);
    put(value.bits(), value.size());
    if (usual != value) put(usual.bits(), usual.size());
    before = name;
  }
  return bytes;
}

}  // namespace mavloom::service
