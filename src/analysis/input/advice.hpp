#pragma once

#include <string>

#include "analysis/flight/signal_definition.hpp"
#include "mavloom/log/reader.hpp"

namespace mavloom::analysis {

/// Names the messages that would give a logged signal in a format, and their rate: "VIBE at 1 Hz".
std::string advice_for(const SignalDefinition& signal, log::Format format, double rate_hz);

}  // namespace mavloom::analysis
