#include "analysis/figures/basis.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <utility>

#include "analysis/flight/signals.hpp"
#include "analysis/subjects/attitude/attitude.hpp"
#include "mavloom/base/text.hpp"

namespace mavloom::analysis::figures {
namespace {

// Two readings that are further apart do not tell what happened between them.
constexpr double max_bridged_gap_s = 3;

std::vector<Span> spans_before(std::span<const Span> all, double end) {
  std::vector<Span> spans;
  for (const Span& span : all) {
    if (span.begin < end) spans.push_back({span.begin, std::min(span.end, end)});
  }
  return spans;
}

std::vector<Span> spans_without_upsets(std::span<const Span> flown, const FlightOutcome& outcome) {
  constexpr double before_upset_s = 2;
  std::vector<Span> upsets;
  for (const Span& upset : outcome.upsets)
    append_merged(upsets, {upset.begin - before_upset_s, upset.end + settling_time_s});
  std::vector<Span> spans;
  for (const Span& whole : flown)
    std::ranges::copy(complement(upsets, whole), std::back_inserter(spans));
  return spans;
}

// The means of a flight's motion, in a window that only moves forward.
class Motion {
 public:
  explicit Motion(const FlightSignals& flight)
      : ground_level_m_(flight.period.ground_level_m),
        height_(flight.logged(signals::height)),
        climb_(flight.logged(signals::climb)),
        tilt_(flight.points(signals::attitude_tilt)),
        yaw_rate_(flight.logged(signals::yaw_rate)),
        speed_(flight.logged(signals::ground_speed)) {}

  // The rate of turn and the speed may be unknown, as many logs lack them.
  bool is_steady(Span window) {
    constexpr double min_height_m = 1;
    constexpr double max_climb_m_s = 1;
    constexpr double max_tilt_deg = 20;
    constexpr double max_yaw_rate_deg_s = 10;
    return std::abs(height_.over(window) - ground_level_m_) >= min_height_m &&
           std::abs(climb_.over(window)) <= max_climb_m_s && tilt_.over(window) <= max_tilt_deg &&
           !(std::abs(yaw_rate_.over(window)) > max_yaw_rate_deg_s);
  }

  bool is_hovering(Span window) {
    constexpr double max_climb_m_s = 0.6;  // ArduCopter learns its own within this.
    constexpr double max_tilt_deg = 10;
    constexpr double max_speed_m_s = 6;
    return std::abs(climb_.over(window)) <= max_climb_m_s && tilt_.over(window) <= max_tilt_deg &&
           !(speed_.over(window) > max_speed_m_s);
  }

 private:
  double ground_level_m_;
  MovingMean height_;
  MovingMean climb_;
  MovingMean tilt_;
  MovingMean yaw_rate_;
  MovingMean speed_;
};

// No figure is good to more digits, and the last bits differ between compilers.
double to_five_digits(double value) {
  return base::parse_number(fmt::format("{:.5g}", value)).value_or(value) + 0.0;
}

}  // namespace

FlightParts::FlightParts(const FlightSignals& flight, const FlightOutcome& outcome)
    : flown(spans_before(flight.period.airborne, outcome.impact.value_or(forever))),
      controlled(spans_without_upsets(
          spans_before(flown,
                       std::min(flight.period.end_of_flight(), outcome.accident.value_or(forever))),
          outcome)) {
  constexpr double piece_s = 1;
  constexpr double margin_s = 0.5;  // A signal may come only once a second.
  if (!flight.session.can_hover()) return;
  Motion motion(flight);
  const Points climbs = flight.logged(signals::climb);
  for (const Span& span : controlled) {
    // The pieces begin at readings, so that a wild time cannot make them many.
    double next = span.begin + margin_s;
    const Points inside = within(climbs, {next, span.end - piece_s - margin_s});
    for (const double time : inside.times()) {
      if (time < next) continue;
      const double begin = time - next < piece_s ? next : time;
      const Span piece{begin, begin + piece_s};
      next = piece.end;
      const Span around{piece.begin - margin_s, piece.end + margin_s};
      if (!flight.regimes.is_in(Regime::hover, around.begin) ||
          !flight.regimes.is_in(Regime::hover, around.end) || !motion.is_steady(around))
        continue;
      append_merged(steady, piece);
      if (motion.is_hovering(around)) append_merged(hovering, piece);
    }
  }
}

std::vector<std::size_t> readings_in(const Points& points, std::span<const Span> spans) {
  std::size_t most = 0;
  for (const Span& span : spans) most += within(points, span).size();
  std::vector<std::size_t> readings;
  readings.reserve(most);
  for (const Span& span : spans) {
    for (std::size_t i = count_before(points, span.begin);
         i < points.size() && points.time(i) < span.end; ++i) {
      if (is_known(points.value(i))) readings.push_back(i);
    }
  }
  return readings;
}

double time_covered(const Points& points, std::span<const Span> spans) {
  return integral_over(points, spans).covered_s;
}

Integral integral_over(const Points& points, std::span<const Span> spans) {
  Integral integral;
  for (const Span& span : spans) {
    std::optional<Reading> earlier;
    for (std::size_t i = std::max<std::size_t>(count_before(points, span.begin), 1) - 1;
         i < points.size() && (i == 0 || points.time(i - 1) < span.end); ++i) {
      const Reading later = reading_at(points, i);
      if (!is_known(later.value)) continue;
      if (earlier && later.time - earlier->time <= max_bridged_gap_s) {
        const double length_s =
            std::min(later.time, span.end) - std::max(earlier->time, span.begin);
        if (integral.covered_s == 0) integral.first = earlier->index;
        integral.last = later.index;
        integral.covered_s += length_s;
        integral.sum += length_s * (earlier->value + later.value) / 2;
      }
      earlier = later;
    }
  }
  return integral;
}

double mean_of(const Points& points, std::span<const std::size_t> readings) {
  double sum = 0;
  for (const std::size_t i : readings) sum += points.value(i);
  return sum / static_cast<double>(readings.size());
}

std::size_t nearest_to(double value, const Points& points, std::span<const std::size_t> readings) {
  return *std::ranges::min_element(
      readings, {}, [&](std::size_t i) { return std::abs(points.value(i) - value); });
}

void add(Figure figure, const TimeSeries& series, std::initializer_list<std::size_t> quoted,
         std::vector<Figure>& all) {
  const Signal::Origin& origin = series.source->origin;
  std::vector<Evidence> evidence;
  for (const std::size_t index : quoted)
    std::ranges::move(series.quote(index), std::back_inserter(evidence));
  if (evidence.empty() || !std::isfinite(figure.value)) return;
  figure.evidence.insert(figure.evidence.begin(), evidence.begin(), evidence.end());
  figure.source = fmt::format("{}.{}", origin.message, origin.fields.front());
  figure.value = to_five_digits(figure.value);
  all.push_back(std::move(figure));
}

}  // namespace mavloom::analysis::figures
