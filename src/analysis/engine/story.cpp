#include "analysis/engine/story.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/engine/candidate.hpp"
#include "analysis/flight/signals.hpp"
#include "mavloom/base/text.hpp"

namespace mavloom::analysis {
namespace {

std::string opening_of(const FlightSignals& flight, const Flight& judged) {
  const ArmedPeriod& period = flight.period;
  if (flight.session.stays_on_surface())
    return fmt::format("It was under way for {:.0f} s.", period.armed.length());
  const double seconds = judged.flown_s;
  std::string text =
      period.start_is_seen
          ? fmt::format("It flew for {:.0f} s", seconds)
          : fmt::format("The log begins after the start of the flight, and shows {:.0f} s of it",
                        seconds);
  const double height =
      highest_of(within(flight.logged(signals::height), period.aloft())) - period.ground_level_m;
  if (period.start_is_seen && height >= 1 && !is_height_doubted(judged.causes))
    text += fmt::format(", up to {:.0f} m", height);
  return text + '.';
}

std::string accident_in(const Assessment& assessment) {
  const FlightOutcome& outcome = assessment.outcome();
  std::string text;
  if (!outcome.accident)
    return fmt::format("It was out of control for a time from {:.1f} s.",
                       outcome.upsets.front().begin);
  if (outcome.is_tip_over)
    return fmt::format("It tipped over at the ground at {:.1f} s.", *outcome.accident);
  const bool lost_control = !outcome.impact || *outcome.accident < *outcome.impact;
  if (lost_control) text = fmt::format("Control was lost at {:.1f} s", *outcome.accident);
  if (outcome.impact)
    return text + fmt::format("{} hit the ground at {:.1f} s.", lost_control ? ", and it" : "It",
                              *outcome.impact);
  return text + (outcome.ends_in_crash ? ", and the log ends in the crash." : ".");
}

std::string ending_of(const Assessment& assessment, const Flight& flight) {
  const bool has_landed = flight.end_is_seen && !assessment.flight.session.stays_on_surface();
  switch (flight.outcome) {
    case Outcome::impact:
    case Outcome::loss_of_control:
      return accident_in(assessment);
    case Outcome::log_stops:
      if (!flight.causes.empty() && flight.causes.front().kind == CauseKind::power)
        return "The log does not show how the flight ended.";
      return fmt::format(
          "The log stops in the air at {:.1f} s, so it does not show how the flight ended.",
          flight.watched.end);
    case Outcome::forced_landing:
      return fmt::format("It sank, and was at the ground at {:.1f} s.",
                         assessment.outcome().forced_landing.value_or(0));
    case Outcome::failsafe:
      return fmt::format("The autopilot went into a failsafe at {:.1f} s{}.",
                         assessment.outcome().failsafe.value_or(0),
                         has_landed ? ", and it later landed" : "");
    default:
      break;
  }
  if (!flight.end_is_seen) return "The log ends before the flight does.";
  return has_landed ? "It landed, and the log shows no loss of control." : "";
}

bool covers_most(const RuleResult& rule, Span watched) {
  return rule.state == RuleState::triggered || total_length(rule.assessed) > watched.length() / 2;
}

}  // namespace

Outcome outcome_of(const Assessment& assessment, const std::vector<Cause>& causes) {
  const FlightOutcome& outcome = assessment.outcome();
  if (assessment.flight.period.airborne.empty()) return Outcome::not_flown;
  if (outcome.impact) return Outcome::impact;
  if (outcome.log_stops) return Outcome::log_stops;
  const auto is_of_upset = [&](const Cause& cause) {
    return std::abs(cause.onset - outcome.upsets.front().begin) < settling_time_s;
  };
  if (outcome.accident || (outcome.has_recovered && std::ranges::any_of(causes, is_of_upset)))
    return Outcome::loss_of_control;
  if (outcome.forced_landing && !causes.empty()) return Outcome::forced_landing;
  return outcome.failsafe ? Outcome::failsafe : Outcome::uneventful;
}

std::string story_of(const Assessment& assessment, const Flight& flight) {
  if (!flight.flew)
    return assessment.flight.period.stayed_on_ground ? "It never left the ground."
                                                     : "The log does not show whether it flew.";
  std::string story = opening_of(assessment.flight, flight);
  if (!flight.causes.empty()) {
    const Cause& first = flight.causes.front();
    // An unknown cause is the accident itself, which need not be told twice.
    if (first.kind == CauseKind::unknown) {
      const std::optional<double> impact = assessment.outcome().impact;
      story += fmt::format(" At {:.1f} s {}{}.", first.onset,
                           base::to_lower(first.summary.substr(0, 1)), first.summary.substr(1));
      return impact && *impact > first.onset + 1
                 ? fmt::format("{} It hit the ground at {:.1f} s.", story, *impact)
                 : story;
    }
    story += fmt::format(" {}, from {:.1f} s.", first.summary, first.onset);
  }
  if (const std::string ending = ending_of(assessment, flight); !ending.empty())
    story += ' ' + ending;
  if (assessment.outcome().has_crashed() && !flight.causes.empty() &&
      flight.causes.back().kind == CauseKind::unknown)
    story += " Nothing before explains that.";
  return story;
}

std::vector<std::string> parts_not_examined(const Flight& flight, autopilot::VehicleKind vehicle,
                                            Subjects subjects) {
  using enum autopilot::VehicleKind;
  std::vector<std::string> parts;
  for (const Subject* subject : subjects) {
    bool applies = false;
    bool was_examined = false;
    for (const Rule* rule : subject->rule_list) {
      if (was_examined || subject->name.empty()) break;
      const RuleResult& result = *flight.rule(rule->id);
      applies = applies || result.state != RuleState::not_applicable;
      was_examined = covers_most(result, flight.watched);
    }
    const bool has_failed = has_cause(flight.causes, subject->warns_of);
    if (applies && !was_examined && !has_failed) parts.emplace_back(subject->name);
  }
  const RuleResult* motors = flight.rule("motor.weak");
  if (flight.flew && (vehicle == multicopter || vehicle == vtol) && motors != nullptr &&
      motors->state == RuleState::not_applicable)
    parts.emplace_back("the commands of the single motors");
  if (vehicle == helicopter) parts.emplace_back("the rotor's speed and the swashplate");
  if (vehicle == rover) parts.emplace_back("the steering and the drive");
  if (vehicle == submarine) parts.emplace_back("the thrusters and the depth");
  return parts;
}

}  // namespace mavloom::analysis
