#include "analysis/subjects/power/power.hpp"

#include <fmt/core.h>

#include "analysis/engine/cause_builder.hpp"
#include "analysis/subjects/battery/battery.hpp"
#include "analysis/subjects/ending/ending.hpp"

namespace mavloom::analysis::subjects::power {
namespace {

void add_signals(FlightSignals& flight) {
  const double usual = median_of(flight.logged(signals::supply));
  flight.derive(signals::supply_swing, flight.add_logged(signals::supply),
                [&](const Reading& supply) { return std::abs(supply.value - usual); });
}

constexpr CauseDefinition definition{.kind = CauseKind::power, .tie_rank = 30};

void add_sudden_stop(const Assessment& assessment, bool voltage_fell, CauseBuilder& builder) {
  constexpr double max_difference_of_ends_s = 3;
  const std::optional<double>& joined_end = assessment.flight.session.joined_end;
  const double end = assessment.flight.period.watched.end;
  builder.add_rule(rules::log_ends_airborne);
  if (joined_end && std::abs(*joined_end - end) < max_difference_of_ends_s) {
    builder.add({end, end}, 0, true, {"The telemetry and the on-board log end together"});
  } else if (!voltage_fell) {
    builder.candidate.cause.confidence = Confidence::possible;
    builder.candidate.cause.summary =
        "The records stop in the air, as they do when the power fails";
    builder.add_objection(
        "A storage fault or a file cut in copying would look the same: a tlog of the flight would "
        "tell");
  }
}

void add_signs_at_end(const Assessment& assessment, CauseBuilder& builder) {
  const FlightSignals& flight = assessment.flight;
  const ending::Explanation explanation = ending::explain(assessment);
  if (explanation == ending::Explanation::not_needed || flight.session.recording.goes_on_elsewhere)
    return;
  const std::vector<ending::FinalVoltageDrop> drops = ending::find_final_voltage_drops(assessment);
  for (const auto& [rule, owner, excursion] : drops) {
    const std::string text =
        fmt::format("The {} voltage fell from {:.1f} s", owner, excursion.span.begin);
    builder.add(excursion.span, excursion.lead_s, true,
                argument_for(*rule, text, quote(*flight.find(*rule->signal), excursion)));
  }
  if (explanation == ending::Explanation::reboot) {
    const double end = flight.period.watched.end;
    builder.add_rule(rules::log_reboot);
    builder.add({end, end}, 0, true,
                argument_for(rules::log_reboot, "The autopilot then started again",
                             {*flight.session.reboot}));
  } else if (explanation == ending::Explanation::power) {
    add_sudden_stop(assessment, !drops.empty(), builder);
  }
  const auto last_voltage = last_where(flight.points(signals::battery_voltage), is_known);
  if (drops.empty() && last_voltage)
    builder.add_objection("No voltage fell first",
                          flight.find(signals::battery_voltage)->quote(last_voltage->index));
}

void find_causes(const Assessment& assessment, std::vector<Candidate>& candidates) {
  const Points supply = assessment.flight.points(signals::supply);
  CauseBuilder builder(assessment, definition, "The autopilot's power failed");
  builder.add_rule(rules::supply_low, [&](const Excursion& each) {
    const double earlier = median_of(within(supply, {-forever, each.span.begin}));
    return median_of(within(supply, each.span)) < earlier - clear_drop_v;
  });
  const bool has_sagged = builder.has_signs();
  add_signs_at_end(assessment, builder);
  builder.candidate.rests_on_ending = !has_sagged;
  builder.finish(candidates);
}

constexpr const SignalDefinition* signal_list[] = {&signals::supply, &signals::supply_swing};
constexpr const Rule* rule_list[] = {&rules::supply_low, &rules::supply_swing};

}  // namespace

constinit const Subject subject{
    .name = "the power supply",
    .warns_of = CauseKind::power,
    .signal_list = signal_list,
    .rule_list = rule_list,
    .add_signals = add_signals,
    .find_causes = find_causes,
};

}  // namespace mavloom::analysis::subjects::power
