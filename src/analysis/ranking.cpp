#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "analysis/dossier.hpp"

namespace mavloom::analysis {
namespace {

// Signs that ended longer ago than this explain nothing.
constexpr double max_delay_of_effect = 15;

bool can_lead_to(const Suspect& cause, const Suspect& effect) {
  using enum CauseKind;
  const CauseKind from = cause.cause.kind;
  const CauseKind to = effect.cause.kind;
  const double delay = effect.cause.onset - cause.cause.onset;
  if (from == to || effect.cause.onset > cause.end + max_delay_of_effect) return false;
  // Signs are read from means and hold times, so an effect may seem to come a little early.
  if (to == estimator || effect.is_indirect) {
    const bool disturbs = from == motor || from == vibration || from == gps || from == compass;
    return disturbs && delay > (cause.is_indirect && effect.is_indirect ? 0 : -3);
  }
  if (to == thrust) return (from == motor && delay > -2) || (from == battery && delay > -3);
  if (to == motor) return from == thrust && delay >= 2;
  if (to == battery) return from == power && delay > -1;
  if (to == vibration) return from == motor && delay > effect.cause.onset_uncertainty && delay < 5;
  return false;
}

void drop_effects(std::vector<Suspect>& suspects) {
  for (std::size_t i = suspects.size(); i-- > 0;) {
    const auto cause = std::ranges::find_if(
        suspects, [&](const Suspect& each) { return can_lead_to(each, suspects[i]); });
    if (cause == suspects.end()) continue;
    for (Argument& argument : suspects[i].cause.supporting) {
      argument.text.insert(0, "As an effect: ");
      cause->cause.supporting.push_back(std::move(argument));
    }
    cause->end = std::max(cause->end, suspects[i].end);
    suspects.erase(suspects.begin() + static_cast<std::ptrdiff_t>(i));
  }
}

// A loss of control that nothing before it accounts for.
void add_unexplained(const Inquiry& inquiry, std::vector<Suspect>& suspects) {
  Dossier dossier(inquiry, CauseKind::unknown, "Control was lost, and the log does not show why");
  const auto is_explained = [&](double time) {
    // Bad navigation can fly an aircraft into the ground, but does not overturn it.
    const bool is_upset = any_holds(inquiry.upsets, time);
    return std::ranges::any_of(suspects, [&](const Suspect& each) {
      using enum CauseKind;
      const CauseKind kind = each.cause.kind;
      if (each.is_harmless) return false;
      if (is_upset && (kind == compass || kind == gps || kind == rc || kind == link)) return false;
      return each.cause.onset - each.cause.onset_uncertainty <= time + 1 &&
             time <= each.end + max_delay_of_effect;
    });
  };
  if (inquiry.accident && is_explained(*inquiry.accident)) return;
  for (const std::string_view id : {"attitude.tracking", "attitude.upset", "crash.check",
                                    "crash.overturned", "crash.impact", "crash.disarm"}) {
    dossier.add_rule(id, [&](const Excursion& each) { return !is_explained(each.span.begin); });
  }
  dossier.add_reports(Topic::crash);
  if (!dossier.is_open()) return;
  Cause& cause = dossier.suspect.cause;
  if (inquiry.upsets.empty()) cause.summary = "It came down hard, and the log does not show why";
  cause.onset = std::min(cause.onset,
                         std::max(inquiry.accident.value_or(forever), inquiry.scene.aloft().begin));
  if (!inquiry.impact && cause.onset > inquiry.scene.episode.touchdown.value_or(forever)) {
    cause.summary = "It tipped over at the ground, and the log does not show why";
  }
  if (any_holds(inquiry.scene.history.aerobatics, cause.onset))
    dossier.object("It was in an aerobatic mode, so the pilot may have commanded the attitude");
  dossier.suspect.end = forever;
  dossier.file(suspects);
}

}  // namespace

std::vector<Cause> rank_causes(const Inquiry& inquiry, std::vector<Suspect> suspects) {
  drop_effects(suspects);
  add_unexplained(inquiry, suspects);
  const auto was_over = [&](const Suspect& each) {
    return inquiry.accident && each.end + 4 * max_delay_of_effect < *inquiry.accident;
  };
  const auto are_tied = [&](const Suspect& a, const Suspect& b) {
    const Cause& later = a.cause.onset > b.cause.onset ? a.cause : b.cause;
    return was_over(a) == was_over(b) && a.is_harmless == b.is_harmless &&
           std::abs(a.cause.onset - b.cause.onset) <= later.onset_uncertainty;
  };
  // Each goes before those that it clearly precedes, so ties keep the order of finding.
  std::vector<Suspect> ranked;
  for (Suspect& suspect : suspects) {
    const auto place = std::ranges::find_if(ranked, [&](const Suspect& other) {
      if (are_tied(suspect, other)) return suspect.cause.confidence > other.cause.confidence;
      return std::tuple(suspect.is_harmless, was_over(suspect), suspect.cause.onset) <
             std::tuple(other.is_harmless, was_over(other), other.cause.onset);
    });
    ranked.insert(place, std::move(suspect));
  }

  std::vector<Cause> causes;
  for (std::size_t i = 0; i < ranked.size(); ++i) {
    Cause cause = ranked[i].cause;
    cause.ties_with_next = i + 1 < ranked.size() && are_tied(ranked[i], ranked[i + 1]);
    if (was_over(ranked[i])) {
      cause.against.push_back(
          {fmt::format("Its signs had ended {:.0f} s before the flight went wrong",
                       *inquiry.accident - ranked[i].end)});
    } else if (cause.onset > ranked[0].cause.onset && !are_tied(ranked[0], ranked[i])) {
      cause.against.push_back(
          {fmt::format("Another fault ({}) began {:.1f} s earlier", name_of(ranked[0].cause.kind),
                       cause.onset - ranked[0].cause.onset)});
    }
    causes.push_back(std::move(cause));
  }
  return causes;
}

}  // namespace mavloom::analysis
