#include "mavloom/node/drone.hpp"

#include <fmt/core.h>

#include "mavloom/autopilot/modes.hpp"
#include "mavloom/service/command/client.hpp"
#include "mavloom/service/command/control.hpp"
#include "node/drone/drone_parts.hpp"
#include "node/drone/verdict_wait.hpp"

namespace mavloom::node {
namespace {

using service::Completion;
using service::Host;
using service::RemoteComponent;

bool is_getting_ready(const Completion& state) {
  return state.status == service::Status::unconfirmed && state.cause == service::FailureKind::busy;
}

DroneCallerId id_of(const DroneCaller& caller) {
  return caller.id ? DroneCallerId(*caller.id) : std::this_thread::get_id();
}

}  // namespace

Drone::Drone(std::unique_ptr<Parts> parts)
    : own_parts_(std::move(parts)), parts_(own_parts_.get()) {}
Drone::Drone(Parts& parts, DroneCaller caller) : parts_(&parts), caller_(std::move(caller)) {}
Drone::Drone(Drone&&) noexcept = default;
Drone& Drone::operator=(Drone&& other) noexcept {
  if (this == &other) return *this;
  if (own_parts_) own_parts_->close();
  own_parts_ = std::move(other.own_parts_);
  parts_ = other.parts_;
  caller_ = std::move(other.caller_);
  return *this;
}
Drone::~Drone() {
  if (own_parts_) own_parts_->close();
}

Drone Drone::on_behalf_of(DroneCaller caller) { return {*parts_, std::move(caller)}; }

Result<Drone> Drone::connect(std::string_view link, const DroneOptions& options) {
  auto parts = std::make_unique<Parts>(nullptr);
  return parts->open(link, options).map([&] { return Drone(std::move(parts)); });
}

Result<Drone> Drone::connect(Hub& hub, const DroneOptions& options) {
  auto parts = std::make_unique<Parts>(&hub);
  return parts->open({}, options).map([&] { return Drone(std::move(parts)); });
}

Completion Drone::run(const Start& start) {
  Parts& parts = *parts_;
  return parts.run(
      [&](const Done& done) { return start(parts.ground->host(), parts.status->vehicle(), done); },
      caller_.stop);
}

void Drone::run_job(const std::function<void(Ground&, const RemoteComponent&)>& job) {
  parts_->run_job([&] { job(*parts_->ground, parts_->status->vehicle()); }, caller_.stop);
}

void Drone::cancel() { parts_->cancel(); }

Drone::Status Drone::status() const {
  Status latest;
  parts_->call([&] { latest = parts_->status->status(); });
  return latest;
}

Drone::Flown Drone::fly(const autopilot::Manoeuvre& manoeuvre,
                        const service::FlightOptions& options) {
  return await<std::string>([&](Host&, const RemoteComponent&, auto done) {
    parts_->make_way();
    const auto on_done = [this, done](const Flown& flown) {
      if (flown) parts_->setpoints->note_own_mode();
      done.on_done(flown);
    };
    return parts_->manoeuvre =
               service::FlightClient(*parts_->status).fly(manoeuvre, {on_done}, options);
  });
}

Completion Drone::disarm() {
  return await<msg::Heartbeat>([](Host& host, const RemoteComponent& vehicle, auto done) {
    return service::ControlClient(host, vehicle).disarm(done);
  });
}

Completion Drone::set_mode(std::string_view name) {
  return await<service::FlightMode>([&](Host& host, const RemoteComponent& vehicle, auto done) {
    parts_->make_way();
    const autopilot::Firmware firmware = parts_->status->status().firmware;
    if (const auto mode = autopilot::find_mode(firmware, name))
      *parts_->status->latest_order() = {{autopilot::mode_name(firmware, *mode)}, host.now()};
    return parts_->manoeuvre = service::ControlClient(host, vehicle).set_mode(name, done);
  });
}

Completion Drone::command(const service::Command& command) {
  return await<msg::CommandAck>([&](Host& host, const RemoteComponent& vehicle, auto done) {
    return service::CommandClient(host, vehicle).send(command, done);
  });
}

Completion Drone::steer(const autopilot::Setpoint& setpoint) {
  service::SetpointStream& stream = *parts_->setpoints;
  Completion state;
  const DroneCallerId caller = parts_->is_in_callback() ? DroneCallerId() : id_of(caller_);
  parts_->call([&] {
    if (caller_.stop.stop_requested()) {
      state = failed(service::FailureKind::cancelled, "cancelled");
      return;
    }
    parts_->steering_caller = caller;
    state = parts_->manoeuvre.is_running()
                ? failed(service::FailureKind::busy, "a manoeuvre is under way")
                : stream.set(setpoint);
  });
  if (!is_getting_ready(state) || parts_->is_in_callback()) return state;
  const auto once_ready = [&](bool /*is_over*/) -> std::optional<Completion> {
    stream.keep_alive();
    if (is_getting_ready(stream.state())) return std::nullopt;
    if (stream.state() && (!stream.is_steering() || parts_->manoeuvre.is_running()))
      return failed(service::FailureKind::cancelled, "a manoeuvre took its place");
    return stream.state();
  };
  return await([&](Host& host, const RemoteComponent&, auto done) {
    return wait_for_verdict(host, Duration::max(), once_ready, done);
  });
}

Completion Drone::wait(Duration duration) { return wait_until({}, duration); }

Completion Drone::wait_until(const std::function<bool(const Status&)>& condition,
                             Duration timeout) {
  const DroneCallerId caller = id_of(caller_);
  const auto verdict = [&](bool is_over) -> std::optional<Completion> {
    if (parts_->steering_caller == caller) parts_->setpoints->keep_alive();
    if (Completion state = parts_->setpoints->state(); !state && !is_getting_ready(state))
      return state;
    if (!condition) return is_over ? std::optional(service::confirmed()) : std::nullopt;
    if (const Status now = status(); !now.is_lost && condition(now)) return service::confirmed();
    if (!is_over) return std::nullopt;
    return failed(service::FailureKind::mismatch,
                  fmt::format("the condition was not met in {:g} s", to_seconds(timeout)));
  };
  return await([&](Host& host, const RemoteComponent&, auto done) {
    return wait_for_verdict(host, timeout, verdict, done);
  });
}

service::Outcome<service::Parameter> Drone::parameter(const std::string& name) {
  return await<service::Parameter>([&](Host&, const RemoteComponent&, auto done) {
    return parts_->parameters->get(name, done);
  });
}

service::Outcome<DescribedParameter> Drone::set_parameter(const std::string& name,
                                                          const service::ParameterValue& value,
                                                          const ParameterJobOptions& options) {
  return with_ground([&](Ground& ground, const RemoteComponent& vehicle) {
    return node::set_parameter(ground, vehicle, name, value.to_text(), options);
  });
}

service::Outcome<service::ParameterList> Drone::parameters() {
  return await<service::ParameterList>(
      [&](Host&, const RemoteComponent&, auto done) { return parts_->parameters->download(done); });
}

service::Outcome<service::UploadReport> Drone::upload(const service::Plan& plan,
                                                      const service::PlanUploadOptions& options) {
  return await<service::UploadReport>([&](Host& host, const RemoteComponent& vehicle, auto done) {
    return service::MissionClient(host, vehicle).upload_plan(plan, done, options);
  });
}

service::Outcome<service::Plan> Drone::download_plan() {
  return await<service::Plan>([](Host& host, const RemoteComponent& vehicle, auto done) {
    return service::MissionClient(host, vehicle).download_plan(done);
  });
}

Subscription Drone::subscribe(wire::MessageId id, std::function<void(wire::Frame)> on_frame,
                              std::optional<double> hz) {
  Subscription subscription;
  parts_->call([&] {
    parts_->listeners.remove_if([](const MessageListener& each) { return each.has_ended(); });
    const std::uint32_t system = parts_->status->vehicle().peer.address.system;
    subscription = parts_->listeners
                       .emplace_back(parts_->ground->host(), parts_->callbacks, system, id,
                                     std::move(on_frame))
                       .subscription();
    if (hz > 0) parts_->status->need({id, *hz});
  });
  return subscription;
}

void Drone::keep_coming(wire::MessageId id, double hz) {
  if (hz > 0) parts_->call([&] { parts_->status->need({id, hz}); });
}

std::uint64_t Drone::dropped_callbacks() const { return parts_->callbacks.dropped(); }

void Drone::send(const service::Packet& packet) {
  parts_->call(
      [&] { parts_->ground->host().send(parts_->status->vehicle().peer.channel, packet); });
}

}  // namespace mavloom::node
