#include "analysis/engine/warnings.hpp"

#include <algorithm>
#include <set>

#include "analysis/engine/cause_builder.hpp"
#include "analysis/engine/checks.hpp"

namespace mavloom::analysis {
namespace {

CauseKind kind_of(AlertTopic topic) {
  using Kind = CauseKind;
  using enum AlertTopic;
  constexpr std::pair<AlertTopic, Kind> kinds[] = {{rc, Kind::rc},
                                                   {link, Kind::link},
                                                   {battery, Kind::battery},
                                                   {gps_loss, Kind::gps},
                                                   {gps_glitch, Kind::gps},
                                                   {estimator, Kind::estimator},
                                                   {compass, Kind::compass},
                                                   {vibration, Kind::vibration},
                                                   {thrust, Kind::thrust},
                                                   {motor, Kind::motor},
                                                   {barometer, Kind::barometer},
                                                   {airspeed, Kind::airspeed},
                                                   {imu, Kind::imu},
                                                   {power, Kind::power},
                                                   {transition, Kind::thrust},
                                                   {processor, Kind::processor},
                                                   {leak, Kind::leak},
                                                   {logging, Kind::logging}};
  const auto* found = std::ranges::find(kinds, topic, &std::pair<AlertTopic, Kind>::first);
  return found == std::end(kinds) ? Kind::unknown : found->second;
}

template <class Test>
bool has_argument(const Diagnosis& diagnosis, Test test) {
  const auto passes = [&](const Cause& cause) {
    return std::ranges::any_of(cause.supporting, test);
  };
  return std::ranges::any_of(diagnosis.causes, passes) ||
         std::ranges::any_of(diagnosis.warnings, passes);
}

// Signs of one kind that call for the same check make one warning.
void add_warning(Diagnosis& diagnosis, Cause warning, Argument argument) {
  constexpr std::size_t max_arguments = 10;
  auto same = std::ranges::find_if(diagnosis.warnings, [&](const Cause& each) {
    return each.kind == warning.kind && each.check == warning.check;
  });
  if (same == diagnosis.warnings.end()) {
    warning.confidence = Confidence::likely;
    same = diagnosis.warnings.insert(same, std::move(warning));
  } else {
    same->onset = std::min(same->onset, warning.onset);
  }
  if (same->supporting.size() < max_arguments) same->supporting.push_back(std::move(argument));
}

void add_rule_warning(const Assessment& assessment, RuleKey key, CauseKind kind,
                      Diagnosis& diagnosis) {
  const Rule& rule = *key.rule;
  const auto is_from_rule = [&](const Argument& each) { return rests_on(each, key); };
  if (has_argument(diagnosis, is_from_rule) ||
      (rule.check.empty() && has_cause(diagnosis.causes, kind)))
    return;
  for (const Excursion& each : assessment.of(key).excursions) {
    if (!each.is_confirmed || assessment.outcome().is_aftermath(each.span)) continue;
    // The estimator and the motors answer any fault, so their signs after a cause are part of it.
    const bool answers_faults = kind == CauseKind::estimator || kind == CauseKind::motor;
    const auto is_part_of = [&](const Cause& cause) {
      return cause.kind == kind
                 ? each.span.end >= cause.onset
                 : answers_faults && rule.check.empty() && each.span.begin + 1 >= cause.onset;
    };
    if (std::ranges::any_of(diagnosis.causes, is_part_of)) return;
    return add_warning(diagnosis,
                       {.kind = kind,
                        .summary = std::string(rule.title),
                        .onset = each.span.begin,
                        .onset_uncertainty = each.lead_s,
                        .check = std::string(rule.check)},
                       argument_from_excursion(assessment, key, each));
  }
}

void add_report_warnings(const Assessment& assessment, Diagnosis& diagnosis) {
  std::set<std::string_view> texts;
  for (const Alert* alert : assessment.flight.alerts()) {
    const CauseKind kind = kind_of(alert->topic);
    if (!texts.insert(alert->text).second ||
        assessment.outcome().is_aftermath({alert->time(), alert->time()}))
      continue;
    // A failsafe that names no reason is put down to the cause.
    if (has_cause(diagnosis.causes, kind) ||
        (alert->topic == AlertTopic::other_failsafe && !diagnosis.causes.empty()))
      continue;
    const auto quotes_it = [&](const Argument& each) {
      return !each.evidence.empty() && each.evidence[0].offset == alert->evidence.offset &&
             each.evidence[0].file == alert->evidence.file;
    };
    if (has_argument(diagnosis, quotes_it)) continue;
    add_warning(diagnosis,
                {.kind = kind,
                 .summary = "The autopilot reported \"" + alert->text + '"',
                 .onset = alert->time()},
                argument_from_alert(*alert));
  }
}

}  // namespace

void complete_warnings(const Assessment& assessment, Subjects subjects, Diagnosis& diagnosis) {
  const FlightSignals& flight = assessment.flight;
  for (const RuleKey key : assessment.keys()) {
    if (!assessment.is_triggered(key)) continue;
    for (const Subject* subject : subjects) {
      if (subject->warns_of && std::ranges::count(subject->rule_list, key.rule) > 0)
        add_rule_warning(assessment, key, *subject->warns_of, diagnosis);
    }
  }
  add_report_warnings(assessment, diagnosis);
  std::ranges::stable_sort(diagnosis.warnings, {}, &Cause::onset);
  for (const Hazard& hazard : flight.session.hazards) {
    add_warning(diagnosis,
                {.kind = hazard.kind,
                 .summary = hazard.summary,
                 .onset = flight.period.armed.begin,
                 .check = hazard.check},
                hazard.argument);
  }
  for (std::vector<Cause>* list : {&diagnosis.causes, &diagnosis.warnings}) {
    for (Cause& each : *list) {
      if (each.check.empty()) each.check = check_for(each, flight.session.report.vehicle);
    }
  }
}

}  // namespace mavloom::analysis
