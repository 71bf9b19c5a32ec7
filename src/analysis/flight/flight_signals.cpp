#include "analysis/flight/flight_signals.hpp"

#include <algorithm>
#include <tuple>

namespace mavloom::analysis {
namespace {

constexpr double window_margin_s = 3;

}  // namespace

std::vector<Evidence> FlightSignal::quote_with_inputs(std::size_t index) const {
  constexpr double max_distance_s = 1;
  const double time = points.time(index);
  std::vector<Evidence> all = quote(index);
  for (const TimeSeries* input : inputs) {
    const Points near = within(input->points, {time - max_distance_s, time + max_distance_s});
    const auto nearest = NearestSample(near, max_distance_s).index_at(time);
    if (!nearest) continue;
    for (Evidence& more : input->source->quote(near[*nearest])) {
      const auto is_same = [&](const Evidence& each) {
        return each.offset == more.offset && each.field == more.field && each.file == more.file;
      };
      if (std::ranges::none_of(all, is_same)) all.push_back(std::move(more));
    }
  }
  return all;
}

FlightSignals::FlightSignals(const SessionData& of_session, const ArmedPeriod& of_period)
    : session(of_session),
      period(of_period),
      window{std::min(period.armed.begin, period.watched.begin) - window_margin_s,
             period.watched.end + window_margin_s},
      regimes(session, window) {}

std::vector<const TimeSeries*> FlightSignals::inputs(std::initializer_list<SignalKey> keys) const {
  std::vector<const TimeSeries*> found;
  for (const SignalKey key : keys) {
    if (const TimeSeries* series = session.find(key)) found.push_back(series);
  }
  return found;
}

FlightSignal* FlightSignals::add(SignalKey key, const TimeSeries* series) {
  if (series == nullptr) return nullptr;
  FlightSignal& signal = added_[key];
  signal.points = within(series->points, window);
  signal.source = series->source;
  return &signal;
}

Points FlightSignals::few_of(const Points& points) {
  constexpr double interval_s = 0.29;
  const auto same = std::ranges::find_if(thinned_, [&](const std::pair<Points, Points>& each) {
    return each.first.times().data() == points.times().data() &&
           each.first.values().data() == points.values().data() &&
           each.first.size() == points.size();
  });
  return same != thinned_.end() ? same->second
                                : thinned_.emplace_back(points, thinned(points, interval_s)).second;
}

FlightSignal* FlightSignals::add_worst_standby(SignalKey key, const SignalDefinition& logged,
                                               double (*badness)(const Points& points)) {
  const TimeSeries* worst = nullptr;
  double most = -forever;
  for (const int instance : session.instances_of(logged)) {
    const TimeSeries* series = session.find({logged, instance});
    const double value =
        instance == 0 ? unknown_value : badness(within(series->points, period.aloft()));
    if (value > most) std::tie(worst, most) = std::pair(series, value);
  }
  return add(key, worst);
}

const FlightSignal* FlightSignals::find(SignalKey key) const {
  const auto found = added_.find(key);
  return found == added_.end() ? nullptr : &found->second;
}

Points FlightSignals::points(SignalKey key) const {
  const FlightSignal* signal = find(key);
  return signal == nullptr ? Points() : signal->points;
}

std::vector<int> FlightSignals::instances_of(const SignalDefinition& signal) const {
  return instances_in(added_, signal);
}

std::vector<const Alert*> FlightSignals::alerts() const {
  constexpr double max_delay_after_landing_s = 1;
  const std::vector<Alert>& all = session.alerts;
  const double end = std::min(period.aloft().end, period.armed.end) + max_delay_after_landing_s;
  std::vector<const Alert*> found;
  for (auto each = std::ranges::lower_bound(all, period.armed.begin, {}, &Alert::time);
       each != all.end() && each->time() <= end; ++each) {
    found.push_back(&*each);
  }
  return found;
}

std::vector<const Alert*> FlightSignals::alerts_about(AlertTopic topic) const {
  std::vector<const Alert*> found = alerts();
  std::erase_if(found, [&](const Alert* alert) { return alert->topic != topic; });
  return found;
}

std::vector<Signal> FlightSignals::for_report() const {
  std::vector<Signal> all;
  all.reserve(added_.size());
  std::vector<const std::pair<const SignalKey, FlightSignal>*> sorted;
  sorted.reserve(added_.size());
  for (const auto& each : added_) sorted.push_back(&each);
  std::ranges::sort(sorted, {}, [](const auto* each) {
    return std::pair(each->first.definition->id, each->first.instance);
  });
  for (const auto* each : sorted) {
    const auto& [key, signal] = *each;
    all.push_back({std::string(key.definition->id), key.instance, std::string(key.definition->unit),
                   signal.source->origin, signal.points});
  }
  return all;
}

}  // namespace mavloom::analysis
