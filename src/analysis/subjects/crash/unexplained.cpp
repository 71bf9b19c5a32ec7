#include <fmt/core.h>

#include <algorithm>

#include "analysis/engine/cause_builder.hpp"
#include "analysis/subjects/crash/accident.hpp"
#include "analysis/subjects/crash/crash.hpp"
#include "analysis/subjects/crash/departure.hpp"

namespace mavloom::analysis::subjects::crash {
namespace {

constexpr CauseDefinition definition{.kind = CauseKind::unknown, .counts_aftermath = true};

constexpr std::string_view tip_over_summary =
    "It tipped over at the ground, and the log does not show why";

bool is_explained(double time, const FlightOutcome& outcome,
                  std::span<const Candidate> candidates) {
  return std::ranges::any_of(candidates, [&](const Candidate& each) {
    return each.is_severe && can_explain(each, time, outcome);
  });
}

// Says what the first moments of the upset show, although they name no part that failed.
void describe_departure(const FlightSignals& flight, CauseBuilder& builder) {
  const std::optional<Departure> departure =
      flight.session.can_hover() ? find_departure(flight, builder.onset()) : std::nullopt;
  if (!departure || departure->push == Push::unbidden) return;
  const auto [summary, sign] = [&]() -> std::pair<std::string_view, std::string_view> {
    switch (departure->push) {
      case Push::collision:
        return {"It struck something", "with a blow"};
      case Push::commanded:
        return {"Its motors were told to turn it over, by the pilot or on a wrong estimate",
                "as its commands asked"};
      case Push::throttle_cut:
        return {"Its throttle was closed in the air", "with its motors idling"};
      default:
        return {tip_over_summary, "at the ground"};
    }
  }();
  builder.candidate.cause.summary = summary;
  builder.candidate.cause.supporting.push_back(
      {fmt::format("It began to turn at {:.1f} s, {}", departure->onset, sign), "",
       departure->evidence});
}

// Pilots lean far on purpose, and recover. That is only a warning unless it went over, or for long.
bool is_only_hard_flying(const Assessment& assessment) {
  const auto goes_over = [](const Excursion& each) { return each.peak > on_its_side_deg; };
  const auto lasts = [&](const Excursion& each) {
    return is_no_pirouette(each, assessment.outcome());
  };
  return !assessment.outcome().has_crashed() &&
         std::ranges::none_of(assessment.of(rules::attitude_upset).excursions, goes_over) &&
         !assessment.is_triggered(rules::crash_overturned) &&
         std::ranges::none_of(assessment.of(rules::attitude_spin).excursions, lasts);
}

}  // namespace

void find_unexplained(const Assessment& assessment, std::vector<Candidate>& candidates) {
  const FlightOutcome& outcome = assessment.outcome();
  const ArmedPeriod& period = assessment.flight.period;
  constexpr double min_fall_s = 0.3;
  if (period.airborne.empty() ||
      (outcome.has_crashed() && is_explained(*outcome.accident, outcome, candidates)))
    return;
  CauseBuilder builder(assessment, definition, "Control was lost, and the log does not show why");
  for (const Rule* rule : {&rules::attitude_tracking, &rules::attitude_upset, &rules::attitude_spin,
                           &rules::crash_check, &rules::crash_overturned, &rules::crash_impact,
                           &rules::crash_disarm}) {
    builder.add_rule(*rule, [&](const Excursion& each) {
      const bool is_of_accident =
          !outcome.accident || outcome.log_stops || each.span.end >= *outcome.accident;
      return is_of_accident && !is_explained(each.span.begin, outcome, candidates);
    });
  }
  builder.add_reports(AlertTopic::crash);
  if (!builder.has_signs()) return;

  Cause& cause = builder.candidate.cause;
  if (outcome.upsets.empty() ||
      (outcome.impact && *outcome.accident > *outcome.impact - min_fall_s))
    cause.summary = outcome.impact ? "It came down hard, and the log does not show why"
                                   : "The autopilot took it to have crashed, or ended the flight";
  if (assessment.is_triggered(rules::crash_disarm)) cause.summary = "It was disarmed in the air";
  cause.onset =
      std::min(cause.onset, std::max(outcome.accident.value_or(forever), period.aloft().begin));
  if (outcome.is_tip_over && !outcome.upsets.empty()) cause.summary = tip_over_summary;
  if (is_only_hard_flying(assessment)) {
    cause.summary = "It leant far, or strayed from its target attitude, and recovered";
    builder.candidate.is_severe = false;
  } else if (any_holds(outcome.upsets, cause.onset) &&
             cause.onset < outcome.impact.value_or(forever) - min_fall_s) {
    describe_departure(assessment.flight, builder);
  }
  if (any_holds(assessment.flight.session.aerobatics, cause.onset))
    builder.add_objection(
        "It was in an aerobatic mode, so the pilot may have commanded the attitude");
  builder.candidate.end = forever;
  builder.finish(candidates);
}

}  // namespace mavloom::analysis::subjects::crash
