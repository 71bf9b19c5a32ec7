#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/inquiry.hpp"

namespace mavloom::analysis {

/// Gathers the signs of one kind of cause. The earliest that is no aftermath is its onset.
class Dossier {
 public:
  using Filter = std::function<bool(const Excursion&)>;

  Dossier(const Inquiry& inquiry, CauseKind kind, std::string summary);

  /// Each opens the case, or adds to it. They return whether there was such a sign.
  bool add_rule(std::string_view id, const Filter& filter = {});
  bool add_reports(Topic topic);
  void add(Span span, double lead, bool is_confirmed, Argument argument);

  /// These add to an open case, without moving its onset.
  void corroborate(std::string_view id);
  void corroborate(Topic topic);
  void object(std::string text, std::vector<Evidence> evidence = {});

  /// Moves the onset back to where a trace first left its usual level.
  void backdate(std::string_view trace, double level, double max_lapse);

  /// Whether a sign that lasts for `span` can be a cause, and is not only an effect.
  bool counts(Span span) const;
  bool is_open() const { return !suspect.cause.supporting.empty(); }
  double onset() const { return suspect.cause.onset; }
  void file(std::vector<Suspect>& suspects);

  Suspect suspect;

 private:
  Argument argue(const Verdict& verdict, const Excursion& excursion) const;

  const Inquiry& inquiry_;
  const Scene& scene_;
};

void suspect_motor(const Inquiry& inquiry, std::vector<Suspect>& suspects);

}  // namespace mavloom::analysis
