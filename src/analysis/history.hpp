#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/recipes.hpp"

namespace mavloom::analysis {

/// What an autopilot's text or error is about.
enum class Topic : std::uint8_t {
  none,
  rc,
  link,
  battery,
  gps_loss,
  gps_glitch,
  estimator,
  compass,
  vibration,
  thrust,
  crash,
  other_failsafe,
};

/// In percent of the frames sent.
inline constexpr double weak_link_loss = 50;

/// A fault that the autopilot itself reported.
struct Alert {
  Topic topic = Topic::none;
  std::string text;
  Evidence evidence;

  double time() const { return evidence.time; }
};

/// The commands of a multicopter's motors, in microseconds. All have the same records.
struct Motors {
  std::vector<Signal> commands;  ///< Motor 1 first.
  double floor = 1150;
  double ceiling = 1950;
  bool has_known_limits = false;
  double expo = 0.65;  ///< The share of thrust that goes with the square of the command.

  Signal::Origin origin() const;
  /// What a command asks for, from 0 to 1.
  double thrust(double command) const;
  double mean_thrust(std::size_t index) const;
};

/// Everything known of one session, in terms that no longer depend on the log's format.
struct History {
  Session session;
  std::vector<const Content*> contents;  ///< By the index of their file.
  Signals signals;
  Motors motors;
  std::vector<Alert> alerts;     ///< In time order.
  std::vector<Point> armings;    ///< DataFlash's events: 1 armed, 0 disarmed.
  std::vector<Point> liftoffs;   ///< The same: 1 off the ground, 0 landed.
  std::vector<Span> aerobatics;  ///< Flown in modes without a bound on attitude.

  /// The first record of the next boot, if one follows within a minute.
  std::optional<Evidence> reboot;
  /// For how long the ground station went on recording after the vehicle's last record.
  double recorded_after = 0;
  bool has_other_senders = false;  ///< Such as the ground station, or a radio.
  /// Of a joined log: when its records end.
  std::optional<double> joined_end;

  /// Empty if the log lacks it.
  Points points(std::string_view id) const;
  const Signal* signal(std::string_view id) const;
  /// The first of these that the log has, or NaN.
  double parameter(std::initializer_list<std::string_view> names) const;
  const Content& content() const { return *contents[session.file]; }
  bool is_rotorcraft() const;
  bool stays_on_surface() const;
};

History read_history(const Stretch& stretch, std::vector<const Content*> contents);

// The parts of `read_history`, in its order.
void read_notices(const Stretch& stretch, History& history);
void identify_vehicle(const Stretch& stretch, History& history);
void read_modes(const Stretch& stretch, History& history);
void read_mission(const Stretch& stretch, History& history);
void read_motors(const Stretch& stretch, History& history);

}  // namespace mavloom::analysis
