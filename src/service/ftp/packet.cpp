#include "service/ftp/packet.hpp"

#include <algorithm>
#include <cerrno>
#include <cstring>

namespace mavloom::service {
namespace {

constexpr std::size_t ftp_offset_at = 8;
constexpr std::size_t ftp_data_at = 12;

}  // namespace

std::optional<FtpPacket> FtpPacket::from(wire::Frame frame) {
  const auto message = frame.as<msg::FileTransferProtocol>();
  if (!message) return std::nullopt;
  const std::uint8_t* payload = message->payload.data();
  FtpPacket packet{.session = payload[2],
                   .opcode = FtpOpcode{payload[3]},
                   .size = payload[4],
                   .request = FtpOpcode{payload[5]},
                   .burst_complete = payload[6] != 0};
  wire::detail::load<std::uint16_t>(packet.sequence, payload);
  wire::detail::load<std::uint32_t>(packet.offset, payload + ftp_offset_at);
  std::memcpy(packet.data.data(), payload + ftp_data_at, capacity);
  return packet;
}

msg::FileTransferProtocol FtpPacket::to(const Peer& peer) const {
  msg::FileTransferProtocol message{.target_system = peer.system(),
                                    .target_component = peer.component()};
  std::uint8_t* payload = message.payload.data();
  wire::detail::store<std::uint16_t>(sequence, payload);
  payload[2] = session;
  payload[3] = static_cast<std::uint8_t>(opcode);
  payload[4] = size;
  payload[5] = static_cast<std::uint8_t>(request);
  payload[6] = burst_complete ? 1 : 0;
  wire::detail::store<std::uint32_t>(offset, payload + ftp_offset_at);
  std::memcpy(payload + ftp_data_at, data.data(), capacity);
  return message;
}

FtpPacket FtpPacket::about(FtpOpcode opcode, std::string_view path, std::uint32_t offset) {
  FtpPacket packet{.opcode = opcode, .offset = offset};
  packet.set_text(path);
  return packet;
}

FtpPacket FtpPacket::ack() const {
  return {.sequence = static_cast<std::uint16_t>(sequence + 1),
          .session = session,
          .opcode = FtpOpcode::ack,
          .request = opcode,
          .offset = offset};
}

FtpPacket FtpPacket::nak(FtpError error) const {
  FtpPacket reply = ack();
  reply.opcode = FtpOpcode::nak;
  reply.size = 1;
  reply.data[0] = static_cast<std::uint8_t>(error);
  return reply;
}

FtpError FtpPacket::error() const {
  if (is_ack()) return FtpError::none;
  const auto error = FtpError{data[0]};
  // Once a folder was found to exist, PX4 gives that as the error of later requests too.
  if (error == FtpError::exists &&
      (request == FtpOpcode::open_to_read || request == FtpOpcode::open_to_write ||
       request == FtpOpcode::create)) {
    return FtpError::no_sessions;
  }
  if (error == FtpError::fail_errno && data[1] == ENOENT) return FtpError::not_found;
  if (error == FtpError::fail_errno && data[1] == EEXIST) return FtpError::exists;
  return error == FtpError::none ? FtpError::fail : error;
}

void FtpPacket::set_text(std::string_view text) {
  size = static_cast<std::uint8_t>(std::min(text.size(), capacity));
  std::copy_n(text.begin(), size, data.begin());
}

std::optional<std::uint32_t> FtpPacket::number() const {
  std::uint32_t value = 0;
  if (!is_ack() || size < sizeof value) return std::nullopt;
  wire::detail::load<std::uint32_t>(value, data.data());
  return value;
}

void FtpPacket::set_number(std::uint32_t number) {
  size = sizeof number;
  wire::detail::store<std::uint32_t>(number, data.data());
}

}  // namespace mavloom::service
