#pragma once

#include <gmock/gmock.h>

#include <memory>
#include <optional>

#include "mavloom/messages/set_mode.hpp"
#include "mavloom/node/drone.hpp"
#include "mavloom/node/radio_bridge.hpp"
#include "mavloom/sim/simulation.hpp"
#include "sim/internals.hpp"

namespace mavloom::sim {

struct DroneCase {
  FlightStack flight_stack;
  double loss;  ///< The share of the radio's packets that is lost, each way.
};

inline testing::AssertionResult succeeds(const service::Completion& verdict) {
  return verdict ? testing::AssertionSuccess() : testing::AssertionFailure() << verdict.message;
}

/// A `Drone` and the simulated aircraft, with a radio between them, in simulated time.
class DroneBench : public testing::TestWithParam<DroneCase> {
 protected:
  static bool is_px4() { return GetParam().flight_stack == FlightStack::px4; }

  void boot(const Scenario& scenario = {}) {
    simulation =
        Simulation::open(
            loop, {.aircraft = {.flight_stack = GetParam().flight_stack, .scenario = scenario}})
            .value();
    simulation->hub().add_link("tcpin:127.0.0.1:5760").value();
    radio = node::RadioBridge::open(
                loop, {.scheme = link::Scheme::tcp_out, .address = "127.0.0.1", .port = 5760},
                {.scheme = link::Scheme::tcp_in, .address = "127.0.0.1", .port = 5761},
                {radio_with(GetParam().loss)})
                .value();
    hub.add_link("tcpout:127.0.0.1:5761").value();
    drone.emplace(node::Drone::connect(hub).value());
  }

  void boot_and_take_off(const Scenario& scenario = {}) {
    boot(scenario);
    ASSERT_TRUE(succeeds(drone->takeoff(10)));
  }

  static schedule::RadioSettings radio_with(double loss) {
    return {.air_rate = 128, .baud = 115200, .loss = loss};
  }

  /// The pilot's station, which is joined to the aircraft without the radio.
  void pilot_sets_mode(Mode mode) {
    msg::SetMode order{1, msg::MavModeFlag::custom_mode_enabled,
                       custom_mode_of(GetParam().flight_stack, mode)};
    simulation->hub().attach({255, 190}, nullptr).send(order);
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

  node::EventLoop loop = node::EventLoop::simulated();
  std::unique_ptr<Simulation> simulation;
  std::unique_ptr<node::RadioBridge> radio;
  node::Hub hub{loop};
  std::optional<node::Drone> drone;
};

/// For what does not depend on the link's quality.
class DroneOnGoodLink : public DroneBench {};

}  // namespace mavloom::sim
