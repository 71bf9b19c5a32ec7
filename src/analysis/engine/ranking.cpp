#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "analysis/engine/candidate.hpp"

// Candidates are ranked in three steps. One that another explains is folded into that other. The
// rest are ordered by onset, but harmless ones and those that were over long before the accident
// go last. Last, each gets what speaks against it because of its rank.

namespace mavloom::analysis {
namespace {

// A fault that had ended this long before an accident is unlikely to have caused it.
constexpr double long_before_accident_s = 4 * max_delay_of_effect_s;

bool can_lead_to(const Candidate& cause, const Candidate& effect) {
  if (cause.cause.kind == effect.cause.kind) return false;
  if (effect.cause.onset > cause.end + max_delay_of_effect_s) return false;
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
    cause->end = std::max(cause->end, candidates[i].end);
    candidates.erase(candidates.begin() + static_cast<std::ptrdiff_t>(i));
  }
}

std::vector<Cause> rank_candidates(std::vector<Candidate> candidates,
                                   std::optional<double> accident) {
  const auto was_over = [&](const Candidate& each) {
    return accident && each.end + long_before_accident_s < *accident;
  };
  const auto are_tied = [&](const Candidate& a, const Candidate& b) {
    const Cause& later = a.cause.onset > b.cause.onset ? a.cause : b.cause;
    return was_over(a) == was_over(b) && a.is_harmless == b.is_harmless &&
           std::abs(a.cause.onset - b.cause.onset) <= later.onset_uncertainty;
  };
  // Each goes before those that it clearly precedes, so tied ones keep their order.
  std::vector<Candidate> ranked;
  for (Candidate& candidate : candidates) {
    const auto place = std::ranges::find_if(ranked, [&](const Candidate& other) {
      if (are_tied(candidate, other)) return candidate.cause.confidence > other.cause.confidence;
      return std::tuple(candidate.is_harmless, was_over(candidate), candidate.cause.onset) <
             std::tuple(other.is_harmless, was_over(other), other.cause.onset);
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
  return cause.definition->disturbs_estimator && effect.delay_after(cause) > least_delay;
}

std::vector<Cause> find_ranked_causes(const Assessment& assessment, Subjects subjects) {
  std::vector<Candidate> candidates;
  const bool has_flown = !assessment.flight.period.airborne.empty();
  for (const Subject* subject : subjects) {
    if (has_flown && subject->find_causes != nullptr) subject->find_causes(assessment, candidates);
  }
  std::ranges::stable_sort(candidates, {},
                           [](const Candidate& each) { return each.definition->tie_rank; });
  drop_effects(candidates);
  for (const Subject* subject : subjects) {
    if (subject->find_unexplained != nullptr) subject->find_unexplained(assessment, candidates);
  }
  return rank_candidates(std::move(candidates), assessment.outcome().accident);
}

}  // namespace mavloom::analysis
