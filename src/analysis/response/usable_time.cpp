#include "analysis/response/usable_time.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <map>

#include "analysis/flight/signals.hpp"
#include "analysis/math/series.hpp"
#include "analysis/response/samples.hpp"

namespace mavloom::analysis::response {
namespace {

constexpr Span all_time{-forever, forever};

// A touchdown, a transition or a fault begins somewhat before the log shows it.
constexpr double margin_before_end_s = 2;

bool changes_dynamics(CauseKind kind) {
  using enum CauseKind;
  return kind == motor || kind == thrust || kind == control || kind == stall || kind == imu;
}

// The sharp steps of a tuning flight leave the attitude far from its target for a moment. So an
// upset counts only in a flight that lost control.
double end_of_sound_flight(const Flight& flight) {
  const bool lost_control = flight.outcome >= Outcome::loss_of_control;
  double end = forever;
  for (const Phase& phase : flight.phases) {
    if ((lost_control && phase.kind == PhaseKind::upset) || phase.kind == PhaseKind::down)
      end = std::min(end, phase.span.begin);
  }
  for (const Cause& cause : flight.causes) {
    if (changes_dynamics(cause.kind)) end = std::min(end, cause.onset - cause.onset_uncertainty);
  }
  return end;
}

bool is_carried_by(PhaseKind phase, Actuators actuators) {
  if (phase == PhaseKind::hover) return actuators == Actuators::rotors;
  if (phase == PhaseKind::cruise) return actuators == Actuators::surfaces;
  return phase == PhaseKind::airborne || phase == PhaseKind::under_way;
}

std::vector<Span> time_in_usable_modes(const SessionReport& session, Actuators actuators) {
  const std::vector<ModeChange>& modes = session.modes;
  std::vector<Span> unusable;
  for (std::size_t i = 0; i < modes.size(); ++i) {
    if (is_under_rate_control(session, actuators, modes[i].name)) continue;
    append_merged(unusable, {modes[i].evidence.time,
                             i + 1 < modes.size() ? modes[i + 1].evidence.time : forever});
  }
  return complement(unusable, all_time);
}

std::vector<Span> time_while_set(const Samples& flag) {
  std::vector<Span> cleared;
  for (std::size_t i = 0; i < flag.times.size(); ++i) {
    if (flag.values[i] != 0) continue;
    append_merged(cleared,
                  {flag.times[i], i + 1 < flag.times.size() ? flag.times[i + 1] : forever});
  }
  return complement(cleared, all_time);
}

struct GainChange {
  double time = 0;
  std::size_t gain = 0;
  double value = 0;
};

}  // namespace

std::vector<Span> overlap_of(std::span<const Span> first, std::span<const Span> second) {
  std::vector<Span> both;
  for (const Span& one : first) {
    for (auto other = std::ranges::upper_bound(second, one.begin, {}, &Span::end);
         other != second.end() && other->begin < one.end; ++other) {
      const Span shared{std::max(one.begin, other->begin), std::min(one.end, other->end)};
      if (shared.length() > 0) both.push_back(shared);
    }
  }
  return both;
}

bool is_flight_in_doubt(const Flight& flight) {
  return !flight.flew && flight.signal(signals::height.id) == nullptr &&
         flight.signal(signals::throttle.id) == nullptr;
}

std::vector<Span> sound_time_in_air(const Flight& flight, Actuators actuators) {
  const std::vector<Phase>& phases = flight.phases;
  const auto is_carried = [&](std::size_t i) { return is_carried_by(phases[i].kind, actuators); };
  std::vector<Span> carried;
  for (std::size_t i = 0; i < phases.size(); ++i) {
    const bool is_flown_through = phases[i].kind == PhaseKind::upset && i > 0 &&
                                  i + 1 < phases.size() && is_carried(i - 1) && is_carried(i + 1);
    if (is_carried(i) || is_flown_through || is_flight_in_doubt(flight))
      append_merged(carried, phases[i].span);
  }

  const double sound_until = end_of_sound_flight(flight);
  std::vector<Span> spans;
  for (Span span : carried) {
    span.end = std::min(span.end, sound_until) - margin_before_end_s;
    if (span.length() > 0) spans.push_back(span);
  }
  return spans;
}

std::vector<Span> time_under_rate_control(const SessionReport& session, Actuators actuators,
                                          std::span<const ResponseRecords> records) {
  std::vector<Span> spans = time_in_usable_modes(session, actuators);
  for (const ResponseRecords& each : records)
    spans = overlap_of(spans, time_while_set(read_samples(each, rate_control_flag(), 1)));
  return spans;
}

std::vector<GainSetting> split_by_gains(const SessionReport& session, const LoopDefinition& loop,
                                        std::span<const Span> spans) {
  std::vector<LoopGain> gains;
  std::vector<GainChange> changes;
  for (const std::string& name : loop.gains) {
    const SessionParameter* parameter = find_parameter(session, name);
    if (parameter == nullptr) continue;
    const std::vector<ParameterValue>& history = parameter->history;
    for (std::size_t i = 1; i < history.size(); ++i)
      changes.push_back({history[i].time, gains.size(), history[i].value});
    gains.push_back({name, history.empty() ? parameter->value : history.front().value});
  }
  std::ranges::stable_sort(changes, {}, &GainChange::time);

  std::vector<GainSetting> settings;
  std::map<std::vector<double>, std::size_t> places;
  const auto add = [&](Span period) {
    for (const Span& span : overlap_of({&period, 1}, spans)) {
      // A value that is no number would break the order of the keys.
      std::vector<double> values;
      std::ranges::transform(gains, std::back_inserter(values), [](const LoopGain& gain) {
        return std::isnan(gain.value) ? forever : gain.value;
      });
      const auto [place, is_new] = places.try_emplace(std::move(values), settings.size());
      if (is_new) settings.push_back({gains, {}});
      append_merged(settings[place->second].spans, span);
    }
  };
  double since = -forever;
  for (const GainChange& change : changes) {
    add({since, change.time});
    gains[change.gain].value = change.value;
    since = change.time;
  }
  add({since, forever});
  return settings;
}

}  // namespace mavloom::analysis::response
