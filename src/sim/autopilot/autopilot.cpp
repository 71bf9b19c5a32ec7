#include "sim/autopilot/autopilot.hpp"

#include <utility>

namespace mavloom::sim {
namespace {

constexpr double touchdown_seconds = 1;
constexpr double ardupilot_idle_seconds = 10;  // This is ArduPilot's DISARM_DELAY.
// This is PX4's COM_SPOOLUP_TIME plus COM_DISARM_PRFLT.
constexpr double px4_idle_seconds = 11;
constexpr double joystick_lifetime_s = 0.5;
constexpr double resting_speed_m_per_s = 0.4;
constexpr double liftoff_demand_m_per_s = 0.7;

// Flight spans MOT_SPIN_MIN to MOT_SPIN_MAX of the range from MOT_PWM_MIN to MOT_PWM_MAX.
constexpr std::uint16_t stopped_pulse_us = 1000;
constexpr std::uint16_t idle_pulse_us = 1100;
constexpr double least_flight_pulse_us = 1150;
constexpr double flight_pulse_range_us = 800;
// Arming moves home only by more than this, since less may be the estimate's own error.
constexpr double least_home_move_m = 3;

}  // namespace

Autopilot::Autopilot(FlightStack flight_stack, const Place& origin, Events& events)
    : settings(default_settings(flight_stack)),
      flight_stack_(flight_stack),
      site_{origin},
      events_(events) {}

void Autopilot::step(const Readings& readings, double dt) {
  time_ += dt;
  readings_ = readings;
  used_mah_ += readings.current * dt / 3.6;
  resting_voltage_ +=
      (readings.voltage + readings.current * pack_resistance - resting_voltage_) * dt;
  estimator_.update(readings, dt);
  watch_failsafes(dt);
  watch_setpoints();

  if (is_armed_ && may_lift_ && !guidance_.is_paused()) navigate(dt);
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
    if (!mission_.is_returning()) return_ = Return::none;
    const MissionRun::Need need = mission_.update(is_landed_, dt);
    if (need == MissionRun::Need::return_home) begin_return();
    if (need == MissionRun::Need::finished && !is_landed_ && is_px4()) set_mode(Mode::hold);
  }
  if (mode_ == Mode::takeoff && !is_landed_ && guidance_.has_arrived())
    events_.on_mode(mode_ = mode_after_disarming_ = Mode::hold);
  continue_return();
}

// PX4 has accepted the command by now, and takes its height to be above sea level.
void Autopilot::begin_takeoff() {
  const Vec3& here = estimate().position;
  Vec3 target =
      site_.to_local(std::exchange(takeoff_target_, {}).value_or(Place{NAN, NAN, NAN}),
                     autopilot::Datum::sea_level, here - down * settings.takeoff_height_m);
  if (target.z > here.z) {
    target.z = here.z;
    events_.on_remark(Remark::already_higher, {});
  }
  guidance_.go_to(target);
}

void Autopilot::begin_return() {
  return_ = Return::climbing;
  guidance_.hold();
  const double least_height = settings.return_height_cm / 100 - site_.home_position().z;
  const double height = is_landed_ ? 0 : std::max(least_height, -guidance_.target().z);
  guidance_.go_to(guidance_.target().flat() - down * height);
  if (is_landed_) guidance_.land_at(estimate().position);
}

void Autopilot::continue_return() {
  if (is_landed_ || !guidance_.has_arrived()) return;
  if (return_ == Return::climbing) {
    return_ = Return::crossing;
    guidance_.go_to(site_.home_position().flat() + down * guidance_.target().z);
  } else if (return_ == Return::crossing) {
    return_ = Return::landing;
    guidance_.land_at(site_.home_position());
  }
}

// The aircraft has landed when it sinks no further, though the throttle is well below a hover's.
void Autopilot::follow_ground_contact(const Demand& demand, double dt) {
  const bool seems_down = std::abs(estimate().velocity.z) < resting_speed_m_per_s &&
                          demand.velocity.z > 0 &&
                          control().throttle < 0.5 * Controller::hover_throttle;
  seconds_on_ground_ = is_landed_ || seems_down ? seconds_on_ground_ + dt : 0;
  if (is_landed_ && may_lift_ && demand.velocity.z < -liftoff_demand_m_per_s) {
    is_landed_ = false;
    has_flown_ = true;
    events_.on_milestone(Milestone::airborne);
    events_.on_remark(Remark::airborne, {});
  } else if (!is_landed_ && seconds_on_ground_ > touchdown_seconds) {
    is_landed_ = true;
    events_.on_milestone(Milestone::landed);
    events_.on_remark(Remark::landed, {});
    if (mode_ == Mode::mission && guidance_.is_landing()) mission_.finish_item();
  }
  const bool is_over = guidance_.is_landing() || (is_px4() && has_flown_);
  const double idle_seconds = is_px4() ? px4_idle_seconds : ardupilot_idle_seconds;
  if (is_landed_ && seconds_on_ground_ > (is_over ? 2 * touchdown_seconds : idle_seconds))
    disarm(has_flown_ ? Remark::disarmed_after_landing : Remark::disarmed_when_idle);
}

void Autopilot::arm() {
  if (is_armed_) return;
  is_armed_ = true;
  has_flown_ = has_lost_setpoints_ = false;
  may_lift_ = is_px4();
  had_sticks_at_arming_ = has_sticks();
  seconds_on_ground_ = 0;
  alarms_ = {};
  guidance_.is_blind = false;
  guidance_.face(estimate().attitude.yaw());
  const Vec3 here = estimate().position.flat();
  if (!is_home_fixed_ && (here - site_.home_position()).length() > least_home_move_m) {
    site_.home = site_.origin.moved(here);
    events_.on_home_moved();
  }
  events_.on_milestone(Milestone::armed);
  events_.on_remark(Remark::armed, {});
  // A finished mission is not flown again unless it is started again.
  enter(mode_ == Mode::mission && mission_.is_finished() ? Mode::hold : mode_);
}

void Autopilot::disarm(std::optional<Remark> why) {
  if (!is_armed_) return;
  if (why) events_.on_remark(*why, {});
  is_armed_ = false;
  is_landed_ = true;
  events_.on_milestone(Milestone::disarmed);
  if (is_px4() && mode_ != mode_after_disarming_) events_.on_mode(mode_ = mode_after_disarming_);
}

void Autopilot::set_mode(Mode mode) {
  has_lost_setpoints_ = false;
  if (can_arm_in(flight_stack_, mode) && mode != Mode::takeoff) mode_after_disarming_ = mode;
  if (mode != mode_) enter(mode);
}

void Autopilot::enter(Mode mode) {
  return_ = Return::none;
  guidance_.hold();
  guidance_.set_speed(std::nullopt);
  if (mode != Mode::takeoff) takeoff_target_.reset();
  if (mode == Mode::takeoff && is_armed_) begin_takeoff();
  if (mode == Mode::return_home) begin_return();
  if (mode == Mode::land) guidance_.land_at(guidance_.target());
  if (mode == Mode::mission) mission_.resume();
  if (std::exchange(mode_, mode) != mode) events_.on_mode(mode);
}

void Autopilot::take_off(double height_above_home) {
  may_lift_ = true;
  guidance_.go_to(
      site_.to_local({NAN, NAN, height_above_home}, autopilot::Datum::home, estimate().position));
  guidance_.forget_speed_at_next_target();
}

void Autopilot::enter_takeoff(const Place& target) {
  has_lost_setpoints_ = false;
  takeoff_target_ = target;
  enter(Mode::takeoff);
}

void Autopilot::start_mission(std::optional<std::size_t> item) {
  set_mode(Mode::mission);
  may_lift_ = true;
  if (item || mission_.is_finished()) mission_.restart_at(item.value_or(0));
}

void Autopilot::set_home(const Place& home) {
  site_.home = home;
  is_home_fixed_ = true;
  events_.on_home_moved();
}

void Autopilot::steer(const Vec3& velocity) {
  may_lift_ |= velocity.z < 0;
  guidance_.move(velocity);
}

bool Autopilot::has_sticks() const {
  return has_rc() || (joystick_heard_at_ && time_ - *joystick_heard_at_ < joystick_lifetime_s);
}

std::uint16_t Autopilot::motor_pulse_us(std::size_t motor) const {
  if (!is_armed_) return stopped_pulse_us;
  return is_landed_ ? idle_pulse_us
                    : static_cast<std::uint16_t>(std::lround(
                          least_flight_pulse_us + flight_pulse_range_us * control().motors[motor]));
}

double Autopilot::charge() const {
  return std::clamp(1 - used_mah_ / Airframe::capacity_mah, 0.0,
                    std::min(1.0, charge_at(resting_voltage_) + 0.02));
}

}  // namespace mavloom::sim
