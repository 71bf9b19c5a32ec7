#pragma once

#include "app/cli/command.hpp"
#include "mavloom/sim/aircraft.hpp"

namespace mavloom::app {

/// The flags that make a flight one of an aircraft's history: its wear, load, board and date.
void declare_history(Arguments& arguments, sim::AircraftOptions& aircraft);

}  // namespace mavloom::app
