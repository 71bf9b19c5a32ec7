#pragma once

#include <algorithm>
#include <vector>

#include "analysis/engine/assessment.hpp"

namespace mavloom::analysis {

/// Signs that ended longer ago than this explain nothing that follows.
inline constexpr double max_delay_of_effect_s = 15;

/// How one kind of cause relates to the others. Its subject defines it.
struct CauseDefinition {
  CauseKind kind = CauseKind::unknown;
  /// Of two causes that begin together, the one with the lower number is ranked first.
  int tie_rank = 0;
  /// Every landing gives signs like this cause's, so those from touchdown on do not count.
  bool is_mimicked_by_landing = false;
  /// It explains why the estimator rejects a sensor.
  bool disturbs_estimator = false;
  /// Bad navigation or a lost link can fly an aircraft into the ground, but cannot overturn it.
  bool can_overturn = true;
  /// Its failure ends the control of an aircraft within a second or two.
  bool overturns_at_once = false;
  /// Its signs are those of the accident itself, so they count even after control is lost.
  bool counts_aftermath = false;
  /// Whether `effect`, which is of this kind, only follows from `cause`. Null if it never does.
  bool (*is_effect_of)(const Candidate& effect, const Candidate& cause) = nullptr;
};

/// Something that may have failed first.
struct Candidate {
  const CauseDefinition* definition = nullptr;
  Cause cause;
  double end = 0;            ///< When its last sign ended.
  bool is_indirect = false;  ///< Only the estimator points to it.
  bool is_harmless = false;  ///< The aircraft flew on as if it were not there.
  /// The autopilot could no longer trust or do something. Any other candidate is only a warning,
  /// unless it is found to have had a consequence.
  bool is_severe = false;
  /// It rests on where one log ends, which a joined log may explain.
  bool rests_on_ending = false;

  /// How much later than `other` it began. Signs are read from means and hold times, so even an
  /// effect may seem to come a little before its cause.
  double delay_after(const Candidate& other) const { return cause.onset - other.cause.onset; }
};

/// Whether `cause` explains the estimator's doubts, which are all that `effect` rests on.
bool is_estimator_effect_of(const Candidate& effect, const Candidate& cause);

/// Whether a candidate could have led to a loss of control or an impact at `time`.
bool can_explain(const Candidate& candidate, double time, const FlightOutcome& outcome);

/// Every subject's candidates, as they come.
std::vector<Candidate> find_candidates(const Assessment& assessment, Subjects subjects);

struct Diagnosis {
  std::vector<Cause> causes;
  std::vector<Cause> warnings;
};

/// False without a kind.
inline bool has_cause(std::span<const Cause> causes, std::optional<CauseKind> kind) {
  return std::ranges::count(causes, kind, &Cause::kind) > 0;
}

/// Drops the candidates that another explains, tells causes from warnings, and ranks the causes.
Diagnosis diagnose(const Assessment& assessment, Subjects subjects,
                   std::vector<Candidate> candidates);

}  // namespace mavloom::analysis
