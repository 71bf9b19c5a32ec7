#include "analysis/subjects/gps/gps.hpp"

#include <algorithm>
#include <complex>
#include <deque>

#include "analysis/engine/cause_builder.hpp"
#include "analysis/engine/staleness.hpp"
#include "analysis/flight/signals.hpp"
#include "analysis/subjects/attitude/attitude.hpp"
#include "analysis/subjects/estimator/estimator.hpp"

namespace mavloom::analysis::subjects::gps {
namespace {

// Measures how far the position has moved, over the last seconds, beyond what its own velocity
// accounts for. From fix to fix it sums the movement that the velocity does not explain, and the
// error that this sum may have. A jump is the change of the first sum over a window, less that of
// the second and an allowance for timing.
class JumpMeter {
 public:
  explicit JumpMeter(const FlightSignals& flight)
      : longitude_(flight.logged(signals::gps_longitude), time_rounding_s),
        fix_(flight.logged(signals::gps_fix), time_rounding_s),
        speed_(flight.logged(signals::ground_speed), time_rounding_s),
        course_(flight.logged(signals::gps_course), time_rounding_s),
        own_time_(flight.logged(signals::gps_time), time_rounding_s) {}

  double operator()(const Reading& latitude) {
    const double time = latitude.time;
    Fix fix{time, own_time_.at(time), latitude.value, longitude_.at(time), speed_.at(time)};
    if (!(fix_.at(time) >= rules::fix_type_3d) ||
        !is_known(fix.latitude + fix.longitude + fix.speed)) {
      fixes_.clear();
      return unknown_value;
    }
    const double course = course_.at(time) / degrees_per_radian;
    fix.has_course = is_known(course);
    if (fix.has_course) fix.velocity = fix.speed * NorthEast(std::cos(course), std::sin(course));
    if (!fixes_.empty() && time - fixes_.back().time > max_interval_s) fixes_.clear();
    if (!fixes_.empty()) follow(fixes_.back(), fix);
    fixes_.push_back(fix);
    while (fixes_.size() > 2 && fixes_[1].time <= time - window_s) fixes_.pop_front();
    const Fix& first = fixes_.front();
    const double allowance = fix.error_m - first.error_m +
                             timing_error_s * std::max(fix.speed, first.speed) +
                             velocity_lag_s * std::abs(fix.velocity - first.velocity);
    return std::max(std::abs(fix.unexplained_m - first.unexplained_m) - allowance, 0.0);
  }

 private:
  using NorthEast = std::complex<double>;

  static constexpr double window_s = 4;
  static constexpr double max_interval_s = 4.5;
  static constexpr double timing_error_s = 0.25;
  static constexpr double velocity_lag_s = 0.3;  // A receiver smooths its velocity.
  static constexpr double max_own_time_error_s = 2;
  static constexpr double metres_per_degree = 111'195;
  // A path that bends with a jerk of 4 m/s^3 strays by a twelfth of that, times the interval cubed.
  static constexpr double cubic_seconds_per_metre = 3;

  struct Fix {
    double time, own_time, latitude, longitude, speed;
    bool has_course = false;
    NorthEast velocity;
    NorthEast unexplained_m;  // This and the next are sums from the first fix on.
    double error_m = 0;
  };

  static void follow(const Fix& last, Fix& fix) {
    double interval = fix.time - last.time;
    if (std::abs(fix.own_time - last.own_time - interval) < max_own_time_error_s)
      interval = fix.own_time - last.own_time;
    const double east = std::remainder(fix.longitude - last.longitude, degrees_per_turn) *
                        std::cos(fix.latitude / degrees_per_radian);
    const NorthEast moved = NorthEast(fix.latitude - last.latitude, east) * metres_per_degree;
    fix.unexplained_m =
        last.unexplained_m + moved - (fix.velocity + last.velocity) * (interval / 2);
    fix.error_m = last.error_m + std::abs(interval * interval * interval) / cubic_seconds_per_metre;
    if (!fix.has_course || !last.has_course)
      fix.error_m += std::max(fix.speed, last.speed) * interval;
  }

  NearestSample longitude_;
  NearestSample fix_;
  NearestSample speed_;
  NearestSample course_;
  NearestSample own_time_;
  std::deque<Fix> fixes_;
};

// The sum of a fix's coordinates changes whenever one of them does.
FlightSignal* add_age(FlightSignals& flight) {
  constexpr double noticeable_tilt_deg = 3;
  NearestSample longitude(flight.logged(signals::gps_longitude), time_rounding_s);
  NearestSample fix(flight.logged(signals::gps_fix), time_rounding_s);
  const TimeSeries* latitudes = flight.session.find(signals::gps_latitude);
  if (latitudes == nullptr) return nullptr;
  const TimeSeries* positions =
      flight.keep({transformed(within(latitudes->points, flight.window),
                               [&](const Reading& latitude) {
                                 const double time = latitude.time;
                                 if (!(fix.at(time) >= rules::fix_type_3d)) return unknown_value;
                                 return latitude.value + longitude.at(time) / 3;
                               }),
                   latitudes->source});
  return add_staleness(flight, signals::gps_age, positions,
                       {flight.points(signals::tilt), noticeable_tilt_deg});
}

void add_signals(FlightSignals& flight) {
  const bool dives = flight.session.report.vehicle == autopilot::VehicleKind::submarine;
  flight.add_logged(signals::gps_height);
  flight.add_logged(signals::ground_speed);
  flight.add_worst_standby(signals::gps_standby, signals::gps_fix,
                           [](const Points& fixes) { return -lowest_of(fixes); });
  FlightSignal* jump = flight.derive(signals::gps_jump, flight.session.find(signals::gps_latitude),
                                     JumpMeter(flight));
  if (jump != nullptr)
    jump->inputs = flight.inputs({signals::gps_longitude, signals::ground_speed});
  const bool never_had_fix = highest_of(flight.logged(signals::gps_fix)) < rules::fix_type_3d;
  for (FlightSignal* signal :
       {jump, add_age(flight), flight.add_logged(signals::gps_fix),
        flight.add_logged(signals::gps_hdop), flight.add_logged(signals::gps_satellites),
        flight.add_logged(signals::gps_accuracy)}) {
    if (signal != nullptr && never_had_fix) signal->inapplicable = "it had no GPS fix at any time";
    if (signal != nullptr && dives) signal->inapplicable = "a submarine's GPS is under water";
  }
}

constexpr CauseDefinition definition{
    .kind = CauseKind::gps, .tie_rank = 80, .disturbs_estimator = true, .can_overturn = false};

void find_causes(const Assessment& assessment, std::vector<Candidate>& candidates) {
  constexpr double noticed_ratio = 0.5;
  constexpr double rejected_ratio = 1;
  constexpr double large_jump_factor = 2;  // This is a multiple of the rule's threshold.
  const FlightSignals& flight = assessment.flight;
  if (!assessment.applies(rules::gps_loss)) return;
  const auto ratio_during = [&](const Excursion& each) {
    return highest_around(flight, signals::position_ratio, each.span);
  };
  CauseBuilder builder(assessment, definition, "The GPS position was wrong");
  const bool was_lost = builder.add_rule(rules::gps_loss, began_in_flight);
  if (add_stale_sign(assessment, rules::gps_stale, builder))
    builder.candidate.cause.summary = "The GPS stopped giving new positions";
  if (was_lost) builder.candidate.cause.summary = "The GPS lost its fix";
  // Near buildings a position wanders by some metres, which an estimator may not even notice.
  builder.add_rule(rules::gps_glitch, [&](const Excursion& each) {
    return each.peak > large_jump_factor * assessment.of(rules::gps_glitch).threshold() ||
           ratio_during(each) > noticed_ratio;
  });
  const auto troubles_estimator = [&](const Excursion& each) {
    return each.follows_good && ratio_during(each) > rejected_ratio;
  };
  builder.add_rule(rules::gps_satellites, troubles_estimator);
  builder.add_rule(rules::gps_hdop, troubles_estimator);
  builder.add_rule(rules::gps_accuracy, troubles_estimator);
  if (!flight.logged(signals::gps_fix).empty()) builder.add_reports(AlertTopic::gps_loss);
  if (!builder.has_signs()) builder.candidate.cause.summary = "The GPS was poor for a time";
  builder.add_mild_rule(rules::gps_satellites, began_in_flight);
  builder.add_mild_rule(rules::gps_glitch);
  builder.candidate.is_indirect = !builder.has_signs();
  builder.add_remarks(AlertTopic::gps_glitch);
  if (builder.candidate.is_indirect) {
    builder.candidate.cause.confidence = Confidence::possible;
    builder.add_objection("Its fix and its positions do not show it");
  }
  builder.finish(candidates);
}

constexpr const SignalDefinition* signal_list[] = {
    &signals::gps_fix,      &signals::gps_hdop,    &signals::gps_satellites,
    &signals::gps_accuracy, &signals::gps_jump,    &signals::gps_height,
    &signals::gps_age,      &signals::gps_standby, &signals::ground_speed};
constexpr const Rule* rule_list[] = {
    &rules::gps_loss,     &rules::gps_glitch, &rules::gps_hdop,   &rules::gps_satellites,
    &rules::gps_accuracy, &rules::gps_stale,  &rules::gps_standby};

}  // namespace

constinit const Subject subject{
    .name = "the GPS",
    .warns_of = CauseKind::gps,
    .signal_list = signal_list,
    .rule_list = rule_list,
    .add_signals = add_signals,
    .find_causes = find_causes,
};

}  // namespace mavloom::analysis::subjects::gps
