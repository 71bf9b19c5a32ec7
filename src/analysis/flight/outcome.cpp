#include "analysis/flight/outcome.hpp"

#include <algorithm>
#include <map>

#include "analysis/flight/signals.hpp"

namespace mavloom::analysis {
namespace {

void add_regime_phases(const Regimes& regimes, Span hop, std::vector<Phase>& layers) {
  for (const auto& [regime, kind] : {std::pair(Regime::hover, PhaseKind::hover),
                                     {Regime::transition, PhaseKind::transition},
                                     {Regime::cruise, PhaseKind::cruise}}) {
    for (const Span& span : regimes.spans_of(regime))
      layers.push_back({kind, {std::max(span.begin, hop.begin), std::min(span.end, hop.end)}});
  }
}

// Adds one time in the air, and then its takeoff and landing.
void add_hop_phases(const FlightSignals& flight, Span hop, std::vector<Phase>& layers) {
  constexpr double near_ground_m = 2;
  const ArmedPeriod& period = flight.period;
  layers.push_back({PhaseKind::airborne, hop});
  if (flight.session.is_vtol()) add_regime_phases(flight.regimes, hop, layers);
  const Points heights = within(flight.logged(signals::height), hop);
  const auto clear = first_where(
      heights, [&](double height) { return height > period.ground_level_m + near_ground_m; });
  if (!clear) return;
  if (clear->index > 0) layers.push_back({PhaseKind::takeoff, {hop.begin, clear->time}});
  const double last_height = last_where(heights, is_known)->value;
  const auto last_high =
      last_where(heights, [&](double height) { return height > last_height + near_ground_m; });
  if (last_high && (period.end_is_seen || hop.end < period.watched.end))
    layers.push_back({PhaseKind::landing, {last_high->time, hop.end}});
}

// Makes phases that overlap into ones that follow each other. Where two overlap, the later in
// `layers` wins.
std::vector<Phase> flatten_phases(const std::vector<Phase>& layers, Span whole) {
  std::map<double, PhaseKind> starts = {{-forever, PhaseKind::ground}};
  for (const Phase& layer : layers) {
    if (layer.span.length() <= 0) continue;
    const PhaseKind after = std::prev(starts.upper_bound(layer.span.end))->second;
    starts.erase(starts.lower_bound(layer.span.begin), starts.upper_bound(layer.span.end));
    starts[layer.span.begin] = layer.kind;
    starts[layer.span.end] = after;
  }
  std::vector<Phase> all;
  for (const auto& [start, kind] : starts) {
    const double time = std::max(start, whole.begin);
    if (time >= whole.end) break;
    if (!all.empty() && all.back().span.begin == time) all.pop_back();
    if (!all.empty() && all.back().kind == kind) continue;
    if (!all.empty()) all.back().span.end = time;
    all.push_back({kind, {time, whole.end}});
  }
  return all;
}

}  // namespace

bool FlightOutcome::is_aftermath(Span span) const {
  if (accident && span.begin > *accident) return true;
  return std::ranges::any_of(upsets, [&](const Span& upset) {
    return span.begin > upset.begin && span.end <= upset.end + settling_time_s;
  });
}

bool is_height_doubted(std::span<const Cause> causes) {
  return std::ranges::any_of(causes, [](const Cause& cause) {
    return cause.kind == CauseKind::barometer || cause.kind == CauseKind::estimator;
  });
}

std::vector<Phase> find_phases(const FlightSignals& flight, const FlightOutcome& outcome) {
  const Span armed = flight.period.armed;
  if (flight.session.stays_on_surface()) return {{PhaseKind::under_way, armed}};
  std::vector<Phase> layers = {{PhaseKind::ground, armed}};
  for (const Span& hop : flight.period.airborne) add_hop_phases(flight, hop, layers);
  for (const Span& upset : outcome.upsets) layers.push_back({PhaseKind::upset, upset});
  if (outcome.impact) layers.push_back({PhaseKind::down, {*outcome.impact, armed.end}});
  return flatten_phases(layers, armed);
}

}  // namespace mavloom::analysis
