// Classifies the frames to a vehicle as requests.

#include <algorithm>
#include <array>
#include <bit>
#include <string_view>

#include "mavloom/autopilot/message_use.hpp"
#include "mavloom/autopilot/modes.hpp"
#include "mavloom/autopilot/recovery.hpp"
#include "mavloom/messages/command_int.hpp"
#include "mavloom/messages/command_long.hpp"
#include "mavloom/messages/file_transfer_protocol.hpp"
#include "mavloom/messages/log_erase.hpp"
#include "mavloom/messages/log_request_data.hpp"
#include "mavloom/messages/log_request_end.hpp"
#include "mavloom/messages/log_request_list.hpp"
#include "mavloom/messages/mission_ack.hpp"
#include "mavloom/messages/mission_clear_all.hpp"
#include "mavloom/messages/mission_count.hpp"
#include "mavloom/messages/mission_item.hpp"
#include "mavloom/messages/mission_item_int.hpp"
#include "mavloom/messages/mission_request.hpp"
#include "mavloom/messages/mission_request_int.hpp"
#include "mavloom/messages/mission_request_list.hpp"
#include "mavloom/messages/mission_set_current.hpp"
#include "mavloom/messages/mission_write_partial_list.hpp"
#include "mavloom/messages/param_ext_request_list.hpp"
#include "mavloom/messages/param_ext_request_read.hpp"
#include "mavloom/messages/param_ext_set.hpp"
#include "mavloom/messages/param_request_list.hpp"
#include "mavloom/messages/param_request_read.hpp"
#include "mavloom/messages/param_set.hpp"
#include "mavloom/messages/ping.hpp"
#include "mavloom/messages/set_gps_global_origin.hpp"
#include "mavloom/messages/set_home_position.hpp"
#include "mavloom/messages/set_mode.hpp"
#include "mavloom/messages/set_position_target_global_int.hpp"
#include "mavloom/messages/set_position_target_local_ned.hpp"
#include "mavloom/messages/timesync.hpp"
#include "mavloom/schedule/frame_queue.hpp"
#include "route/requests/exchange_keys.hpp"

namespace mavloom::route {
namespace keys {
namespace {

using RequestKind = Request::Kind;

std::uint64_t payload_content(wire::Bytes payload) {
  while (!payload.empty() && payload.back() == 0) payload = payload.first(payload.size() - 1);
  return fingerprint(payload);
}

Request list_request(std::optional<std::uint16_t> index = {}) {
  return {.kind = RequestKind::read,
          .subject = parameter_list_subject,
          .index = index,
          .answered = Request::Answered::in_bulk,
          .is_repeatable = true};
}

template <class Read>
Request parameter_read(const Read& read) {
  if (read.param_index >= 0) return list_request(read.param_index);
  return {.kind = RequestKind::read,
          .subject = parameter_subject(read.param_id.view()),
          .is_repeatable = true};
}

Request parameter_write(std::string_view name, std::uint64_t value) {
  return {.kind = RequestKind::write,
          .subject = parameter_subject(name),
          .content = value,
          .is_repeatable = true};
}

Request mode_request(std::uint32_t custom_mode, const msg::Heartbeat& vehicle) {
  return {.kind = RequestKind::write,
          .subject = flight_subject,
          .step = static_cast<std::uint64_t>(msg::MavCmd::do_set_mode),
          .content = custom_mode,
          .is_repeatable = true,
          .is_recovery = autopilot::is_recovery_mode(vehicle, custom_mode)};
}

Request command_request(const autopilot::Command& command, const msg::Heartbeat& vehicle) {
  if (command.id == msg::MavCmd::do_set_mode) {
    // Some stations send SET_MODE as well, which must count as the same write.
    const auto mode = autopilot::mode_in_command(autopilot::family_of(vehicle.autopilot), command);
    if (mode) return mode_request(*mode, vehicle);
  }
  const auto number = static_cast<std::uint64_t>(command.id);
  std::uint64_t content =
      combine(number, command.frame ? 1 + static_cast<unsigned>(*command.frame) : 0);
  for (const double value : command.params)
    content = combine(content, std::bit_cast<std::uint64_t>(value));
  return {.kind = autopilot::only_asks(command.id) ? RequestKind::read : RequestKind::write,
          .subject = command_subject(command.id),
          .step = number,
          .content = content,
          .is_repeatable = autopilot::is_safe_to_repeat(command),
          .is_recovery = autopilot::is_recovery(vehicle, command)};
}

Request mission_request(wire::Frame frame, RequestKind kind, std::uint64_t step,
                        Request::Part part) {
  return {.kind = kind,
          .subject = mission_subject,
          .step = step,
          .content = payload_content(frame.payload()),
          .part = part,
          .is_transfer = true,
          .is_repeatable = part == Request::Part::opening || step == item_count_step};
}

// The FTP opcodes that change a file or a folder. 7 is WriteFile, and the others are CreateFile,
// RemoveFile, CreateDirectory, RemoveDirectory, OpenFileWO, TruncateFile and Rename.
constexpr std::uint8_t ftp_write = 7;
constexpr std::array<std::uint8_t, 7> ftp_changes = {6, 8, 9, 10, 11, 12, 13};

std::optional<Request> ftp_request(const msg::FileTransferProtocol& packet) {
  const std::uint8_t opcode = packet.payload[ftp_opcode_at];
  if (opcode >= first_ftp_reply) return std::nullopt;
  Request request{.kind = RequestKind::read,
                  .subject = file_subject,
                  .step = static_cast<std::uint16_t>(ftp_sequence(packet) + 1),
                  .content = payload_content(packet.payload),
                  .is_transfer = true};
  if (opcode == ftp_burst) request.answered = Request::Answered::in_bulk;
  request.is_undone_by_copy = std::ranges::count(ftp_changes, opcode) > 0;
  if (request.is_undone_by_copy || opcode == ftp_write) {
    request.kind = RequestKind::write;
    request.part = opcode == ftp_write ? Request::Part::piece : Request::Part::opening;
  }
  return request;
}

std::optional<Request> probe_request(bool is_request, std::uint64_t mark) {
  if (!is_request) return std::nullopt;
  return Request{.kind = RequestKind::probe, .subject = probe_subject, .step = mark};
}

Request unanswered(wire::Frame frame, RequestKind kind) {
  return {.kind = kind,
          .subject = first_message_subject + frame.id(),
          .content = payload_content(frame.payload()),
          .answered = Request::Answered::not_at_all};
}

std::optional<Request> other_request(wire::Frame frame) {
  if (frame.spec() == nullptr) return unanswered(frame, RequestKind::other);
  if (schedule::lane_of(frame.id()) == schedule::Lane::control)
    return unanswered(frame, RequestKind::setpoint);
  const autopilot::MessageUse use = autopilot::use_of(*frame.spec());
  if (use == autopilot::MessageUse::telemetry || use == autopilot::MessageUse::report)
    return std::nullopt;
  return unanswered(frame, RequestKind::other);
}

std::optional<Request> classify_request(wire::Frame frame, const msg::Heartbeat& vehicle) {
  using namespace msg;
  using enum Request::Part;
  using enum Request::Kind;
  switch (frame.id()) {
    case id_of<Timesync>: {
      const auto sync = decoded<Timesync>(frame);
      return probe_request(sync.tc1 == 0, static_cast<std::uint64_t>(sync.ts1));
    }
    case id_of<Ping>: {
      const auto ping = decoded<Ping>(frame);
      return probe_request(ping.target_system == 0, combine(ping.time_usec, ping.seq));
    }
    case id_of<ParamRequestList>:
    case id_of<ParamExtRequestList>:
      return list_request();
    case id_of<ParamRequestRead>:
      return parameter_read(decoded<ParamRequestRead>(frame));
    case id_of<ParamExtRequestRead>:
      return parameter_read(decoded<ParamExtRequestRead>(frame));
    case id_of<ParamSet>:
      return parameter_write(decoded<ParamSet>(frame).param_id.view(), parameter_bytes(frame));
    case id_of<ParamExtSet>: {
      const auto set = decoded<ParamExtSet>(frame);
      return parameter_write(set.param_id.view(), extended_bytes(set));
    }
    case id_of<SetMode>:
      return mode_request(decoded<SetMode>(frame).custom_mode, vehicle);
    case id_of<CommandLong>: {
      const auto c = decoded<CommandLong>(frame);
      return command_request(
          {.id = c.command,
           .params = {c.param1, c.param2, c.param3, c.param4, c.param5, c.param6, c.param7}},
          vehicle);
    }
    case id_of<CommandInt>: {
      const auto c = decoded<CommandInt>(frame);
      return command_request({.id = c.command,
                              .params = {c.param1, c.param2, c.param3, c.param4,
                                         static_cast<double>(c.x), static_cast<double>(c.y), c.z},
                              .frame = c.frame},
                             vehicle);
    }
    case id_of<MissionCount>:
    case id_of<MissionClearAll>:
      return mission_request(frame, write, item_request_step, opening);
    case id_of<MissionWritePartialList>:
      return mission_request(
          frame, write,
          item_request_step +
              static_cast<std::uint16_t>(decoded<MissionWritePartialList>(frame).start_index),
          opening);
    case id_of<MissionItem>:
      return mission_request(frame, write, item_request_step + decoded<MissionItem>(frame).seq + 1,
                             piece);
    case id_of<MissionItemInt>:
      return mission_request(frame, write,
                             item_request_step + decoded<MissionItemInt>(frame).seq + 1, piece);
    case id_of<MissionRequestList>:
      return mission_request(frame, read, item_count_step, whole);
    case id_of<MissionRequest>:
      return mission_request(frame, read, item_step + decoded<MissionRequest>(frame).seq, whole);
    case id_of<MissionRequestInt>:
      return mission_request(frame, read, item_step + decoded<MissionRequestInt>(frame).seq, whole);
    case id_of<MissionAck>:
      return Request{.kind = read,
                     .subject = mission_subject,
                     .answered = Request::Answered::not_at_all,
                     .is_transfer = true};
    case id_of<FileTransferProtocol>:
      return ftp_request(decoded<FileTransferProtocol>(frame));
    case id_of<LogRequestList>:
    case id_of<LogRequestData>:
      return Request{.kind = read,
                     .subject = log_subject,
                     .answered = Request::Answered::in_bulk,
                     .is_transfer = true};
    case id_of<LogRequestEnd>:
      return Request{.kind = read,
                     .subject = log_subject,
                     .answered = Request::Answered::not_at_all,
                     .is_transfer = true};
    case id_of<MissionSetCurrent>:
    case id_of<SetGpsGlobalOrigin>:
    case id_of<SetHomePosition>:
    case id_of<LogErase>:
      return unanswered(frame, write);
    case id_of<SetPositionTargetGlobalInt>:
    case id_of<SetPositionTargetLocalNed>: {
      Request target = unanswered(frame, setpoint);
      target.is_lone_target = true;
      return target;
    }
    default:
      return other_request(frame);
  }
}

}  // namespace
}  // namespace keys

std::optional<Request> request_in(wire::Frame frame, const msg::Heartbeat& vehicle) {
  std::optional<Request> request =
      frame.spec() == nullptr ? keys::other_request(frame) : keys::classify_request(frame, vehicle);
  if (request) request->component = frame.target().component;
  return request;
}

}  // namespace mavloom::route
