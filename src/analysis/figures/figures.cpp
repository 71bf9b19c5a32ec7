#include "analysis/figures/figures.hpp"

#include <algorithm>
#include <cmath>
#include <string>

#include "analysis/figures/basis.hpp"
#include "analysis/flight/signals.hpp"

namespace mavloom::analysis {
namespace figures {
namespace {

// The index of the point nearest to a time. There must be points.
std::size_t index_near(const Points& points, double time) {
  const std::size_t after = std::min(count_before(points, time), points.size() - 1);
  return after > 0 && time - points.time(after - 1) < points.time(after) - time ? after - 1 : after;
}

// The first of the signals that mark a flight for which the log has readings in a span.
const TimeSeries* marking_series(const SessionData& session, Span span) {
  for (const SignalDefinition* signal :
       {&signals::height, &signals::throttle, &signals::roll, &signals::flying, &signals::armed}) {
    if (!within(session.points(*signal), span).empty()) return session.find(*signal);
  }
  return nullptr;
}

std::optional<RecordLocation> record_of_arming(const FlightSignals& flight) {
  constexpr double max_distance_s = 1;
  const SessionData& session = flight.session;
  const Span armed = flight.period.armed;
  const auto nearest = [&](std::size_t file, const Points& points) {
    const Point point = points[index_near(points, armed.begin)];
    return RecordLocation{file, point.offset, point.length};
  };
  // These two always come from the session's own file.
  for (const Points& points : {session.arming_events, session.points(signals::armed)}) {
    if (!within(points, {armed.begin - max_distance_s, armed.begin + max_distance_s}).empty())
      return nearest(session.report.file, points);
  }
  const TimeSeries* series = marking_series(session, armed);
  if (series == nullptr) return std::nullopt;
  return nearest(series->source->origin.file, series->points);
}

void add_time_flown(const FlightSignals& flight, const FlightParts& parts,
                    std::vector<Figure>& all) {
  const Span aloft{parts.flown.front().begin, parts.flown.back().end};
  const TimeSeries* series = marking_series(flight.session, aloft);
  if (series == nullptr) return;
  const double flown_s = total_length(parts.flown);
  add({.name = "time_flown", .value = flown_s, .unit = "s", .basis_s = flown_s}, *series,
      {index_near(series->points, aloft.begin), index_near(series->points, aloft.end)}, all);
}

void add_max_height(const FlightSignals& flight, const FlightParts& parts,
                    std::vector<Figure>& all) {
  const TimeSeries* height = flight.session.find(signals::height);
  // Without the takeoff, the level of the ground is only a guess.
  if (height == nullptr || !flight.period.start_is_seen || flight.session.stays_on_surface())
    return;
  const std::vector<std::size_t> readings = readings_in(height->points, parts.flown);
  const double covered_s = time_covered(height->points, parts.flown);
  if (readings.empty() || covered_s < min_coverage * total_length(parts.flown)) return;
  const auto height_at = [&](std::size_t i) { return height->points.value(i); };
  const Reading highest = reading_at(height->points, std::ranges::max(readings, {}, height_at));
  if (highest.value <= flight.period.ground_level_m) return;
  add({.name = "max_height",
       .value = highest.value - flight.period.ground_level_m,
       .unit = "m",
       .basis_s = covered_s},
      *height, {highest.index}, all);
}

void add_distance(const FlightSignals& flight, const FlightParts& parts, std::vector<Figure>& all) {
  const TimeSeries* speed = flight.session.find(signals::ground_speed);
  if (speed == nullptr) return;
  const Integral way = integral_over(speed->points, parts.flown);
  if (way.sum <= 0 || way.covered_s < min_coverage * total_length(parts.flown)) return;
  add({.name = "distance", .value = way.sum, .unit = "m", .basis_s = way.covered_s}, *speed,
      {way.first, way.last}, all);
}

// The rules judge the worst IMU. This is of the one in use, which is the one that a tlog has.
void add_vibration(const FlightSignals& flight, const FlightParts& parts,
                   std::vector<Figure>& all) {
  const TimeSeries* vibration = flight.session.find(signals::vibration);
  if (vibration == nullptr) return;
  std::vector<std::size_t> readings = readings_in(vibration->points, parts.controlled);
  if (readings.size() < min_readings || total_length(parts.controlled) < min_basis_s) return;
  const auto middle = readings.begin() + std::ssize(readings) / 2;
  // The order of equal values is fixed, so that every build quotes the same record.
  std::ranges::nth_element(readings, middle, {},
                           [&](std::size_t i) { return std::pair(vibration->points.value(i), i); });
  const double median = vibration->points.value(*middle);
  if (median <= 0) return;  // No aircraft is that still, so it was not measured.
  const bool is_of_estimator = vibration->source->origin.message == "estimator_status";
  add({.name = "vibration",
       .value = median,
       .unit = "m/s^2",
       .scale = is_of_estimator ? "px4_estimator"
                                : std::string(name_of(flight.session.report.autopilot)),
       .basis_s = total_length(parts.controlled)},
      *vibration, {*middle}, all);
}

void add_hover_throttle(const FlightSignals& flight, const FlightParts& parts,
                        std::vector<Figure>& all) {
  const SessionData& session = flight.session;
  const TimeSeries* throttle = session.find(signals::throttle);
  if (throttle == nullptr) return;
  const std::vector<std::size_t> readings = readings_in(throttle->points, parts.hovering);
  const double covered_s = time_covered(throttle->points, parts.hovering);
  if (readings.size() < min_readings || covered_s < min_basis_s) return;
  const double mean = mean_of(throttle->points, readings);
  if (mean <= 0 || mean > percent) return;
  // Where no throttle is logged, the signal is worked out from all the motors' commands.
  const bool is_of_motors = throttle->source->origin.fields.size() > 1;
  // Both autopilots cut the throttle of VFR_HUD down to a whole percent.
  const double cut_off = throttle->source->origin.message == "VFR_HUD" ? 0.5 : 0;
  add({.name = "hover_throttle",
       .value = mean + cut_off,
       .unit = "%",
       .scale = is_of_motors ? "motors" : std::string(name_of(session.report.autopilot)),
       .basis_s = covered_s},
      *throttle, {nearest_to(mean, throttle->points, readings)}, all);
}

std::optional<std::int64_t> start_utc_us(const FlightSignals& flight) {
  constexpr double max_time_s = 1e10;  // A wild time must not overflow the sum.
  const std::optional<std::int64_t> zero_us = flight.session.recording.utc_at_zero_us;
  const double begin_s = flight.period.armed.begin;
  if (!zero_us || !(std::abs(begin_s) < max_time_s)) return std::nullopt;
  return *zero_us + std::llround(begin_s * microseconds_per_second);
}

}  // namespace
}  // namespace figures

void add_figures(const FlightSignals& flight, const FlightOutcome& outcome, Flight& judged) {
  const figures::FlightParts parts(flight, outcome);
  judged.flown_s = total_length(parts.flown);
  judged.start_utc_us = figures::start_utc_us(flight);
  judged.record = figures::record_of_arming(flight);
  if (judged.flown_s <= 0) return;
  figures::add_time_flown(flight, parts, judged.figures);
  if (!is_height_doubted(judged.causes)) figures::add_max_height(flight, parts, judged.figures);
  figures::add_distance(flight, parts, judged.figures);
  figures::add_vibration(flight, parts, judged.figures);
  figures::add_hover_throttle(flight, parts, judged.figures);
  figures::add_motor_balance(flight, parts, judged.figures);
  figures::add_batteries(flight, outcome, parts, judged.figures);
}

const Figure* Flight::figure(std::string_view name, std::optional<int> instance) const {
  const auto found = std::ranges::find_if(
      figures, [&](const Figure& each) { return each.name == name && each.instance == instance; });
  return found == figures.end() ? nullptr : &*found;
}

}  // namespace mavloom::analysis
