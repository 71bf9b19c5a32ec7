#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "analysis/flight/regimes.hpp"

namespace mavloom::analysis {

class FlightSignals;

/// The vehicles that a rule applies to.
struct RuleScope {
  VehicleKinds kinds = VehicleKinds::all();
  std::string_view reason_for_others;
  bool needs_like_motors = false;  ///< It compares the commands of four or more motors.
  std::optional<Regime> regime;    ///< A VTOL is judged only while it is in this one.
};

namespace scopes {
inline constexpr RuleScope aircraft{VehicleKinds::all().except(surface_kinds),
                                    "it is for aircraft"};
inline constexpr RuleScope rotorcraft{hovering_kinds, "it is for rotorcraft", false, Regime::hover};
inline constexpr RuleScope multicopters{
    {autopilot::VehicleKind::multicopter, autopilot::VehicleKind::vtol},
    "it is for multicopters",
    false,
    Regime::hover};
inline constexpr RuleScope like_motors{multicopters.kinds, multicopters.reason_for_others, true,
                                       Regime::hover};
inline constexpr RuleScope planes{winged_kinds, "it is for planes", false, Regime::cruise};
inline constexpr RuleScope winged{winged_kinds, planes.reason_for_others};
inline constexpr RuleScope transitions{
    {autopilot::VehicleKind::vtol}, "it is for VTOLs", false, Regime::transition};
}  // namespace scopes

/// Where the thresholds of more than one subject come from.
namespace sources {
inline constexpr std::string_view ardupilot_wiki = "ArduPilot wiki";
inline constexpr std::string_view crash_check = "ArduCopter's crash check";
inline constexpr std::string_view log_analyzer = "ArduPilot LogAnalyzer";
inline constexpr std::string_view anatele = "AnaTele diagnostics reference";
inline constexpr std::string_view dronekit = "dronekit-la";
inline constexpr std::string_view reasoned = "reasoned from physics";
inline constexpr std::string_view own_flag = "the autopilot's own flag";
}  // namespace sources

/// `flagged` is for a signal that is 1 during the fault and otherwise 0.
enum class FaultSide : std::uint8_t { above, below, flagged };

/// The threshold of a rule whose side is `flagged`.
inline constexpr double flag_threshold = 0.5;
/// The `Rule::clear_share` of a signal that is made of means or baselines.
inline constexpr double share_for_means = 0.8;

/// The threshold of each rule on the time since a sensor's last new reading.
inline constexpr double max_staleness_s = 3;

/// Three samples are wanted across a rule's hold time, which makes two intervals.
constexpr double rate_to_clear(double longest_gap_s) { return 2 / longest_gap_s; }
/// Those intervals may be longer by this factor.
inline constexpr double interval_slack = 1.25;

/// The id of the rule that every report of the autopilot triggers. Arguments from reports name it.
inline constexpr std::string_view report_rule_id = "autopilot.report";

/// A rule triggers if its signal stays past a threshold for a hold time. Each is a constant in the
/// namespace `rules`, and code refers to that constant. The id is only for the report and for
/// files of thresholds. docs/analysis-rules.md lists the rules, and a test holds the two together.
struct Rule {
  std::string_view id;
  std::string_view title;
  /// Null if only the autopilot's reports can trigger the rule.
  const SignalDefinition* signal = nullptr;
  FaultSide fault = FaultSide::above;
  /// In the signal's unit. Empty if the log must give it, as `FlightSignal::limit`.
  std::optional<double> threshold;
  std::optional<double> px4_threshold;  ///< Set where PX4 measures the signal in another way.
  double hold_s = 0;
  /// For a rule without a hold time: the shortest gap in its signal that could hide the fault.
  double max_gap_s = 2;
  /// Set if its signal is known only from records at this rate, whatever the hold time.
  double min_rate_hz = 0;
  std::string_view source;
  RuleScope scope;
  /// Means and baselines move a little when records are lost. A rule that rests on them therefore
  /// clears only below this share of its threshold.
  double clear_share = 1;
  /// A report on this topic triggers the rule where the signal cannot settle it.
  AlertTopic topic = AlertTopic::none;
  /// Replaces `topic` for a rule whose reports are on several topics. It gives them in time order.
  std::vector<const Alert*> (*find_reports)(const FlightSignals& flight) = nullptr;
  /// The rule shows the loss of control itself, so only what follows the impact is a symptom.
  bool shows_loss_of_control = false;
  /// If not empty: why the rule does not apply to a log without its signal. Many vehicles lack it.
  std::string_view if_absent;
  /// If not empty: what to do about a warning from this rule, in place of the check of its kind.
  std::string_view check;

  constexpr std::string_view unit() const { return signal == nullptr ? "" : signal->unit; }
  constexpr double longest_gap_s() const { return hold_s > 0 ? hold_s : max_gap_s; }
  constexpr std::optional<double> default_threshold(bool is_px4) const {
    return is_px4 && px4_threshold ? px4_threshold : threshold;
  }
};

/// A rule as applied to one instance of its signal. A rule alone means instance 0.
struct RuleKey {
  constexpr RuleKey(const Rule& of_rule, int of_instance = 0)
      : rule(&of_rule), instance(of_instance) {}
  friend bool operator==(const RuleKey&, const RuleKey&) = default;

  const Rule* rule;
  int instance;
};

}  // namespace mavloom::analysis
