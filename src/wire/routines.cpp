// The checksum by carry-less multiplication, and the choice of path. Another architecture needs a
// kernel, its `Routines` and a `ChecksumPath`; nothing outside this file knows an instruction set.
#include "wire/routines.hpp"
#include "wire/pack_v2.hpp"
#include "wire/scan.hpp"

#if defined(__x86_64__) && defined(__GNUC__)

#include <immintrin.h>

#define MAVLOOM_PCLMUL gnu::target("pclmul,sse4.1")
#define MAVLOOM_VPCLMUL gnu::target("pclmul,vpclmulqdq,avx2,bmi2")

namespace mavloom::wire {
namespace {

constexpr std::size_t window_size = crc::max_window;
using LaneFactors = std::array<std::uint64_t, window_size / 8>;

// For each 64-bit lane of a window, the power of y that divides it if `following` bytes follow the
// window. `reduce` divides by y^64 more.
constexpr LaneFactors lane_factors(std::size_t following) {
  LaneFactors factors{};
  for (std::size_t lane = 0; lane < factors.size(); ++lane) {
    factors[lane] = crc::divided(1, 64 * (factors.size() - 1 - lane) + 8 * following);
  }
  return factors;
}

alignas(32) constexpr LaneFactors inner_factors = lane_factors(0);
alignas(32) constexpr LaneFactors last_factors = lane_factors(1);  // CRC_EXTRA follows.

// The inverse of the polynomial, modulo y^64.
constexpr std::uint64_t polynomial_inverse = [] {
  std::uint64_t inverse = 0;
  std::uint64_t rest = 1;
  for (unsigned bit = 0; bit < 64; ++bit) {
    if (((rest >> bit) & 1U) == 0) continue;
    inverse |= std::uint64_t{1} << bit;
    rest ^= std::uint64_t{crc::polynomial} << bit;
  }
  return inverse;
}();

// Montgomery reduction: adds the multiple of the polynomial that clears the low 64 bits.
[[MAVLOOM_PCLMUL]] inline std::uint16_t reduce(__m128i sum) {
  const __m128i constants = _mm_set_epi64x(crc::polynomial, polynomial_inverse);
  const __m128i quotient = _mm_clmulepi64_si128(sum, constants, 0x00);
  return _mm_extract_epi16(sum ^ _mm_clmulepi64_si128(quotient, constants, 0x10), 4);
}

// `word_factors[n]` divides a word that n bytes and CRC_EXTRA follow.
constexpr auto word_factors = [] {
  std::array<std::uint32_t, max_frame_size> table{crc::divided(1, 8)};
  for (std::size_t n = 1; n < table.size(); ++n) table[n] = crc::divided(table[n - 1], 8);
  return table;
}();

class ClmulSum {
 public:
  [[MAVLOOM_PCLMUL]] void add(std::uint64_t word, std::size_t following) {
    sum_ ^= _mm_clmulepi64_si128(_mm_cvtsi64_si128(word),
                                 _mm_cvtsi32_si128(word_factors[following]), 0x00);
  }

  [[MAVLOOM_PCLMUL]] std::uint16_t finish(std::uint64_t last, std::size_t count,
                                          std::uint8_t extra) const {
    // With CRC_EXTRA as its highest byte, nothing follows this word, so its factor is 1.
    const std::uint64_t kept = last & crc::load64(crc::mask_keeping(count, 8));
    return reduce(sum_ ^ _mm_cvtsi64_si128(kept >> 8U | std::uint64_t{extra} << 56U));
  }

 private:
  __m128i sum_{};
};

struct Lanes128 {
  [[MAVLOOM_PCLMUL]] static __m128i load(const void* base, std::size_t index) {
    return _mm_loadu_si128(static_cast<const __m128i*>(base) + index);
  }

  // The CRC of a masked window, with `carried` added to its first two bytes.
  [[MAVLOOM_PCLMUL]] static std::uint16_t fold(const std::uint8_t* window, const std::uint8_t* mask,
                                               std::uint16_t carried, const LaneFactors& factors) {
    __m128i sum = _mm_setzero_si128();
#pragma GCC unroll 4
    for (std::size_t i = 0; i < 4; ++i) {
      __m128i data = load(window, i) & load(mask, i);
      if (i == 0) data ^= _mm_cvtsi32_si128(carried);
      const __m128i factor = load(factors.data(), i);
      sum ^= _mm_clmulepi64_si128(data, factor, 0x00) ^ _mm_clmulepi64_si128(data, factor, 0x11);
    }
    return reduce(sum);
  }
};

struct Lanes256 {
  [[MAVLOOM_VPCLMUL]] static std::uint16_t fold(const std::uint8_t* window,
                                                const std::uint8_t* mask, std::uint16_t carried,
                                                const LaneFactors& factors) {
    __m256i sum = _mm256_setzero_si256();
#pragma GCC unroll 2
    for (std::size_t i = 0; i < 2; ++i) {
      __m256i data = _mm256_loadu_si256(reinterpret_cast<const __m256i_u*>(window) + i) &
                     _mm256_loadu_si256(reinterpret_cast<const __m256i_u*>(mask) + i);
      if (i == 0) data ^= _mm256_set_epi64x(0, 0, 0, carried);
      const __m256i factor = _mm256_load_si256(reinterpret_cast<const __m256i*>(&factors) + i);
      sum ^= _mm256_clmulepi64_epi128(data, factor, 0x00) ^
             _mm256_clmulepi64_epi128(data, factor, 0x11);
    }
    return reduce(_mm256_castsi256_si128(sum) ^ _mm256_extracti128_si256(sum, 1));
  }
};

// Windows are aligned to the end of the data, and the first is masked. Most frames fit one, so
// their length decides no branch.
template <class Lanes>
struct ClmulKernel {
  using Sum = ClmulSum;
  static constexpr std::size_t reach = window_size;

  static std::uint16_t checksum(const std::uint8_t* data, std::size_t size, std::uint8_t extra) {
    const std::uint8_t* last = data + size - window_size;
    const std::uint16_t rest = crc::starts[size + 1] ^ crc::slices[0][extra];
    if (size <= window_size) [[likely]] {
      return rest ^ Lanes::fold(last, crc::mask_keeping(size, window_size), 0, last_factors);
    }
    const std::size_t head = (size - 1) % window_size + 1;
    const std::uint8_t* all = crc::mask_keeping(window_size, window_size);
    const std::uint8_t* at = data + head - window_size;
    std::uint16_t sum = Lanes::fold(at, crc::mask_keeping(head, window_size), 0, inner_factors);
    for (at += window_size; at != last; at += window_size) {
      sum = Lanes::fold(at, all, sum, inner_factors);
    }
    return rest ^ Lanes::fold(last, all, sum, last_factors);
  }
};

[[MAVLOOM_PCLMUL, gnu::flatten]] FrameCheck check_pclmul(Bytes window, std::size_t offset,
                                                         const MessageTable& table) {
  return check_with<ClmulKernel<Lanes128>>(window, offset, table);
}

[[MAVLOOM_PCLMUL, gnu::flatten]] std::size_t run_pclmul(Bytes window, std::size_t offset,
                                                        const MessageTable& table,
                                                        std::span<Frame> out) {
  return run_with<ClmulKernel<Lanes128>>(window, offset, table, out);
}

[[MAVLOOM_VPCLMUL, gnu::flatten]] FrameCheck check_vpclmul(Bytes window, std::size_t offset,
                                                           const MessageTable& table) {
  return check_with<ClmulKernel<Lanes256>>(window, offset, table);
}

[[MAVLOOM_VPCLMUL, gnu::flatten]] std::size_t run_vpclmul(Bytes window, std::size_t offset,
                                                          const MessageTable& table,
                                                          std::span<Frame> out) {
  return run_with<ClmulKernel<Lanes256>>(window, offset, table, out);
}

[[MAVLOOM_PCLMUL, gnu::flatten]] std::size_t pack_pclmul(std::span<std::uint8_t> out,
                                                         const Header& header,
                                                         const MessageSpec& spec, Bytes payload) {
  return pack_v2_with<ClmulSum>(out, header, spec, payload);
}

constexpr Routines pclmul_routines{check_pclmul, run_pclmul, pack_pclmul};
constexpr Routines vpclmul_routines{check_vpclmul, run_vpclmul, pack_pclmul};

}  // namespace

ChecksumPath fastest_checksum_path() {
  if (!__builtin_cpu_supports("pclmul") || !__builtin_cpu_supports("sse4.1")) {
    return ChecksumPath::portable;
  }
  const bool wide = __builtin_cpu_supports("vpclmulqdq") && __builtin_cpu_supports("avx2") &&
                    __builtin_cpu_supports("bmi2");
  return wide ? ChecksumPath::vpclmul : ChecksumPath::pclmul;
}

const Routines& routines_for(ChecksumPath path) {
  if (path == ChecksumPath::portable || path > fastest_checksum_path()) return portable_routines;
  return path == ChecksumPath::vpclmul ? vpclmul_routines : pclmul_routines;
}

[[gnu::flatten]] const Routines& fastest_routines() {
  return routines_for(fastest_checksum_path());
}

}  // namespace mavloom::wire

#else

namespace mavloom::wire {

ChecksumPath fastest_checksum_path() { return ChecksumPath::portable; }
const Routines& routines_for(ChecksumPath /*path*/) { return portable_routines; }
const Routines& fastest_routines() { return portable_routines; }

}  // namespace mavloom::wire

#endif
