#include "analysis/subjects/compass/compass.hpp"

#include <fmt/core.h>

#include "analysis/engine/cause_builder.hpp"
#include "analysis/subjects/estimator/estimator.hpp"

namespace mavloom::analysis::subjects::compass {
namespace {

// From this ratio on, the estimator is no longer at ease with the compass.
constexpr double noticed_ratio = 0.3;

double field_at_rest(const FlightSignals& flight) {
  constexpr double before_start_s = 5;
  constexpr double after_start_s = 2;
  const double start = flight.period.watched.begin;
  const double before = median_of(
      within(flight.session.points(signals::compass_field), {start - before_start_s, start}));
  if (is_known(before)) return before;
  return median_of(within(flight.logged(signals::compass_field), {start, start + after_start_s}));
}

void add_signals(FlightSignals& flight) {
  const double at_rest = field_at_rest(flight);
  FlightSignal* field = flight.add_logged(signals::compass_field);
  FlightSignal* change = flight.derive(signals::compass_change, field, [&](const Reading& each) {
    return percent * std::abs(each.value / at_rest - 1);
  });
  const bool is_unused = flight.session.parameter({"COMPASS_USE", "SYS_HAS_MAG"}) == 0;
  for (FlightSignal* signal : {field, change, flight.add_logged(signals::compass_unhealthy)}) {
    if (signal != nullptr && is_unused) signal->inapplicable = "the first compass is not used";
  }
}

constexpr CauseDefinition definition{.kind = CauseKind::compass,
                                     .tie_rank = 90,
                                     .is_mimicked_by_landing = true,
                                     .disturbs_estimator = true,
                                     .can_overturn = false};

// The estimator's doubt and a changed field each have other explanations. Together they have few.
void add_mild_signs(const FlightSignals& flight, CauseBuilder& builder) {
  constexpr Limit raised_ratio{.threshold = 0.5, .hold_s = 2};
  constexpr double min_change_percent = 15;
  const FlightSignal* ratio = flight.find(signals::compass_ratio);
  if (ratio == nullptr) return;
  for (const Excursion& raised : find_excursions(ratio->points, raised_ratio, flight.period)) {
    const double change = median_of(within(flight.points(signals::compass_change), raised.span));
    if (!(change > min_change_percent) || !builder.counts(raised.span)) continue;
    const std::string text = fmt::format(
        "From {:.1f} s the compass ratio rose to {:.2f}, with the field "
        "{:.0f}% from that at rest",
        raised.span.begin, raised.peak, change);
    builder.add(raised.span, raised.lead_s, false,
                argument_for(rules::estimator_warning, text, quote(*ratio, raised)));
    return;
  }
}

void find_causes(const Assessment& assessment, std::vector<Candidate>& candidates) {
  constexpr double first_change_percent = 7;
  constexpr double max_lapse_s = 3;
  const FlightSignals& flight = assessment.flight;
  CauseBuilder builder(assessment, definition, "The compass was disturbed");
  // Steel in the ground changes the field at rest, and the estimator does not mind that.
  builder.add_rule(rules::compass_interference, [&](const Excursion& each) {
    return !(highest_around(flight, signals::compass_ratio, each.span) < noticed_ratio);
  });
  builder.add_rule(rules::compass_health, began_in_flight);
  if (!builder.has_signs()) add_mild_signs(flight, builder);
  builder.candidate.is_indirect = !builder.has_signs();
  builder.add_rule(rules::estimator_compass);
  if (!builder.has_signs()) return;

  if (builder.candidate.is_indirect) builder.add_objection("The field's strength does not show it");
  builder.backdate(signals::compass_ratio, noticed_ratio, max_lapse_s);
  builder.backdate(signals::compass_change, first_change_percent, max_lapse_s);
  builder.corroborate(rules::compass_field_high);
  builder.corroborate(rules::compass_field_low);
  builder.corroborate(AlertTopic::compass);
  builder.finish(candidates);
}

constexpr const SignalDefinition* signal_list[] = {
    &signals::compass_field, &signals::compass_change, &signals::compass_unhealthy};
constexpr const Rule* rule_list[] = {&rules::compass_interference, &rules::compass_field_high,
                                     &rules::compass_field_low, &rules::compass_health};

}  // namespace

constinit const Subject subject{
    .signal_list = signal_list,
    .rule_list = rule_list,
    .add_signals = add_signals,
    .find_causes = find_causes,
};

}  // namespace mavloom::analysis::subjects::compass
