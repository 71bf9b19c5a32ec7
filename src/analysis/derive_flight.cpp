#include <algorithm>
#include <array>

#include "analysis/scene.hpp"

// Traces of attitude, and of how the flight ended.

namespace mavloom::analysis {
namespace {

constexpr double max_pairing_distance = 0.25;
constexpr double same_record = 1e-6;

using Axis = std::array<double, 3>;

Axis thrust_axis(double roll, double pitch) {
  roll /= degrees_per_radian;
  pitch /= degrees_per_radian;
  return {std::sin(pitch) * std::cos(roll), -std::sin(roll), std::cos(pitch) * std::cos(roll)};
}

double angle_between(const Axis& a, const Axis& b) {
  const double cosine = a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
  return std::acos(std::clamp(cosine, -1.0, 1.0)) * degrees_per_radian;
}

// Zero but for the last reading before `time`.
void mark_height_at(Scene& scene, std::string id, double time, bool is_marked) {
  Trace* trace = scene.derive(std::move(id), "m", scene.history.signal("height"),
                              [](const Point& point) { return point.value * 0; });
  const Point* last = last_where(within(scene.logged("height"), {time - 5, time}), is_known);
  if (trace == nullptr || last == nullptr || !is_marked) return;
  trace->signal.points[last - scene.logged("height").data()].value =
      last->value - scene.episode.ground_level;
}

}  // namespace

void derive_attitude(Scene& scene) {
  const History& history = scene.history;
  if (history.signal("pitch") == nullptr) return;
  Companion pitch(scene.logged("pitch"), same_record);
  Trace* in_any_mode = scene.derive("tilt", "deg", history.signal("roll"), [&](const Point& roll) {
    return angle_between(thrust_axis(roll.value, pitch.at(roll.time)), {0, 0, 1});
  });
  if (in_any_mode == nullptr) return;
  Trace* tilt = scene.derive("attitude.tilt", "deg", &in_any_mode->signal, [&](const Point& point) {
    return any_holds(history.aerobatics, point.time) ? unknown_value : point.value;
  });
  tilt->inputs = in_any_mode->inputs = scene.inputs({"pitch"});
  const double allowed = std::fmax(history.parameter({"ANGLE_MAX"}) / 100,
                                   history.parameter({"ATC_ANGLE_MAX", "MPC_MAN_TILT_MAX"}));
  if (allowed > 45 && allowed < 90) {
    tilt->limit = allowed + 15;
    tilt->limit_source = "15 degrees past the logged limit of lean";
  }

  if (history.signal("target.roll") == nullptr) return;
  pitch = Companion(scene.logged("pitch"), same_record);
  Companion target_roll(scene.logged("target.roll"), max_pairing_distance);
  Companion target_pitch(scene.logged("target.pitch"), max_pairing_distance);
  Trace* error =
      scene.derive("attitude.error", "deg", history.signal("roll"), [&](const Point& roll) {
        if (any_holds(history.aerobatics, roll.time)) return unknown_value;
        return angle_between(thrust_axis(roll.value, pitch.at(roll.time)),
                             thrust_axis(target_roll.at(roll.time), target_pitch.at(roll.time)));
      });
  error->inputs = scene.inputs({"pitch", "target.roll", "target.pitch"});
  // A slower target leaves attitudes unpaired, which says nothing about them.
  std::erase_if(error->signal.points, [&](const Point& point) {
    return !is_known(point.value) && !any_holds(history.aerobatics, point.time);
  });
}

void derive_ending(Scene& scene) {
  const History& history = scene.history;
  const Episode& episode = scene.episode;
  const double end = episode.watched.end;

  // A descent that was still fast with no room left to brake.
  const double touchdown = episode.touchdown.value_or(forever);
  const Points before = within(scene.logged("climb"), {touchdown - 3, touchdown});
  const double from =
      before.size() < 2 ? touchdown - 0.6 : std::min(touchdown - 0.6, before.last(2)[0].time);
  Trace* impact =
      scene.derive("impact.speed", "m/s", history.signal("climb"), [&](const Point& climb) {
        return climb.time >= from && climb.time <= touchdown + 0.5 ? std::max(-climb.value, 0.0)
                                                                   : climb.value * 0;
      });
  if (impact != nullptr) impact->inputs = scene.inputs({"height"});

  const bool is_up_at_end = !episode.airborne.empty() && episode.airborne.back().end >= end - 1.5;
  const bool had_power =
      highest_of(within(scene.logged("throttle"), {end - 1.5, end})) >= 2 * idle_throttle;
  mark_height_at(scene, "disarm.height", scene.aloft().end,
                 episode.is_disarmed && is_up_at_end && had_power);
  // Lost records can hide the disarming, or the throttle before it, but not the way down.
  const Point* powered = last_where(within(scene.logged("throttle"), episode.watched),
                                    [](double throttle) { return throttle >= idle_throttle; });
  const Span unpowered{powered != nullptr ? powered->time : episode.watched.begin, end};
  if (const auto disarm = scene.traces.find("disarm.height");
      disarm != scene.traces.end() && episode.end_is_seen &&
      highest_of(within(scene.logged("height"), unpowered)) >
          episode.ground_level + max_ground_height) {
    disarm->second.cannot_clear = "it was still in the air when its throttle was last seen";
  }

  // A plane that has stopped on higher ground is not flying.
  const bool has_stopped = !history.is_rotorcraft() && history.signal("flying") == nullptr &&
                           highest_of(within(scene.logged("gps.speed"), {end - 3, end})) < 2;
  const bool ends_up = !episode.end_is_seen && is_up_at_end && !has_stopped;
  mark_height_at(scene, "end.height", end, ends_up);
  mark_height_at(scene, "reboot.height", end, ends_up && history.reboot.has_value());
}

}  // namespace mavloom::analysis
