#include "analysis/subjects/height/witnesses.hpp"

#include <algorithm>

#include "analysis/subjects/barometer/barometer.hpp"
#include "analysis/subjects/estimator/estimator.hpp"
#include "analysis/subjects/gps/gps.hpp"

namespace mavloom::analysis::subjects::height {
namespace {

constexpr double smoothing_s = 2.1;  // This holds a sample even of a stream at 0.5 Hz.

constexpr double barometer_window_s = 40;

// What each witness says at one time, or how that changed. Each is unknown where the log lacks it.
struct Heights {
  double estimate = 0;
  double barometer = 0;
  double gps = 0;
  double estimated_climb = 0;  // The estimator's rate of climb, summed.
  double gps_climb = 0;        // The same of the GPS's, which does not wander as its height does.
  double speed = 0;

  // A change has the higher of the two speeds.
  Heights since(const Heights& then) const {
    return {estimate - then.estimate,
            barometer - then.barometer,
            gps - then.gps,
            estimated_climb - then.estimated_climb,
            gps_climb - then.gps_climb,
            std::fmax(std::fmax(speed, then.speed), 0)};
  }

  // By how much a sound barometer's change may differ, through temperature and the air flowing
  // past.
  double allowance() const {
    constexpr double scale_error = 0.1;
    constexpr double share_of_dynamic_pressure = 0.4;
    return scale_error * std::fmax(std::fmin(std::abs(barometer), std::abs(estimate)), 0) +
           share_of_dynamic_pressure * speed * speed / (2 * gravity_m_s2);
  }
};

// How far `suspect` lies beyond both others, on one side. An unknown `second` is left out.
double beyond_both(double suspect, double first, double second) {
  if (!is_known(suspect - first)) return unknown_value;
  return std::max({suspect - std::fmax(first, second), std::fmin(first, second) - suspect, 0.0});
}

// A receiver that does not measure something gives a constant.
Points if_measured(const Points& points) { return range_of(points) > 0 ? points : Points(); }

class GpsQuality {
 public:
  explicit GpsQuality(const FlightSignals& flight)
      : fix_(flight.logged(signals::gps_fix), smoothing_s),
        satellites_(flight.logged(signals::gps_satellites), smoothing_s),
        hdop_(flight.logged(signals::gps_hdop), smoothing_s),
        accuracy_(flight.logged(signals::gps_accuracy), smoothing_s) {}

  // Whether it has been good for as long as a mean reaches back.
  bool is_good_until(double time) {
    constexpr double min_satellites = 6;
    constexpr double max_accuracy_m = 3;
    const bool is_good =
        fix_.at(time) >= rules::fix_type_3d && !(satellites_.at(time) < min_satellites) &&
        !(hdop_.at(time) > *rules::gps_hdop.threshold) && !(accuracy_.at(time) > max_accuracy_m);
    if (!is_good) last_poor_ = time;
    return time > last_poor_ + smoothing_s + 1;
  }

 private:
  NearestSample fix_;
  NearestSample satellites_;
  NearestSample hdop_;
  NearestSample accuracy_;
  double last_poor_ = -forever;
};

Points estimated_climbs(const FlightSignals& flight) {
  const TimeSeries* climb = flight.session.find(signals::climb);
  const TimeSeries* height = flight.session.find(signals::height);
  // A rate that was computed from the height is no second witness.
  if (climb == nullptr || (height != nullptr && climb->source == height->source)) return {};
  return flight.logged(signals::climb);
}

double change_since_takeoff(const FlightSignals& flight, SignalKey key, double time) {
  constexpr double half_window_s = 0.5;
  const double takeoff = flight.period.aloft().begin;
  const Points points = flight.logged(key);
  return mean_in(points, {time - 2 * half_window_s, time + half_window_s}) -
         mean_in(points, {takeoff - smoothing_s, takeoff + half_window_s});
}

std::vector<Heights> heights_at(const FlightSignals& flight, std::span<const double> times) {
  MovingMean estimate(flight.logged(signals::height));
  MovingMean barometer(flight.logged(signals::barometer_height));
  MovingMean gps(if_measured(flight.logged(signals::gps_height)));
  MovingMean estimated_climb(estimated_climbs(flight));
  MovingMean gps_climb(if_measured(flight.logged(signals::gps_climb)));
  NearestSample speed(flight.logged(signals::ground_speed), smoothing_s);
  GpsQuality quality(flight);
  std::vector<Heights> all;
  all.reserve(times.size());
  double estimated_sum = 0;
  double gps_sum = 0;
  for (std::size_t i = 0; i < times.size(); ++i) {
    const Span recent{times[i] - smoothing_s, times[i]};
    const double interval = i == 0 ? 0 : std::min(times[i] - times[i - 1], smoothing_s);
    const auto summed = [&](double rate, double& sum) {
      return is_known(rate) ? sum += rate * interval : unknown_value;
    };
    const double unless_poor = quality.is_good_until(times[i]) ? 0 : unknown_value;
    all.push_back({estimate.over(recent), barometer.over(recent), gps.over(recent) + unless_poor,
                   summed(estimated_climb.over(recent), estimated_sum),
                   summed(gps_climb.over(recent), gps_sum) + unless_poor, speed.at(times[i])});
  }
  return all;
}

// Such a height rightly follows the terrain.
bool is_height_from_rangefinder(const SessionData& session) {
  return session.parameter({"EK3_SRC1_POSZ", "EKF2_HGT_REF", "EKF2_HGT_MODE"}) == 2 ||
         session.parameter({"EK2_ALT_SOURCE", "EK3_ALT_SOURCE"}) == 1;
}

double barometer_error_in(const Heights& change) {
  // The estimator's rate is itself drawn some way towards the barometer's.
  constexpr double least_share_in_estimate = 0.4;
  // A GPS's height alone wanders by tens of metres.
  if (!is_known(std::fmax(change.gps_climb, change.estimated_climb))) return unknown_value;
  return std::min(
      beyond_both(change.barometer, change.gps, change.gps_climb),
      beyond_both(change.barometer, change.gps, change.estimated_climb) / least_share_in_estimate);
}

}  // namespace

void add_disagreements(FlightSignals& flight) {
  constexpr double interval_s = 0.55;
  constexpr double estimate_window_s = 30;
  constexpr double climb_window_s = 10;
  const TimeSeries* barometer = flight.session.find(signals::barometer_height);
  if (barometer == nullptr || flight.session.stays_on_surface()) return;
  const TimeSeries basis{thinned(within(barometer->points, flight.window), interval_s),
                         barometer->source};
  const std::span<const double> times = basis.points.times();
  const std::vector<Heights> heights = heights_at(flight, times);
  const double takeoff = flight.period.aloft().begin;
  const auto add = [&](SignalKey key, SignalKey needed, double window_s, double divisor,
                       auto error_in) {
    const TimeSeries* suspect = flight.session.find(needed);
    // A log without an estimate has the barometer in its place.
    if (suspect == nullptr ||
        (suspect->source->origin.message == barometer->source->origin.message &&
         suspect->source->origin.fields == barometer->source->origin.fields))
      return;
    std::size_t start = 0;
    flight
        .derive(key, &basis,
                [&](const Reading& each) {
                  while (start < each.index &&
                         times[start + 1] <= std::max(each.time - window_s, takeoff))
                    ++start;
                  const Heights change = heights[each.index].since(heights[start]);
                  return std::max(error_in(change) - change.allowance(), 0.0) / divisor;
                })
        ->inputs = flight.inputs({needed, signals::gps_height});
  };
  add(signals::barometer_error, signals::gps_height, barometer_window_s, 1, barometer_error_in);
  if (!is_height_from_rangefinder(flight.session))
    add(signals::height_drift, signals::height, estimate_window_s, 1, [](const Heights& change) {
      return beyond_both(change.estimate, change.barometer, change.gps);
    });
  add(signals::climb_error, signals::climb, climb_window_s, climb_window_s,
      [](const Heights& change) {
        return beyond_both(change.estimated_climb, change.barometer, change.gps);
      });
}

double estimate_apart_from_gps(const FlightSignals& flight, double time) {
  const double start = std::max(time - barometer_window_s, flight.period.aloft().begin);
  const auto change_of = [&](SignalKey key) {
    return mean_in(flight.logged(key), {time - smoothing_s, time}) -
           mean_in(flight.logged(key), {start - smoothing_s, start});
  };
  return std::abs(change_of(signals::height) - change_of(signals::gps_height));
}

double above_ground(const FlightSignals& flight, double time) {
  constexpr double max_age_s = 5;
  const Span recent{time - max_age_s, time};
  const auto is_triggered = [&](const Rule& rule) {
    return highest_of(within(flight.points(*rule.signal), recent)) > *rule.threshold;
  };
  if (is_triggered(rules::barometer_error))
    return change_since_takeoff(flight, signals::gps_height, time);
  if (is_triggered(rules::estimator_drift)) return above_ground_by_barometer(flight, time);
  const auto last = last_where(within(flight.logged(signals::height), recent), is_known);
  return last ? last->value - flight.period.ground_level_m : unknown_value;
}

double above_ground_by_barometer(const FlightSignals& flight, double time) {
  return change_since_takeoff(flight, signals::barometer_height, time);
}

double most_above_ground(const FlightSignals& flight, double time) {
  return std::fmax(above_ground(flight, time), above_ground_by_barometer(flight, time));
}

void note_forced_landing(const Assessment& assessment, const Rule& rule, FlightOutcome& outcome) {
  constexpr double max_delay_s = 5;
  const ArmedPeriod& period = assessment.flight.period;
  const std::vector<Excursion>& excursions = assessment.of(rule).excursions;
  if (excursions.empty() || excursions.back().span.end + max_delay_s < period.end_of_flight())
    return;
  if (!(above_ground(assessment.flight, period.aloft().end) < max_ground_height_m)) return;
  outcome.forced_landing = period.end_of_flight();
  outcome.ends_in_crash = outcome.ends_in_crash || !period.end_is_seen;
}

}  // namespace mavloom::analysis::subjects::height
