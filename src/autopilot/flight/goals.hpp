#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "autopilot/flight/situation.hpp"

// A goal says from a vehicle's state whether a manoeuvre is done. It remembers what it has seen, so
// it is called with each situation in turn.
namespace mavloom::autopilot {

struct Assessment {
  enum class State : std::uint8_t {
    under_way,
    met,
    missed,
    doubtful,  ///< It is over, and the state shows neither that it was met nor that it was not.
  };

  State state = State::under_way;
  /// What the vehicle is doing, to follow "it": "is 12 m from the target".
  std::string words;
  /// How far there is still to go. A wait goes on for as long as this falls.
  std::optional<double> remaining;
  /// Whether to go on waiting though `remaining` does not fall.
  bool is_busy = false;
};

using Goal = std::function<Assessment(const Situation&)>;

inline Assessment met(std::string words) { return {Assessment::State::met, std::move(words)}; }
inline Assessment missed(std::string words) {
  return {Assessment::State::missed, std::move(words)};
}
inline Assessment under_way(std::string words, std::optional<double> remaining = {},
                            bool is_busy = false) {
  return {Assessment::State::under_way, std::move(words), remaining, is_busy};
}

/// Says whether a condition has lasted.
class Persistence {
 public:
  bool has_lasted(bool holds, Instant now, Duration duration) {
    since_ = holds ? std::optional(since_.value_or(now)) : std::nullopt;
    return since_ && now - *since_ >= duration;
  }

 private:
  std::optional<Instant> since_;
};

Goal is_airborne();
Goal has_finished_takeoff_run(double height_m);
Goal is_at_height(double height_m);
Goal is_at_place(Coordinates place, std::optional<double> height_m);
Goal is_at_speed(double speed_m_s);
Goal is_holding();
Goal has_landed();
Goal is_back_home();

/// Is met as soon as the vehicle has come measurably closer to `goal`, or has met it.
Goal makes_for(Goal goal);

Goal has_begun_mission();
Goal has_finished_mission();

}  // namespace mavloom::autopilot
