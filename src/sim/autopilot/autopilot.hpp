#pragma once

#include <array>

#include "mavloom/base/result.hpp"
#include "sim/autopilot/mission_run.hpp"

namespace mavloom::sim {

/// Arming, flight modes and failsafes, over the estimator and the controller. It does no I/O.
class Autopilot {
 public:
  Autopilot(const Place& home, Events& events) : home_(home), events_(events) {}

  void step(const Readings& readings, double dt);

  // Each refusal says why.
  Result<> arm();
  Result<> disarm(bool even_in_flight);
  Result<> set_mode(Mode mode);
  Result<> take_off(double height, Mode mode);
  Result<> start_mission(std::size_t first);
  /// In the guided mode, or in those that hold, once it flies.
  Result<> go_to(const Vec3& position);
  Result<> move(const Vec3& velocity);
  void hear_station() { seconds_without_station_ = 0; }

  Settings settings;
  Guidance& guidance() { return guidance_; }
  MissionRun& mission() { return mission_; }

  const Guidance& guidance() const { return guidance_; }
  const MissionRun& mission() const { return mission_; }
  const Place& home() const { return home_; }
  const Readings& readings() const { return readings_; }
  const Estimate& estimate() const { return estimator_.estimate(); }
  const Control& control() const { return controller_.control(); }
  double seconds_since_boot() const { return time_; }
  Mode mode() const { return mode_; }
  bool is_armed() const { return is_armed_; }
  bool is_landed() const { return is_landed_; }
  bool is_in_failsafe() const;
  bool has_rc() const { return readings_.seconds_without_rc < 1; }
  /// Why it cannot arm.
  Result<> check_before_arming() const;

  std::uint16_t motor_pulse_us(std::size_t motor) const;
  double used_mah() const { return used_mah_; }
  /// From 0 to 1, by the current drawn or the voltage, whichever says less.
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
  void begin_return();
  void continue_return();
  void follow_ground_contact(const Demand& demand, double dt);
  void watch_failsafes(double dt);
  Result<> check_guidable() const;

  Place home_;
  Events& events_;
  Readings readings_;
  Estimator estimator_;
  Controller controller_;
  Guidance guidance_{estimator_.estimate(), settings};
  MissionRun mission_{guidance_, estimator_.estimate(), home_, events_};

  double time_ = 0;
  Mode mode_ = Mode::stabilize;
  Return return_ = Return::none;
  bool is_armed_ = false;
  bool is_landed_ = true;
  double seconds_on_ground_ = 0;
  double used_mah_ = 0;
  double resting_voltage_ = 12.6;
  std::optional<double> seconds_without_station_;
  std::array<Alarm, 6> alarms_;
};

}  // namespace mavloom::sim
