#include "sim/link/orders.hpp"

#include "mavloom/messages/manual_control.hpp"
#include "mavloom/messages/set_mode.hpp"
#include "mavloom/messages/set_position_target_global_int.hpp"
#include "mavloom/messages/set_position_target_local_ned.hpp"

namespace mavloom::sim {
namespace {

using service::Command;

constexpr double force_disarm_code = 21196;
constexpr double max_target_distance = 100'000;
constexpr double stick_speed = 5;

Result<> set_numbered_mode(Autopilot& autopilot, Flavour flavour, double main, double sub) {
  const auto* found = std::ranges::find_if(mode_numbers, [&](const ModeNumbers& mode) {
    return flavour == Flavour::ardupilot
               ? mode.ardupilot == main
               : mode.px4_main == main && (mode.px4_sub == 0 || mode.px4_sub == sub);
  });
  if (found == std::end(mode_numbers)) return fail("Mode change failed: no such mode");
  return autopilot.set_mode(static_cast<Mode>(found - std::begin(mode_numbers)));
}

// PX4 takes an altitude above sea level, and ArduPilot a height.
Result<> take_off(Autopilot& autopilot, Flavour flavour, const Command& command) {
  const bool is_px4 = flavour == Flavour::px4;
  const double given = command.params[6];
  const bool is_absolute = command.frame ? command.frame == msg::MavFrame::global ||
                                               command.frame == msg::MavFrame::global_int
                                         : is_px4;
  const double height = std::isnan(given) || given == 0
                            ? autopilot.settings.takeoff_height_m
                            : given - (is_absolute ? autopilot.home().altitude : 0);
  return autopilot.take_off(height, is_px4 ? Mode::takeoff : Mode::guided);
}

Result<> reposition(Autopilot& autopilot, Flavour flavour, const Command& command) {
  const auto& p = command.params;
  const auto place = to_local({p[4], p[5], p[6]}, command.frame.value_or(msg::MavFrame::global),
                              autopilot.home(), autopilot.estimate().position);
  if (!place) return fail("Target refused: out of reach");
  return autopilot.set_mode(flavour == Flavour::px4 ? Mode::hold : Mode::guided).and_then([&] {
    if (p[0] > 0) autopilot.guidance().set_speed(std::min(p[0], 20.0));
    return autopilot.go_to(*place);
  });
}

Result<> change_speed(Autopilot& autopilot, Flavour /*flavour*/, const Command& command) {
  if (!(command.params[1] > 0 && command.params[1] <= 20))
    return fail("Speed refused: up to 20 m/s");
  autopilot.guidance().set_speed(command.params[1]);
  return {};
}

struct Order {
  msg::MavCmd id;
  Result<> (*obey)(Autopilot&, Flavour, const Command&);
};

constexpr Order orders[] = {
    {msg::MavCmd::component_arm_disarm,
     [](Autopilot& a, Flavour, const Command& c) {
       return c.params[0] == 1 ? a.arm() : a.disarm(c.params[1] == force_disarm_code);
     }},
    {msg::MavCmd::do_set_mode,
     [](Autopilot& a, Flavour f, const Command& c) {
       return set_numbered_mode(a, f, c.params[1], c.params[2]);
     }},
    {msg::MavCmd::nav_takeoff, take_off},
    {msg::MavCmd::nav_land,
     [](Autopilot& a, Flavour, const Command&) { return a.set_mode(Mode::land); }},
    {msg::MavCmd::nav_return_to_launch,
     [](Autopilot& a, Flavour, const Command&) { return a.set_mode(Mode::return_home); }},
    {msg::MavCmd::nav_loiter_unlim,
     [](Autopilot& a, Flavour, const Command&) { return a.set_mode(Mode::hold); }},
    {msg::MavCmd::do_pause_continue,
     [](Autopilot& a, Flavour, const Command& c) {
       return a.set_mode(c.params[0] == 1 ? Mode::mission : Mode::hold);
     }},
    {msg::MavCmd::mission_start,
     [](Autopilot& a, Flavour, const Command& c) {
       return a.start_mission(
           c.params[0] > 0 ? static_cast<std::size_t>(std::min(c.params[0], 65535.0)) : 0);
     }},
    {msg::MavCmd::do_reposition, reposition},
    {msg::MavCmd::do_change_speed, change_speed},
};

// Targets are streamed and never answered, so one that cannot be followed is passed over.
template <class Target>
void follow(Autopilot& autopilot, const Target& target, std::optional<Vec3> position,
            const Vec3& velocity) {
  using enum msg::PositionTargetTypemask;
  if (autopilot.mode() != Mode::guided) return;
  if (!has(target.type_mask, x_ignore)) {
    if (position && position->length() < max_target_distance) (void)autopilot.go_to(*position);
  } else if (!has(target.type_mask, vx_ignore) && std::isfinite(velocity.length())) {
    (void)autopilot.move(velocity);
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

void follow_sticks(Autopilot& autopilot, const msg::ManualControl& sticks) {
  if (autopilot.mode() != Mode::hold && autopilot.mode() != Mode::stabilize) return;
  const auto axis = [](int value) { return std::abs(value) > 1000 ? 0 : value / 1000.0; };
  const double yaw = autopilot.estimate().attitude.yaw();
  const Vec3 ahead{axis(sticks.x), axis(sticks.y), axis(500 - sticks.z)};
  (void)autopilot.move(Rotation::about(down * yaw)(ahead * stick_speed));
  if (sticks.r != 0) autopilot.guidance().face(yaw + axis(sticks.r) / 2);
}

}  // namespace

std::vector<node::Subscription> take_orders(node::Vehicle& vehicle, Autopilot& autopilot,
                                            Flavour flavour, Events& events) {
  const auto report = [&events](const Result<>& result) {
    if (!result) events.on_text(msg::MavSeverity::warning, result.error().message);
    return result ? msg::MavResult::accepted : msg::MavResult::failed;
  };
  for (const Order& order : orders) {
    vehicle.commands().handle(order.id, [=, &autopilot](const service::CommandRequest& request) {
      request.answer(report(order.obey(autopilot, flavour, request.command())));
    });
  }

  std::vector<node::Subscription> kept;
  kept.push_back(vehicle.subscribe<msg::SetMode>([=, &autopilot](const msg::SetMode& order) {
    const std::uint32_t mode = order.custom_mode;
    report(set_numbered_mode(autopilot, flavour,
                             flavour == Flavour::px4 ? mode >> 16U & 0xFFU : mode, mode >> 24U));
  }));
  kept.push_back(vehicle.subscribe<msg::SetPositionTargetLocalNed>(
      [&autopilot](const msg::SetPositionTargetLocalNed& target) {
        follow_local(autopilot, target);
      }));
  kept.push_back(vehicle.subscribe<msg::SetPositionTargetGlobalInt>(
      [&autopilot](const msg::SetPositionTargetGlobalInt& target) {
        const Place place{target.lat_int * 1e-7, target.lon_int * 1e-7, target.alt};
        follow(autopilot, target,
               to_local(place, target.coordinate_frame, autopilot.home(),
                        autopilot.estimate().position),
               {target.vx, target.vy, target.vz});
      }));
  kept.push_back(vehicle.subscribe<msg::ManualControl>(
      [&autopilot](const msg::ManualControl& sticks) { follow_sticks(autopilot, sticks); }));
  kept.push_back(vehicle.subscribe<msg::Heartbeat>([&autopilot](const msg::Heartbeat& beat) {
    if (beat.type == msg::MavType::gcs) autopilot.hear_station();
  }));
  return kept;
}

}  // namespace mavloom::sim
