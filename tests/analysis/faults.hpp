#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "scripted_flight.hpp"

namespace mavloom::analysis {

/// Something that goes wrong at `fault_time`.
struct ScriptedFault {
  std::string_view name;
  std::string_view cause;  ///< As `causes_in` gives it. One that begins with "warn " is a warning.
  std::vector<std::string_view> rules;
  Script script;
  /// The formats that can show it.
  std::vector<Dress> dresses{std::begin(all_dresses), std::end(all_dresses)};
  Staging staging{};
  double onset_slack_s = 1.5;
};

/// Between them, they trigger every rule.
const std::vector<ScriptedFault>& scripted_faults();
const Script& script_of(std::string_view name);

/// MAVLOOM_ROUNDS=100 makes the seeded searches that many times longer.
std::optional<std::uint32_t> rounds_asked_for();

}  // namespace mavloom::analysis
