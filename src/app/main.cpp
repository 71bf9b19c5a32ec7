#include <new>

#include "app/cli/command_line.hpp"
#include "app/cli/console.hpp"
#include "app/commands/route/routerd.hpp"

namespace mavloom::app {
namespace {

Outcome run_program(int argc, char** argv) {
  const bool is_routerd = argc > 0 && std::string_view(argv[0]).ends_with("-routerd");
  try {
    return is_routerd ? run_routerd(argc, argv) : run_command_line(argc, argv);
  } catch (const std::bad_alloc&) {
    return failed("out of memory");
  }
}

// An error may quote a wrong file's first word, of any length. The cause stands at one of its ends.
std::string without_long_middle(const std::string& message) {
  constexpr std::size_t kept_at_each_end = 2000;
  if (message.size() <= 2 * kept_at_each_end) return message;
  return message.substr(0, kept_at_each_end) + " [...] " +
         message.substr(message.size() - kept_at_each_end);
}

}  // namespace
}  // namespace mavloom::app

int main(int argc, char** argv) {
  using namespace mavloom::app;
  const Outcome outcome = run_program(argc, argv);
  if (!outcome.message.empty()) say(without_long_middle(outcome.message));
  return static_cast<int>(outcome.status);
}
