#include "sim/autopilot/autopilot.hpp"

namespace mavloom::sim {
namespace {

constexpr double touchdown_seconds = 1;
constexpr double idle_disarm_seconds = 20;

bool needs_position(Mode mode) { return mode != Mode::stabilize && mode != Mode::land; }

}  // namespace

void Autopilot::step(const Readings& readings, double dt) {
  time_ += dt;
  readings_ = readings;
  used_mah_ += readings.current * dt / 3.6;
  resting_voltage_ +=
      (readings.voltage + readings.current * pack_resistance - resting_voltage_) * dt;
  if (seconds_without_station_) *seconds_without_station_ += dt;
  estimator_.update(readings, dt);
  watch_failsafes(dt);

  if (is_armed_) navigate(dt);
  const Demand demand = guidance_.demand(dt);
  if (is_armed_) follow_ground_contact(demand, dt);
  if (is_landed_) {
    controller_.rest(estimate());
  } else {
    controller_.fly(demand, estimate(), readings.rates, settings, dt);
  }
}

void Autopilot::navigate(double dt) {
  if (mode_ == Mode::mission) {
    const MissionRun::Need need = mission_.update(is_landed_, dt);
    if (need == MissionRun::Need::return_home) begin_return();
    if (need == MissionRun::Need::finished && !is_landed_) enter(Mode::hold);
  }
  if (mode_ == Mode::takeoff && guidance_.has_arrived()) events_.on_mode(mode_ = Mode::hold);
  continue_return();
}

void Autopilot::begin_return() {
  return_ = Return::climbing;
  guidance_.hold();
  const double height =
      is_landed_ ? 0 : std::max(settings.return_height_cm / 100, -guidance_.target().z);
  guidance_.go_to(guidance_.target().flat() - down * height);
  if (is_landed_) guidance_.land_at(estimate().position);
}

void Autopilot::continue_return() {
  if (is_landed_ || !guidance_.has_arrived()) return;
  if (return_ == Return::climbing) {
    return_ = Return::crossing;
    guidance_.go_to(down * guidance_.target().z);
  } else if (return_ == Return::crossing) {
    return_ = Return::landing;
    guidance_.land_at({});
  }
}

// It has landed when it sinks no further, though the throttle has wound well below a hover's.
void Autopilot::follow_ground_contact(const Demand& demand, double dt) {
  const bool seems_down = std::abs(estimate().velocity.z) < 0.4 && demand.velocity.z > 0 &&
                          control().throttle < 0.5 * Controller::hover_throttle;
  seconds_on_ground_ = is_landed_ || seems_down ? seconds_on_ground_ + dt : 0;
  if (is_landed_ && demand.velocity.z < -0.7) {
    is_landed_ = false;
    events_.on_milestone(Milestone::airborne);
  } else if (!is_landed_ && seconds_on_ground_ > touchdown_seconds) {
    is_landed_ = true;
    events_.on_milestone(Milestone::landed);
    if (mode_ == Mode::mission && guidance_.is_landing()) mission_.finish_item();
  }
  if (is_landed_ &&
      seconds_on_ground_ > (guidance_.is_landing() ? 2 * touchdown_seconds : idle_disarm_seconds)) {
    events_.on_text(msg::MavSeverity::info, "Disarming motors");
    (void)disarm(false);
  }
}

Result<> Autopilot::check_before_arming() const {
  if (!readings_.gps.has_fix) return fail("PreArm: Need 3D Fix");
  if (!has_rc() && settings.rc_failsafe != 0) return fail("PreArm: RC not found");
  if (readings_.voltage < settings.low_voltage)
    return fail("PreArm: Battery below minimum arming voltage");
  if (estimate().attitude.tilt_from({}) > radians(30)) return fail("PreArm: Leaning");
  return {};
}

Result<> Autopilot::arm() {
  if (is_armed_) return {};
  return check_before_arming().map([this] {
    is_armed_ = true;
    seconds_on_ground_ = 0;
    alarms_ = {};
    guidance_.is_blind = false;
    guidance_.face(estimate().attitude.yaw());
    events_.on_milestone(Milestone::armed);
    events_.on_text(msg::MavSeverity::info, "Arming motors");
    // A mode left over from the last flight would end this one at once.
    const bool is_over = mode_ == Mode::land || mode_ == Mode::return_home ||
                         (mode_ == Mode::mission && mission_.is_finished());
    enter(is_over ? Mode::hold : mode_);
  });
}

Result<> Autopilot::disarm(bool even_in_flight) {
  if (!is_armed_) return {};
  if (!is_landed_ && !even_in_flight) return fail("Disarm: the aircraft is flying");
  is_armed_ = false;
  is_landed_ = true;
  events_.on_milestone(Milestone::disarmed);
  return {};
}

Result<> Autopilot::set_mode(Mode mode) {
  if (needs_position(mode) && is_armed_ && guidance_.is_blind)
    return fail("Mode change failed: requires position");
  if (mode == Mode::mission && mission_.is_empty()) return fail("Mode change failed: no mission");
  if (mode == Mode::takeoff) return take_off(settings.takeoff_height_m, mode);
  if (mode != mode_) enter(mode);
  return {};
}

void Autopilot::enter(Mode mode) {
  return_ = Return::none;
  guidance_.hold();
  guidance_.set_speed(std::nullopt);
  if (mode == Mode::return_home) begin_return();
  if (mode == Mode::land) guidance_.land_at(guidance_.target());
  if (mode == Mode::mission) mission_.go_to_item(mission_.is_finished() ? 0 : mission_.current());
  if (std::exchange(mode_, mode) != mode) events_.on_mode(mode);
}

Result<> Autopilot::take_off(double height, Mode mode) {
  if (!is_armed_) return fail("Takeoff: not armed");
  if (!is_landed_) return fail("Takeoff: already flying");
  if (!(height >= 1 && height <= 10'000)) return fail("Takeoff: the height must be 1 to 10,000 m");
  enter(mode);
  guidance_.go_to(estimate().position.flat() - down * height);
  return {};
}

Result<> Autopilot::start_mission(std::size_t first) {
  if (first >= mission_.items().size()) return fail("Mission: no such item");
  return set_mode(Mode::mission).and_then([&] {
    return_ = Return::none;
    mission_.go_to_item(first);
    return arm();
  });
}

Result<> Autopilot::check_guidable() const {
  if (!is_armed_) return fail("Target refused: not armed");
  if (mode_ != Mode::guided && mode_ != Mode::hold && mode_ != Mode::stabilize) {
    return fail("Target refused: the mode flies by itself");
  }
  return {};
}

Result<> Autopilot::go_to(const Vec3& position) {
  return check_guidable().map([&] { guidance_.go_to(position); });
}

Result<> Autopilot::move(const Vec3& velocity) {
  return check_guidable().map([&] { guidance_.move(velocity); });
}

std::uint16_t Autopilot::motor_pulse_us(std::size_t motor) const {
  if (!is_armed_) return 1000;
  return is_landed_ ? 1100
                    : static_cast<std::uint16_t>(std::lround(1150 + 800 * control().motors[motor]));
}

double Autopilot::charge() const {
  return std::clamp(1 - used_mah_ / Airframe::capacity_mah, 0.0,
                    std::min(1.0, charge_at(resting_voltage_) + 0.02));
}

}  // namespace mavloom::sim
