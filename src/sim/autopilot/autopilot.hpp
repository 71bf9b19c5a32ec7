#pragma once

#include <array>
#include <vector>

#include "sim/autopilot/mission_run.hpp"

namespace mavloom::sim {

/// Arming, flight modes and failsafes, over the estimator and the controller. It does no I/O.
class Autopilot {
 public:
  Autopilot(FlightStack flight_stack, const Place& origin, Events& events);

  void step(const Readings& readings, double dt);

  // These functions act at once, without checks. Each flight stack's command handlers first decide
  // whether they may be called.
  void arm();
  /// Disarms, and reports `why`. It does nothing if the aircraft is disarmed already.
  void disarm(std::optional<Remark> why);
  void set_mode(Mode mode);
  /// Takes off without changing the mode.
  void take_off(double height_above_home);
  /// Enters PX4's takeoff mode, which waits for arming. A NaN position in `target` means "here",
  /// and a NaN height the one in the settings.
  void enter_takeoff(const Place& target);
  /// Starts the mission at `item`, or else goes on from the current one.
  void start_mission(std::optional<std::size_t> item);
  void set_home(const Place& home);
  /// Restarts the boot clock and the mode, as a reboot does.
  void restart() {
    boot_time_ = time_;
    setup_obstacle = {};
    set_mode(is_px4() ? Mode::hold : Mode::piloted);
  }
  /// Flies at `velocity`, which is in earth axes.
  void steer(const Vec3& velocity);

  void hear_station() { station_heard_at_ = time_; }
  void hear_setpoint() { setpoint_heard_at_ = time_; }
  void hear_joystick() { joystick_heard_at_ = time_; }

  bool fails(Check check) const;
  bool stops_arming(Check check, Mode mode) const;
  bool stops_flying(Check check, Mode mode) const;
  /// The failing checks that prevent arming in the present mode.
  std::vector<CheckWording> arming_obstacles() const;
  /// Any mode can be entered while disarmed.
  bool can_enter(Mode mode) const;

  Settings settings;
  /// Why a calibration prevents arming, if one does.
  std::string_view setup_obstacle;
  Guidance& guidance() { return guidance_; }
  MissionRun& mission() { return mission_; }

  FlightStack flight_stack() const { return flight_stack_; }
  bool is_px4() const { return flight_stack_ == FlightStack::px4; }
  const Guidance& guidance() const { return guidance_; }
  const MissionRun& mission() const { return mission_; }
  const Site& site() const { return site_; }
  Place place() const { return site_.origin.moved(estimate().position); }
  double height_above_home() const { return site_.home_position().z - estimate().position.z; }
  const Readings& readings() const { return readings_; }
  const Estimate& estimate() const { return estimator_.estimate(); }
  const Control& control() const { return controller_.control(); }
  double seconds_since_boot() const { return time_ - boot_time_; }
  /// Unlike the boot clock, this runs on through a reboot.
  double seconds_simulated() const { return time_; }
  Mode mode() const { return mode_; }
  bool is_armed() const { return is_armed_; }
  bool is_landed() const { return is_landed_; }
  bool is_in_failsafe() const;
  bool has_rc() const { return readings_.seconds_without_rc < 1; }

  std::uint16_t motor_pulse_us(std::size_t motor) const;
  double used_mah() const { return used_mah_; }
  /// The battery's charge from 0 to 1, by the current drawn or the voltage, whichever says less.
  double charge() const;

 private:
  struct Failsafe;
  struct Alarm {
    double held = 0;
    bool is_raised = false;
  };
  enum class Return { none, climbing, crossing, landing };
  static const std::array<Failsafe, 6> failsafes;

  void enter(Mode mode);
  void navigate(double dt);
  void begin_takeoff();
  void begin_return();
  void continue_return();
  void follow_ground_contact(const Demand& demand, double dt);
  void watch_failsafes(double dt);
  void watch_setpoints();
  void respond_to(const Failsafe& failsafe);
  bool has_sticks() const;

  FlightStack flight_stack_;
  Site site_;
  Events& events_;
  Readings readings_;
  Estimator estimator_;
  Controller controller_;
  Guidance guidance_{estimator_.estimate(), settings};
  MissionRun mission_{flight_stack_, guidance_, estimator_.estimate(), site_, events_};

  double time_ = 0;
  double boot_time_ = 0;
  Mode mode_ = is_px4() ? Mode::hold : Mode::piloted;
  Mode mode_after_disarming_ = mode_;
  Return return_ = Return::none;
  std::optional<Place> takeoff_target_;
  bool is_armed_ = false;
  bool is_landed_ = true;
  bool is_home_fixed_ = false;
  bool has_flown_ = false;
  /// ArduCopter stays on the ground until a takeoff, a mission's start or the throttle lifts it.
  bool may_lift_ = false;
  bool had_sticks_at_arming_ = false;
  bool has_lost_setpoints_ = false;
  double seconds_on_ground_ = 0;
  double used_mah_ = 0;
  double resting_voltage_ = 12.6;
  std::optional<double> station_heard_at_;
  std::optional<double> setpoint_heard_at_;
  std::optional<double> joystick_heard_at_;
  std::array<Alarm, 6> alarms_;
};

}  // namespace mavloom::sim
