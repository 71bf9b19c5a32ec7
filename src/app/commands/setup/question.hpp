#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "app/commands/service/session.hpp"

namespace mavloom::app {

/// Shows a question on standard error, and reads a line of standard input while the link is kept
/// alive. It is empty at the end of the input, and after Ctrl-C. On a terminal, what was typed
/// before the question is no answer to it.
std::optional<std::string> ask_line(Session& session, std::string_view question);

}  // namespace mavloom::app
