#include "mavloom/wire/pack.hpp"

#include <algorithm>

#include "wire/crc.hpp"

namespace mavloom::wire {
namespace {

std::size_t pack_v1(std::span<std::uint8_t> out, const Header& header, const MessageSpec& spec,
                    Bytes payload) {
  const std::size_t size = v1_header_size + spec.base_length + checksum_size;
  if (spec.id > 0xFF || out.size() < size) return 0;
  out[0] = v1_marker;
  out[1] = spec.base_length;
  out[2] = header.sequence;
  out[3] = header.source.system;
  out[4] = header.source.component;
  out[5] = spec.id;
  const std::size_t given = std::min<std::size_t>(payload.size(), spec.base_length);
  std::fill_n(std::copy_n(payload.data(), given, &out[v1_header_size]), spec.base_length - given,
              0);
  crc::seal(out.data(), spec.crc_extra);
  return size;
}

std::size_t pack_v2(std::span<std::uint8_t> out, const Header& header, const MessageSpec& spec,
                    Bytes payload) {
  static constexpr std::array<std::uint8_t, 1> one_zero{};
  if (payload.empty()) payload = one_zero;
  std::size_t length = payload.size();
  while (length > 1 && payload[length - 1] == 0) --length;
  const std::size_t size = v2_header_size + length + checksum_size;
  if (spec.id > 0xFFFFFF || out.size() < size) return 0;
  out[0] = v2_marker;
  out[1] = length;
  out[2] = 0;
  out[3] = 0;
  out[4] = header.sequence;
  out[5] = header.source.system;
  out[6] = header.source.component;
  out[7] = spec.id & 0xFFU;
  crc::store16(&out[8], spec.id >> 8U);
  std::copy_n(payload.data(), length, &out[v2_header_size]);
  crc::seal(out.data(), spec.crc_extra);
  return size;
}

}  // namespace

std::size_t pack(std::span<std::uint8_t> out, const Header& header, const MessageSpec& spec,
                 Bytes payload) {
  if (payload.size() > max_payload_size || header.source.system > 0xFF) return 0;
  return header.version == Version::v2 ? pack_v2(out, header, spec, payload)
                                       : pack_v1(out, header, spec, payload);
}

FrameBuffer renumbered(Frame frame, std::uint8_t sequence) {
  if (frame.spec() == nullptr || frame.is_signed()) return {};
  FrameBuffer buffer(frame);
  const auto bytes = buffer.overwrite(frame.spec());
  bytes[frame.version() == Version::v2 ? 4 : 2] = sequence;
  crc::seal(bytes.data(), frame.spec()->crc_extra);
  return buffer;
}

}  // namespace mavloom::wire
