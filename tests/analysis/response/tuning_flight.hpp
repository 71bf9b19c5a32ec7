#pragma once

#include <functional>
#include <optional>
#include <string>

// A flight whose roll rate loop is a known one, inside an attitude loop, with gusts and noise.

namespace mavloom::analysis::tuning_flight {

/// A second-order loop with a delay.
struct KnownLoop {
  double natural_hz = 5;
  double damping = 0.5;
  double delay_s = 0.012;

  /// In closed form, for a damping below 1.
  double step_at(double time) const;
  double peak() const;
  double rise_s() const;
};

/// The state of one millisecond, which a script may change.
struct Tick {
  double time = 0;
  KnownLoop loop{};
  double gain = 0.125;  ///< It is logged as the loop's P, and does not change `loop`.
  /// If set, it is logged as FLTT, and PID records hold the target after that filter.
  std::optional<double> target_cutoff_hz{};
  double stick_deg = 20;
  double stick_lag_s = 0.1;  ///< The longer, the gentler the target.
  double gust_deg_s = 2;
  double noise_deg_s = 1;

  bool is_armed = false;
  bool is_flying = false;
  double height_m = 0;
  int mode = 2;
  bool is_cruising = false;  ///< For a VTOL.
  bool has_rate_control = true;
  double roll_offset_deg = 0;  ///< It is added to the logged attitude only.

  int log_interval_ms = 10;
  bool is_logged = true;        ///< The rates are.
  bool is_state_logged = true;  ///< Everything else is.
  double logged_offset = 0;     ///< It is added to the logged rate only.

  bool is_in(double begin, double end) const { return begin <= time && time < end; }
};

enum class LogKind { copter, copter_pid_only, copter_tlog, plane, rover, px4, px4_vtol, px4_tlog };

struct Plan {
  LogKind kind = LogKind::copter;
  /// The log begins 10 s after boot. The vehicle is in the air from 12 s until 2 s before this.
  double end_s = 34;
  unsigned seed = 1;
  std::function<void(Tick&)> script{};
};

std::string log_of(const Plan& plan);

}  // namespace mavloom::analysis::tuning_flight
