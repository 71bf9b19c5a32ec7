#include "log/source/fingerprint.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstring>

// Each 64-bit word is mixed into one of sixteen independent states. The mixing is reversible, so a
// change within one word always changes the result. Each state's successive values are also summed,
// so that a later change cannot cancel an earlier one.

namespace mavloom::log {
namespace {

using FourLanes [[gnu::vector_size(32)]] = std::uint64_t;
constexpr std::size_t lane_groups = 4;
constexpr std::size_t stripe_size = lane_groups * sizeof(FourLanes);

std::uint64_t fold_in(std::uint64_t state, std::uint64_t word) {
  constexpr std::uint64_t odd_factor = 0x9E37'79B9'7F4A'7C15;
  return std::rotl(state ^ word, 29) * odd_factor;
}

[[gnu::always_inline]] inline std::uint64_t fold_stripes(const std::uint8_t* at,
                                                         std::size_t count) {
  std::array<FourLanes, lane_groups> states{};
  std::array<FourLanes, lane_groups> sums{};
  for (; count > 0; --count, at += stripe_size) {
#pragma GCC unroll 4
    for (std::size_t i = 0; i < lane_groups; ++i) {
      FourLanes words;
      std::memcpy(&words, at + i * sizeof words, sizeof words);
      states[i] += words;
      states[i] ^= states[i] >> 29U;
      sums[i] += states[i];
    }
  }
  std::uint64_t all = 0;
#pragma GCC unroll 4
  for (std::size_t i = 0; i < lane_groups; ++i) {
    const FourLanes state = states[i];
    const FourLanes sum = sums[i];
    for (int lane = 0; lane < 4; ++lane) all = fold_in(fold_in(all, state[lane]), sum[lane]);
  }
  return all;
}

#ifdef __x86_64__
[[gnu::target("avx2")]] std::uint64_t fold_stripes_with_avx2(const std::uint8_t* at,
                                                             std::size_t count) {
  return fold_stripes(at, count);
}
#endif

std::uint64_t fold_stripes_fastest(const std::uint8_t* at, std::size_t count) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2")) return fold_stripes_with_avx2(at, count);
#endif
  return fold_stripes(at, count);
}

}  // namespace

std::uint64_t fingerprint_of(wire::Bytes bytes) {
  const std::size_t stripes = bytes.size() / stripe_size;
  std::uint64_t all = fold_in(fold_stripes_fastest(bytes.data(), stripes), bytes.size());
  for (const std::uint8_t byte : bytes.subspan(stripes * stripe_size)) all = fold_in(all, byte);
  return std::max<std::uint64_t>(all, 1);
}

}  // namespace mavloom::log
