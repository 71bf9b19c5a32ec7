#pragma once

#include <array>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <type_traits>

// Each `spell` function writes at a pointer, and returns the end of its text.

namespace mavloom::exports {

static_assert(std::endian::native == std::endian::little, "digits are stored as whole words");

/// Spelling a number needs this much room, as it may write past the end of its text.
inline constexpr std::size_t number_room = 40;

/// The digits of each number below 10,000, a byte for each, with the first in the lowest.
inline constexpr auto four_digits = [] {
  std::array<std::uint32_t, 10'000> table{};
  for (std::uint32_t n = 0; std::uint32_t& digits : table) {
    digits = n / 1000 | (n / 100 % 10) << 8U | (n / 10 % 10) << 16U | (n % 10) << 24U;
    ++n;
  }
  return table;
}();

/// The eight decimal digits of a number below 10^8. Nothing here branches
/// on a number's length, which the processor could not predict.
class EightDigits {
 public:
  static constexpr unsigned count = 8;
  static constexpr std::uint32_t limit = 100'000'000;

  explicit EightDigits(std::uint64_t number) {
    const std::uint32_t high = static_cast<std::uint32_t>(number) / 10'000;
    digits_ = four_digits[high] | std::uint64_t{four_digits[number - high * 10'000]} << 32U;
  }

  /// This digit, and then zeros.
  static EightDigits beginning_with(std::uint64_t digit) {
    EightDigits result(0);
    result.digits_ = digit;
    return result;
  }

  /// Both are 8 for the number 0.
  unsigned leading_zeros() const { return static_cast<unsigned>(std::countr_zero(digits_)) / 8; }
  unsigned trailing_zeros() const { return static_cast<unsigned>(std::countl_zero(digits_)) / 8; }

  /// Leaves out the first `skipped` digits, which must not be all.
  char* spell(char* at, unsigned skipped = 0) const {
    const std::uint64_t characters = (digits_ >> (8 * skipped)) | 0x3030'3030'3030'3030;
    std::memcpy(at, &characters, count);
    return at + count - skipped;
  }

 private:
  std::uint64_t digits_;  // As in `four_digits`.
};

inline char* spell_text(char* at, std::string_view text) {
  std::memcpy(at, text.data(), text.size());
  return at + text.size();
}

/// `number` must have at most `width` digits, and `width` be from 1 to 8.
inline char* spell_padded(char* at, std::uint64_t number, unsigned width) {
  return EightDigits(number).spell(at, EightDigits::count - width);
}

inline char* spell_short(char* at, std::uint64_t number) {
  if (number < 10) {
    *at = static_cast<char>('0' + number);
    return at + 1;
  }
  const EightDigits digits(number);
  return digits.spell(at, digits.leading_zeros());
}

inline char* spell_unsigned(char* at, std::uint64_t number) {
  constexpr std::uint64_t limit = EightDigits::limit;
  if (number < limit) return spell_short(at, number);
  const std::uint64_t high = number / limit;
  at = high < limit ? spell_short(at, high)
                    : EightDigits(high % limit).spell(spell_short(at, high / limit));
  return EightDigits(number % limit).spell(at);
}

template <std::integral Integer>
char* spell(char* at, Integer number) {
  if constexpr (std::is_signed_v<Integer>) {
    const auto bits = static_cast<std::uint64_t>(std::int64_t{number});
    *at = '-';
    return spell_unsigned(at + (number < 0 ? 1 : 0), number < 0 ? 0 - bits : bits);
  } else {
    return spell_unsigned(at, number);
  }
}

}  // namespace mavloom::exports
