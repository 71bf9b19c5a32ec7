#include "app/command.hpp"

namespace mavloom::app {

// Each is defined in the file of its name.
std::unique_ptr<Command> make_route();
std::unique_ptr<Command> make_inspect();

std::vector<CommandEntry> all_commands() {
  return {
      {"route", "Route between links, and record them", make_route},
      {"inspect", "Show the messages, rates and radio of a link or a tlog", make_inspect},
      {"log", "Read a flight log", nullptr},
  };
}

}  // namespace mavloom::app
