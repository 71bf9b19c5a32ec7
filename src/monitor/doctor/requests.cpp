#include "monitor/doctor/requests.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "mavloom/messages/command_ack.hpp"
#include "mavloom/messages/command_int.hpp"
#include "mavloom/messages/command_long.hpp"
#include "mavloom/messages/param_value.hpp"
#include "mavloom/messages/request_data_stream.hpp"
#include "mavloom/schedule/modes.hpp"

namespace mavloom::monitor {
namespace {

// Two requests whose rates differ by no more than this share are the same.
constexpr float same_rate_tolerance = 0.05F;
// A stream parameter with a higher value is ignored.
constexpr float max_parameter_hz = 1000;

// Every version of ArduPilot that has these sends them at their group's rate, whatever the vehicle
// is doing.
constexpr std::array<std::string_view, 10> unconditional_messages = {
    "ATTITUDE", "GLOBAL_POSITION_INT", "VFR_HUD", "SYS_STATUS", "RAW_IMU",
    "MEMINFO",  "SERVO_OUTPUT_RAW",    "AHRS",    "VIBRATION",  "SYSTEM_TIME"};

// A station first sets all groups and then refines some, so a change within this time is no
// conflict.
constexpr Duration settling_time = std::chrono::seconds(1);
constexpr std::size_t max_ports = 32;

// Component 0 and component 1 both mean the autopilot.
wire::Address addressee(wire::Address target) {
  return {target.system, target.component == 0 ? std::uint8_t{1} : target.component};
}

// The length of "SR1_" or "MAV12_" at the start of a name, or 0.
std::size_t port_prefix_length(std::string_view name) {
  const std::size_t digits = name.starts_with("SR") ? 2 : name.starts_with("MAV") ? 3 : 0;
  const std::size_t end = name.find_first_not_of("0123456789", digits);
  return digits != 0 && end != digits && end < name.size() && name[end] == '_' ? end + 1 : 0;
}

}  // namespace

GroupMembers group_members(const dialect::Dialect& dialect) {
  GroupMembers groups;
  for (const schedule::StreamGroup& group : schedule::ardupilot_groups()) {
    std::vector<GroupMember>& members = groups.emplace_back();
    for (const std::string_view name : group.messages) {
      const dialect::Message* message = dialect.message(name);
      if (message == nullptr) continue;
      const bool is_firm = std::ranges::count(unconditional_messages, name) != 0;
      members.push_back({message->spec.id, is_firm ? Expectation::firm : Expectation::conditional});
    }
  }
  return groups;
}

std::optional<Incident> Requests::observe(wire::Frame frame, Instant now, Evidence& evidence) {
  constexpr auto set_interval = msg::MavCmd::set_message_interval;
  if (frame.is<msg::ParamValue>()) return observe_parameter(frame, evidence);
  if (frame.is<msg::RequestDataStream>()) return ask_group(frame, now, evidence);
  if (const auto command = frame.as<msg::CommandLong>();
      command && command->command == set_interval) {
    return ask_interval(frame, command->param1, command->param2, now, evidence);
  }
  if (const auto command = frame.as<msg::CommandInt>();
      command && command->command == set_interval) {
    return ask_interval(frame, command->param1, command->param2, now, evidence);
  }
  if (const auto ack = frame.as<msg::CommandAck>();
      ack && ack->command == set_interval && unanswered_ != 0) {
    --unanswered_;
    const bool is_refusal =
        ack->result != msg::MavResult::accepted && ack->result != msg::MavResult::in_progress;
    if (is_refusal && !is_answer_ambiguous_ && evidence.refused.size() < max_requests) {
      evidence.refused.insert(latest_named_);
    }
  }
  return std::nullopt;
}

std::optional<Incident> Requests::ask_group(wire::Frame frame, Instant now, Evidence& evidence) {
  const msg::RequestDataStream request = *frame.as<msg::RequestDataStream>();
  const auto group_id = static_cast<unsigned>(request.req_stream_id);
  const float hz = request.start_stop != 0 ? static_cast<float>(request.req_message_rate) : 0;
  evidence.has_stream_request = evidence.has_stream_request || hz > 0;
  if (evidence.is_px4) return std::nullopt;  // It ignores this message.

  std::optional<Incident> incident;
  for (std::size_t i = 0; i < groups_.size(); ++i) {
    if (group_id != 0 && group_id != schedule::ardupilot_groups()[i].request_id) continue;
    for (const GroupMember& member : groups_[i]) {
      const auto undone = ask({addressee(frame.target()), member.id},
                              {hz, member.expectation, frame.source(), now}, evidence);
      if (undone && (!incident || member.expectation == Expectation::firm)) incident = undone;
    }
  }
  return incident;
}

std::optional<Incident> Requests::ask_interval(wire::Frame frame, float id, float microseconds,
                                               Instant now, Evidence& evidence) {
  if (!(id >= 0 && id < 0x1p24F) || !std::isfinite(microseconds)) return std::nullopt;
  const StreamName stream{addressee(frame.target()), static_cast<wire::MessageId>(id)};
  is_answer_ambiguous_ = unanswered_++ != 0;
  latest_named_ = stream.id;
  evidence.refused.erase(stream.id);

  // 0 asks for the default, which is not known here. -1 turns the message off.
  const bool is_on = microseconds >= 1;
  evidence.has_stream_request = evidence.has_stream_request || is_on;
  const Expectation expectation = microseconds == 0 ? Expectation::none : Expectation::by_name;
  return ask(stream, {is_on ? 1e6F / microseconds : 0, expectation, frame.source(), now}, evidence);
}

std::optional<Incident> Requests::ask(StreamName stream, Request request, Evidence& evidence) {
  if (is_full() && !requests_.contains(stream)) return std::nullopt;
  const auto [entry, is_new] = requests_.try_emplace(stream, request);
  Request& standing = entry->second;
  if (!is_new && std::abs(standing.hz - request.hz) <= same_rate_tolerance * standing.hz) {
    standing.expectation = request.expectation;
    return std::nullopt;
  }
  evidence.periods.back().has_new_request = true;
  if (is_new) return std::nullopt;

  const Request before = standing;
  const bool was_settled = request.since - before.since >= settling_time;
  standing = request;
  standing.replaced_hz = was_settled ? std::optional(before.hz) : std::nullopt;
  if (before.station != request.station) {
    return Incident{Incident::Kind::rate_overridden, request.station, stream.id};
  }
  if (was_settled && before.replaced_hz == request.hz) {
    return Incident{Incident::Kind::rate_reverted, request.station, stream.id};
  }
  return std::nullopt;
}

const Requests::Request* Requests::find(StreamName stream) const {
  const Request* newest = nullptr;
  for (const std::uint32_t system : {stream.source.system, 0U}) {
    const auto found = requests_.find({{system, stream.source.component}, stream.id});
    if (found != requests_.end() && (newest == nullptr || found->second.since > newest->since)) {
      newest = &found->second;
    }
  }
  return newest;
}

std::vector<wire::MessageId> Requests::named_for(wire::Address source) const {
  std::vector<wire::MessageId> ids;
  for (const wire::Address target : {source, wire::Address{0, source.component}}) {
    for (auto entry = requests_.lower_bound({target, 0});
         entry != requests_.end() && entry->first.source == target; ++entry) {
      if (entry->second.expectation == Expectation::by_name) ids.push_back(entry->first.id);
    }
  }
  return ids;
}

void Requests::forget(wire::Address vehicle) {
  std::erase_if(requests_, [&](const auto& entry) { return entry.first.source.includes(vehicle); });
}

void Requests::keep_for(const std::function<bool(wire::Address)>& is_there) {
  std::erase_if(requests_, [&](const auto& entry) {
    const wire::Address target = entry.first.source;
    return target.system != 0 && !is_there(target);
  });
}

std::optional<Incident> Requests::observe_parameter(wire::Frame frame, Evidence& evidence) const {
  const auto parameter = frame.as<msg::ParamValue>();
  if (!parameter || !(parameter->param_value >= 0 && parameter->param_value <= max_parameter_hz))
    return std::nullopt;
  const std::string_view name = parameter->param_id.view();
  const std::size_t prefix = port_prefix_length(name);
  const auto groups = schedule::ardupilot_groups();
  const auto group =
      std::ranges::find(groups, name.substr(prefix), &schedule::StreamGroup::parameter);
  if (prefix == 0 || group == groups.end()) return std::nullopt;

  StreamParameters& known = evidence.parameters;
  if (known.ports.empty()) known.source = frame.source();
  const std::string port(name.substr(0, prefix));
  if (known.source != frame.source()) return std::nullopt;
  if (known.ports.size() >= max_ports && !known.ports.contains(port)) return std::nullopt;
  const auto place = static_cast<std::size_t>(group - groups.begin());
  float& rate = known.ports[port].try_emplace(place, parameter->param_value).first->second;
  if (rate == parameter->param_value || groups_[place].empty()) return std::nullopt;
  rate = parameter->param_value;
  known.changed_in = evidence.current;
  return Incident{Incident::Kind::rate_reported, known.source, groups_[place].front().id};
}

}  // namespace mavloom::monitor
