#include "node/ground/setup/setup_job.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "mavloom/messages/command_ack.hpp"
#include "mavloom/messages/command_long.hpp"
#include "node/internals.hpp"
#include "service/messaging.hpp"

namespace mavloom::node {
namespace {

constexpr Duration condition_check_period = std::chrono::milliseconds(20);

std::vector<wire::MessageId> with_heartbeats_and_acks(std::vector<wire::MessageId> wanted) {
  wanted.insert(wanted.end(), {msg::Heartbeat::message_spec.id, msg::CommandAck::message_spec.id});
  return wanted;
}

}  // namespace

SetupJob::SetupJob(Ground& ground, const service::RemoteComponent& vehicle,
                   std::vector<wire::MessageId> wanted)
    : Service(ground.host(), with_heartbeats_and_acks(std::move(wanted))),
      ground_(ground),
      vehicle_(vehicle),
      parameters_(ground.host(), vehicle),
      remarks_(ground.host(), vehicle.peer),
      stops_taken_(Internals::used_stops(ground.hub().loop())) {}

void SetupJob::on_frame(wire::Frame frame, const service::Peer& from) {
  if (from.address != vehicle_.peer.address) return;
  if (const auto answer = frame.as<msg::CommandAck>()) {
    acks_[answer->command] = answer->result;
    return;
  }
  if (const auto heartbeat = frame.as<msg::Heartbeat>()) {
    vehicle_ = {from, *heartbeat, now(), frame.version()};
    ++heartbeats_;
  }
  take(frame);
}

std::string SetupJob::vehicle_name() const { return service::to_text(vehicle_.peer); }

bool SetupJob::is_cancelled() const {
  return Internals::stops(ground_.hub().loop()) != stops_taken_;
}

bool SetupJob::take_cancel() {
  if (!is_cancelled()) return false;
  use_up_stop();
  stops_taken_ = Internals::stops(ground_.hub().loop());
  return true;
}

bool SetupJob::wait(Duration limit, const Condition& is_done) {
  const Instant end = later(now(), limit);
  while (!is_done || !is_done()) {
    if (is_cancelled()) use_up_stop();
    if (is_cancelled() || now() >= end) return false;
    ground_.hub().loop().run_for(std::min(end - now(), condition_check_period));
  }
  return true;
}

// A stop that came between two runs was meant for this job, and must not end a later run.
void SetupJob::use_up_stop() {
  EventLoop& loop = ground_.hub().loop();
  if (Internals::stops(loop) != Internals::used_stops(loop)) loop.run_for({});
}

bool SetupJob::repeat(Duration period, Duration limit, const std::function<void()>& act,
                      const Condition& is_done) {
  const Instant end = later(now(), limit);
  while (!wait({}, is_done)) {
    if (is_cancelled() || now() >= end) return false;
    act();
    wait(std::min(period, end - now()), is_done);
  }
  return true;
}

service::Completion SetupJob::check_disarmed(std::string_view refused) {
  if (!wait(host().patience(), [this, earlier = heartbeats_] { return heartbeats_ != earlier; }))
    return silence(service::Status::failed, "sent no heartbeat, so it may be armed");
  return check_still_disarmed(refused);
}

service::Completion SetupJob::check_still_disarmed(std::string_view refused) const {
  if (!service::is_armed(vehicle_.heartbeat)) return service::confirmed();
  return service::failed(service::FailureKind::refused,
                         fmt::format("{} is armed, and so {}", vehicle_name(), refused));
}

void SetupJob::send_command(const autopilot::Command& command) {
  const auto param = [&](std::size_t index) { return static_cast<float>(command.params[index]); };
  send(msg::CommandLong{vehicle_.peer.system(), vehicle_.peer.component(), command.id, 0, param(0),
                        param(1), param(2), param(3), param(4), param(5), param(6)});
}

void SetupJob::request(wire::MessageId id) {
  send_command({msg::MavCmd::request_message, {static_cast<double>(id)}});
}

std::optional<msg::MavResult> SetupJob::ack(msg::MavCmd id) const {
  const auto found = acks_.find(id);
  return found == acks_.end() ? std::nullopt : std::optional(found->second);
}

bool SetupJob::is_refused(msg::MavCmd id) const {
  const std::optional<msg::MavResult> result = ack(id);
  return result && result != msg::MavResult::accepted && result != msg::MavResult::in_progress;
}

std::string SetupJob::what_it_said() {
  if (is_cancelled()) return {};
  return service::quote_remarks(
      ground_.await<service::Remarks>([&](auto done) { return remarks_.explain(done); }).value);
}

service::Completion SetupJob::refusal(msg::MavCmd id, std::string_view what) {
  using service::FailureKind;
  const msg::MavResult result = ack(id).value_or(msg::MavResult::failed);
  FailureKind cause = FailureKind::refused;
  if (result == msg::MavResult::unsupported) cause = FailureKind::unsupported;
  if (result == msg::MavResult::temporarily_rejected) cause = FailureKind::busy;
  return service::failed(cause,
                         fmt::format("{} refused {}: {}{}", vehicle_name(), what,
                                     service::in_words(result, "MAV_RESULT_"), what_it_said()));
}

service::Completion SetupJob::silence(service::Status status, std::string_view what) const {
  if (is_cancelled()) {
    return {status, service::FailureKind::cancelled,
            status == service::Status::failed ? "cancelled" : "cancelled before the end was seen"};
  }
  return ground_.explain_silence(
      {status, service::FailureKind::no_answer, fmt::format("{} {}", vehicle_name(), what)},
      vehicle_.peer.address);
}

service::Outcome<service::Parameter> SetupJob::read_parameter(
    std::string name, const std::optional<service::RemoteComponent>& other) {
  if (is_cancelled()) {
    use_up_stop();
    return {service::failed(service::FailureKind::cancelled, "cancelled")};
  }
  return ground_.await<service::Parameter>([&](auto done) {
    if (other) return service::ParameterClient(host(), *other).get(std::move(name), done);
    return parameters_.get(std::move(name), done);
  });
}

}  // namespace mavloom::node
