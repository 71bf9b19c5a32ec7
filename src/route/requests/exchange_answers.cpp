// Classifies the frames from a vehicle as answers.

#include <string_view>

#include "mavloom/messages/command_ack.hpp"
#include "mavloom/messages/file_transfer_protocol.hpp"
#include "mavloom/messages/log_data.hpp"
#include "mavloom/messages/log_entry.hpp"
#include "mavloom/messages/mission_ack.hpp"
#include "mavloom/messages/mission_count.hpp"
#include "mavloom/messages/mission_item.hpp"
#include "mavloom/messages/mission_item_int.hpp"
#include "mavloom/messages/mission_request.hpp"
#include "mavloom/messages/mission_request_int.hpp"
#include "mavloom/messages/param_error.hpp"
#include "mavloom/messages/param_ext_ack.hpp"
#include "mavloom/messages/param_ext_value.hpp"
#include "mavloom/messages/param_value.hpp"
#include "mavloom/messages/ping.hpp"
#include "mavloom/messages/set_mode.hpp"
#include "mavloom/messages/timesync.hpp"
#include "route/requests/exchange_keys.hpp"

namespace mavloom::route {
namespace keys {
namespace {

Answer parameter_outcome(std::string_view name) {
  return {.subject = parameter_subject(name), .confirms = true};
}

template <class Value>
Answer parameter_answer(const Value& value, std::uint64_t bytes) {
  Answer answer = parameter_outcome(value.param_id.view());
  answer.content = bytes;
  // ArduPilot leaves the index out unless it was asked for the list or by index.
  if (value.param_index < value.param_count) answer.index = value.param_index;
  return answer;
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
      return parameter_answer(decoded<ParamValue>(frame), parameter_bytes(frame));
    case id_of<ParamError>:
      return parameter_outcome(decoded<ParamError>(frame).param_id.view());
    case id_of<ParamExtValue>: {
      const auto value = decoded<ParamExtValue>(frame);
      return parameter_answer(value, extended_bytes(value));
    }
    case id_of<ParamExtAck>:
      return parameter_outcome(decoded<ParamExtAck>(frame).param_id.view());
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
      // An error proves nothing, as a vehicle also sends one unasked when an upload times out.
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
}  // namespace keys

std::optional<Answer> answer_in(wire::Frame frame) {
  std::optional<Answer> answer =
      frame.spec() == nullptr ? std::nullopt : keys::classify_answer(frame);
  if (answer) answer->component = frame.source().component;
  return answer;
}

}  // namespace mavloom::route
