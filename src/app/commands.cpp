#include "app/command.hpp"

namespace mavloom::app {

// Each is defined in the file of its name.

std::vector<CommandEntry> all_commands() {
  return {
      {"log", "Read a flight log", nullptr},
  };
}

}  // namespace mavloom::app
