#include "node/shaping/rate_arbiter.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "base/silence.hpp"
#include "mavloom/messages/command_ack.hpp"
#include "mavloom/messages/command_int.hpp"
#include "mavloom/messages/command_long.hpp"
#include "mavloom/messages/heartbeat.hpp"
#include "mavloom/messages/message_interval.hpp"
#include "mavloom/messages/request_data_stream.hpp"
#include "mavloom/wire/pack.hpp"
#include "node/hub/peer_output.hpp"
#include "node/shaping/stream_modes.hpp"
#include "schedule/message_kinds.hpp"

namespace mavloom::node {
namespace {

constexpr std::size_t max_subjects = 16384;
constexpr std::size_t max_unanswered = 256;
constexpr Duration ack_patience = std::chrono::seconds(3);

template <wire::TypedMessage T>
wire::FrameBuffer in_place_of(wire::Frame frame, const T& message) {
  return wire::pack({frame.source(), frame.sequence(), frame.version()}, message);
}

/// Converts a rate to SET_MESSAGE_INTERVAL's interval, in which -1 is off and 0 the vehicle's
/// default.
float interval_us_of(std::optional<double> hz) {
  if (!hz) return 0;
  return *hz > 0 ? static_cast<float>(std::min(std::round(1e6 / *hz), 2e9)) : -1;
}

}  // namespace

RateArbiter::RateArbiter(HubCore& core)
    : core_(core), timer_(core.loop().make_timer([this] { ask(); })) {}

std::optional<double> RateArbiter::RequestedRates::highest() const {
  std::optional<double> result;
  for (const auto& [client, wanted] : hz) result = std::max(result.value_or(0), wanted);
  return result;
}

const RateArbiter::RequestedRates* RateArbiter::rates_for_subject(Subject subject) const {
  const auto found = rates_.find(subject);
  return found == rates_.end() ? nullptr : &found->second;
}

std::optional<double> RateArbiter::highest(Subject subject) const {
  const RequestedRates* rates = rates_for_subject(subject);
  return rates == nullptr ? std::nullopt : rates->highest();
}

// A full table drops the requests for systems that are not heard and for unknown messages, which a
// client may have invented.
bool RateArbiter::has_room_for(Subject subject) {
  if (rates_.size() < max_subjects || rates_.contains(subject)) return true;
  const Instant now = core_.loop().now();
  if (now < next_purge_) return false;
  next_purge_ = now + std::chrono::seconds(1);
  std::erase_if(rates_, [&](const auto& each) {
    const auto [system, id] = each.first;
    const auto heard = heard_.find(system);
    return heard == heard_.end() || base::is_silent(heard->second, now) ||
           (id < Subject::first_group && core_.messages().find(id) == nullptr);
  });
  for (auto& [peer, client] : clients_) {
    std::erase_if(client.asked_once, [&](Subject each) { return !rates_.contains(each); });
  }
  return rates_.size() < max_subjects;
}

void RateArbiter::note_rate(Subject subject, PeerId client, std::optional<double> hz,
                            wire::Address target, PeerId vehicle) {
  RequestedRates& rates = rates_[subject];
  rates.vehicle = vehicle;
  rates.component = target.component;
  rates.hz.erase(client);
  if (hz) rates.hz[client] = *hz;
  clients_[client];
}

wire::FrameBuffer RateArbiter::on_request(wire::Frame frame, PeerId client, PeerId vehicle) {
  // Only requests to the autopilot are arbitrated. Other components have rates of their own.
  const wire::Address target = frame.target();
  if (frame.is_signed() || target.system == 0 || target.component > 1) return {};
  if (const auto command = frame.as<msg::CommandLong>()) {
    return on_command(frame, *command, client, vehicle);
  }
  if (const auto command = frame.as<msg::CommandInt>()) {
    return on_command(frame, *command, client, vehicle);
  }
  if (frame.is<msg::RequestDataStream>()) return on_group_request(frame, client, vehicle);
  return {};
}

template <class Command>
wire::FrameBuffer RateArbiter::on_command(wire::Frame frame, Command command, PeerId client,
                                          PeerId vehicle) {
  if (!(command.param1 >= 0 && command.param1 < Subject::first_group)) return {};
  const Subject subject{frame.target().system, static_cast<std::uint32_t>(command.param1)};
  if (command.command == msg::MavCmd::request_message && thinned_rate(subject, client)) {
    clients_[client].asked_once.insert(subject);
  }
  if (command.command != msg::MavCmd::set_message_interval || !std::isfinite(command.param2) ||
      !has_room_for(subject)) {
    return {};
  }

  // On redundant links the same request passes here once for each.
  const bool is_copy = !unanswered_.empty() && unanswered_.back().subject == subject &&
                       unanswered_.back().client == client &&
                       unanswered_.back().time == core_.origin().time &&
                       rates_[subject].vehicle != vehicle;
  if (!is_copy) {
    if (unanswered_.size() == max_unanswered) unanswered_.pop_front();
    unanswered_.push_back({subject, client, frame.source(), {}, core_.origin().time});
    const auto& wanted = rates_[subject].hz;
    if (const auto old = wanted.find(client); old != wanted.end()) {
      unanswered_.back().before = old->second;
    }
  }

  std::optional<double> hz;
  if (command.param2 != 0) hz = command.param2 < 0 ? 0 : 1e6 / command.param2;
  note_rate(subject, client, hz, frame.target(), vehicle);
  std::optional<double> asked = highest(subject);
  if (!hz && asked == 0.0) asked.reset();  // The default rate outranks another client's "off".
  if (asked == hz) return {};
  command.param2 = interval_us_of(asked);
  return in_place_of(frame, command);
}

wire::FrameBuffer RateArbiter::on_group_request(wire::Frame frame, PeerId client, PeerId vehicle) {
  msg::RequestDataStream request = *frame.as<msg::RequestDataStream>();
  const auto id = static_cast<std::uint8_t>(request.req_stream_id);
  const std::uint32_t system = frame.target().system;
  const double hz = request.start_stop != 0 ? request.req_message_rate : 0;
  if (!has_room_for({system, Subject::first_group + id})) return {};

  // A request for all groups has only one rate. It is sent with the lowest that any group needs,
  // and the other groups are raised afterwards.
  std::optional<double> lowest;
  for (const schedule::StreamGroup& group : schedule::ardupilot_groups()) {
    if (id != 0 && id != group.request_id) continue;
    const Subject subject{system, Subject::first_group + group.request_id};
    note_rate(subject, client, hz, frame.target(), vehicle);
    for (const wire::MessageId member : members_of(group)) {
      note_rate({system, member}, client, hz, frame.target(), vehicle);
    }
    lowest = std::min(lowest.value_or(*highest(subject)), *highest(subject));
  }
  if (!lowest) return {};
  for (const schedule::StreamGroup& group : schedule::ardupilot_groups()) {
    if (id != 0 && id != group.request_id) continue;
    const Subject subject{system, Subject::first_group + group.request_id};
    if (highest(subject) != lowest && group.request_id != 0) ask_soon(subject);
    correct_members(system, group.request_id);
  }
  if (lowest == hz) return {};
  request.req_message_rate = static_cast<std::uint16_t>(*lowest);
  request.start_stop = 1;
  return in_place_of(frame, request);
}

// Asking for a group sets the rate of all its messages, so those that somebody wants faster are
// asked for again.
void RateArbiter::correct_members(std::uint32_t system, std::uint8_t group) {
  if (group == 0) return;
  const std::optional<double> group_hz = highest({system, Subject::first_group + group});
  for (const wire::MessageId member : members_of_group(group)) {
    if (highest({system, member}) > group_hz) ask_soon({system, member});
  }
}

void RateArbiter::on_answer(wire::Frame frame, Instant now) {
  heard_[frame.source().system] = now;
  const auto ack = frame.as<msg::CommandAck>();
  if (!ack || ack->command != msg::MavCmd::set_message_interval) return;
  if (ack->result == msg::MavResult::in_progress) return;
  std::erase_if(unanswered_,
                [&](const Unanswered& each) { return now - each.time > ack_patience; });
  const auto request = std::ranges::find_if(unanswered_, [&](const Unanswered& each) {
    return each.subject.system == frame.source().system && frame.target().includes(each.asker);
  });
  if (request == unanswered_.end()) return;
  const auto rates = rates_.find(request->subject);
  if (ack->result != msg::MavResult::accepted && rates != rates_.end()) {
    rates->second.hz.erase(request->client);
    if (request->before) rates->second.hz[request->client] = *request->before;
    if (rates->second.hz.empty()) rates_.erase(rates);
  }
  unanswered_.erase(request);
}

// This gives the rate to thin a client's frames to. A client that wants the highest rate, or never
// asked, gets every frame.
std::optional<double> RateArbiter::thinned_rate(Subject subject, PeerId client) const {
  const RequestedRates* rates = rates_for_subject(subject);
  if (rates == nullptr) return std::nullopt;
  const auto own = rates->hz.find(client);
  if (own == rates->hz.end()) return std::nullopt;
  if (own->second > 0 && own->second == rates->highest()) return std::nullopt;
  return own->second;
}

bool RateArbiter::admits(wire::Frame frame, PeerId client, Instant now) {
  const Subject subject{frame.source().system, frame.id()};
  const std::optional<double> hz = thinned_rate(subject, client);
  if (!hz || frame.source().component != 1) return true;
  if (frame.is<msg::Heartbeat>() || !schedule::as_state(frame)) return true;
  Client& served = clients_[client];
  return served.asked_once.erase(subject) != 0 || served.gate.admits(frame, *hz, now);
}

wire::FrameBuffer RateArbiter::as_served(wire::Frame frame, PeerId client) const {
  auto interval = frame.as<msg::MessageInterval>();
  if (!interval || interval->interval_us <= 0 || frame.is_signed()) return {};
  const auto hz = thinned_rate({frame.source().system, interval->message_id}, client);
  if (!hz || frame.source().component != 1 || *hz > 1e6 / interval->interval_us) return {};
  interval->interval_us = static_cast<std::int32_t>(interval_us_of(hz));
  return in_place_of(frame, *interval);
}

void RateArbiter::forget(PeerId client) {
  if (clients_.erase(client) == 0) return;
  std::erase_if(unanswered_, [&](const Unanswered& each) { return each.client == client; });
  std::vector<Subject> lowered;
  for (auto& [subject, rates] : rates_) {
    const std::optional<double> before = rates.highest();
    rates.hz.erase(client);
    if (!rates.hz.empty() && rates.highest() != before) lowered.push_back(subject);
  }
  std::erase_if(rates_, [](const auto& each) { return each.second.hz.empty(); });

  // Lowering a group lowers its messages too, so they need no requests of their own.
  std::set<Subject> covered;
  for (const Subject& subject : lowered) {
    if (subject.id < Subject::first_group) continue;
    const auto group = static_cast<std::uint8_t>(subject.id - Subject::first_group);
    if (group == 0) continue;
    ask_soon(subject);
    correct_members(subject.system, group);
    for (const wire::MessageId id : members_of_group(group)) covered.insert({subject.system, id});
  }
  for (const Subject& subject : lowered) {
    if (subject.id < Subject::first_group && !covered.contains(subject)) ask_soon(subject);
  }
}

void RateArbiter::ask_soon(Subject subject) {
  to_ask_.insert(subject);
  timer_->set(core_.loop().now());
}

void RateArbiter::ask() {
  const std::set<Subject> subjects = std::exchange(to_ask_, {});
  // The set is walked backwards, so that groups are asked for before their messages.
  for (const Subject& subject : std::views::reverse(subjects)) {
    const RequestedRates* rates = rates_for_subject(subject);
    if (rates == nullptr || rates->hz.empty()) continue;
    const auto output = core_.outputs().find(rates->vehicle);
    if (output == core_.outputs().end()) continue;
    const auto system = static_cast<std::uint8_t>(subject.system);
    const double hz = *rates->highest();
    if (subject.id >= Subject::first_group) {
      const msg::RequestDataStream request{
          system, rates->component,
          static_cast<msg::MavDataStream>(subject.id - Subject::first_group),
          static_cast<std::uint16_t>(hz), static_cast<std::uint8_t>(hz > 0 ? 1 : 0)};
      output->second->originate(wire::pack({own_address}, request).frame());
    } else {
      const msg::CommandLong request{.target_system = system,
                                     .target_component = rates->component,
                                     .command = msg::MavCmd::set_message_interval,
                                     .param1 = static_cast<float>(subject.id),
                                     .param2 = interval_us_of(hz)};
      output->second->originate(wire::pack({own_address}, request).frame());
    }
  }
}

}  // namespace mavloom::node
