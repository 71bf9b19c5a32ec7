#include "wire/routines.hpp"

#ifdef MAVLOOM_WIRE_X86

#include <immintrin.h>

#include "wire/clmul.hpp"
#include "wire/pack_v2.hpp"
#include "wire/scan.hpp"

#define MAVLOOM_PCLMUL gnu::target("pclmul,sse4.1")
#define MAVLOOM_VPCLMUL gnu::target("pclmul,vpclmulqdq,avx2,bmi2")

namespace mavloom::wire {
namespace {

struct Lanes128 {
  using Wide = __m128i;

  static Wide widen(std::uint64_t word) { return _mm_cvtsi64_si128(word); }

  [[MAVLOOM_PCLMUL]] static Wide multiply(std::uint64_t left, std::uint64_t right) {
    return _mm_clmulepi64_si128(widen(left), widen(right), 0x00);
  }

  [[MAVLOOM_PCLMUL]] static std::uint16_t reduce(Wide sum) {
    const __m128i constants = _mm_set_epi64x(crc::polynomial, clmul::polynomial_inverse);
    const __m128i quotient = _mm_clmulepi64_si128(sum, constants, 0x00);
    return _mm_extract_epi16(sum ^ _mm_clmulepi64_si128(quotient, constants, 0x10), 4);
  }

  [[MAVLOOM_PCLMUL]] static __m128i load(const void* base, std::size_t index) {
    return _mm_loadu_si128(static_cast<const __m128i*>(base) + index);
  }

  [[MAVLOOM_PCLMUL]] static std::uint16_t fold(const std::uint8_t* window, const std::uint8_t* mask,
                                               std::uint16_t carried,
                                               const clmul::LaneFactors& factors) {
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

struct Lanes256 : Lanes128 {
  [[MAVLOOM_VPCLMUL]] static std::uint16_t fold(const std::uint8_t* window,
                                                const std::uint8_t* mask, std::uint16_t carried,
                                                const clmul::LaneFactors& factors) {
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

[[MAVLOOM_PCLMUL, gnu::flatten]] FrameCheck check_pclmul(Bytes window, std::size_t offset,
                                                         const MessageTable& table) {
  return check_with<clmul::Kernel<Lanes128>>(window, offset, table);
}

[[MAVLOOM_PCLMUL, gnu::flatten]] Run run_pclmul(Bytes window, std::size_t offset,
                                                const MessageTable& table, std::span<Frame> out) {
  return run_with<clmul::Kernel<Lanes128>>(window, offset, table, out);
}

[[MAVLOOM_VPCLMUL, gnu::flatten]] FrameCheck check_vpclmul(Bytes window, std::size_t offset,
                                                           const MessageTable& table) {
  return check_with<clmul::Kernel<Lanes256>>(window, offset, table);
}

[[MAVLOOM_VPCLMUL, gnu::flatten]] Run run_vpclmul(Bytes window, std::size_t offset,
                                                  const MessageTable& table, std::span<Frame> out) {
  return run_with<clmul::Kernel<Lanes256>>(window, offset, table, out);
}

[[MAVLOOM_PCLMUL, gnu::flatten]] std::size_t pack_pclmul(std::span<std::uint8_t> out,
                                                         const Header& header,
                                                         const MessageSpec& spec, Bytes payload) {
  return pack_v2_with<clmul::WordSum<Lanes128>>(out, header, spec, payload);
}

constexpr Routines pclmul_routines{check_pclmul, run_pclmul, pack_pclmul};
constexpr Routines vpclmul_routines{check_vpclmul, run_vpclmul, pack_pclmul};

}  // namespace

const Routines* vector_routines(ChecksumPath path) {
  __builtin_cpu_init();
  if (!__builtin_cpu_supports("pclmul") || !__builtin_cpu_supports("sse4.1")) return nullptr;
  if (path == ChecksumPath::pclmul) return &pclmul_routines;
  const bool wide = __builtin_cpu_supports("vpclmulqdq") && __builtin_cpu_supports("avx2") &&
                    __builtin_cpu_supports("bmi2");
  return wide && path == ChecksumPath::vpclmul ? &vpclmul_routines : nullptr;
}

}  // namespace mavloom::wire

#endif
