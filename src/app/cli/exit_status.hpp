#pragma once

#include <functional>

#include "app/cli/command.hpp"

namespace mavloom::app {

/// Runs a program's work, says its message on standard error, and gives what `main` returns.
int run_to_exit_status(const std::function<Outcome()>& work);

}  // namespace mavloom::app
