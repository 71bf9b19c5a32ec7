#include "route/exchange.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <string_view>

#include "mavloom/autopilot/message_use.hpp"
#include "mavloom/autopilot/modes.hpp"
#include "mavloom/autopilot/recovery.hpp"
#include "mavloom/messages/command_ack.hpp"
#include "mavloom/messages/command_int.hpp"
#include "mavloom/messages/command_long.hpp"
#include "mavloom/messages/file_transfer_protocol.hpp"
#include "mavloom/messages/log_data.hpp"
#include "mavloom/messages/log_entry.hpp"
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
#include "mavloom/messages/param_error.hpp"
#include "mavloom/messages/param_ext_ack.hpp"
#include "mavloom/messages/param_ext_request_list.hpp"
#include "mavloom/messages/param_ext_request_read.hpp"
#include "mavloom/messages/param_ext_set.hpp"
#include "mavloom/messages/param_ext_value.hpp"
#include "mavloom/messages/param_request_list.hpp"
#include "mavloom/messages/param_request_read.hpp"
#include "mavloom/messages/param_set.hpp"
#include "mavloom/messages/param_value.hpp"
#include "mavloom/messages/ping.hpp"
#include "mavloom/messages/set_gps_global_origin.hpp"
#include "mavloom/messages/set_home_position.hpp"
#include "mavloom/messages/set_mode.hpp"
#include "mavloom/messages/set_position_target_global_int.hpp"
#include "mavloom/messages/set_position_target_local_ned.hpp"
#include "mavloom/messages/timesync.hpp"
#include "mavloom/schedule/frame_queue.hpp"
#include "route/sightings.hpp"

namespace mavloom::route {
namespace {

using RequestKind = Request::Kind;

enum : Subject {
  probe_subject = parameter_list_subject + 1,
  flight_subject,
  mission_subject,
  file_subject,
  log_subject,
};
constexpr Subject first_command_subject = Subject{1} << 32U;
constexpr Subject first_message_subject = Subject{2} << 32U;

// The steps of a mission transfer, to the first two of which an item's number is added.
constexpr std::uint64_t item_request_step = 1U << 16U;
constexpr std::uint64_t item_step = 2U << 16U;
constexpr std::uint64_t item_count_step = 3U << 16U;

template <class T>
constexpr wire::MessageId id_of = T::message_spec.id;

std::uint64_t combine(std::uint64_t first, std::uint64_t second) {
  return (first ^ first >> 29U) * 0x9E3779B97F4A7C15 + second;
}

Subject parameter_subject(std::string_view name) { return std::hash<std::string_view>{}(name); }

std::uint64_t payload_content(wire::Bytes payload) {
  while (!payload.empty() && payload.back() == 0) payload = payload.first(payload.size() - 1);
  return fingerprint(payload);
}

// A parameter's value comes first, and may be an integer's bytes that look like a NaN.
std::uint64_t parameter_bytes(wire::Frame frame) {
  std::uint64_t bytes = 0;
  for (std::size_t i = 0; i < sizeof(float); ++i) bytes = bytes << 8U | frame.payload_byte(i);
  return bytes;
}

template <class Extended>
std::uint64_t extended_bytes(const Extended& message) {
  return fingerprint(
      {reinterpret_cast<const std::uint8_t*>(&message.param_value), sizeof message.param_value});
}

Request list_request() {
  return {.kind = RequestKind::read,
          .subject = parameter_list_subject,
          .answered = Request::Answered::in_bulk,
          .is_repeatable = true};
}

template <class Read>
Request parameter_read(const Read& read) {
  if (read.param_index >= 0) return list_request();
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

Subject command_subject(msg::MavCmd id) {
  using enum msg::MavCmd;
  // Each of these decides where the vehicle goes, whichever of them came before.
  constexpr std::array flight_commands = {do_set_mode,          do_set_standard_mode,
                                          nav_return_to_launch, nav_land,
                                          nav_vtol_land,        do_land_start,
                                          do_go_around,         nav_takeoff,
                                          nav_vtol_takeoff,     nav_loiter_unlim,
                                          nav_waypoint,         do_reposition,
                                          do_change_altitude,   do_orbit,
                                          do_figure_eight,      do_follow,
                                          do_pause_continue,    override_goto,
                                          mission_start,        nav_guided_enable};
  if (std::ranges::count(flight_commands, id) > 0) return flight_subject;
  return first_command_subject + static_cast<Subject>(id);
}

bool only_asks(msg::MavCmd id) {
  using enum msg::MavCmd;
  constexpr std::array questions = {request_message,
                                    get_message_interval,
                                    get_home_position,
                                    request_protocol_version,
                                    request_autopilot_capabilities,
                                    request_camera_information,
                                    request_camera_settings,
                                    request_storage_information,
                                    request_camera_capture_status,
                                    request_flight_information,
                                    request_video_stream_information,
                                    request_video_stream_status,
                                    do_send_banner};
  return std::ranges::count(questions, id) > 0;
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
  return {.kind = only_asks(command.id) ? RequestKind::read : RequestKind::write,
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

// The fields of the FTP header, and the operations that change a file or a folder.
constexpr std::size_t ftp_opcode_at = 3;
constexpr std::size_t ftp_answered_opcode_at = 5;
constexpr std::uint8_t ftp_write = 7;
constexpr std::uint8_t ftp_burst = 15;
constexpr std::uint8_t first_ftp_reply = 128;
constexpr std::array<std::uint8_t, 7> ftp_changes = {6, 8, 9, 10, 11, 12, 13};

std::uint16_t ftp_sequence(const msg::FileTransferProtocol& packet) {
  return static_cast<std::uint16_t>(packet.payload[0] | packet.payload[1] << 8U);
}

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

// A dialect may give a known id to another message, which then reads as zeros.
template <class T>
T decoded(wire::Frame frame) {
  return frame.as<T>().value_or(T{});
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

Answer parameter_answer(std::string_view name, std::optional<std::uint64_t> value) {
  return {.subject = parameter_subject(name), .content = value, .confirms = true};
}

Answer command_answer(msg::MavCmd id) {
  // ArduPilot acknowledges SET_MODE under the message's id.
  if (static_cast<wire::MessageId>(id) == id_of<msg::SetMode>) id = msg::MavCmd::do_set_mode;
  return {.subject = command_subject(id), .step = static_cast<std::uint64_t>(id), .confirms = true};
}

std::optional<Answer> echo(bool is_echo, std::uint64_t mark) {
  if (!is_echo) return std::nullopt;
  return Answer{.subject = probe_subject, .step = mark, .is_echo = true};
}

std::optional<Answer> classify_answer(wire::Frame frame) {
  using namespace msg;
  const auto mission = [](std::uint64_t step, bool confirms) {
    return Answer{.subject = mission_subject, .step = step, .confirms = confirms};
  };
  switch (frame.id()) {
    case id_of<Timesync>: {
      const auto sync = decoded<Timesync>(frame);
      return echo(sync.tc1 != 0, static_cast<std::uint64_t>(sync.ts1));
    }
    case id_of<Ping>: {
      const auto ping = decoded<Ping>(frame);
      return echo(ping.target_system != 0, combine(ping.time_usec, ping.seq));
    }
    case id_of<ParamValue>:
      return parameter_answer(decoded<ParamValue>(frame).param_id.view(), parameter_bytes(frame));
    case id_of<ParamError>:
      return parameter_answer(decoded<ParamError>(frame).param_id.view(), std::nullopt);
    case id_of<ParamExtValue>: {
      const auto value = decoded<ParamExtValue>(frame);
      return parameter_answer(value.param_id.view(), extended_bytes(value));
    }
    case id_of<ParamExtAck>:
      return parameter_answer(decoded<ParamExtAck>(frame).param_id.view(), std::nullopt);
    case id_of<CommandAck>: {
      const auto ack = decoded<CommandAck>(frame);
      Answer answer = command_answer(ack.command);
      answer.is_proof = ack.result != MavResult::in_progress;
      return answer;
    }
    case id_of<MissionRequest>:
      return mission(item_request_step + decoded<MissionRequest>(frame).seq, true);
    case id_of<MissionRequestInt>:
      return mission(item_request_step + decoded<MissionRequestInt>(frame).seq, true);
    case id_of<MissionCount>:
      return mission(item_count_step, false);
    case id_of<MissionItem>:
      return mission(item_step + decoded<MissionItem>(frame).seq, false);
    case id_of<MissionItemInt>:
      return mission(item_step + decoded<MissionItemInt>(frame).seq, false);
    case id_of<MissionAck>:
      // A vehicle that has waited in vain for an item says so unasked.
      return Answer{.subject = mission_subject,
                    .is_proof = decoded<MissionAck>(frame).type == MavMissionResult::accepted,
                    .confirms = true};
    case id_of<FileTransferProtocol>: {
      const auto packet = decoded<FileTransferProtocol>(frame);
      if (packet.payload[ftp_opcode_at] < first_ftp_reply) return std::nullopt;
      const bool is_burst = packet.payload[ftp_answered_opcode_at] == ftp_burst;
      return Answer{.subject = file_subject,
                    .step = ftp_sequence(packet),
                    .is_bulk = is_burst,
                    .confirms = !is_burst};
    }
    case id_of<LogEntry>:
    case id_of<LogData>:
      return Answer{.subject = log_subject, .is_bulk = true};
    default:
      return std::nullopt;
  }
}

}  // namespace

std::optional<Request> request_in(wire::Frame frame, const msg::Heartbeat& vehicle) {
  std::optional<Request> request =
      frame.spec() == nullptr ? other_request(frame) : classify_request(frame, vehicle);
  if (request) request->component = frame.target().component;
  return request;
}

std::optional<Answer> answer_in(wire::Frame frame) {
  std::optional<Answer> answer = frame.spec() == nullptr ? std::nullopt : classify_answer(frame);
  if (answer) answer->component = frame.source().component;
  return answer;
}

}  // namespace mavloom::route
