#include "mavloom/service/discovery/client.hpp"

#include "mavloom/autopilot/high_latency.hpp"
#include "mavloom/autopilot/sender.hpp"
#include "mavloom/autopilot/vehicle.hpp"
#include "mavloom/messages/high_latency.hpp"
#include "mavloom/messages/high_latency2.hpp"
#include "mavloom/messages/ping.hpp"
#include "mavloom/service/task.hpp"
#include "service/messaging.hpp"

namespace mavloom::service {
namespace {

Instant lost_at(const RemoteComponent& component) {
  return component.last_heard +
         (component.is_high_latency ? Discovery::high_latency_lost_after : Discovery::lost_after);
}

// Three heartbeats span this time, however they jitter.
constexpr Duration time_for_a_likelier_autopilot = std::chrono::milliseconds(1800);

bool may_stand_in_as_flight_controller(const RemoteComponent& component) {
  // These are the ids of onboard computers, whose programs often copy the vehicle's type.
  const bool is_computer =
      component.peer.address.component >= 191 && component.peer.address.component <= 194;
  const autopilot::Airframe airframe =
      autopilot::airframe_of(autopilot::Firmware::unknown, component.heartbeat.type);
  // INAV may name no airframe. Unlike a script's blank heartbeat, its own has a base mode.
  const bool is_generic_vehicle = component.heartbeat.type == msg::MavType::generic &&
                                  component.heartbeat.base_mode != msg::MavModeFlag{} &&
                                  !autopilot::is_ground_system(component.peer.address.system);
  return component.is_autopilot() && !is_computer &&
         (airframe.kind != autopilot::VehicleKind::unknown || is_generic_vehicle) &&
         component.last_heard - component.first_heard >= time_for_a_likelier_autopilot;
}

class VersionTask final : public Task<msg::AutopilotVersion> {
 public:
  VersionTask(Host& host, const Peer& peer, CommandOptions options,
              Callbacks<msg::AutopilotVersion> callbacks)
      : Task(host, peer, {}, std::move(callbacks)), options_(options) {}

 private:
  static constexpr wire::MessageId id = msg::AutopilotVersion::message_spec.id;

  void on_start() override { ask({msg::MavCmd::request_message, {id}}); }

  void ask(const Command& command) {
    const auto on_done = [this, asked = command.id](const Outcome<wire::FrameBuffer>& outcome) {
      if (outcome) return finish(outcome, *outcome.value.frame().as<msg::AutopilotVersion>());
      if (outcome.cause == FailureKind::no_answer || asked != msg::MavCmd::request_message) {
        return finish(outcome);
      }
      // Older firmware knows only this command.
      ask({msg::MavCmd::request_autopilot_capabilities, {1}});
    };
    const auto is_version = [](wire::Frame frame) { return frame.is<msg::AutopilotVersion>(); };
    adopt(CommandClient(host(), peer()).ask(command, {id, is_version}, {on_done}, options_));
  }

  CommandOptions options_;
};

class PingTask final : public Task<Duration> {
 public:
  PingTask(Host& host, const Peer& peer, Callbacks<Duration> callbacks)
      : Task(host, peer, ids_of<msg::Ping>(), std::move(callbacks)) {}

 private:
  static std::uint64_t stamp_of(Instant time) {
    return static_cast<std::uint64_t>(time.time_since_epoch() / std::chrono::microseconds(1));
  }

  void on_start() override { on_deadline(); }
  Instant deadline() const override { return retry_.deadline(); }

  void on_deadline() override {
    if (retry_.is_exhausted(now())) {
      return finish(failed(FailureKind::no_answer, to_text(peer()) + " did not answer PING"));
    }
    sent_.push_back(now());
    send(msg::Ping{stamp_of(sent_.back()), static_cast<std::uint32_t>(sent_.size() - 1)});
    retry_.sent(now());
  }

  void on_frame(wire::Frame frame, const Peer& /*from*/) override {
    const auto echo = frame.as<msg::Ping>();
    if (!echo || echo->target_system == 0 || echo->seq >= sent_.size()) return;
    const Instant sent = sent_[echo->seq];
    if (echo->time_usec != stamp_of(sent)) return;
    round_trip().measure(now() - sent);
    finish(confirmed(), now() - sent);
  }

  Retry retry_ = make_retry();
  std::vector<Instant> sent_;
};

}  // namespace

Discovery::Discovery(Host& host)
    : Service(host, ids_of<msg::Heartbeat, msg::HighLatency, msg::HighLatency2>()) {}

std::vector<RemoteComponent> Discovery::components() const {
  std::vector<RemoteComponent> all;
  all.reserve(components_.size());
  for (const auto& [address, component] : components_) all.push_back(component);
  return all;
}

std::optional<RemoteComponent> Discovery::find(wire::Address address) const {
  const auto found = components_.find(address);
  return found == components_.end() ? std::nullopt : std::optional(found->second);
}

std::vector<RemoteComponent> Discovery::flight_controllers() const {
  std::vector<RemoteComponent> found;
  for (const auto& [address, component] : components_) {
    const bool is_likely = component.is_flight_controller();
    if (!is_likely && !may_stand_in_as_flight_controller(component)) continue;
    if (found.empty() || found.back().peer.address.system != address.system) {
      found.push_back(component);
    } else if (is_likely && !found.back().is_flight_controller()) {
      found.back() = component;
    }
  }
  return found;
}

void Discovery::on_frame(wire::Frame frame, const Peer& from) {
  if (from.address == host().address()) return;
  const std::optional<RemoteComponent> known = find(from.address);
  const auto heartbeat = frame.as<msg::Heartbeat>();
  const auto report = autopilot::read_high_latency(frame);
  if (!heartbeat && !report) return;
  if (!known && components_.size() == max_components) {
    ++ignored_;
    return;
  }
  autopilot::HighLatencyDetector& latency = latencies_[from.address];
  heartbeat ? latency.take_heartbeat(now()) : latency.take_report(now());
  if (report && !latency.is_high_latency()) return;

  RemoteComponent heard{from, report ? report->heartbeat : *heartbeat, now(), frame.version()};
  heard.first_heard = known ? known->first_heard : now();
  heard.is_high_latency = latency.is_high_latency();
  if (heard.is_high_latency) heard.report = report ? report : known->report;
  components_[from.address] = heard;
  host().note_high_latency(from.address, heard.is_high_latency);
  next_check_ = std::min(next_check_, lost_at(heard));
  if (!known && on_found) on_found(heard);
  if (known && known->heartbeat != heard.heartbeat && on_changed) on_changed(heard);
}

void Discovery::on_deadline() {
  next_check_ = never;
  for (const RemoteComponent& component : components()) {
    if (lost_at(component) > now()) {
      next_check_ = std::min(next_check_, lost_at(component));
      continue;
    }
    components_.erase(component.peer.address);
    latencies_.erase(component.peer.address);
    host().note_high_latency(component.peer.address, false);
    if (on_lost) on_lost(component);
  }
}

Operation DiscoveryClient::version(Callbacks<msg::AutopilotVersion> callbacks,
                                   CommandOptions options) const {
  return host_->start(std::make_unique<VersionTask>(*host_, peer_, options, std::move(callbacks)));
}

Operation DiscoveryClient::ping(Callbacks<Duration> callbacks) const {
  return host_->start(std::make_unique<PingTask>(*host_, peer_, std::move(callbacks)));
}

}  // namespace mavloom::service
