#include "mavloom/node/drone.hpp"

#include <fmt/core.h>

#include "mavloom/service/command/client.hpp"
#include "mavloom/service/command/control.hpp"
#include "node/drone/drone_parts.hpp"
#include "node/drone/verdict_wait.hpp"

namespace mavloom::node {
namespace {

using service::Completion;
using service::Host;
using service::RemoteComponent;

class MessageListener final : public service::Service {
 public:
  MessageListener(Host& host, std::uint32_t system, wire::MessageId id,
                  std::function<void(wire::Frame)> on_frame)
      : Service(host, {id}),
        system_(system),
        on_frame_(std::make_shared<Callback>(std::move(on_frame))) {}

 private:
  using Callback = std::function<void(wire::Frame)>;

  // The callback is held while it runs, since it may end its own subscription.
  void on_frame(wire::Frame frame, const service::Peer& from) override {
    const std::shared_ptr<Callback> held = on_frame_;
    if (from.address.system == system_) (*held)(frame);
  }

  std::uint32_t system_;
  std::shared_ptr<Callback> on_frame_;
};

bool is_getting_ready(const Completion& state) {
  return state.status == service::Status::unconfirmed && state.cause == service::FailureKind::busy;
}

}  // namespace

Drone::Drone(std::shared_ptr<Parts> parts) : parts_(std::move(parts)) {}
Drone::Drone(Drone&&) noexcept = default;
Drone& Drone::operator=(Drone&&) noexcept = default;
Drone::~Drone() = default;

Result<Drone> Drone::connect(std::string_view link, const DroneOptions& options) {
  const auto parts = std::make_shared<Parts>(nullptr);
  return parts->open(link, options).map([&] { return Drone(parts); });
}

Result<Drone> Drone::connect(Hub& hub, const DroneOptions& options) {
  const auto parts = std::make_shared<Parts>(&hub);
  return parts->open({}, options).map([&] { return Drone(parts); });
}

Completion Drone::run(const Start& start) {
  Parts& parts = *parts_;
  return parts.run(
      [&](const Done& done) { return start(parts.ground->host(), parts.status->vehicle(), done); });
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
    return parts_->manoeuvre = service::FlightClient(*parts_->status).fly(manoeuvre, done, options);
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
    return service::ControlClient(host, vehicle).set_mode(name, done);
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
  parts_->call([&] {
    state = stream.set(setpoint);
    if (stream.is_steering()) parts_->manoeuvre.cancel();
  });
  if (!is_getting_ready(state) || parts_->is_in_callback()) return state;
  const auto once_ready = [&](bool /*is_over*/) -> std::optional<Completion> {
    stream.keep_alive();
    if (is_getting_ready(stream.state())) return std::nullopt;
    if (stream.state() && !stream.is_steering())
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
  const auto verdict = [&](bool is_over) -> std::optional<Completion> {
    parts_->setpoints->keep_alive();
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

service::Outcome<service::Parameter> Drone::set_parameter(const std::string& name,
                                                          const service::ParameterValue& value) {
  return await<service::Parameter>([&](Host&, const RemoteComponent&, auto done) {
    return parts_->parameters->set(name, value, done);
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
  Parts::Listeners::iterator listener;
  parts_->call([&] {
    const std::uint32_t system = parts_->status->vehicle().peer.address.system;
    listener = parts_->listeners.insert(
        parts_->listeners.end(),
        std::make_unique<MessageListener>(parts_->ground->host(), system, id, std::move(on_frame)));
    if (hz > 0) parts_->status->need({id, *hz});
  });
  return Subscription([weak = std::weak_ptr(parts_), listener] {
    if (const auto parts = weak.lock()) parts->call([&] { parts->listeners.erase(listener); });
  });
}

void Drone::send(const service::Packet& packet) {
  parts_->call(
      [&] { parts_->ground->host().send(parts_->status->vehicle().peer.channel, packet); });
}

}  // namespace mavloom::node
