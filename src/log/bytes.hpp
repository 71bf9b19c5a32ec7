#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "mavloom/log/record.hpp"

namespace mavloom::log {

static_assert(std::endian::native == std::endian::little, "fields are read in place");

template <class T>
T load(const std::uint8_t* at) {
  T value;
  std::memcpy(&value, at, sizeof value);
  return value;
}

inline constexpr std::size_t cache_line_size = 64;

/// The processor cannot prefetch a log by itself, since each record's offset depends on the one
/// before. A prefetch never faults, so it may reach past the end of the bytes.
inline void prefetch_ahead(const void* at, std::uintptr_t distance = 2048) {
  const std::uintptr_t address = reinterpret_cast<std::uintptr_t>(at) + distance;
  // NOLINTNEXTLINE(performance-no-int-to-ptr): a pointer must not be moved past its bytes.
  __builtin_prefetch(reinterpret_cast<const void*>(address));
}

inline std::string_view as_text(wire::Bytes bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

inline wire::Bytes as_bytes(std::string_view text) {
  return {reinterpret_cast<const std::uint8_t*>(text.data()), text.size()};
}

inline std::string_view until_nul(std::string_view text) { return text.substr(0, text.find('\0')); }

/// An identifier has at least one character, and only letters, digits and underscores.
inline bool is_identifier(std::string_view text) {
  return !text.empty() && std::all_of(text.begin(), text.end(), [](char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_';
  });
}

/// Returns the number stored at `at`, divided by `divisor`.
Value decode_number(StoredType type, const std::uint8_t* at, double divisor);

}  // namespace mavloom::log
