#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "mavloom/analysis/forecast.hpp"
#include "mavloom/base/json_writer.hpp"
#include "mavloom/preflight/survey.hpp"

// Is this vehicle ready to fly?
//
//     const auto survey = ground.await<Survey>([&](auto done) {
//       return survey_vehicle(ground, vehicle, done);
//     });
//     const bool is_ready = survey && judge_readiness(survey.value).verdict();
namespace mavloom::preflight {

/// Each is graver than the one before.
enum class CheckState : std::uint8_t { pass, warning, unknown, fail };

std::string_view to_string(CheckState state);

struct CheckItem {
  std::string id;  ///< Such as "gps" or "battery.2". docs/check.md lists them.
  CheckState state = CheckState::unknown;
  /// What was measured, or why nothing was. Each is one printable line.
  std::vector<std::string> findings;
  std::vector<std::string> remedies;
  /// It concerns the analysis of the flight and not its safety, so it never stops one.
  bool is_advice = false;

  bool stops_flight() const { return state >= CheckState::unknown && !is_advice; }
};

/// The analyser's rules that one kind of log would leave unassessable.
using RuleGaps = std::vector<analysis::RuleForecast>;

struct Readiness {
  autopilot::VehicleStatus status;
  std::vector<CheckItem> items;
  /// These two are empty if the logging, or the streams, are not known.
  std::optional<RuleGaps> gaps_on_board;
  std::optional<RuleGaps> gaps_in_telemetry;

  /// Null if there is no such item.
  const CheckItem* find(std::string_view id) const;

  /// Failed if an item fails, unconfirmed if one is unknown, and otherwise confirmed: ready.
  service::Completion verdict() const;
};

Readiness judge_readiness(const Survey& survey);

std::string to_text(const Readiness& readiness);

/// Writes the members that docs/check.md describes into an open object.
void write_members(base::JsonWriter& json, const Readiness& readiness);

}  // namespace mavloom::preflight
