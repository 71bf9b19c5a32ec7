#include "app/command_line.hpp"
#include "app/console.hpp"

int main(int argc, char** argv) {
  using namespace mavloom::app;
  const Outcome outcome = run_command_line(argc, argv);
  if (!outcome.message.empty()) say(outcome.message);
  return static_cast<int>(outcome.status);
}
