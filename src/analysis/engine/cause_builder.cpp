#include "analysis/engine/cause_builder.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace mavloom::analysis {

Argument argument_from_alert(const Alert& alert) {
  return {fmt::format("The autopilot reported \"{}\" at {:.1f} s", alert.text, alert.time()),
          std::string(report_rule_id),
          {alert.evidence}};
}

CauseBuilder::CauseBuilder(const Assessment& assessment, const CauseDefinition& definition,
                           std::string summary)
    : candidate{&definition,
                {.kind = definition.kind, .summary = std::move(summary), .onset = forever},
                -forever},
      assessment_(assessment),
      flight_(assessment.flight) {}

bool CauseBuilder::counts(Span span) const {
  const CauseDefinition& definition = *candidate.definition;
  if (definition.counts_aftermath) return true;
  if (definition.is_mimicked_by_landing && span.begin >= flight_.period.touchdown.value_or(forever))
    return false;
  return !assessment_.outcome().is_aftermath(span);
}

void CauseBuilder::add(Span span, double lead_s, bool is_confirmed, Argument argument) {
  candidate.is_severe = true;
  add_sign(span, lead_s, is_confirmed, std::move(argument));
}

void CauseBuilder::add_sign(Span span, double lead_s, bool is_confirmed, Argument argument) {
  Cause& cause = candidate.cause;
  if (span.begin < cause.onset) {
    cause.onset = span.begin;
    cause.onset_uncertainty = lead_s;
  }
  candidate.end = std::max(candidate.end, span.end);
  if (is_confirmed) cause.confidence = Confidence::likely;
  cause.supporting.push_back(std::move(argument));
}

Argument argument_from_excursion(const Assessment& assessment, RuleKey key,
                                 const Excursion& excursion) {
  const RuleEvaluation& evaluation = assessment.of(key);
  const RuleResult& result = evaluation.result;
  std::string text = fmt::format("{} {} {:.1f} s", result.title, result.hold > 0 ? "from" : "at",
                                 excursion.span.begin);
  if (result.hold > 0) text += fmt::format(" to {:.1f} s", excursion.span.end);
  if (result.source != sources::own_flag) {
    text += fmt::format(": {} (threshold {})", with_unit(excursion.peak, result.unit),
                        with_unit(evaluation.threshold(), result.unit));
  }
  if (!excursion.is_confirmed) text += ", in samples too far apart to be sure";
  return argument_for(key, std::move(text), quote(*evaluation.signal, excursion));
}

// Only the first excursion becomes an argument. Later ones prolong the fault, and may confirm it.
bool CauseBuilder::add_rule(RuleKey key, const Filter& filter) {
  bool is_found = false;
  for (const Excursion& excursion : assessment_.of(key).excursions) {
    if (!counts(excursion.span) || (filter && !filter(excursion))) continue;
    if (!is_found)
      add(excursion.span, excursion.lead_s, false,
          argument_from_excursion(assessment_, key, excursion));
    is_found = true;
    candidate.end = std::max(candidate.end, excursion.span.end);
    if (excursion.is_confirmed) candidate.cause.confidence = Confidence::likely;
  }
  return is_found;
}

bool CauseBuilder::add_mild_rule(RuleKey key, const Filter& filter) {
  if (candidate.is_severe) {
    corroborate(key);
    return false;
  }
  const bool is_found = add_rule(key, filter);
  candidate.is_severe = false;
  return is_found;
}

bool CauseBuilder::add_reports(AlertTopic topic, bool (*is_believed)(const Alert&)) {
  return add_alerts(topic, false, is_believed);
}

void CauseBuilder::add_remarks(AlertTopic topic) {
  if (candidate.is_severe) return corroborate(topic);
  add_alerts(topic, true, nullptr);
  candidate.is_severe = false;
}

bool CauseBuilder::add_alerts(AlertTopic topic, bool are_remarks,
                              bool (*is_believed)(const Alert&)) {
  constexpr double report_delay_s = 1;  // An autopilot waits at least this long to be sure.
  bool is_found = false;
  for (const Alert* alert : flight_.alerts_about(topic)) {
    const Span moment{alert->time(), alert->time()};
    if (!counts(moment) || alert->time() < flight_.period.aloft().begin) continue;
    if (!are_remarks && alert->gravity == Gravity::remark) continue;
    if (is_believed != nullptr && !is_believed(*alert)) continue;
    if (!is_found) add(moment, report_delay_s, true, argument_from_alert(*alert));
    is_found = true;
    candidate.end = std::max(candidate.end, alert->time());
  }
  return is_found;
}

void CauseBuilder::corroborate(RuleKey key) {
  constexpr double max_delay_s = 10;
  std::vector<Argument>& supporting = candidate.cause.supporting;
  const auto is_from_rule = [&](const Argument& each) { return rests_on(each, key); };
  if (!has_signs() || std::ranges::any_of(supporting, is_from_rule)) return;
  for (const Excursion& excursion : assessment_.of(key).excursions) {
    if (excursion.span.end < onset() || excursion.span.begin > candidate.end + max_delay_s)
      continue;
    supporting.push_back(argument_from_excursion(assessment_, key, excursion));
    return;
  }
}

void CauseBuilder::corroborate(AlertTopic topic) {
  for (const Alert* alert : flight_.alerts_about(topic)) {
    if (!has_signs() || alert->time() < onset()) continue;
    Argument argument = argument_from_alert(*alert);
    std::vector<Argument>& supporting = candidate.cause.supporting;
    if (std::ranges::count(supporting, argument.text, &Argument::text) == 0)
      supporting.push_back(std::move(argument));
    return;
  }
}

void CauseBuilder::add_objection(std::string text, std::vector<Evidence> evidence) {
  candidate.cause.against.push_back({std::move(text), "", std::move(evidence)});
}

void CauseBuilder::backdate(SignalKey key, double level, double max_lapse_s) {
  constexpr double takeoff_duration_s = 3;
  constexpr double max_move_to_takeoff_s = 10;
  const FlightSignal* signal = flight_.find(key);
  if (!has_signs() || signal == nullptr) return;
  const double takeoff = flight_.period.aloft().begin;
  const Points before = within(signal->points, {takeoff, onset()});
  std::optional<Reading> first;
  for (std::size_t i = before.size(); i-- > 0;) {
    if (before.value(i) > level) {
      first = reading_at(before, i);
    } else if ((first ? first->time : onset()) - before.time(i) > max_lapse_s) {
      break;
    }
  }
  if (!first || first->time >= onset()) return;
  // A level that it had since takeoff is the aircraft's own, unless the fault is nearly as old.
  if (first->time < takeoff + takeoff_duration_s && onset() > first->time + max_move_to_takeoff_s)
    return;
  const double lead = first->index == 0 ? 0 : first->time - before.time(first->index - 1);
  // This replaces the "first sign" of an earlier call, which is the argument without a rule.
  std::erase_if(candidate.cause.supporting, [](const Argument& each) { return each.rule.empty(); });
  add_sign({first->time, onset()}, lead, false,
           {fmt::format("The first sign of it is at {:.1f} s", first->time), "",
            signal->quote_with_inputs(count_before(signal->points, takeoff) + first->index)});
}

void CauseBuilder::finish(std::vector<Candidate>& candidates) {
  if (has_signs()) candidates.push_back(std::move(candidate));
}

Argument argument_for(RuleKey key, std::string text, std::vector<Evidence> evidence) {
  return {std::move(text), std::string(key.rule->id), std::move(evidence), key.instance};
}

bool rests_on(const Argument& argument, RuleKey key) {
  return argument.rule == key.rule->id && argument.instance == key.instance;
}

double highest_around(const FlightSignals& flight, SignalKey key, Span span) {
  constexpr double margin_s = 2;
  return highest_of(within(flight.points(key), {span.begin - margin_s, span.end + margin_s}));
}

}  // namespace mavloom::analysis
