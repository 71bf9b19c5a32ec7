#include "log/dataflash/format.hpp"

#include <algorithm>

namespace mavloom::log::dataflash {

bool is_type_name(std::string_view name) {
  return !name.empty() && std::ranges::all_of(name, [](char c) { return c >= ' ' && c <= '~'; });
}

std::optional<RecordField> field_for(char format_character) {
  struct Meaning {
    char character;
    StoredType type;
    std::uint32_t count = 1;
    double divisor = 1;
  };
  using enum StoredType;
  static constexpr std::array<Meaning, 21> meanings = {{
      {'b', int8},          {'B', uint8},          {'h', int16},         {'H', uint16},
      {'i', int32},         {'I', uint32},         {'q', int64},         {'Q', uint64},
      {'g', float16},       {'f', float32},        {'d', float64},       {'M', uint8},
      {'n', text, 4},       {'N', text, 16},       {'Z', text, 64},      {'a', int16, 32},
      {'c', int16, 1, 100}, {'C', uint16, 1, 100}, {'e', int32, 1, 100}, {'E', uint32, 1, 100},
      {'L', int32, 1, 1e7},
  }};
  for (const Meaning& meaning : meanings) {
    if (meaning.character != format_character) continue;
    return RecordField{.type = meaning.type,
                       .is_array = meaning.count > 1 && meaning.type != text,
                       .count = meaning.count,
                       .divisor = meaning.divisor};
  }
  return std::nullopt;
}

std::optional<std::size_t> length_for(std::string_view format) {
  std::size_t length = header_size;
  for (const char character : format) {
    const auto field = field_for(character);
    if (!field) return std::nullopt;
    length += field->size();
  }
  return length;
}

std::int64_t utc_from_gps(std::int64_t week, std::int64_t milliseconds) {
  constexpr std::int64_t gps_start = 315'964'800;
  constexpr std::int64_t seconds_per_week = 604'800;
  // GPS was 13 seconds ahead until 2006, and gained one at each of these Unix times.
  constexpr std::array<std::int64_t, 5> leaps = {1'136'073'600, 1'230'768'000, 1'341'100'800,
                                                 1'435'708'800, 1'483'228'800};
  std::int64_t unix_ms = (gps_start + week * seconds_per_week - 13) * 1000 + milliseconds;
  for (const std::int64_t leap : leaps) {
    if (unix_ms >= (leap + 1) * 1000) unix_ms -= 1000;
  }
  return unix_ms * 1000;
}

}  // namespace mavloom::log::dataflash
