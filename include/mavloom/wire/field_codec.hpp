#pragma once

#include <array>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <type_traits>

// What typed messages are made of: a text field, and little-endian access at any alignment.
namespace mavloom::wire {

/// A `char[N]` field. Its text ends at the first NUL, or fills the array and has none.
template <std::size_t N>
class FixedText {
 public:
  static constexpr std::size_t capacity = N;

  constexpr FixedText() = default;

  /// A literal that is too long does not compile.
  template <std::size_t Size>
  constexpr FixedText(const char (&literal)[Size]) {
    static_assert(Size <= N + 1, "the text is longer than the field");
    // NOLINTNEXTLINE(misc-redundant-expression): only where Size equals N.
    for (std::size_t i = 0; i < Size && i < N && literal[i] != '\0'; ++i) chars_[i] = literal[i];
  }

  /// Keeps the first N bytes. Compare with `capacity` first where a cut would matter.
  template <class Text>
    requires std::convertible_to<Text, std::string_view>
  constexpr FixedText(Text&& text) {  // NOLINT(bugprone-forwarding-reference-overload)
    const std::string_view whole = text;
    for (std::size_t i = 0; i < whole.size() && i < N; ++i) chars_[i] = whole[i];
  }

  /// Valid as long as this object. It is not NUL-terminated.
  constexpr std::string_view view() const {
    const std::string_view whole(chars_.data(), N);
    return whole.substr(0, whole.find('\0'));
  }
  constexpr bool empty() const { return chars_[0] == '\0'; }

  /// All N bytes, for the messages that put binary data in a `char` array.
  constexpr std::array<char, N>& chars() { return chars_; }
  constexpr const std::array<char, N>& chars() const { return chars_; }

  constexpr bool operator==(const FixedText& other) const { return view() == other.view(); }
  template <std::convertible_to<std::string_view> Text>
  constexpr bool operator==(const Text& text) const {
    return view() == std::string_view(text);
  }

 private:
  std::array<char, N> chars_{};
};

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

}  // namespace mavloom::wire
