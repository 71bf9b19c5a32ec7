#include "schedule/transfers.hpp"

#include <algorithm>
#include <cstddef>

#include "mavloom/messages/data_transmission_handshake.hpp"
#include "mavloom/messages/encapsulated_data.hpp"
#include "mavloom/messages/file_transfer_protocol.hpp"
#include "mavloom/messages/log_data.hpp"
#include "mavloom/messages/log_entry.hpp"
#include "mavloom/messages/logging_data.hpp"
#include "mavloom/messages/logging_data_acked.hpp"
#include "mavloom/messages/param_value.hpp"

namespace mavloom::schedule {
namespace {

// Offsets in the payload of FILE_TRANSFER_PROTOCOL. Three bytes of address and two of sequence
// number come before the session.
constexpr std::size_t ftp_session_at = 5;
constexpr std::size_t ftp_opcode_at = 6;
constexpr std::size_t ftp_request_at = 8;
constexpr std::size_t ftp_offset_at = 11;
constexpr std::size_t ftp_error_at = 15;

constexpr std::uint8_t ftp_terminate = 1;
constexpr std::uint8_t ftp_reset = 2;
constexpr std::uint8_t ftp_read = 5;
constexpr std::uint8_t ftp_burst = 15;
constexpr std::uint8_t ftp_ack = 128;
constexpr std::uint8_t ftp_nak = 129;
constexpr std::uint8_t ftp_invalid_session = 4;
constexpr std::uint8_t ftp_not_found = 10;

// Offsets and sizes in the payload of PARAM_VALUE.
constexpr std::size_t value_size = 4;
constexpr std::size_t name_at = 8;
constexpr std::size_t name_size = 16;

// A byte past the end reads as 0, because MAVLink 2 trims trailing zeros.
std::uint8_t byte_at(wire::Frame frame, std::size_t place) {
  return place < frame.payload().size() ? frame.payload()[place] : 0;
}

bool have_same_bytes(wire::Frame a, wire::Frame b, std::size_t from, std::size_t to) {
  for (; from < to; ++from) {
    if (byte_at(a, from) != byte_at(b, from)) return false;
  }
  return true;
}

bool name_one_parameter(wire::Frame a, wire::Frame b) {
  return a.is<msg::ParamValue>() && b.is<msg::ParamValue>() &&
         have_same_bytes(a, b, name_at, name_at + name_size);
}

// Whether it is a PARAM_VALUE without a valid index, as ArduPilot sends in answer to a write.
bool is_unlisted_value(wire::Frame frame) {
  const auto value = frame.as<msg::ParamValue>();
  return value && value->param_index >= value->param_count;
}

bool is_file_piece(wire::Frame frame) {
  if (!frame.is<msg::FileTransferProtocol>()) return false;
  const std::uint8_t opcode = byte_at(frame, ftp_opcode_at);
  const std::uint8_t request = byte_at(frame, ftp_request_at);
  return (opcode == ftp_ack || opcode == ftp_nak) && (request == ftp_read || request == ftp_burst);
}

// The message id that stands for the frame's transfer. Messages that must keep their order with
// each other, such as LOG_ENTRY and LOG_DATA, share one.
wire::MessageId protocol_of(wire::Frame frame) {
  if (frame.is<msg::LogEntry>()) return msg::LogData::message_spec.id;
  if (frame.is<msg::LoggingDataAcked>()) return msg::LoggingData::message_spec.id;
  if (frame.is<msg::DataTransmissionHandshake>()) return msg::EncapsulatedData::message_spec.id;
  // The answer to a write is a transfer of its own, so that it does not wait for the rest of a
  // list. It takes the id 0, which no other transfer has.
  return is_unlisted_value(frame) ? 0 : frame.id();
}

}  // namespace

std::uint64_t transfer_key(wire::Frame frame) {
  const wire::Address source = frame.source();
  const wire::Address target = frame.target();
  return std::uint64_t{source.system} << 48U | std::uint64_t{source.component} << 40U |
         std::uint64_t{target.system} << 32U | std::uint64_t{target.component} << 24U |
         protocol_of(frame);
}

std::optional<std::uint64_t> position_in_transfer(wire::Frame frame) {
  if (const auto value = frame.as<msg::ParamValue>()) {
    if (value->param_index < value->param_count) return value->param_index;
  } else if (const auto chunk = frame.as<msg::LogData>()) {
    return chunk->ofs;
  } else if (is_file_piece(frame)) {
    std::uint64_t offset = 0;
    for (std::size_t i = 4; i-- > 0;) offset = offset << 8U | byte_at(frame, ftp_offset_at + i);
    return offset;
  }
  return std::nullopt;
}

bool repeats_piece(wire::Frame piece, wire::Frame earlier) {
  if (piece.size() != earlier.size() || piece.id() != earlier.id()) return false;
  // The comparison skips FTP's sequence number, which differs when a server is asked again.
  const std::size_t from = piece.is<msg::FileTransferProtocol>() ? ftp_session_at : 0;
  const std::size_t to = std::max(piece.payload().size(), earlier.payload().size());
  return have_same_bytes(piece, earlier, from, to) && transfer_key(piece) == transfer_key(earlier);
}

bool separates_pieces(wire::Frame between, wire::Frame piece) {
  if (piece.is<msg::ParamValue>()) return name_one_parameter(between, piece);
  return piece.is<msg::LogData>() ? between.is<msg::LogEntry>() : !is_file_piece(between);
}

bool may_outdate_pieces(wire::Frame frame) {
  if (!frame.is<msg::FileTransferProtocol>()) return is_unlisted_value(frame);
  const std::uint8_t request = byte_at(frame, ftp_request_at);
  // These errors make a client give up, so the pieces queued before them would only delay that.
  if (byte_at(frame, ftp_opcode_at) == ftp_nak && request == ftp_read) {
    const std::uint8_t error = byte_at(frame, ftp_error_at);
    return error == ftp_invalid_session || error == ftp_not_found;
  }
  return byte_at(frame, ftp_opcode_at) == ftp_ack &&
         (request == ftp_terminate || request == ftp_reset);
}

bool outdates_piece(wire::Frame frame, wire::Frame piece) {
  if (frame.is<msg::ParamValue>()) {
    return name_one_parameter(frame, piece) && frame.source() == piece.source() &&
           !is_unlisted_value(piece) && !have_same_bytes(frame, piece, 0, value_size);
  }
  return is_file_piece(piece) && !may_outdate_pieces(piece) &&
         transfer_key(frame) == transfer_key(piece) &&
         (byte_at(frame, ftp_request_at) == ftp_reset ||
          byte_at(frame, ftp_session_at) == byte_at(piece, ftp_session_at));
}

}  // namespace mavloom::schedule
