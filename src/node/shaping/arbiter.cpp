#include "node/shaping/arbiter.hpp"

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
#include "node/hub/outlet.hpp"
#include "node/shaping/stream_modes.hpp"
#include "schedule/message_kinds.hpp"

namespace mavloom::node {
namespace {

constexpr std::size_t max_subjects = 16384;
constexpr std::size_t max_unanswered = 256;
constexpr Duration ack_patience = std::chrono::seconds(3);

template <wire::Message T>
wire::FrameBuffer in_place_of(wire::Frame frame, const T& message) {
  return wire::pack({frame.source(), frame.sequence(), frame.version()}, message);
}

/// As SET_MESSAGE_INTERVAL has it, where -1 is off and 0 the vehicle's default.
float interval_us_of(std::optional<double> hz) {
  if (!hz) return 0;
  return *hz > 0 ? static_cast<float>(std::min(std::round(1e6 / *hz), 2e9)) : -1;
}

}  // namespace

Arbiter::Arbiter(Switchboard& board)
    : board_(board), timer_(board.loop().make_timer([this] { ask(); })) {}

std::optional<double> Arbiter::Wishes::highest() const {
  std::optional<double> result;
  for (const auto& [client, wanted] : hz) result = std::max(result.value_or(0), wanted);
  return result;
}

const Arbiter::Wishes* Arbiter::wishes_for(Subject subject) const {
  const auto found = wishes_.find(subject);
  return found == wishes_.end() ? nullptr : &found->second;
}

std::optional<double> Arbiter::highest(Subject subject) const {
  const Wishes* wishes = wishes_for(subject);
  return wishes == nullptr ? std::nullopt : wishes->highest();
}

// A full table keeps what a live vehicle may send, and gives up what may have been invented.
bool Arbiter::has_room_for(Subject subject) {
  if (wishes_.size() < max_subjects || wishes_.contains(subject)) return true;
  const Instant now = board_.loop().now();
  if (now < next_purge_) return false;
  next_purge_ = now + std::chrono::seconds(1);
  std::erase_if(wishes_, [&](const auto& each) {
    const auto [system, id] = each.first;
    const auto heard = heard_.find(system);
    return heard == heard_.end() || base::is_silent(heard->second, now) ||
           (id < Subject::first_group && board_.messages().find(id) == nullptr);
  });
  for (auto& [peer, client] : clients_) {
    std::erase_if(client.asked_once, [&](Subject each) { return !wishes_.contains(each); });
  }
  return wishes_.size() < max_subjects;
}

void Arbiter::wish(Subject subject, PeerId client, std::optional<double> hz, wire::Address target,
                   PeerId vehicle) {
  Wishes& wishes = wishes_[subject];
  wishes.vehicle = vehicle;
  wishes.component = target.component;
  wishes.hz.erase(client);
  if (hz) wishes.hz[client] = *hz;
  clients_[client];
}

wire::FrameBuffer Arbiter::on_request(wire::Frame frame, PeerId client, PeerId vehicle) {
  // Other components have rates of their own, which are left alone.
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
wire::FrameBuffer Arbiter::on_command(wire::Frame frame, Command command, PeerId client,
                                      PeerId vehicle) {
  if (!(command.param1 >= 0 && command.param1 < Subject::first_group)) return {};
  const Subject subject{frame.target().system, static_cast<std::uint32_t>(command.param1)};
  if (command.command == msg::MavCmd::request_message && lower_wish(subject, client)) {
    clients_[client].asked_once.insert(subject);
  }
  if (command.command != msg::MavCmd::set_message_interval || !std::isfinite(command.param2) ||
      !has_room_for(subject)) {
    return {};
  }

  // On redundant links the same request passes here once for each.
  const bool is_copy = !unanswered_.empty() && unanswered_.back().subject == subject &&
                       unanswered_.back().client == client &&
                       unanswered_.back().time == board_.origin().time &&
                       wishes_[subject].vehicle != vehicle;
  if (!is_copy) {
    if (unanswered_.size() == max_unanswered) unanswered_.pop_front();
    unanswered_.push_back({subject, client, frame.source(), {}, board_.origin().time});
    const auto& wanted = wishes_[subject].hz;
    if (const auto old = wanted.find(client); old != wanted.end()) {
      unanswered_.back().before = old->second;
    }
  }

  std::optional<double> hz;
  if (command.param2 != 0) hz = command.param2 < 0 ? 0 : 1e6 / command.param2;
  wish(subject, client, hz, frame.target(), vehicle);
  std::optional<double> asked = highest(subject);
  if (!hz && asked == 0.0) asked.reset();  // The default is more than nothing.
  if (asked == hz) return {};
  command.param2 = interval_us_of(asked);
  return in_place_of(frame, command);
}

wire::FrameBuffer Arbiter::on_group_request(wire::Frame frame, PeerId client, PeerId vehicle) {
  msg::RequestDataStream request = *frame.as<msg::RequestDataStream>();
  const auto id = static_cast<std::uint8_t>(request.req_stream_id);
  const std::uint32_t system = frame.target().system;
  const double hz = request.start_stop != 0 ? request.req_message_rate : 0;
  if (!has_room_for({system, Subject::first_group + id})) return {};

  // All groups are asked for at the lowest of their rates, and the others are raised after that.
  std::optional<double> lowest;
  for (const schedule::StreamGroup& group : schedule::ardupilot_groups()) {
    if (id != 0 && id != group.request_id) continue;
    const Subject subject{system, Subject::first_group + group.request_id};
    wish(subject, client, hz, frame.target(), vehicle);
    for (const wire::MessageId member : members_of(group)) {
      wish({system, member}, client, hz, frame.target(), vehicle);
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

// Asking for a group sets all its messages, those that somebody wants faster too.
void Arbiter::correct_members(std::uint32_t system, std::uint8_t group) {
  if (group == 0) return;
  const std::optional<double> group_hz = highest({system, Subject::first_group + group});
  for (const wire::MessageId member : members_of_group(group)) {
    if (highest({system, member}) > group_hz) ask_soon({system, member});
  }
}

void Arbiter::on_answer(wire::Frame frame, Instant now) {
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
  const auto wishes = wishes_.find(request->subject);
  if (ack->result != msg::MavResult::accepted && wishes != wishes_.end()) {
    wishes->second.hz.erase(request->client);
    if (request->before) wishes->second.hz[request->client] = *request->before;
    if (wishes->second.hz.empty()) wishes_.erase(wishes);
  }
  unanswered_.erase(request);
}

// Whoever wants the most gets all that comes, and so does whoever never asked.
std::optional<double> Arbiter::lower_wish(Subject subject, PeerId client) const {
  const Wishes* wishes = wishes_for(subject);
  if (wishes == nullptr) return std::nullopt;
  const auto own = wishes->hz.find(client);
  if (own == wishes->hz.end()) return std::nullopt;
  if (own->second > 0 && own->second == wishes->highest()) return std::nullopt;
  return own->second;
}

bool Arbiter::admits(wire::Frame frame, PeerId client, Instant now) {
  const Subject subject{frame.source().system, frame.id()};
  const std::optional<double> hz = lower_wish(subject, client);
  if (!hz || frame.source().component != 1) return true;
  if (frame.is<msg::Heartbeat>() || !schedule::as_state(frame)) return true;
  Client& served = clients_[client];
  return served.asked_once.erase(subject) != 0 || served.gate.admits(frame, *hz, now);
}

wire::FrameBuffer Arbiter::as_served(wire::Frame frame, PeerId client) const {
  auto interval = frame.as<msg::MessageInterval>();
  if (!interval || interval->interval_us <= 0 || frame.is_signed()) return {};
  const auto hz = lower_wish({frame.source().system, interval->message_id}, client);
  if (!hz || frame.source().component != 1 || *hz > 1e6 / interval->interval_us) return {};
  interval->interval_us = static_cast<std::int32_t>(interval_us_of(hz));
  return in_place_of(frame, *interval);
}

void Arbiter::forget(PeerId client) {
  if (clients_.erase(client) == 0) return;
  std::erase_if(unanswered_, [&](const Unanswered& each) { return each.client == client; });
  std::vector<Subject> lowered;
  for (auto& [subject, wishes] : wishes_) {
    const std::optional<double> before = wishes.highest();
    wishes.hz.erase(client);
    if (!wishes.hz.empty() && wishes.highest() != before) lowered.push_back(subject);
  }
  std::erase_if(wishes_, [](const auto& each) { return each.second.hz.empty(); });

  // A group that is lowered takes its messages with it.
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

void Arbiter::ask_soon(Subject subject) {
  to_ask_.insert(subject);
  timer_->set(board_.loop().now());
}

void Arbiter::ask() {
  const std::set<Subject> subjects = std::exchange(to_ask_, {});
  // Backwards, so that groups come before their messages.
  for (const Subject& subject : std::views::reverse(subjects)) {
    const Wishes* wishes = wishes_for(subject);
    if (wishes == nullptr || wishes->hz.empty()) continue;
    const auto outlet = board_.outlets().find(wishes->vehicle);
    if (outlet == board_.outlets().end()) continue;
    const auto system = static_cast<std::uint8_t>(subject.system);
    const double hz = *wishes->highest();
    if (subject.id >= Subject::first_group) {
      const msg::RequestDataStream request{
          system, wishes->component,
          static_cast<msg::MavDataStream>(subject.id - Subject::first_group),
          static_cast<std::uint16_t>(hz), static_cast<std::uint8_t>(hz > 0 ? 1 : 0)};
      outlet->second->originate(wire::pack({own_address}, request).frame());
    } else {
      const msg::CommandLong request{.target_system = system,
                                     .target_component = wishes->component,
                                     .command = msg::MavCmd::set_message_interval,
                                     .param1 = static_cast<float>(subject.id),
                                     .param2 = interval_us_of(hz)};
      outlet->second->originate(wire::pack({own_address}, request).frame());
    }
  }
}

}  // namespace mavloom::node
