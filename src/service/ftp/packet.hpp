#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "mavloom/messages/file_transfer_protocol.hpp"
#include "mavloom/service/service.hpp"

namespace mavloom::service {

enum class FtpOpcode : std::uint8_t {
  none = 0,
  terminate = 1,
  reset = 2,
  list = 3,
  open_to_read = 4,
  read = 5,
  create = 6,
  write = 7,
  remove_file = 8,
  make_folder = 9,
  remove_folder = 10,
  open_to_write = 11,
  truncate = 12,
  rename = 13,
  crc32 = 14,
  burst = 15,
  list_with_times = 16,
  ack = 128,
  nak = 129,
};

enum class FtpError : std::uint8_t {
  none = 0,
  fail = 1,
  fail_errno = 2,
  invalid_size = 3,
  invalid_session = 4,
  no_sessions = 5,
  end_of_file = 6,
  unknown_command = 7,
  exists = 8,
  is_protected = 9,
  not_found = 10,
};

/// The payload of FILE_TRANSFER_PROTOCOL.
struct FtpPacket {
  static constexpr std::size_t capacity = 239;

  std::uint16_t sequence = 0;
  std::uint8_t session = 0;
  FtpOpcode opcode = FtpOpcode::none;
  std::uint8_t size = 0;  ///< As sent, so perhaps beyond `capacity`.
  FtpOpcode request = FtpOpcode::none;
  bool burst_complete = false;
  std::uint32_t offset = 0;
  std::array<std::uint8_t, capacity> data{};

  static std::optional<FtpPacket> from(wire::Frame frame);
  msg::FileTransferProtocol to(const Peer& peer) const;

  /// A request that names a path. A path that is too long is cut.
  static FtpPacket about(FtpOpcode opcode, std::string_view path, std::uint32_t offset = 0);

  /// An empty ACK or a NAK in reply to this.
  FtpPacket ack() const;
  FtpPacket nak(FtpError error) const;

  bool is_ack() const { return opcode == FtpOpcode::ack; }
  bool is_reply() const { return is_ack() || opcode == FtpOpcode::nak; }
  bool opens() const {
    return opcode == FtpOpcode::open_to_read || opcode == FtpOpcode::open_to_write ||
           opcode == FtpOpcode::create;
  }

  /// The error of a NAK, or `none` for an ACK.
  FtpError error() const;

  wire::Bytes bytes() const { return {data.data(), size < capacity ? size : capacity}; }
  std::string_view text() const { return {reinterpret_cast<const char*>(&data), bytes().size()}; }
  void set_text(std::string_view text);

  std::optional<std::uint32_t> number() const;
  void set_number(std::uint32_t number);

  friend bool operator==(const FtpPacket&, const FtpPacket&) = default;
};

}  // namespace mavloom::service
