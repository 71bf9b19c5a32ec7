#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include "analysis/figures/basis.hpp"
#include "analysis/subjects/battery/battery.hpp"
#include "analysis/subjects/battery/monitor.hpp"

namespace mavloom::analysis::figures {
namespace {

constexpr double seconds_per_hour = 3600;

// One battery's readings in and just around a flight, all at the records of its current.
struct PackReadings {
  int pack = 0;
  TimeSeries current;  // No current, which the signal has as unknown, is 0 here.
  TimeSeries voltage;  // This alone has its own records.
  Points paired_voltage;
  double mean_current_a = 0;  // In the air.

  std::vector<Evidence> quote_voltage_at(std::size_t index) const {
    const auto near = NearestSample(voltage.points, forever).index_at(current.points.time(index));
    return near ? voltage.quote(*near) : std::vector<Evidence>();
  }
};

// It is empty unless the current is measured. An input with no sensor on it reads next to nothing,
// or about the same with the motors stopped.
std::optional<PackReadings> read_pack(const FlightSignals& flight, const FlightParts& parts,
                                      int pack) {
  constexpr double min_flying_current_a = 0.5;
  constexpr double min_factor_over_lowest = 2;
  constexpr double max_pairing_distance_s = 0.05;
  const TimeSeries* current = flight.session.find({signals::battery_current, pack});
  const TimeSeries* voltage = flight.session.find({signals::battery_voltage, pack});
  if (current == nullptr || voltage == nullptr) return std::nullopt;
  const Points logged = within(current->points, flight.window);
  const Points currents = transformed(
      logged, [](const Reading& each) { return is_known(each.value) ? each.value : 0; });
  const double mean_a = mean_in(currents, {parts.flown.front().begin, parts.flown.back().end});
  if (!(mean_a >= min_flying_current_a) || mean_a < min_factor_over_lowest * lowest_of(currents))
    return std::nullopt;
  // Rotors that carry an aircraft always draw current, so there a missing reading is not 0.
  const Points believed = transformed(currents, [&](const Reading& each) {
    const bool must_draw = each.value == 0 && flight.session.is_rotorcraft() &&
                           each.time < flight.period.end_of_flight() &&
                           any_holds(parts.flown, each.time);
    return must_draw ? unknown_value : each.value;
  });

  const Points voltages = within(voltage->points, flight.window);
  const bool is_voltage_believed = highest_of(voltages) >= subjects::battery::min_pack_v &&
                                   !subjects::battery::rises_under_load(flight, pack);
  NearestSample nearest(is_voltage_believed ? voltages : Points(), max_pairing_distance_s);
  return PackReadings{pack,
                      {believed, current->source},
                      {voltages, voltage->source},
                      transformed(believed,
                                  [&](const Reading& each) {
                                    return nearest.at(each.time) + zero_if_known(each.value);
                                  }),
                      mean_a};
}

void add_use(const FlightSignals& flight, const FlightParts& parts, const PackReadings& pack,
             std::vector<Figure>& all) {
  constexpr double milliamperes_per_ampere = 1000;
  const Points& currents = pack.current.points;
  const Points powers = transformed(currents, [&](const Reading& each) {
    return each.value * pack.paired_voltage.value(each.index);
  });
  const auto add_total = [&](const char* name, const char* unit, const Points& rate,
                             double factor) {
    if (time_covered(rate, parts.flown) < min_coverage * total_length(parts.flown)) return;
    const Integral total = integral_over(rate, {&flight.period.armed, 1});
    add({.name = name,
         .instance = pack.pack,
         .value = factor * total.sum / seconds_per_hour,
         .unit = unit,
         .basis_s = total.covered_s},
        pack.current, {total.first, total.last}, all);
  };
  add_total("charge_used", "mAh", currents, milliamperes_per_ampere);
  add_total("energy_used", "Wh", powers, 1);

  const std::vector<std::size_t> readings = readings_in(powers, parts.hovering);
  const double covered_s = time_covered(powers, parts.hovering);
  if (readings.size() < min_readings || covered_s < min_basis_s) return;
  const double mean_w = mean_of(powers, readings);
  const std::size_t typical = nearest_to(mean_w, powers, readings);
  add({.name = "hover_power",
       .instance = pack.pack,
       .value = mean_w,
       .unit = "W",
       .basis_s = covered_s,
       .evidence = pack.quote_voltage_at(typical)},
      pack.current, {typical}, all);
}

// How the means of current and voltage changed from one second to the next but one. That is long
// enough for the sensors' filters to settle, and too short for the battery to drain.
struct LoadChange {
  std::size_t before = 0;  // These two are indices of the current.
  std::size_t after = 0;
  double current_a = 0;
  double voltage_v = 0;
};

constexpr double load_change_step_s = 0.45;

std::vector<LoadChange> find_load_changes(const PackReadings& pack, double end_s) {
  constexpr double half_window_s = 0.5;
  constexpr double lag_s = 2;
  constexpr double max_lag_error_s = 1;
  // A smaller change may be the sensor's noise, which would make the resistance seem less.
  constexpr double min_share_of_mean = 0.25;
  const Points currents = transformed(pack.current.points, [&](const Reading& each) {
    return each.value + zero_if_known(pack.paired_voltage.value(each.index));
  });
  MovingMean current_before(currents);
  MovingMean current_after(currents);
  MovingMean voltage_before(pack.paired_voltage);
  MovingMean voltage_after(pack.paired_voltage);
  NearestSample later(currents, max_lag_error_s);
  std::vector<LoadChange> changes;
  double next = -forever;
  for (std::size_t i = 0; i < currents.size(); ++i) {
    const double time = currents.time(i);
    if (time < next) continue;
    next = time + load_change_step_s;
    const std::optional<std::size_t> after = later.index_at(time + lag_s);
    if (!after || currents.time(*after) + half_window_s > end_s) continue;
    const Span first{time - half_window_s, time + half_window_s};
    const Span second{currents.time(*after) - half_window_s, currents.time(*after) + half_window_s};
    const LoadChange change{i, *after, current_after.over(second) - current_before.over(first),
                            voltage_after.over(second) - voltage_before.over(first)};
    if (std::abs(change.current_a) >= min_share_of_mean * pack.mean_current_a)
      changes.push_back(change);
  }
  return changes;
}

void add_resistance(const FlightOutcome& outcome, const PackReadings& pack,
                    std::vector<Figure>& all) {
  constexpr std::size_t min_changes = 3;
  // Beside smaller changes alone, the fall of the voltage as the battery drains would count too.
  constexpr double min_largest_share_of_mean = 0.5;
  // The current must explain this share of the voltage's changes.
  constexpr double min_explained = 0.85;
  const std::vector<LoadChange> changes = find_load_changes(
      pack, std::min(outcome.accident.value_or(forever), outcome.impact.value_or(forever)));
  if (changes.size() < min_changes) return;
  double currents = 0;
  double voltages = 0;
  double products = 0;
  std::vector<Span> used;
  for (const LoadChange& change : changes) {
    currents += change.current_a * change.current_a;
    voltages += change.voltage_v * change.voltage_v;
    products += change.current_a * change.voltage_v;
    append_merged(
        used, {pack.current.points.time(change.before), pack.current.points.time(change.after)});
  }
  if (!(products < 0) || products * products < min_explained * currents * voltages) return;
  const LoadChange largest = std::ranges::max(
      changes, {}, [](const LoadChange& each) { return std::abs(each.current_a); });
  if (std::abs(largest.current_a) < min_largest_share_of_mean * pack.mean_current_a) return;
  std::vector<Evidence> evidence = pack.quote_voltage_at(largest.before);
  std::ranges::move(pack.quote_voltage_at(largest.after), std::back_inserter(evidence));
  add({.name = "battery_resistance",
       .instance = pack.pack,
       .value = -products / currents,
       .unit = "ohm",
       .basis_s = total_length(used),
       .evidence = std::move(evidence)},
      pack.current, {largest.before, largest.after}, all);
}

}  // namespace

void add_batteries(const FlightSignals& flight, const FlightOutcome& outcome,
                   const FlightParts& parts, std::vector<Figure>& all) {
  for (const int instance : flight.session.instances_of(signals::battery_current)) {
    const std::optional<PackReadings> pack = read_pack(flight, parts, instance);
    if (!pack) continue;
    add_resistance(outcome, *pack, all);
    add_use(flight, parts, *pack, all);
  }
}

}  // namespace mavloom::analysis::figures
