#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <optional>
#include <utility>

#include "export/text/integers.hpp"

// Real numbers as `std::to_chars` spells them, in a fraction of its time. The short cuts take the
// values that logs mostly hold, and leave to it every value that they cannot decide for certain.

namespace mavloom::exports {

/// A number above 0 as sixteen digits, of which `before_point` come before the point. That count
/// may be negative.
struct Decimal {
  EightDigits high;
  EightDigits low;
  int before_point;

  /// Writes the digits from this one on.
  void spell_from(char* at, int first) const {
    const auto skipped = static_cast<unsigned>(first);
    if (skipped < EightDigits::count) {
      low.spell(high.spell(at, skipped));
    } else {
      low.spell(at, skipped - EightDigits::count);
    }
  }
};

namespace floats {

inline constexpr unsigned stored_bits = 23;
/// At this stored exponent, neighbouring floats differ by a half. All larger ones are whole.
inline constexpr unsigned last_exponent = 149;
/// Fixed-point numbers have this many bits after the point, so that any significand just fits.
inline constexpr unsigned fraction_bits = 40;

/// The distance between neighbouring floats is `size` × 10^`exponent`. `size` is from 0.1 to 1, in
/// fixed point, and rounded down.
struct Step {
  std::uint64_t size;
  int exponent;
};

/// These are by a float's stored exponent.
inline constexpr auto steps = [] {
  constexpr unsigned spare_bits = 20;  // They keep the errors of the halvings out of the result.
  constexpr std::uint64_t one = std::uint64_t{1} << (fraction_bits + spare_bits);
  std::array<Step, last_exponent + 1> table{};
  Step step{one / 2, 0};
  for (unsigned stored = last_exponent; stored > 0; --stored) {
    table[stored] = {step.size >> spare_bits, step.exponent};
    step = step.size < one / 5 ? Step{step.size * 5, step.exponent - 1}
                               : Step{step.size / 2, step.exponent};
  }
  return table;
}();

}  // namespace floats

/// The shortest decimal that reads back as `number`, which is above 0, or nothing if in doubt.
///
/// Every decimal within half a step of the number reads back as it. In units in which a step is
/// from 0.1 to 1, that range holds at most one whole number, and always the nearest tenth.
inline std::optional<Decimal> shortest_decimal(float number) {
  using namespace floats;
  constexpr std::uint64_t one = std::uint64_t{1} << fraction_bits;
  constexpr std::uint64_t implied_bit = std::uint64_t{1} << stored_bits;
  // The rounding of a step's size, times the largest significand, stays well below this.
  constexpr std::uint64_t max_error = 4 * implied_bit;
  const auto is_near_whole = [](std::uint64_t fixed, std::uint64_t error) {
    return (fixed + error) % one <= 2 * error;
  };

  const auto bits = std::bit_cast<std::uint32_t>(number);
  const std::uint32_t stored_exponent = bits >> stored_bits;
  if (stored_exponent == 0 || stored_exponent > last_exponent) return std::nullopt;
  const Step step = steps[stored_exponent];
  const std::uint64_t significand = implied_bit | (bits % implied_bit);
  const std::uint64_t scaled = significand * step.size;
  const std::uint64_t top = scaled + step.size / 2;
  const std::uint64_t past_whole = top % one;
  const std::uint64_t tenths = scaled % one * 10 + one / 2;
  if (is_near_whole(top, max_error) || is_near_whole(top - step.size, max_error) ||
      is_near_whole(tenths, 10 * max_error))
    return std::nullopt;
  // Below a power of two, the floats lie twice as close.
  if (significand == implied_bit && past_whole + max_error >= step.size / 4 * 3)
    return std::nullopt;
  const std::uint64_t tenth = tenths / one * (past_whole < step.size ? 0 : 1);
  return Decimal{EightDigits(top / one), EightDigits::beginning_with(tenth),
                 static_cast<int>(EightDigits::count) + step.exponent};
}

/// The same for a double with at most seven decimals, as a scaled field has. No two decimals of up
/// to 15 digits read back as the same double, so one that does is the shortest.
inline std::optional<Decimal> shortest_decimal(double number) {
  constexpr std::int64_t scale = 10'000'000;
  if (number >= EightDigits::limit) return std::nullopt;
  const std::int64_t digits = (static_cast<std::int64_t>(number * (2 * scale)) + 1) / 2;
  if (static_cast<double>(digits) / scale != number) return std::nullopt;
  return Decimal{EightDigits(digits / scale), EightDigits(digits % scale * 10), EightDigits::count};
}

/// Takes the shorter of "0.001" and "1e-03", and adds ".0" to a whole number. The number must lie
/// between 10^-99 and 10^8.
inline char* spell(char* at, const Decimal& decimal) {
  const auto zeros_of_both = [](unsigned outer, unsigned inner) {
    return static_cast<int>(outer < EightDigits::count ? outer : outer + inner);
  };
  const int first = zeros_of_both(decimal.high.leading_zeros(), decimal.low.leading_zeros());
  const int count = 2 * static_cast<int>(EightDigits::count) - first -
                    zeros_of_both(decimal.low.trailing_zeros(), decimal.high.trailing_zeros());
  const int whole_count = decimal.before_point - first;
  const int mantissa_size = count > 1 ? count + 1 : 1;
  const int exponent_form_size = mantissa_size + 4;
  if (whole_count > 0 && whole_count <= exponent_form_size) {
    decimal.spell_from(at, first);
    at[whole_count] = '.';
    decimal.spell_from(at + whole_count + 1, decimal.before_point);
    return at + std::max(count, whole_count + 1) + 1;
  }
  if (whole_count <= 0 && 2 - whole_count + count <= exponent_form_size) {
    spell_text(at, "0.000000");
    at += 2 - whole_count;
    decimal.spell_from(at, first);
    return at + count;
  }
  decimal.spell_from(at + 1, first);
  at[0] = std::exchange(at[1], '.');
  at = spell_text(at + mantissa_size, whole_count > 0 ? "e+" : "e-");
  return spell_padded(at, static_cast<unsigned>(std::abs(whole_count - 1)), 2);
}

template <std::floating_point Real>
[[gnu::noinline]] char* spell_by_library(char* at, Real number) {
  char* end = std::to_chars(at, at + number_room - 1, number).ptr;
  const bool is_marked = std::any_of(at, end, [](char c) { return c == '.' || c == 'e'; });
  return is_marked ? end : spell_text(end, ".0");
}

/// A finite number in its shortest exact form, which never looks like an integer.
template <std::floating_point Real>
char* spell(char* at, Real number) {
  *at = '-';
  at += std::signbit(number) ? 1 : 0;
  if (number == 0) return spell_text(at, "0.0");
  const std::optional<Decimal> decimal = shortest_decimal(std::abs(number));
  return decimal ? spell(at, *decimal) : spell_by_library(at, std::abs(number));
}

}  // namespace mavloom::exports
