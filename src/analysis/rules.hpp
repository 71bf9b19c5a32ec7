#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "analysis/scene.hpp"
#include "mavloom/analysis/analyze.hpp"

namespace mavloom::analysis {

/// The messages that would settle a rule, by format. Empty where a format has none.
struct Carrier {
  std::string_view tlog;
  std::string_view dataflash;
  std::string_view ulog;
};

/// The source of a rule whose trace is 0 or 1.
inline constexpr std::string_view own_flag = "the autopilot's own flag";

enum class Scope : std::uint8_t { any, aircraft, rotorcraft, multicopter, matched_motors };

/// Every rule is a trace, a threshold and a hold time.
struct Rule {
  RuleDefinition definition;
  std::string_view trace;
  Scope scope = Scope::any;
  Carrier carrier;
  /// A report of this triggers the rule where the trace cannot settle it.
  Topic topic = Topic::none;
  /// For a trace made of means or baselines, which move a little when records are lost: it clears
  /// only below this share of the threshold.
  double clear_share = 1;
  std::optional<double> px4_threshold;
  double max_gap = 2;  ///< In place of a hold time of zero.
};

std::span<const Rule> all_rules();

/// A run of samples past a threshold, as long as the hold time.
struct Excursion {
  Span span;
  double peak = 0;
  double lead = 0;            ///< From the sample before it to its first.
  bool is_confirmed = false;  ///< Otherwise its samples are too far apart to trigger a rule.
  bool follows_good = false;  ///< The signal was good earlier in the flight.
  const Point* first = nullptr;
  const Point* worst = nullptr;
};

struct Limit {
  double threshold = 0;
  double hold = 0;
  bool is_lower = false;

  bool is_past(double value) const { return is_lower ? value < threshold : value > threshold; }
};

/// Those that begin in the air.
std::vector<Excursion> find_excursions(Points points, const Limit& limit, const Episode& episode);

struct Verdict {
  RuleResult result;
  const Trace* trace = nullptr;
  std::vector<Excursion> excursions;
};

/// The reports on a topic from arming to landing.
std::vector<const Alert*> alerts_about(const Scene& scene, Topic topic);

Verdict judge(const Rule& rule, const Scene& scene, std::span<const RuleOverride> overrides);

/// A rule's result before anything is known.
RuleResult blank_result(const Rule& rule);

std::vector<Evidence> quote(const Scene& scene, const Trace& trace, const Excursion& excursion);

}  // namespace mavloom::analysis
