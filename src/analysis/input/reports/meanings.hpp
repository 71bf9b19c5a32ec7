#pragma once

#include <optional>
#include <string>

#include "analysis/flight/alert.hpp"

// What the autopilots' texts and errors mean. One that is not known counts, unless it is harmless.

namespace mavloom::analysis {

struct Meaning {
  AlertTopic topic = AlertTopic::none;
  Gravity gravity = Gravity::remark;
};

/// `severity` is a MAV_SEVERITY, if one can be believed.
Meaning meaning_of_text(const std::string& text, std::optional<int> severity);

struct ErrorInWords {
  std::string text;
  Meaning meaning;
};

/// For one of ArduPilot's ERR records.
ErrorInWords error_in_words(double subsystem, double code);

}  // namespace mavloom::analysis
