#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "analysis/rules.hpp"

namespace mavloom::analysis {

/// A flight's verdicts, and when it was out of control.
class Inquiry {
 public:
  Inquiry(const Scene& of_flight, std::span<const RuleOverride> overrides);

  const Verdict& verdict(std::string_view id) const;
  bool is_triggered(std::string_view id) const {
    return verdict(id).result.state == RuleState::triggered;
  }

  /// Whether something that lasts for `span` only follows a loss of control or an impact.
  bool is_aftermath(Span span) const;

  std::vector<Phase> phases() const;

  const Scene& scene;
  std::vector<Verdict> verdicts;
  std::vector<Span> upsets;  ///< From the first sample out of control to the last.
  std::optional<double> impact;
  /// When the loss of control began from which it did not fly on.
  std::optional<double> accident;

 private:
  void find_upsets();
  void find_accident();
};

/// Something that may have failed first.
struct Suspect {
  Cause cause;
  double end = 0;            ///< Of its signs.
  bool is_indirect = false;  ///< Only the estimator points to it.
  bool is_harmless = false;  ///< The aircraft flew on as if it were not there.
};

std::vector<Suspect> find_suspects(const Inquiry& inquiry);

/// Drops the suspects that another explains, and ranks the rest.
std::vector<Cause> rank_causes(const Inquiry& inquiry, std::vector<Suspect> suspects);

}  // namespace mavloom::analysis
