#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "mavloom/wire/fixed_text.hpp"

// For generated messages: little-endian access at any alignment.
namespace mavloom::wire::detail {

/// Copies `count` numbers of `Size` bytes between the wire's byte order and this machine's.
template <std::size_t Size>
inline void copy_little_endian(void* to, const void* from, std::size_t count = 1) {
  if constexpr (Size == 1 || std::endian::native == std::endian::little) {
    std::memcpy(to, from, Size * count);
  } else {
    for (std::size_t i = 0; i < Size * count; ++i) {
      static_cast<std::uint8_t*>(to)[i] = static_cast<const std::uint8_t*>(from)[i ^ (Size - 1)];
    }
  }
}

/// Reads a field whose type on the wire is `Wire`. A float is never passed by value, since some
/// processors would then change a signalling NaN, and bytewise parameters look like those.
template <class Wire, class T>
inline void load(T& field, const std::uint8_t* bytes) {
  if constexpr (sizeof(T) == sizeof(Wire)) {
    copy_little_endian<sizeof(Wire)>(&field, bytes);
  } else {  // An enum that is wider than this field.
    Wire narrow;
    copy_little_endian<sizeof(Wire)>(&narrow, bytes);
    field = static_cast<T>(narrow);
  }
}

template <class Wire, class T, std::size_t N>
inline void load(std::array<T, N>& field, const std::uint8_t* bytes) {
  if constexpr (sizeof(T) == sizeof(Wire)) {
    copy_little_endian<sizeof(Wire)>(field.data(), bytes, N);
  } else {
    for (std::size_t i = 0; i < N; ++i) load<Wire>(field[i], bytes + i * sizeof(Wire));
  }
}

template <class Wire, std::size_t N>
inline void load(FixedText<N>& field, const std::uint8_t* bytes) {
  std::memcpy(field.chars().data(), bytes, N);
}

/// Writes a field whose type on the wire is `Wire`.
template <class Wire, class T>
inline void store(const T& field, std::uint8_t* bytes) {
  if constexpr (sizeof(T) == sizeof(Wire)) {
    copy_little_endian<sizeof(Wire)>(bytes, &field);
  } else {
    const auto narrow = static_cast<Wire>(field);
    copy_little_endian<sizeof(Wire)>(bytes, &narrow);
  }
}

template <class Wire, class T, std::size_t N>
inline void store(const std::array<T, N>& field, std::uint8_t* bytes) {
  if constexpr (sizeof(T) == sizeof(Wire)) {
    copy_little_endian<sizeof(Wire)>(bytes, field.data(), N);
  } else {
    for (std::size_t i = 0; i < N; ++i) store<Wire>(field[i], bytes + i * sizeof(Wire));
  }
}

template <class Wire, std::size_t N>
inline void store(const FixedText<N>& field, std::uint8_t* bytes) {
  std::memcpy(bytes, field.chars().data(), N);
}

/// Whether two typed messages are sent as the same bytes. A NaN thus equals itself.
template <class T>
inline bool same_payload(const T& left, const T& right) {
  std::uint8_t payloads[2][T::message_spec.full_length];
  left.encode(payloads[0]);
  right.encode(payloads[1]);
  return std::memcmp(payloads[0], payloads[1], sizeof payloads[0]) == 0;
}

}  // namespace mavloom::wire::detail
