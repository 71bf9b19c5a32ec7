#pragma once

#include <gmock/gmock.h>

#include "mavloom/node/ground.hpp"
#include "mavloom/service/command/client.hpp"
#include "mavloom/service/command/control.hpp"
#include "mavloom/service/parameter/client.hpp"
#include "mavloom/sim/simulation.hpp"
#include "sim/internals.hpp"
#include "sim/link/telemetry.hpp"

namespace mavloom::sim {

/// The aircraft as our clients fly it over the radio model, in simulated time.
class Flown : public testing::TestWithParam<FlightStack> {
 protected:
  static bool is_px4() { return GetParam() == FlightStack::px4; }

  void boot(const Scenario& scenario = {}, const node::GroundOptions& options = {}) {
    const auto keep = [this](std::string_view text) { texts.emplace_back(text); };
    simulation =
        Simulation::open(
            loop, {.aircraft = {.flight_stack = GetParam(), .scenario = scenario, .on_text = keep},
                   .has_radio = true})
            .value();
    connect(options);
  }

  void connect(const node::GroundOptions& options = {}) {
    ground.emplace(simulation->hub(), options);
    vehicle = ground->find_vehicle().value;
  }

  service::Completion command(msg::MavCmd id, const std::vector<double>& values = {},
                              std::optional<msg::MavFrame> frame = {}) {
    return ground->await<msg::CommandAck>([&](auto done) {
      return service::CommandClient(ground->host(), vehicle)
          .send(service::Command::of(id, values, frame), done);
    });
  }

  service::Completion arm() {
    return ground->await<msg::Heartbeat>(
        [&](auto done) { return service::ControlClient(ground->host(), vehicle).arm(done); });
  }

  service::Completion set_mode(Mode mode) {
    return ground->await<service::FlightMode>([&](auto done) {
      return service::ControlClient(ground->host(), vehicle)
          .set_mode(name_of(GetParam(), mode), done);
    });
  }

  service::Completion set_parameter(const std::string& name, const service::ParameterValue& value) {
    return ground->await<service::Parameter>([&](auto done) {
      return service::ParameterClient(ground->host(), vehicle).set(name, value, done);
    });
  }

  void take_off() {
    ASSERT_TRUE(is_px4() || set_mode(Mode::guided));
    ASSERT_TRUE(arm());
    const service::Completion climbing = command(msg::MavCmd::nav_takeoff, {10});
    ASSERT_TRUE(climbing) << climbing.message;
    loop.run_for(std::chrono::seconds(10));
    ASSERT_NEAR(airframe().position.z, -10, 0.7);
  }

  void fly_until_disarmed() {
    for (int second = 0; second < 300 && autopilot().is_armed(); ++second)
      loop.run_for(std::chrono::seconds(1));
    ASSERT_FALSE(autopilot().is_armed());
  }

  Place place_at(const Vec3& position) const { return autopilot().site().origin.moved(position); }
  double distance_to(const Vec3& position) const {
    return (airframe().position - position).length();
  }
  const Airframe& airframe() const {
    return AircraftInternals::world(simulation->aircraft()).airframe();
  }
  const Autopilot& autopilot() const {
    return AircraftInternals::autopilot(simulation->aircraft());
  }

  std::vector<std::string> texts;
  node::EventLoop loop = node::EventLoop::simulated();
  std::unique_ptr<Simulation> simulation;
  std::optional<node::Ground> ground;
  service::RemoteComponent vehicle;
};

}  // namespace mavloom::sim
