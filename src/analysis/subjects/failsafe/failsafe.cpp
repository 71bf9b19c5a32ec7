#include "analysis/subjects/failsafe/failsafe.hpp"

#include <algorithm>
#include <tuple>

#include "analysis/engine/cause_builder.hpp"

namespace mavloom::analysis::subjects::failsafe {
namespace {

void add_signals(FlightSignals& flight) { flight.add_logged(signals::failsafe); }

bool changes_mode_at(const SessionData& session, double time) {
  constexpr double max_delay_s = 0.2;  // No pilot is so quick.
  return std::ranges::any_of(session.report.modes, [&](const ModeChange& mode) {
    return std::abs(mode.evidence.time - time) < max_delay_s;
  });
}

void find_outcome(const Assessment& assessment, FlightOutcome& outcome) {
  const std::vector<Excursion>& flagged = assessment.of(rules::failsafe_active).excursions;
  if (const auto first = std::ranges::find_if(flagged, began_in_flight); first != flagged.end())
    outcome.failsafe = first->span.begin;
  for (const Alert* alert : assessment.flight.alerts()) {
    const bool is_acted_on = alert->gravity == Gravity::failsafe ||
                             (alert->gravity == Gravity::fault &&
                              changes_mode_at(assessment.flight.session, alert->time()));
    if (is_acted_on && alert->time() >= assessment.flight.period.aloft().begin)
      outcome.failsafe = std::min(outcome.failsafe.value_or(forever), alert->time());
  }
}

// Of these parts, a log holds only the autopilot's word.
void find_causes(const Assessment& assessment, std::vector<Candidate>& candidates) {
  static constexpr CauseDefinition of_imu{
      .kind = CauseKind::imu, .tie_rank = 5, .disturbs_estimator = true};
  static constexpr CauseDefinition of_leak{.kind = CauseKind::leak, .tie_rank = 5};
  for (const auto& [definition, topic, summary] :
       {std::tuple(&of_imu, AlertTopic::imu, "An accelerometer or a gyroscope failed"),
        {&of_leak, AlertTopic::leak, "Water got in"}}) {
    CauseBuilder builder(assessment, *definition, summary);
    builder.add_reports(topic);
    builder.finish(candidates);
  }
}

void find_unexplained(const Assessment& assessment, std::vector<Candidate>& candidates) {
  static constexpr CauseDefinition definition{.kind = CauseKind::unknown};
  if (std::ranges::any_of(candidates, &Candidate::is_severe)) return;
  CauseBuilder builder(assessment, definition, "A failsafe was in force");
  builder.add_mild_rule(rules::failsafe_active);
  builder.finish(candidates);
}

constexpr const SignalDefinition* signal_list[] = {&signals::failsafe};
constexpr const Rule* rule_list[] = {&rules::failsafe_active, &rules::autopilot_report};

}  // namespace

constinit const Subject subject{
    .signal_list = signal_list,
    .rule_list = rule_list,
    .add_signals = add_signals,
    .find_outcome = find_outcome,
    .find_causes = find_causes,
    .find_unexplained = find_unexplained,
};

}  // namespace mavloom::analysis::subjects::failsafe

namespace mavloom::analysis::rules {

std::vector<const Alert*> find_all_reports(const FlightSignals& flight) {
  std::vector<const Alert*> all = flight.alerts();
  std::ranges::stable_sort(
      all, {}, [](const Alert* alert) { return std::pair(alert->time(), alert->topic); });
  return all;
}

std::vector<const Alert*> find_failsafe_reports(const FlightSignals& flight) {
  std::vector<const Alert*> all = find_all_reports(flight);
  std::erase_if(all, [](const Alert* alert) {
    return alert->gravity != Gravity::failsafe || alert->topic == AlertTopic::crash;
  });
  return all;
}

}  // namespace mavloom::analysis::rules
