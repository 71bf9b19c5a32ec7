#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <optional>
#include <string>
#include <vector>

#include "bindings/drone/call.hpp"
#include "bindings/errors.hpp"
#include "mavloom/service/command/client.hpp"

namespace mavloom::python {
namespace {

using namespace nanobind::literals;
using OptionalNumber = std::optional<double>;

DroneCall flight_call(const autopilot::Manoeuvre& manoeuvre, bool waits, bool force) {
  return DroneCall([=](CallContext& call) {
    call.json.value(call.confirmed(call.drone().fly(manoeuvre, {.waits = waits, .force = force})));
  });
}

template <class Manoeuvre, class... Values>
DroneCall manoeuvre_call(Values... values, bool waits, bool force) {
  return flight_call(Manoeuvre{values...}, waits, force);
}

DroneCall go_to_call(double latitude_deg, double longitude_deg, OptionalNumber height_m, bool waits,
                     bool force) {
  return flight_call(autopilot::GoTo{{latitude_deg, longitude_deg}, height_m}, waits, force);
}

template <class Setpoint, class... Values>
DroneCall setpoint_call(Values... values) {
  return DroneCall([setpoint = Setpoint{values...}](CallContext& call) {
    call.require(call.drone().steer(setpoint));
  });
}

DroneCall wait_call(double seconds) {
  return DroneCall([duration = checked_duration(seconds, "a wait")](CallContext& call) {
    call.require(call.drone().wait(duration));
  });
}

DroneCall disarm_call() {
  return DroneCall([](CallContext& call) { call.require(call.drone().disarm()); });
}

DroneCall mode_call(const std::string& name) {
  return DroneCall([name](CallContext& call) { call.require(call.drone().set_mode(name)); });
}

DroneCall command_call(const std::string& name, const std::vector<std::string>& values,
                       const std::string& frame, bool force) {
  const service::Command command = value_of(service::parse_command(name, values, frame));
  return DroneCall([command, force](CallContext& call) {
    call.await<msg::CommandAck>([&](auto& host, const auto& vehicle, const auto& done) {
      return service::CommandClient(host, vehicle).send(command, done, {.force = force});
    });
  });
}

}  // namespace

void bind_flight_calls(DroneCallClass& calls) {
  using namespace autopilot;
  const auto wait = "wait"_a;
  const auto force = "force"_a;
  calls.def_static("arm", &manoeuvre_call<Arm>, wait, force)
      .def_static("takeoff", &manoeuvre_call<Takeoff, double>, "height_m"_a, wait, force)
      .def_static("go_to", go_to_call, "latitude_deg"_a, "longitude_deg"_a, "height_m"_a.none(),
                  wait, force)
      .def_static("set_height", &manoeuvre_call<ChangeHeight, double>, "height_m"_a, wait, force)
      .def_static("set_speed", &manoeuvre_call<ChangeSpeed, double>, "speed_m_s"_a, wait, force)
      .def_static("hold", &manoeuvre_call<Hold>, wait, force)
      .def_static("fly_mission", &manoeuvre_call<FlyMission>, wait, force)
      .def_static("return_home", &manoeuvre_call<ReturnHome>, wait, force)
      .def_static("land", &manoeuvre_call<Land>, wait, force)
      .def_static("set_position", &setpoint_call<Position, double, double, double, OptionalNumber>,
                  "north_m"_a, "east_m"_a, "height_m"_a, "yaw_rad"_a.none())
      .def_static("set_velocity", &setpoint_call<Velocity, double, double, double, OptionalNumber>,
                  "north_m_s"_a, "east_m_s"_a, "climb_m_s"_a, "yaw_rad"_a.none())
      .def_static("set_body_velocity", &setpoint_call<BodyVelocity, double, double, double, double>,
                  "forward_m_s"_a, "right_m_s"_a, "climb_m_s"_a, "yaw_rate_rad_s"_a)
      .def_static("set_attitude",
                  &setpoint_call<Attitude, double, double, OptionalNumber, OptionalNumber>,
                  "roll_rad"_a, "pitch_rad"_a, "yaw_rad"_a.none(), "thrust"_a.none())
      .def_static("pass_time", wait_call, "seconds"_a)
      .def_static("disarm", disarm_call)
      .def_static("set_mode", mode_call, "name"_a)
      .def_static("command", command_call, "name"_a, "values"_a, "frame"_a, force);
}

}  // namespace mavloom::python
