#include "mavloom/service/rtcm/framer.hpp"

namespace mavloom::service {
namespace {

// CRC-24Q. It is zero over a message together with its checksum.
std::uint32_t rtcm_crc(wire::Bytes bytes) {
  std::uint32_t crc = 0;
  for (const std::uint8_t byte : bytes) {
    crc ^= std::uint32_t{byte} << 16U;
    for (int bit = 0; bit < 8; ++bit) crc = crc << 1U ^ ((crc & 0x800000U) != 0 ? 0x1864CFBU : 0);
  }
  return crc;
}

}  // namespace

void RtcmFramer::feed(wire::Bytes bytes, const std::function<void(wire::Bytes)>& on_message) {
  pending_.insert(pending_.end(), bytes.begin(), bytes.end());
  search(true, on_message);
}

void RtcmFramer::finish(const std::function<void(wire::Bytes)>& on_message) {
  search(false, on_message);
}

void RtcmFramer::search(bool may_grow, const std::function<void(wire::Bytes)>& on_message) {
  constexpr std::uint8_t preamble = 0xD3;
  constexpr std::size_t overhead = 6;  // Preamble, ten bits of length, and the checksum.
  wire::Bytes rest(pending_);
  while (!rest.empty()) {
    const bool has_header = rest.size() >= 3;
    const bool may_start = rest[0] == preamble && (!has_header || rest[1] < 4);
    const std::size_t size = overhead + (has_header ? 256U * rest[1] + rest[2] : 0);
    if (may_start && size > rest.size() && may_grow) break;
    if (may_start && size <= rest.size() && rtcm_crc(rest.first(size)) == 0) {
      on_message(rest.first(size));
      rest = rest.subspan(size);
    } else {
      ++skipped_;
      rest = rest.subspan(1);
    }
  }
  pending_.erase(pending_.begin(), pending_.end() - std::ssize(rest));
}

}  // namespace mavloom::service
