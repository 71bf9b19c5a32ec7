#pragma once

#include "mavloom/preflight/plan_review.hpp"

namespace mavloom::preflight {

enum class Severity : bool { warning, error };

constexpr Severity error_if(bool condition) {
  return condition ? Severity::error : Severity::warning;
}

/// Gathers the findings on one plan.
class PlanFindings {
 public:
  explicit PlanFindings(const service::Plan& plan) : plan_(&plan) {}

  /// Adds a finding on a whole list. `sentence` stands by itself.
  void add(Severity severity, std::string_view code, service::MissionType list,
           std::string sentence);

  /// Adds one on the item at `index`. `predicate` follows the item's name.
  void add_item(Severity severity, std::string_view code, service::MissionType list,
                std::size_t index, std::string_view predicate);

  std::vector<PlanFinding> take() &&;

 private:
  const service::Plan* plan_;
  std::vector<PlanFinding> findings_;
};

/// Such as "80 m" or "12.5 km".
std::string distance_text(double metres);

}  // namespace mavloom::preflight
