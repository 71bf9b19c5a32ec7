#pragma once

#include <functional>
#include <string>
#include <vector>

#include "analysis/engine/candidate.hpp"

namespace mavloom::analysis {

/// Gathers the signs of one kind of cause. The earliest sign that counts is its onset.
class CauseBuilder {
 public:
  using Filter = std::function<bool(const Excursion&)>;

  /// `assessment` and `definition` must outlive the candidate.
  CauseBuilder(const Assessment& assessment, const CauseDefinition& definition,
               std::string summary);

  /// These add severe signs, and may move the onset. The first two return whether there was one.
  /// Reports count if they are more than remarks, and come after the takeoff.
  bool add_rule(RuleKey key, const Filter& filter = {});
  bool add_reports(AlertTopic topic, bool (*is_believed)(const Alert&) = nullptr);
  /// The sign may have begun up to `lead_s` before `span`.
  void add(Span span, double lead_s, bool is_confirmed, Argument argument);

  /// These add signs that are only out of bounds. Beside a severe sign they only support it, so
  /// they come last.
  bool add_mild_rule(RuleKey key, const Filter& filter = {});
  void add_remarks(AlertTopic topic);

  /// Like `add`, but leaves the candidate as severe or as mild as it is.
  void add_sign(Span span, double lead_s, bool is_confirmed, Argument argument);

  /// These support the signs that are already there, and do not move the onset.
  void corroborate(RuleKey key);
  void corroborate(AlertTopic topic);
  void add_objection(std::string text, std::vector<Evidence> evidence = {});

  /// Moves the onset back to where a signal rose above `level`, and then stayed there but for dips
  /// of up to `max_lapse_s`.
  void backdate(SignalKey key, double level, double max_lapse_s);

  /// Whether a sign that lasts for `span` can be a cause, and is not only an effect.
  bool counts(Span span) const;
  bool has_signs() const { return !candidate.cause.supporting.empty(); }
  double onset() const { return candidate.cause.onset; }

  /// Moves the candidate into the list, if it has any sign.
  void finish(std::vector<Candidate>& candidates);

  Candidate candidate;

 private:
  bool add_alerts(AlertTopic topic, bool are_remarks, bool (*is_believed)(const Alert&));

  const Assessment& assessment_;
  const FlightSignals& flight_;
};

/// An argument that rests on a rule, but has words of its own.
Argument argument_for(RuleKey key, std::string text, std::vector<Evidence> evidence);

bool rests_on(const Argument& argument, RuleKey key);

Argument argument_from_alert(const Alert& alert);
Argument argument_from_excursion(const Assessment& assessment, RuleKey key,
                                 const Excursion& excursion);

/// A filter that leaves out what was wrong from the start.
inline bool began_in_flight(const Excursion& excursion) { return excursion.follows_good; }

/// The highest value of a signal in `span` and in the two seconds on either side.
double highest_around(const FlightSignals& flight, SignalKey key, Span span);

}  // namespace mavloom::analysis
