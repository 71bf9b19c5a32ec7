#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "wire/crc.hpp"

// The checksum by carry-less multiplication, on any instruction set. `Lanes` supplies:
//   using Wide = ...;  // 128 bits, with ^.
//   static Wide widen(std::uint64_t);
//   static Wide multiply(std::uint64_t, std::uint64_t);
//   // Montgomery reduction: adds the multiple of the polynomial that clears the low 64 bits.
//   static std::uint16_t reduce(Wide);
//   // The CRC of a masked window, with `carried` added to its first two bytes.
//   static std::uint16_t fold(window, mask, std::uint16_t carried, const LaneFactors&);
namespace mavloom::wire::clmul {

inline constexpr std::size_t window_size = crc::max_window;
using LaneFactors = std::array<std::uint64_t, window_size / 8>;

// For each 64-bit lane of a window, the factor that divides it by its power of y (see crc.hpp) if
// `following` bytes follow the window. `reduce` divides by a further y^64.
constexpr LaneFactors lane_factors(std::size_t following) {
  LaneFactors factors{};
  for (std::size_t lane = 0; lane < factors.size(); ++lane) {
    factors[lane] = crc::divided(1, 64 * (factors.size() - 1 - lane) + 8 * following);
  }
  return factors;
}

alignas(32) inline constexpr LaneFactors inner_factors = lane_factors(0);
alignas(32) inline constexpr LaneFactors last_factors = lane_factors(1);  // CRC_EXTRA follows.

// The inverse of the polynomial, modulo y^64.
inline constexpr std::uint64_t polynomial_inverse = [] {
  std::uint64_t inverse = 0;
  std::uint64_t rest = 1;
  for (unsigned bit = 0; bit < 64; ++bit) {
    if (((rest >> bit) & 1U) == 0) continue;
    inverse |= std::uint64_t{1} << bit;
    rest ^= std::uint64_t{crc::polynomial} << bit;
  }
  return inverse;
}();

// `word_factors[n]` is the factor for a word that is followed by n bytes and CRC_EXTRA.
inline constexpr auto word_factors = [] {
  std::array<std::uint32_t, max_frame_size> table{crc::divided(1, 8)};
  for (std::size_t n = 1; n < table.size(); ++n) table[n] = crc::divided(table[n - 1], 8);
  return table;
}();

/// Sums a checksum word by word, with the interface of `crc::TableSum`.
template <class Lanes>
class WordSum {
 public:
  void add(std::uint64_t word, std::size_t following) {
    sum_ ^= Lanes::multiply(word, word_factors[following]);
  }

  std::uint16_t finish(std::uint64_t last, std::size_t count, std::uint8_t extra) const {
    // With CRC_EXTRA as its highest byte, nothing follows this word, so its factor is 1.
    const std::uint64_t kept = last & crc::load64(crc::mask_keeping(count, 8));
    return Lanes::reduce(sum_ ^ Lanes::widen(kept >> 8U | std::uint64_t{extra} << 56U));
  }

 private:
  typename Lanes::Wide sum_{};
};

// Computes the checksum 64 bytes at a time. The windows are aligned to the end of the data, and a
// mask removes the bytes of the first that lie before the data. Most frames fit in one window, so
// their differing lengths cause no mispredicted branch.
template <class Lanes>
struct Kernel {
  using Sum = WordSum<Lanes>;
  static constexpr std::size_t reach = window_size;

  static std::uint16_t checksum(const std::uint8_t* data, std::size_t size, std::uint8_t extra) {
    // Sums the last `kept` bytes before `data[end]`.
    const auto fold = [&](std::size_t end, std::size_t kept, std::uint16_t carried,
                          const LaneFactors& factors) {
      return Lanes::fold(data + end - window_size, crc::mask_keeping(kept, window_size), carried,
                         factors);
    };
    const std::uint16_t rest = crc::starts[size + 1] ^ crc::slices[0][extra];
    if (size <= window_size) [[likely]]
      return rest ^ fold(size, size, 0, last_factors);
    std::uint16_t sum = 0;
    for (std::size_t end = (size - 1) % window_size + 1; end != size; end += window_size) {
      sum = fold(end, std::min(end, window_size), sum, inner_factors);
    }
    return rest ^ fold(size, window_size, sum, last_factors);
  }
};

}  // namespace mavloom::wire::clmul
