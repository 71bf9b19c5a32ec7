#include "analysis/engine/excursion.hpp"

#include <algorithm>

namespace mavloom::analysis {

// A run ends at a good or unknown sample, or at a long gap. It is confirmed once it has lasted for
// the hold time in samples that are close enough together, which `dense_since` keeps track of.
std::vector<Excursion> find_excursions(const Points& points, const Limit& limit,
                                       const ArmedPeriod& period) {
  constexpr double max_gap_in_run_s = 5;
  constexpr std::size_t max_excursions = 2000;
  std::vector<Excursion> all;
  std::optional<Excursion> run;
  double dense_since = 0;
  bool was_good = false;
  const auto close = [&] {
    if (run && run->span.length() + time_rounding_s >= limit.hold_s && all.size() < max_excursions)
      all.push_back(*run);
    run.reset();
  };
  for (std::size_t i = 0; i < points.size() && points.time(i) <= period.watched.end; ++i) {
    const double time = points.time(i);
    const double value = points.value(i);
    if (!limit.is_past(value)) {
      close();
      was_good = was_good || (is_known(value) && time >= period.armed.begin);
      continue;
    }
    if (run && time - run->span.end > std::max(max_gap_in_run_s, limit.hold_s)) close();
    if (!run) {
      if (!any_holds(period.airborne, time)) continue;
      const double lead = i == 0 ? 0 : time - points.time(i - 1);
      run = Excursion{{time, time}, value, lead, false, was_good, i, i};
      dense_since = time;
    }
    if (time - run->span.end > usable_share_of_hold * limit.hold_s) dense_since = time;
    run->span.end = time;
    run->is_confirmed = run->is_confirmed || time - dense_since + time_rounding_s >= limit.hold_s;
    if (Limit{run->peak, 0, limit.is_lower}.is_past(value)) {
      run->peak = value;
      run->worst = i;
    }
  }
  close();
  return all;
}

std::vector<Evidence> quote(const FlightSignal& signal, const Excursion& excursion) {
  std::vector<Evidence> evidence = signal.quote_with_inputs(excursion.first);
  if (excursion.worst != excursion.first) {
    for (Evidence& more : signal.quote_with_inputs(excursion.worst))
      evidence.push_back(std::move(more));
  }
  return evidence;
}

}  // namespace mavloom::analysis
