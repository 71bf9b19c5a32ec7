#include "mavloom/wire/pack.hpp"

#include <algorithm>

#include "wire/crc.hpp"
#include "wire/routines.hpp"

namespace mavloom::wire {
namespace {

[[gnu::noinline]] std::size_t pack_v1(std::span<std::uint8_t> out, const Header& header,
                                      const MessageSpec& spec, Bytes payload) {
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

}  // namespace

std::size_t pack(std::span<std::uint8_t> out, const Header& header, const MessageSpec& spec,
                 Bytes payload) {
  if (payload.size() > max_payload_size || header.source.system > 0xFF) return 0;
  return header.version == Version::v2 ? fastest_routines().pack_v2(out, header, spec, payload)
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
