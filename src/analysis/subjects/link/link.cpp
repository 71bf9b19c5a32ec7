#include "analysis/subjects/link/link.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "analysis/engine/cause_builder.hpp"
#include "analysis/subjects/attitude/attitude.hpp"
#include "analysis/subjects/battery/battery.hpp"
#include "analysis/subjects/ending/ending.hpp"
#include "analysis/subjects/failsafe/failsafe.hpp"

namespace mavloom::analysis::subjects::link {
namespace {

// At each heartbeat: the longest time since the one before in which nothing else came either.
void add_silence_at_station(FlightSignals& flight, const TimeSeries& heartbeats) {
  std::vector<Points> others;
  for (const TimeSeries* other :
       flight.inputs({signals::roll, signals::height, signals::battery_voltage})) {
    if (other->source->origin.file == heartbeats.source->origin.file)
      others.push_back(other->points);
  }
  double last = unknown_value;
  flight.derive(signals::link_silence, &heartbeats, [&](const Reading& beat) {
    const Span since{std::fmin(std::exchange(last, beat.time), beat.time), beat.time};
    double silence = since.length();
    for (const Points& other : others) silence = std::min(silence, longest_gap(other, since));
    return silence;
  });
}

// At each of the autopilot's flags: the time since it last had a station.
void add_silence_on_board(FlightSignals& flight) {
  double connected = unknown_value;
  FlightSignal* silence = flight.derive(
      signals::link_silence, flight.session.find(signals::link_lost), [&](const Reading& lost) {
        if (lost.value == 0) connected = lost.time;
        return lost.time - connected;
      });
  if (silence != nullptr && !is_known(connected))
    silence->inapplicable = "it had no ground station at any time";
}

void add_signals(FlightSignals& flight) {
  flight.add_logged(signals::frame_loss);
  const TimeSeries* heartbeats = flight.session.find(signals::failsafe);
  if (heartbeats != nullptr && heartbeats->source->is_received) {
    add_silence_at_station(flight, *heartbeats);
  } else {
    add_silence_on_board(flight);
  }
}

constexpr CauseDefinition definition{
    .kind = CauseKind::link, .tie_rank = 40, .can_overturn = false};

// The station's own heartbeats stop with the recording, and go on when only the link is down.
bool is_pause_in_recording(const SessionData& session, const Points& silence,
                           const Excursion& each) {
  constexpr double max_heartbeat_interval_s = 3;
  if (each.worst == 0 || session.station_heartbeats.empty()) return false;
  std::ptrdiff_t heard = 0;
  for (const std::vector<std::uint64_t>& offsets : session.station_heartbeats) {
    heard = std::max(heard, std::ranges::lower_bound(offsets, silence[each.worst].offset) -
                                std::ranges::lower_bound(offsets, silence[each.worst - 1].offset));
  }
  return static_cast<double>(heard) < each.peak / max_heartbeat_interval_s;
}

// Radios drop out for seconds on good flights, and PX4 flags every station that leaves. So a
// silence counts only if it is long, or if it comes with a failsafe. Returns whether one did.
bool add_silences(const FlightSignals& flight, CauseBuilder& builder) {
  constexpr double long_silence_s = 10;
  const FlightSignal* silence = flight.find(signals::link_silence);
  if (silence == nullptr) return false;
  const bool is_received = silence->source->is_received;
  bool has_reacted = false;
  const bool is_found = builder.add_rule(rules::link_loss, [&](const Excursion& each) {
    if (is_received && is_pause_in_recording(flight.session, silence->points, each)) return false;
    const bool is_in_failsafe = highest_around(flight, signals::failsafe, each.span) > 0;
    has_reacted = has_reacted || is_in_failsafe;
    return is_in_failsafe || (is_received && each.peak >= long_silence_s);
  });
  // A silence is measured when it ends, so it began earlier by its own length.
  if (is_found)
    builder.candidate.cause.onset -= NearestSample(silence->points, 0).at(builder.onset());
  return has_reacted;
}

// Radios fade and recover on good flights, and a link that was always lossy is no fault of this
// flight. So the loss must rise clearly above what it was, and stay there.
void add_fading(const Assessment& assessment, CauseBuilder& builder) {
  constexpr double clear_rise_percent = 25;
  constexpr double fading_duration_s = 3;
  constexpr double max_lapse_s = 1;
  const FlightSignals& flight = assessment.flight;
  const Points all = flight.session.points(signals::frame_loss);
  double usual = unknown_value;
  const bool is_found = builder.add_rule(rules::link_weak, [&](const Excursion& each) {
    const double earlier = median_of(within(all, {-forever, each.span.begin - fading_duration_s}));
    const double since = median_of(within(all, {each.span.begin, flight.period.watched.end}));
    const bool has_faded =
        since > earlier + clear_rise_percent && since > assessment.of(rules::link_weak).threshold();
    if (has_faded && !is_known(usual)) usual = earlier;
    return has_faded;
  });
  if (is_found) builder.backdate(signals::frame_loss, usual + clear_rise_percent / 2, max_lapse_s);
}

// Of two joined logs, the telemetry may end in the air while the on-board log goes on.
void add_early_end_of_telemetry(const Assessment& assessment, CauseBuilder& builder) {
  constexpr double min_time_after_s = 3;
  constexpr double heartbeat_interval_s = 1;
  const FlightSignals& flight = assessment.flight;
  const FlightSignal* silence = flight.find(signals::link_silence);
  if (silence == nullptr || silence->points.empty()) return;
  if (flight.session.recording.is_received || !flight.session.joined_end) return;
  const double last = *flight.session.joined_end;
  const double end = flight.period.watched.end;
  if (!any_holds(flight.period.airborne, last) || end < last + min_time_after_s) return;
  if (assessment.outcome().is_aftermath({last, last})) return;
  const std::string text =
      fmt::format("The telemetry ends at {:.1f} s, while the on-board log goes on", last);
  builder.add({last, end}, heartbeat_interval_s, true,
              argument_for(rules::link_loss, text, silence->quote(silence->points.size() - 1)));
}

void add_mild_signs(const FlightSignals& flight, CauseBuilder& builder) {
  builder.candidate.cause.summary = "The link to the ground station was poor for a time";
  builder.add_mild_rule(rules::link_weak);
  builder.add_mild_rule(rules::link_loss, [&](const Excursion& each) {
    const FlightSignal& silence = *flight.find(signals::link_silence);
    return !silence.source->is_received ||
           !is_pause_in_recording(flight.session, silence.points, each);
  });
}

void find_causes(const Assessment& assessment, std::vector<Candidate>& candidates) {
  CauseBuilder builder(assessment, definition, "The link to the ground station was lost");
  Candidate& candidate = builder.candidate;
  const bool had_failsafe = add_silences(assessment.flight, builder);
  const bool was_reported = builder.add_reports(AlertTopic::link);
  candidate.is_harmless = !had_failsafe && !was_reported;
  const bool was_lost = builder.has_signs();
  candidate.is_severe = !candidate.is_harmless;
  add_fading(assessment, builder);
  if (!was_lost && builder.has_signs())
    candidate.cause.summary = "The link to the ground station grew weak";
  add_early_end_of_telemetry(assessment, builder);

  if (ending::explain(assessment) == ending::Explanation::link) {
    builder.add_rule(rules::log_ends_airborne);
    candidate.is_harmless = false;
    candidate.rests_on_ending = true;
    candidate.cause.confidence = Confidence::possible;
    builder.add_objection("A loss of power would look the same: the on-board log would tell");
  }
  if (!builder.has_signs()) add_mild_signs(assessment.flight, builder);
  if (candidate.is_harmless)
    builder.add_objection("The aircraft is not seen to have reacted to it");
  builder.finish(candidates);
}

constexpr const SignalDefinition* signal_list[] = {&signals::frame_loss, &signals::link_silence};
constexpr const Rule* rule_list[] = {&rules::link_loss, &rules::link_weak};

}  // namespace

constinit const Subject subject{
    .name = "the ground link",
    .signal_list = signal_list,
    .rule_list = rule_list,
    .add_signals = add_signals,
    .find_causes = find_causes,
};

}  // namespace mavloom::analysis::subjects::link
