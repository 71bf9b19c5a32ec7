#include "app/command_line.hpp"
#include "app/console.hpp"
#include "app/route/routerd.hpp"

int main(int argc, char** argv) {
  using namespace mavloom::app;
  const bool is_routerd = argc > 0 && std::string_view(argv[0]).ends_with("-routerd");
  const Outcome outcome = is_routerd ? run_routerd(argc, argv) : run_command_line(argc, argv);
  if (!outcome.message.empty()) say(outcome.message);
  return static_cast<int>(outcome.status);
}
