#include <algorithm>
#include <complex>
#include <deque>

#include "analysis/scene.hpp"

namespace mavloom::analysis {
namespace {

constexpr double metres_per_degree = 111'195;

void derive_vibration(Scene& scene) {
  scene.copy("vibration");
  double last = unknown_value;
  double total = 0;
  scene.derive("clipping", "", scene.history.signal("clip_count"), [&](const Point& count) {
    if (!is_known(count.value)) return unknown_value;
    // Counters are reset now and then, so only rises are added.
    if (count.value > last && count.time >= scene.episode.watched.begin)
      total += count.value - last;
    last = count.value;
    return total;
  });
}

void derive_estimator(Scene& scene) {
  const Signal* basis = nullptr;
  for (const std::string_view id :
       {"estimator.height", "estimator.position", "estimator.velocity", "estimator.compass"}) {
    if (scene.copy(id) != nullptr) basis = scene.history.signal(id);
  }
  const auto derive = [&](std::string id, std::initializer_list<std::string_view> ratios,
                          std::size_t rank) {
    std::vector<Companion> companions;
    for (const std::string_view ratio : ratios) companions.emplace_back(scene.logged(ratio), 1e-3);
    std::vector<double> values;
    Trace* trace = scene.derive(std::move(id), "", basis, [&](const Point& point) {
      values.clear();
      for (Companion& companion : companions) {
        if (const double value = companion.at(point.time); is_known(value)) values.push_back(value);
      }
      std::ranges::sort(values, std::greater());
      return rank < values.size() ? values[rank] : unknown_value;
    });
    if (trace != nullptr) trace->inputs = scene.inputs(ratios);
    return trace;
  };
  derive("estimator.worst",
         {"estimator.velocity", "estimator.position", "estimator.height", "estimator.compass"}, 0);
  Trace* second = derive("estimator.second",
                         {"estimator.velocity", "estimator.position", "estimator.compass"}, 1);
  if (const double limit = scene.history.parameter({"FS_EKF_THRESH"});
      second != nullptr && limit > 0) {
    second->limit = limit;
    second->limit_source = "logged FS_EKF_THRESH";
  }
}

void derive_compass(Scene& scene) {
  const History& history = scene.history;
  const double start = scene.episode.watched.begin;
  double at_rest = median_of(within(history.points("compass.field"), {start - 5, start}));
  if (!is_known(at_rest))
    at_rest = median_of(within(scene.logged("compass.field"), {start, start + 2}));
  Trace* change =
      scene.derive("compass.change", "%", history.signal("compass.field"),
                   [&](const Point& field) { return 100 * std::abs(field.value / at_rest - 1); });
  for (Trace* trace : {change, scene.copy("compass.field"), scene.copy("compass.unhealthy")}) {
    if (trace != nullptr && history.parameter({"COMPASS_USE", "SYS_HAS_MAG"}) == 0) {
      trace->inapplicable = "the first compass is not used";
    }
  }
}

// How far the position has moved, over the last seconds, beyond what its own velocity accounts for.
class GpsJumps {
 public:
  explicit GpsJumps(const Scene& scene)
      : longitude_(scene.logged("gps.longitude"), 1e-6),
        fix_(scene.logged("gps.fix"), 1e-6),
        speed_(scene.logged("gps.speed"), 1e-6),
        course_(scene.logged("gps.course"), 1e-6),
        own_time_(scene.logged("gps.time"), 1e-6) {}

  double operator()(const Point& latitude) {
    const double time = latitude.time;
    Fix fix{time, own_time_.at(time), latitude.value, longitude_.at(time), speed_.at(time)};
    if (!(fix_.at(time) >= 3) || !is_known(fix.latitude + fix.longitude + fix.speed)) {
      fixes_.clear();
      return unknown_value;
    }
    const double course = course_.at(time) / degrees_per_radian;
    fix.has_course = is_known(course);
    if (fix.has_course) fix.velocity = fix.speed * Plane(std::cos(course), std::sin(course));
    if (!fixes_.empty() && time - fixes_.back().time > max_interval) fixes_.clear();
    if (!fixes_.empty()) follow(fixes_.back(), fix);
    fixes_.push_back(fix);
    while (fixes_.size() > 2 && fixes_[1].time <= time - window) fixes_.pop_front();
    const Fix& first = fixes_.front();
    const double allowance = fix.doubt - first.doubt +
                             timing_error * std::max(fix.speed, first.speed) +
                             velocity_lag * std::abs(fix.velocity - first.velocity);
    return std::max(std::abs(fix.unexplained - first.unexplained) - allowance, 0.0);
  }

 private:
  using Plane = std::complex<double>;  // North and east.

  static constexpr double window = 4;
  static constexpr double max_interval = 4.5;
  static constexpr double timing_error = 0.25;
  static constexpr double velocity_lag = 0.3;  // A receiver smooths its velocity.

  struct Fix {
    double time, own_time, latitude, longitude, speed;
    bool has_course = false;
    Plane velocity;
    Plane unexplained;  // This and the next are sums from the first fix on.
    double doubt = 0;
  };

  static void follow(const Fix& last, Fix& fix) {
    double interval = fix.time - last.time;
    if (std::abs(fix.own_time - last.own_time - interval) < 2)
      interval = fix.own_time - last.own_time;
    const double east = std::remainder(fix.longitude - last.longitude, 360) *
                        std::cos(fix.latitude / degrees_per_radian);
    const Plane moved = Plane(fix.latitude - last.latitude, east) * metres_per_degree;
    fix.unexplained = last.unexplained + moved - (fix.velocity + last.velocity) * (interval / 2);
    // Between fixes the path may bend, with a jerk of some 4 m/s^3.
    fix.doubt = last.doubt + std::abs(interval * interval * interval) / 3;
    if (!fix.has_course || !last.has_course)
      fix.doubt += std::max(fix.speed, last.speed) * interval;
  }

  Companion longitude_;
  Companion fix_;
  Companion speed_;
  Companion course_;
  Companion own_time_;
  std::deque<Fix> fixes_;
};

void derive_gps(Scene& scene) {
  Trace* jump =
      scene.derive("gps.jump", "m", scene.history.signal("gps.latitude"), GpsJumps(scene));
  if (jump != nullptr) jump->inputs = scene.inputs({"gps.longitude", "gps.speed"});
  const bool never_had_fix = highest_of(scene.logged("gps.fix")) < 3;
  for (Trace* trace : {jump, scene.copy("gps.fix"), scene.copy("gps.hdop"),
                       scene.copy("gps.satellites"), scene.copy("gps.accuracy")}) {
    if (trace != nullptr && never_had_fix) trace->inapplicable = "it had no GPS fix at any time";
  }
}

}  // namespace

void derive_sensors(Scene& scene) {
  derive_vibration(scene);
  derive_estimator(scene);
  derive_compass(scene);
  derive_gps(scene);
}

}  // namespace mavloom::analysis
