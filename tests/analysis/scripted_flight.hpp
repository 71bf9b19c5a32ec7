#pragma once

#include <array>
#include <functional>
#include <ostream>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "mavloom/analysis/analyze.hpp"

// A quadcopter's or plane's flight, written down moment by moment and logged in any format. Unlike
// the simulator's, its faults can be exactly as large and as long as a test needs.

namespace mavloom::analysis {

inline constexpr double arming_time = 12;
inline constexpr double fault_time = 35;
inline constexpr double disarming_time = 67;

inline constexpr int plane_type = 1;
inline constexpr int vtol_type = 22;

/// The second of each sensor, which only a DataFlash log with `Staging::has_standbys` has.
struct Standbys {
  double clips = 0;
  double ratio = 0.05;
  double field = 500;
  double barometer_error = 0;
  double fix = 3;
  double voltage = 12;
  double lane_in_use = 0;
  bool gps_is_used = false;
};

/// As it stands: healthy. It lifts off at 14 s, holds 18 m from 20 to 55 s, and is down at 65 s.
struct Moment {
  double time = 0;
  bool is_logged = true;
  bool is_armed = false;
  int mode = 5;            ///< ArduCopter's: LOITER.
  bool is_flying = false;  ///< As the land detector has it.
  double height = 0;       ///< This and the next are true, and the GPS gives them.
  double climb = 0;
  double height_error = 0;
  double climb_error = 0;
  double barometer_error = 0;
  bool barometer_is_healthy = true;
  std::array<double, 3> rates{};  ///< Of roll, pitch and yaw, in degrees a second.
  double lift_g = 1;
  double forward_g = 0;
  double pitch = 0;
  double roll = 0;
  double target_roll = 0;
  double throttle = 0;
  std::array<double, 8> motors{1000, 1000, 1000, 1000, 1000, 1000, 1000, 1000};
  std::array<double, 4> speed_shares{1, 1, 1, 1};  ///< Of the speed that each command should give.
  double vibration = 0.1;  ///< As a share of the autopilot's level for "high".
  double clips = 0;
  double velocity_ratio = 0.05;
  double position_ratio = 0.05;
  double height_ratio = 0.05;
  double compass_ratio = 0.05;
  double field = 500;
  bool compass_is_healthy = true;
  bool compass_is_logged = true;
  double fix = 3;
  double satellites = 14;
  double hdop = 0.8;
  double accuracy = 0.5;
  double north = 0;
  double voltage = 16;
  double current = 10;
  double charge = 80;
  double supply = 5.1;
  bool rc_is_lost = false;
  bool is_in_failsafe = false;
  double load = 30;
  std::string text;
  double error = 0;  ///< The subsystem of an ERR record.
  Standbys standby;

  /// Of a plane, which flies north at 20 m/s.
  double airspeed = 0;
  double ground_speed = 0;
  double forward_throttle = 0;
  double vtol_state = 0;
  bool airspeed_is_healthy = true;

  /// Of a tlog.
  double frame_loss = 0;
  bool station_is_logged = true;
  double boot_time = 0;

  double estimated_height() const { return height + height_error; }
  double estimated_climb() const { return climb + climb_error; }
  double barometer_height() const { return height + barometer_error; }
  bool is_in(double begin, double end) const { return time >= begin && time < end; }
  bool is_faulty(double seconds = 15) const { return is_in(fault_time, fault_time + seconds); }
  /// From `begin` on it falls at 9 m/s, and then lies there.
  void fall_from(double begin);
};

using Script = std::function<void(Moment&)>;

enum class Dress { tlog, dataflash, ulog };
inline constexpr Dress all_dresses[] = {Dress::tlog, Dress::dataflash, Dress::ulog};

struct Staging {
  int mav_type = 2;  ///< Also 13 and 14, with six and eight motors.
  int system = 1;
  double later_by = 0;  ///< Seconds on the receiver's clock.
  std::vector<std::pair<std::string_view, double>> parameters{};
  std::string_view copter_banner = "ArduCopter V4.5.7 (2a3dc4b7)";
  bool has_standbys = false;
  bool has_esc_speeds = false;
  double full_output = 0;  ///< If set, a ULog has outputs up to this in place of shares.

  bool has_wings() const { return mav_type == plane_type || mav_type == vtol_type; }
};

std::string log_of(Dress dress, const Script& script = {}, const Staging& staging = {});

/// `bytes` must outlive the result.
Input input_of(const std::string& bytes);
Report report_of(const std::string& bytes, const Options& options = {});
const RuleResult& rule_in(const Report& report, std::string_view id);

/// A record's time in seconds: in a scripted log, since boot.
double filter_time(std::int64_t log_us);

/// The log with only the records that `keep` chooses, by their type and `filter_time`.
std::string filtered(const std::string& bytes,
                     const std::function<bool(std::string_view type, double time)>& keep);

/// "motor 2", "gps, rc", or nothing.
std::string kinds_of(const std::vector<Cause>& causes);
inline std::string causes_in(const Report& report) { return kinds_of(report.causes); }
inline std::string warnings_in(const Report& report) { return kinds_of(report.warnings); }

inline void PrintTo(RuleState state, std::ostream* out) { *out << name_of(state); }
inline void PrintTo(Outcome outcome, std::ostream* out) { *out << name_of(outcome); }

}  // namespace mavloom::analysis
