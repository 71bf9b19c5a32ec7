#pragma once

#include "app/cli/command.hpp"

namespace mavloom::app {

/// Finds the command that `mavloom`'s arguments name, and runs it.
Outcome run_command_line(int argc, char** argv);

}  // namespace mavloom::app
