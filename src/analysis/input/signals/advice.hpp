#pragma once

#include <functional>
#include <string>

#include "analysis/flight/session_data.hpp"
#include "analysis/input/log_content.hpp"

namespace mavloom::analysis {

/// Gives `Recording::advice_for_signal`. It names messages as this firmware does, and asks for none
/// that the log has.
std::function<std::string(const SignalDefinition&, double)> make_adviser(
    const LogContent& content, const SessionData& session);

/// The message to ask the newest firmware for, to have a logged signal in a log of this format. It
/// is empty if the format has none.
std::string_view advised_message(const SignalDefinition& signal, log::Format format, bool is_px4);

/// Whether the adviser knows the messages of a logged signal.
bool has_advice_for(const SignalDefinition& signal);

}  // namespace mavloom::analysis
