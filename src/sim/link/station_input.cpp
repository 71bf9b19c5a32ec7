#include "sim/link/station_input.hpp"

#include "mavloom/autopilot/modes.hpp"
#include "mavloom/autopilot/station.hpp"
#include "mavloom/messages/manual_control.hpp"
#include "mavloom/messages/set_attitude_target.hpp"
#include "mavloom/messages/set_mode.hpp"
#include "mavloom/messages/set_position_target_global_int.hpp"
#include "mavloom/messages/set_position_target_local_ned.hpp"
#include "sim/link/commands.hpp"

namespace mavloom::sim {
namespace {

constexpr double stick_speed = 5;

std::span<const CommandRule> commands_of(const Autopilot& autopilot) {
  return autopilot.is_px4() ? px4_commands() : ardupilot_commands();
}

// This runs a command's handler for a message that means the same, and has no ack.
void obey_silently(const ReceivedCommand& received) {
  for (const CommandRule& rule : commands_of(received.autopilot)) {
    if (rule.id == received.command.id) rule.obey(received);
  }
}

// Targets are streamed and never answered, so one that cannot be followed is passed over.
template <class Target>
void follow(Autopilot& autopilot, const Target& target, const Vec3& position,
            const Vec3& velocity) {
  using enum msg::PositionTargetTypemask;
  autopilot.hear_setpoint();
  if (autopilot.mode() != Mode::guided) return;
  if (!has(target.type_mask, x_ignore)) {
    if (std::isfinite(position.length())) autopilot.guidance().go_to(position);
  } else if (!has(target.type_mask, vx_ignore) && std::isfinite(velocity.length())) {
    const bool turns = !has(target.type_mask, yaw_rate_ignore) && std::isfinite(target.yaw_rate);
    autopilot.guidance().move(velocity, turns ? target.yaw_rate : 0);
  }
  if (!has(target.type_mask, yaw_ignore) && std::isfinite(target.yaw))
    autopilot.guidance().face(wrap_angle(target.yaw));
}

void follow_local(Autopilot& autopilot, const msg::SetPositionTargetLocalNed& target) {
  using enum msg::MavFrame;
  const msg::MavFrame frame = target.coordinate_frame;
  const bool is_body = frame == body_ned || frame == body_offset_ned || frame == body_frd;
  if (!is_body && frame != local_ned && frame != local_offset_ned) return;
  const Rotation turn = Rotation::about(down * (is_body ? autopilot.estimate().attitude.yaw() : 0));
  const Vec3 origin = frame == local_ned ? Vec3{} : autopilot.estimate().position;
  follow(autopilot, target, origin + turn({target.x, target.y, target.z}),
         turn({target.vx, target.vy, target.vz}));
}

void follow_global(Autopilot& autopilot, const msg::SetPositionTargetGlobalInt& target) {
  const auto datum = autopilot::datum_of(target.coordinate_frame);
  if (!datum) return;
  const Place place{target.lat_int * 1e-7, target.lon_int * 1e-7, target.alt};
  follow(autopilot, target, autopilot.site().to_local(place, *datum, autopilot.estimate().position),
         {target.vx, target.vy, target.vz});
}

// ArduCopter reads the thrust as a rate of climb, with 0.5 for none.
void follow_attitude(Autopilot& autopilot, const msg::SetAttitudeTarget& target) {
  autopilot.hear_setpoint();
  const Rotation wanted{target.q[0], {target.q[1], target.q[2], target.q[3]}};
  const bool is_sound =
      std::abs(std::hypot(wanted.w, wanted.v.length()) - 1) < 0.01 && std::isfinite(target.thrust);
  if (autopilot.mode() != Mode::guided || !is_sound) return;
  const double thrust = std::clamp<double>(target.thrust, 0, 1);
  const double fastest_cm_s =
      thrust > 0.5 ? autopilot.settings.climb_cm_s : autopilot.settings.descent_cm_s;
  autopilot.guidance().lean(
      {wanted.roll(), wanted.pitch(), autopilot.is_px4() ? std::optional(thrust) : std::nullopt},
      autopilot.is_px4() ? 0 : (1 - 2 * thrust) * fastest_cm_s / 100);
  autopilot.guidance().face(wanted.yaw());
}

void follow_sticks(Autopilot& autopilot, const msg::ManualControl& sticks, wire::Address sender) {
  // ArduPilot takes sticks from its station alone, and counts them as a sign of it.
  if (!autopilot.is_px4()) {
    if (sender.system != autopilot::station_system) return;
    autopilot.hear_station();
  }
  autopilot.hear_joystick();
  const bool is_loiter = autopilot.mode() == Mode::hold && !autopilot.is_px4();
  if (!autopilot.is_armed() || (autopilot.mode() != Mode::piloted && !is_loiter)) return;
  const auto axis = [](int value) { return std::abs(value) > 1000 ? 0 : value / 1000.0; };
  const double yaw = autopilot.estimate().attitude.yaw();
  const Vec3 ahead{axis(sticks.x), axis(sticks.y), axis(500 - sticks.z)};
  autopilot.steer(Rotation::about(down * yaw)(ahead * stick_speed));
  if (sticks.r != 0) autopilot.guidance().face(yaw + axis(sticks.r) / 2);
}

}  // namespace

std::optional<Mode> mode_asked_for(const ReceivedCommand& received) {
  const FlightStack flight_stack = received.autopilot.flight_stack();
  const auto number = autopilot::mode_in_command(family_of(flight_stack), received.command);
  if (!number || !has_first_flag(received.command.params[0])) return std::nullopt;
  const std::optional<Mode> mode = mode_numbered(flight_stack, *number);
  if (!mode) {
    received.events.on_remark(Remark::mode_not_simulated,
                              autopilot::mode_name(firmware_of(flight_stack), *number));
  }
  return mode;
}

std::vector<node::Subscription> handle_station_input(node::Vehicle& vehicle, Autopilot& autopilot,
                                                     Events& events) {
  using service::Peer;
  for (const CommandRule& rule : commands_of(autopilot)) {
    vehicle.commands().handle(rule.id, [&](const service::CommandRequest& request) {
      request.answer(rule.obey({autopilot, events, request.command(), request.from().address}));
    });
  }

  const autopilot::Family family = family_of(autopilot.flight_stack());
  std::vector<node::Subscription> kept;
  kept.push_back(
      vehicle.subscribe<msg::SetMode>([&, family](const msg::SetMode& received, const Peer& from) {
        if (const auto command = autopilot::mode_command(family, received.custom_mode))
          obey_silently({autopilot, events, *command, from.address});
      }));
  kept.push_back(vehicle.subscribe<msg::SetPositionTargetLocalNed>(
      [&](const msg::SetPositionTargetLocalNed& target) { follow_local(autopilot, target); }));
  kept.push_back(vehicle.subscribe<msg::SetPositionTargetGlobalInt>(
      [&](const msg::SetPositionTargetGlobalInt& target) { follow_global(autopilot, target); }));
  kept.push_back(vehicle.subscribe<msg::SetAttitudeTarget>(
      [&](const msg::SetAttitudeTarget& target) { follow_attitude(autopilot, target); }));
  kept.push_back(vehicle.subscribe<msg::ManualControl>(
      [&](const msg::ManualControl& sticks, const Peer& from) {
        follow_sticks(autopilot, sticks, from.address);
      }));
  kept.push_back(
      vehicle.subscribe<msg::Heartbeat>([&, family](const msg::Heartbeat& beat, const Peer& from) {
        if (autopilot::counts_as_station(family, from.address.system, beat))
          autopilot.hear_station();
      }));
  return kept;
}

}  // namespace mavloom::sim
