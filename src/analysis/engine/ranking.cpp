#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "analysis/engine/candidate.hpp"
#include "analysis/engine/warnings.hpp"

// A candidate that another explains is folded into that other. Of the rest, those that were severe
// or had a consequence are causes, and the others warnings. Causes are ordered by onset, but those
// that cannot have led to the accident go last. Each then gets what speaks against it because of
// its rank.

namespace mavloom::analysis {
namespace {

// A fault that had ended this long before an accident is unlikely to have caused it.
constexpr double long_before_accident_s = 4 * max_delay_of_effect_s;

bool can_lead_to(const Candidate& cause, const Candidate& effect) {
  if (cause.cause.kind == effect.cause.kind || cause.is_harmless) return false;
  if (effect.cause.onset > cause.end + max_delay_of_effect_s) return false;
  // Many sound aircraft have mild signs, which must not take the blame for a rejected sensor.
  if (effect.is_indirect && !cause.is_severe) return false;
  const auto is_effect_of =
      effect.is_indirect ? is_estimator_effect_of : effect.definition->is_effect_of;
  return is_effect_of != nullptr && is_effect_of(effect, cause);
}

void drop_effects(std::vector<Candidate>& candidates) {
  for (std::size_t i = candidates.size(); i-- > 0;) {
    const auto cause = std::ranges::find_if(
        candidates, [&](const Candidate& each) { return can_lead_to(each, candidates[i]); });
    if (cause == candidates.end()) continue;
    for (Argument& argument : candidates[i].cause.supporting) {
      argument.text.insert(0, "As an effect: ");
      cause->cause.supporting.push_back(std::move(argument));
    }
    cause->is_severe = cause->is_severe || candidates[i].is_severe;
    cause->end = std::max(cause->end, candidates[i].end);
    candidates.erase(candidates.begin() + static_cast<std::ptrdiff_t>(i));
  }
}

// What newly went out of bounds just before an accident that nothing else explains may be its
// cause.
void promote_before_accident(const Assessment& assessment, std::vector<Candidate>& candidates) {
  constexpr double takeoff_duration_s = 8;
  const FlightOutcome& outcome = assessment.outcome();
  if (!outcome.accident || outcome.log_stops) return;
  const auto explains = [&](const Candidate& each) {
    return can_explain(each, *outcome.accident, outcome);
  };
  if (std::ranges::any_of(candidates,
                          [&](const Candidate& each) { return each.is_severe && explains(each); }))
    return;
  const double earliest = std::max(assessment.flight.period.aloft().begin + takeoff_duration_s,
                                   *outcome.accident - 2 * max_delay_of_effect_s);
  for (Candidate& each : candidates) {
    if (each.is_severe || !explains(each) || each.cause.onset < earliest) continue;
    each.is_severe = true;
    each.cause.confidence = Confidence::possible;
    each.cause.against.push_back(
        {"Sound flights show as much: only its timing ties it to the accident"});
  }
}

std::vector<Cause> rank_candidates(std::vector<Candidate> candidates,
                                   const FlightOutcome& outcome) {
  const std::optional<double> accident = outcome.accident;
  const auto was_over = [&](const Candidate& each) {
    return accident && each.end + long_before_accident_s < *accident;
  };
  // What it had flown with for a while gives way to a part that failed at the very accident.
  const bool has_trigger = accident && std::ranges::any_of(candidates, [&](const Candidate& each) {
                             constexpr double max_delay_s = 3;
                             return each.definition->overturns_at_once &&
                                    each.cause.confidence == Confidence::likely &&
                                    std::abs(each.cause.onset - *accident) < max_delay_s;
                           });
  const auto was_flown_with = [&](const Candidate& each) {
    // No estimate stops a log.
    if (outcome.log_stops) return each.cause.kind == CauseKind::estimator;
    return has_trigger && each.cause.kind != CauseKind::battery &&
           each.cause.onset + max_delay_of_effect_s < *accident;
  };
  const auto standing = [&](const Candidate& each) {
    return std::tuple(
        each.cause.kind == CauseKind::unknown, each.is_harmless, was_over(each),
        was_flown_with(each),
        accident && any_holds(outcome.upsets, *accident) && !each.definition->can_overturn);
  };
  const auto are_tied = [&](const Candidate& a, const Candidate& b) {
    const Cause& later = a.cause.onset > b.cause.onset ? a.cause : b.cause;
    return standing(a) == standing(b) &&
           std::abs(a.cause.onset - b.cause.onset) <= later.onset_uncertainty;
  };
  // Each goes before those that it clearly precedes, so tied ones keep their order.
  std::vector<Candidate> ranked;
  for (Candidate& candidate : candidates) {
    const auto place = std::ranges::find_if(ranked, [&](const Candidate& other) {
      if (are_tied(candidate, other)) return candidate.cause.confidence > other.cause.confidence;
      return std::pair(standing(candidate), candidate.cause.onset) <
             std::pair(standing(other), other.cause.onset);
    });
    ranked.insert(place, std::move(candidate));
  }

  std::vector<Cause> causes;
  for (std::size_t i = 0; i < ranked.size(); ++i) {
    Cause cause = ranked[i].cause;
    cause.ties_with_next = i + 1 < ranked.size() && are_tied(ranked[i], ranked[i + 1]);
    if (was_over(ranked[i])) {
      cause.against.push_back({fmt::format(
          "Its signs had ended {:.0f} s before the flight went wrong", *accident - ranked[i].end)});
    } else if (cause.onset > ranked[0].cause.onset && !are_tied(ranked[0], ranked[i])) {
      cause.against.push_back(
          {fmt::format("Another fault ({}) began {:.1f} s earlier", name_of(ranked[0].cause.kind),
                       cause.onset - ranked[0].cause.onset)});
    }
    causes.push_back(std::move(cause));
  }
  return causes;
}

}  // namespace

bool is_estimator_effect_of(const Candidate& effect, const Candidate& cause) {
  constexpr double max_head_start_s = 3;
  // Of two that both rest on the estimator alone, only the earlier can be the cause.
  const double least_delay = cause.is_indirect && effect.is_indirect ? 0 : -max_head_start_s;
  // Of what is only out of bounds, a sensor's fault can mislead the estimator, but not a rough
  // ride.
  const bool is_rough_ride =
      cause.definition->overturns_at_once || cause.cause.kind == CauseKind::tuning;
  return cause.definition->disturbs_estimator && (cause.is_severe || !is_rough_ride) &&
         effect.delay_after(cause) > least_delay;
}

bool can_explain(const Candidate& candidate, double time, const FlightOutcome& outcome) {
  constexpr double onset_slack_s = 1;
  if (candidate.is_harmless ||
      (any_holds(outcome.upsets, time) && !candidate.definition->can_overturn))
    return false;
  return candidate.cause.onset - candidate.cause.onset_uncertainty <= time + onset_slack_s &&
         time <= candidate.end + max_delay_of_effect_s;
}

std::vector<Candidate> find_candidates(const Assessment& assessment, Subjects subjects) {
  std::vector<Candidate> candidates;
  if (assessment.flight.period.airborne.empty()) return candidates;
  for (const Subject* subject : subjects) {
    if (subject->find_causes != nullptr) subject->find_causes(assessment, candidates);
  }
  return candidates;
}

Diagnosis diagnose(const Assessment& assessment, Subjects subjects,
                   std::vector<Candidate> candidates) {
  std::ranges::stable_sort(candidates, {},
                           [](const Candidate& each) { return each.definition->tie_rank; });
  drop_effects(candidates);
  promote_before_accident(assessment, candidates);
  for (const Subject* subject : subjects) {
    if (subject->find_unexplained != nullptr) subject->find_unexplained(assessment, candidates);
  }
  Diagnosis diagnosis;
  for (const Candidate& each : candidates) {
    if (!each.is_severe) diagnosis.warnings.push_back(each.cause);
  }
  std::erase_if(candidates, [](const Candidate& each) { return !each.is_severe; });
  diagnosis.causes = rank_candidates(std::move(candidates), assessment.outcome());
  complete_warnings(assessment, subjects, diagnosis);
  return diagnosis;
}

}  // namespace mavloom::analysis
