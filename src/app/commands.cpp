#include "app/command.hpp"

namespace mavloom::app {

// Each is defined in the file of its name.
std::unique_ptr<Command> make_route();

std::vector<CommandEntry> all_commands() {
  return {
      {"route", "Route between links, and record them", make_route},
      {"log", "Read a flight log", nullptr},
  };
}

}  // namespace mavloom::app
