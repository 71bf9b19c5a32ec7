#pragma once

#include <string_view>

#include "mavloom/base/result.hpp"

namespace mavloom::app {

/// Writes results to standard output, unbuffered.
Result<> print(std::string_view text);

/// A line for the user on standard error. Whatever it quotes stays text.
void say(std::string_view message);
void warn(std::string_view message);

void write_to_standard_error(std::string_view text);

}  // namespace mavloom::app
