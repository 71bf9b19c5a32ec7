#include "app/command.hpp"

namespace mavloom::app {

// Each is defined in the file of its name.
std::unique_ptr<Command> make_reference();
std::unique_ptr<Command> make_route();
std::unique_ptr<Command> make_inspect();
std::unique_ptr<Command> make_log_summary();
std::unique_ptr<Command> make_log_dump();
std::unique_ptr<Command> make_log_export();
std::unique_ptr<Command> make_log_params();
std::unique_ptr<Command> make_log_messages();
std::unique_ptr<Command> make_log_cut();
std::unique_ptr<Command> make_log_at();
std::unique_ptr<Command> make_doctor();

std::vector<CommandEntry> all_commands() {
  return {
      {"route", "Route between links, and record them", make_route},
      {"inspect", "Show the messages, rates and radio of a link or a tlog", make_inspect},
      {"doctor", "Say why a link is slow or lossy, and how to mend it", make_doctor},
      {"log", "Read a flight log", nullptr},
      {"log summary", "Say what a log holds, and where it is damaged", make_log_summary},
      {"log dump", "Print records as text, JSON Lines or CSV", make_log_dump},
      {"log export", "Write a CSV a type, or the track as GPX or KML", make_log_export},
      {"log params", "Print a log's parameters as a parameter file", make_log_params},
      {"log messages", "Print what the vehicle said", make_log_messages},
      {"log cut", "Write a smaller log", make_log_cut},
      {"log at", "Show the bytes at an offset beside their fields", make_log_at},
      {"reference", "Print the manual page, or shell completion", make_reference},
  };
}

}  // namespace mavloom::app
