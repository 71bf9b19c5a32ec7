#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <string_view>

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

  /// The text, which is not NUL-terminated. The view is valid as long as this object.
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

}  // namespace mavloom::wire
