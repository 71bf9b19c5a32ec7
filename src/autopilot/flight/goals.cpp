#include "autopilot/flight/goals.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "autopilot/flight/circling.hpp"
#include "mavloom/autopilot/manoeuvre.hpp"

namespace mavloom::autopilot {
namespace {

using namespace std::chrono_literals;

// How near counts as there. A rover stops within its WP_RADIUS, and a plane's height wanders in a
// turn.
constexpr double hover_radius_m = 2;
constexpr double rover_radius_m = 5;
constexpr double hover_height_error_m = 1;
constexpr double wing_height_error_m = 3;
constexpr double level_climb_on_wings_m_s = 1;
constexpr double ground_speed_error_m_s = 0.4;
constexpr double airspeed_error_m_s = 1.5;
constexpr double near_home_m = 10;

// ArduPlane disarms 20 s after a landing, by default.
constexpr Duration time_to_disarm_itself = 30s;
// A copter pauses over home for 5 s by default, before it comes down.
constexpr Duration longest_pause_over_home = 20s;
// No landing is this fast, even in the seconds before its flare.
constexpr double falling_m_s = 6;
constexpr Duration time_from_fall_to_rest = 5s;

Assessment without_position() { return under_way("does not say where it is"); }

bool is_level_at(const Situation& now, double height_m) {
  const VehicleStatus& status = now.status;
  if (!status.height_m || !status.climb_m_s) return false;
  const double error = std::abs(*status.height_m - height_m);
  if (now.is_on_wings()) {
    return error <= wing_height_error_m && std::abs(*status.climb_m_s) < level_climb_on_wings_m_s;
  }
  return error <= std::clamp(std::abs(height_m) / 4, 0.3, hover_height_error_m) && now.is_at_rest();
}

std::string height_words(const Situation& now) {
  return fmt::format("{:.1f} m above home", now.status.height_m.value_or(0));
}

std::string place_words(const Situation& now) {
  const auto distance = now.status.distance_from_home_m();
  if (!distance) return {};
  return *distance <= near_home_m ? " at home" : fmt::format(" {:.0f} m from home", *distance);
}

}  // namespace

Goal is_airborne() {
  return [first = std::optional<double>()](const Situation& now) mutable {
    if (!now.status.height_m) return without_position();
    first = first.value_or(*now.status.height_m);
    if (now.status.in_air == true && *now.status.height_m > *first + hover_height_error_m) {
      return met("is climbing, " + height_words(now));
    }
    return under_way("has not left the ground, and may yet take off", {}, now.is_moving());
  };
}

// ArduPlane enables a fence that is set to do so only at the end of its own takeoff.
Goal has_finished_takeoff_run(double height_m) {
  const double least = std::min(height_m, least_height_on_wings_m) - wing_height_error_m;
  return [least](const Situation& now) {
    if (!now.is_taking_off && now.status.height_m >= least) return met("has taken off");
    return under_way("is still taking off, " + height_words(now), {},
                     now.status.climb_m_s > level_climb_on_wings_m_s / 2);
  };
}

Goal is_at_height(double height_m) {
  return [height_m, steady = Persistence()](const Situation& now) mutable {
    if (!now.status.height_m) return without_position();
    const bool is_there = is_level_at(now, height_m) && now.status.in_air != false;
    const std::string words = "is " + height_words(now);
    if (steady.has_lasted(is_there, now.time, 1s)) return met(words);
    return under_way(words, std::abs(*now.status.height_m - height_m));
  };
}

Goal is_at_place(Coordinates place, std::optional<double> height_m) {
  return [=, steady = Persistence(), circle = CirclingDetector()](const Situation& now) mutable {
    const std::optional<Coordinates> here = now.status.coordinates();
    if (!here) return without_position();
    const double distance = distance_between(*here, place);
    const std::string height = now.is_rover() ? "" : ", " + height_words(now);
    const bool is_level = !height_m || is_level_at(now, *height_m);
    if (now.is_on_wings() && circle.take(place, *here) && is_level) {
      return met(fmt::format("circles the target at a radius of {:.0f} m{}", distance, height));
    }
    const bool is_there = distance <= (now.is_rover() ? rover_radius_m : hover_radius_m);
    const std::string words = fmt::format("is {:.1f} m from the target{}", distance, height);
    if (steady.has_lasted(is_there && is_level && now.is_at_rest(), now.time, 1s))
      return met(words);
    const double to_climb = height_m ? std::abs(*height_m - *now.status.height_m) : 0;
    return under_way(words, distance + to_climb);
  };
}

Goal is_at_speed(double speed_m_s) {
  return [=, steady = Persistence(), resting = Persistence(), has_moved = false,
          first_error = std::optional<double>()](const Situation& now) mutable -> Assessment {
    const auto speed = now.is_on_wings() ? now.status.airspeed_m_s : now.status.ground_speed_m_s;
    if (!speed) return under_way("does not say how fast it is");
    const std::string words =
        fmt::format("goes at {:.1f} m/s{}", *speed, now.is_on_wings() ? " through the air" : "");
    const double error = std::abs(*speed - speed_m_s);
    const double least_tolerance =
        now.is_on_wings() ? airspeed_error_m_s : std::min(ground_speed_error_m_s, speed_m_s / 4);
    first_error = first_error.value_or(error);
    // A small change is not made by staying at the old speed.
    const double tolerance =
        std::clamp(*first_error / 2, std::min(ground_speed_error_m_s, least_tolerance),
                   std::max(speed_m_s / 20, least_tolerance));
    if (steady.has_lasted(error <= tolerance, now.time, 1500ms)) return met(words);
    has_moved |= *speed > 1;
    if (!resting.has_lasted(now.is_at_rest(), now.time, 2s)) return under_way(words, error);
    if (has_moved) return {Assessment::State::doubtful, "stopped before it showed that speed"};
    return met(fmt::format(
        "has accepted {:g} m/s for its next move; it is not moving, so that speed was not seen",
        speed_m_s));
  };
}

Goal is_holding() {
  return [steady = Persistence()](const Situation& now) mutable {
    const VehicleStatus& status = now.status;
    if (!status.climb_m_s) return without_position();
    const bool is_steady = now.is_on_wings()
                               ? std::abs(*status.climb_m_s) < level_climb_on_wings_m_s
                               : now.is_at_rest();
    if (!steady.has_lasted(is_steady, now.time, now.is_on_wings() ? 3s : 1s)) {
      return under_way("has not come to rest", status.ground_speed_m_s);
    }
    if (now.is_rover() || status.in_air == false) return met("stands still" + place_words(now));
    return met((now.is_on_wings() ? "circles " : "hovers ") + height_words(now));
  };
}

Goal has_landed() {
  return
      [down = Persistence(), last_fall = std::optional<Instant>()](const Situation& now) mutable {
        const VehicleStatus& status = now.status;
        if (!status.climb_m_s) return without_position();
        if (*status.climb_m_s < -falling_m_s) last_fall = now.time;
        const bool has_fallen = last_fall && now.time - *last_fall < time_from_fall_to_rest;
        // ArduCopter calls itself landed as soon as it is disarmed, even in the air.
        const bool is_down = (status.in_air == false || !status.armed) && now.is_at_rest();
        if (has_fallen && (is_down || !status.armed))
          return missed("fell, and has probably crashed");
        if (down.has_lasted(is_down, now.time, status.armed ? time_to_disarm_itself : 1s)) {
          return met("has landed" + place_words(now) +
                     (status.armed ? ", and is still armed" : ", and is disarmed"));
        }
        const double height = std::abs(*status.height_m);
        if (is_down || height > hover_height_error_m)
          return under_way("is " + height_words(now), height, is_down || now.is_moving());
        return under_way("is at the height of home, and does not call itself landed", height);
      };
}

Goal is_back_home() {
  return [landing = has_landed(), waiting = Persistence(),
          circle = CirclingDetector()](const Situation& now) mutable {
    const VehicleStatus& status = now.status;
    const std::optional<double> distance = status.distance_from_home_m();
    if (!now.is_rover()) {
      Assessment landed = landing(now);
      if (landed.state != Assessment::State::under_way || !distance || status.in_air == false)
        return landed;
    }
    if (!distance) return without_position();
    // A plane that is set to land by itself first circles down over home.
    if (now.is_plane() || (now.is_on_wings() && status.mode == "RTL")) {
      const bool circles = circle.take(status.home->coordinates, *status.coordinates());
      const bool is_level = std::abs(*status.climb_m_s) < level_climb_on_wings_m_s;
      if (waiting.has_lasted(circles && is_level, now.time, 10s)) {
        return met("circles over home, " + height_words(now));
      }
      const bool is_landing = status.mode == "AUTO" || !is_level;
      return under_way(fmt::format("is {:.0f} m from home, and may be at a rally point", *distance),
                       distance, is_landing);
    }
    const bool waits = now.is_at_rest() && *distance <= near_home_m;
    if (waiting.has_lasted(waits, now.time, now.is_rover() ? 1s : longest_pause_over_home)) {
      return met(now.is_rover()
                     ? "stands still at home"
                     : "hovers over home, " + height_words(now) + ", and does not come down");
    }
    return under_way("is" + place_words(now), distance, waits || now.is_moving());
  };
}

Goal makes_for(Goal goal) {
  return [goal = std::move(goal), most = 0.0](const Situation& now) mutable {
    Assessment whole = goal(now);
    if (whole.state != Assessment::State::under_way || !whole.remaining) return whole;
    most = std::max(most, *whole.remaining);
    const double sure_progress = now.is_on_wings() ? wing_height_error_m : hover_height_error_m;
    if (*whole.remaining <= most - sure_progress) return met("is on its way, and " + whole.words);
    return whole;
  };
}

}  // namespace mavloom::autopilot
