#include "node/ground/id_mark.hpp"

#include "mavloom/messages/heartbeat.hpp"
#include "mavloom/messages/timesync.hpp"

namespace mavloom::node {
namespace {

constexpr std::uint32_t in_use_bit = IdMark::nonce_mask + 1;

// These tags fill the top byte of a custom mode, and the top two of a timestamp. As nanoseconds
// since 1970 that is the year 2219, so no clock is mistaken for a mark.
constexpr std::uint32_t custom_mode_tag = 0x6D;
constexpr std::uint64_t timestamp_tag = 0x6D4C;

std::uint32_t nonce_and_use(const IdMark& mark) {
  return mark.nonce | (mark.is_in_use ? in_use_bit : 0);
}

IdMark mark_from(wire::Address address, std::uint32_t bits) {
  return {address, bits & IdMark::nonce_mask, (bits & in_use_bit) != 0};
}

}  // namespace

std::uint32_t IdMark::to_custom_mode() const {
  return custom_mode_tag << 24U | nonce_and_use(*this);
}

std::int64_t IdMark::to_timestamp() const {
  const std::uint64_t ids = (address.system & 0xFFU) << 8U | address.component;
  return static_cast<std::int64_t>(timestamp_tag << 48U | ids << 32U | std::uint64_t{probe} << 24U |
                                   nonce_and_use(*this));
}

std::optional<IdMark> id_mark_in(wire::Frame frame) {
  if (const auto heartbeat = frame.as<msg::Heartbeat>()) {
    if (heartbeat->custom_mode >> 24U != custom_mode_tag) return std::nullopt;
    return mark_from(frame.source(), heartbeat->custom_mode);
  }
  const auto timesync = frame.as<msg::Timesync>();
  if (!timesync) return std::nullopt;
  const auto bits = static_cast<std::uint64_t>(timesync->ts1);
  if (bits >> 48U != timestamp_tag) return std::nullopt;
  IdMark mark =
      mark_from({static_cast<std::uint8_t>(bits >> 40U), static_cast<std::uint8_t>(bits >> 32U)},
                static_cast<std::uint32_t>(bits));
  mark.probe = static_cast<std::uint8_t>(bits >> 24U);
  return mark;
}

}  // namespace mavloom::node
