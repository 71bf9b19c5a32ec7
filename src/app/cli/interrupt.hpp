#pragma once

#include "mavloom/base/result.hpp"

namespace mavloom::app {

/// From now on, SIGINT and SIGTERM only make `is_interrupted` true.
void catch_interrupts();
bool is_interrupted();

/// For a job that writes its output only at the end: fails once a signal has come.
Result<> check_not_interrupted();

}  // namespace mavloom::app
