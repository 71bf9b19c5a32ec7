#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "mavloom/autopilot/logged_rates.hpp"

// Before a flight: which rules will its log be enough for?
namespace mavloom::analysis {

/// A log that is yet to be made.
struct PlannedLog {
  bool is_on_board = false;  ///< Otherwise it is a tlog.
  autopilot::Family autopilot = autopilot::Family::other;
  autopilot::VehicleKind vehicle = autopilot::VehicleKind::unknown;
  autopilot::MessageRates rates;
};

struct MessageNeed {
  std::string message;
  double needed_hz = 0;
  double present_hz = 0;
};

struct RuleForecast {
  std::string_view id;
  std::string_view title;
  bool is_assessable = false;
  /// What it lacks. It is empty for an unassessable rule if no message of this format would help.
  std::vector<MessageNeed> needs;
};

/// Whether each rule that applies to the vehicle could be cleared from messages at these rates.
/// Rules for equipment that many vehicles lack, such as a second compass, are left out. A rule can
/// still turn out unassessable through lost records, or a sensor that gives no reading.
std::vector<RuleForecast> forecast_rules(const PlannedLog& log);

}  // namespace mavloom::analysis
