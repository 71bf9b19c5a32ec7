#include "analysis/subjects/motors/motion.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/subjects/attitude/attitude.hpp"
#include "analysis/subjects/crash/accident.hpp"
#include "analysis/subjects/crash/departure.hpp"

namespace mavloom::analysis::subjects::motors {
namespace {

using crash::Departure;

constexpr double min_yaw_deg_s = 12;
constexpr double min_lost_lift = 0.08;  // One motor of eight gives an eighth.

std::string_view side_at(double bearing_deg) {
  constexpr std::string_view sides[] = {"rear",       "rear left",  "left",
                                        "front left", "front",      "front right",
                                        "right",      "rear right", "rear"};
  return sides[std::lround((bearing_deg + degrees_per_turn / 2) / 45)];
}

// Neighbours turn in opposite ways, so the yaw picks between the two beside the corner that
// dropped.
std::optional<int> motor_for(const Departure& departure, const std::vector<MotorPlace>& places) {
  constexpr double max_angle_deg = 40;
  std::optional<int> found;
  double nearest = max_angle_deg;
  for (std::size_t motor = 0; motor < places.size(); ++motor) {
    const double angle = std::abs(
        std::remainder(places[motor].bearing_deg - departure.bearing_deg(), degrees_per_turn));
    if (angle < nearest && places[motor].turns_clockwise == (departure.yaw > 0))
      std::tie(found, nearest) = std::pair(static_cast<int>(motor), angle);
  }
  return found;
}

std::string motion_in_words(const Departure& departure) {
  const double least = std::hypot(departure.roll, departure.pitch) / 4;
  std::vector<std::string> parts;
  if (std::abs(departure.roll) > least)
    parts.emplace_back(departure.roll > 0 ? "rolled right" : "rolled left");
  if (std::abs(departure.pitch) > least)
    parts.emplace_back(departure.pitch > 0 ? "pitched up" : "pitched down");
  if (std::abs(departure.yaw) > min_yaw_deg_s)
    parts.emplace_back(departure.yaw > 0 ? "yawed right" : "yawed left");
  if (departure.lost_lift > min_lost_lift)
    parts.push_back(fmt::format("lost {:.0f}% of its lift", percent * departure.lost_lift));
  return fmt::format("From {:.1f} s, unbidden, it {}", departure.onset, fmt::join(parts, ", "));
}

bool is_driven_hardest(const FlightSignals& flight, int motor, double onset) {
  constexpr double answer_s = 0.6;
  const std::vector<TimeSeries>& commands = flight.session.motors.commands;
  const auto mean = [&](const TimeSeries& command) {
    return std::fmax(mean_in(command.points, {onset, onset + answer_s}), 0);
  };
  return !commands.empty() && mean(commands[motor]) > 0 &&
         std::ranges::max_element(commands, {}, mean) == commands.begin() + motor;
}

// Only unequal torque keeps a multicopter spinning.
const Excursion* find_spin_in(const Assessment& assessment, Span upset) {
  const FlightSignals& flight = assessment.flight;
  for (const Excursion& each : assessment.of(rules::attitude_spin).excursions) {
    if (crash::is_no_pirouette(each, assessment.outcome()) && upset.holds(each.span.begin) &&
        each.span.begin < flight.period.touchdown.value_or(forever))
      return &each;
  }
  return nullptr;
}

}  // namespace

std::optional<MotionSign> add_motion_sign(const Assessment& assessment, CauseBuilder& builder) {
  const FlightSignals& flight = assessment.flight;
  const std::vector<MotorPlace>& places = flight.session.motors.places;
  for (const Span& upset : assessment.outcome().upsets) {
    if (flight.regimes.is_in(Regime::cruise, upset.begin) ||
        !builder.counts({upset.begin, upset.end}))
      continue;
    const std::optional<Departure> departure = crash::find_departure(flight, upset.begin);
    const Excursion* spin = find_spin_in(assessment, upset);
    // No command makes it spin so fast.
    const bool is_unbidden =
        departure && (departure->push == crash::Push::unbidden ||
                      (spin != nullptr && departure->push == crash::Push::commanded));
    if (!is_unbidden) {
      if (spin == nullptr || departure) continue;
      builder.add(upset, spin->lead_s, spin->is_confirmed,
                  argument_from_excursion(assessment, rules::attitude_spin, *spin));
      return MotionSign{};
    }
    const bool yaws = std::abs(departure->yaw) > min_yaw_deg_s;
    const std::optional<int> motor = yaws ? motor_for(*departure, places) : std::nullopt;
    const int signs = int{motor || (yaws && places.empty())} +
                      int{departure->lost_lift > min_lost_lift} + int{spin != nullptr} +
                      int{motor && is_driven_hardest(flight, *motor, departure->onset)};
    // A gust or a pilot can give some of the signs, but an aircraft recovers from those.
    const bool is_fatal =
        assessment.outcome().has_crashed() && upset.end >= *assessment.outcome().accident;
    const bool may_be_meant = any_holds(flight.session.aerobatics, departure->onset);
    if (signs < (is_fatal && !may_be_meant ? 1 : 3) || (signs == 1 && departure->lost_lift < 0))
      continue;
    builder.add({departure->onset, upset.end}, 0, signs > 1,
                {motion_in_words(*departure), "", departure->evidence});
    return MotionSign{motor, std::string(side_at(departure->bearing_deg()))};
  }
  return std::nullopt;
}

}  // namespace mavloom::analysis::subjects::motors
