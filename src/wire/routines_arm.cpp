#include "wire/routines.hpp"

#ifdef MAVLOOM_WIRE_ARM

#include <arm_neon.h>

#include "os/linux/processor.hpp"
#include "wire/clmul.hpp"
#include "wire/pack_v2.hpp"
#include "wire/scan.hpp"

#ifdef __clang__
#define MAVLOOM_PMULL gnu::target("aes")
#else
#define MAVLOOM_PMULL gnu::target("+crypto")
#endif

namespace mavloom::wire {
namespace {

struct NeonLanes {
  using Wide = uint64x2_t;

  static Wide widen(std::uint64_t word) { return vcombine_u64(vcreate_u64(word), vcreate_u64(0)); }

  [[MAVLOOM_PMULL]] static Wide multiply(std::uint64_t left, std::uint64_t right) {
    return vreinterpretq_u64_p128(vmull_p64(left, right));
  }

  [[MAVLOOM_PMULL]] static Wide multiply_high(Wide left, Wide right) {
    return vreinterpretq_u64_p128(
        vmull_high_p64(vreinterpretq_p64_u64(left), vreinterpretq_p64_u64(right)));
  }

  [[MAVLOOM_PMULL]] static std::uint16_t reduce(Wide sum) {
    const Wide quotient = multiply(sum[0], clmul::polynomial_inverse);
    return (sum ^ multiply(quotient[0], crc::polynomial))[1] & 0xFFFFU;
  }

  [[MAVLOOM_PMULL]] static std::uint16_t fold(const std::uint8_t* window, const std::uint8_t* mask,
                                              std::uint16_t carried,
                                              const clmul::LaneFactors& factors) {
    Wide sum{};
#pragma GCC unroll 4
    for (std::size_t i = 0; i < 4; ++i) {
      Wide data = vreinterpretq_u64_u8(vld1q_u8(window + 16 * i) & vld1q_u8(mask + 16 * i));
      if (i == 0) data ^= widen(carried);
      const Wide factor = vld1q_u64(&factors[2 * i]);
      sum ^= multiply(data[0], factor[0]) ^ multiply_high(data, factor);
    }
    return reduce(sum);
  }
};

[[MAVLOOM_PMULL, gnu::flatten]] FrameCheck check_pmull(Bytes window, std::size_t offset,
                                                       const MessageTable& table) {
  return check_with<clmul::Kernel<NeonLanes>>(window, offset, table);
}

[[MAVLOOM_PMULL, gnu::flatten]] Run run_pmull(Bytes window, std::size_t offset,
                                              const MessageTable& table, std::span<Frame> out) {
  return run_with<clmul::Kernel<NeonLanes>>(window, offset, table, out);
}

[[MAVLOOM_PMULL, gnu::flatten]] std::size_t pack_pmull(std::span<std::uint8_t> out,
                                                       const Header& header,
                                                       const MessageSpec& spec, Bytes payload) {
  return pack_v2_with<clmul::WordSum<NeonLanes>>(out, header, spec, payload);
}

constexpr Routines pmull_routines{check_pmull, run_pmull, pack_pmull};

}  // namespace

const Routines* vector_routines(ChecksumPath path) {
  return os::has_pmull() && path == ChecksumPath::pmull ? &pmull_routines : nullptr;
}

}  // namespace mavloom::wire

#endif
