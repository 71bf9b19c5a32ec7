#pragma once

#include "app/cli/command.hpp"

namespace mavloom::app {

/// The program under the name `mavloom-routerd`: mavlink-routerd's flags, files and defaults.
Outcome run_routerd(int argc, char** argv);

}  // namespace mavloom::app
