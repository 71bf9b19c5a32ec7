#include "app/cli/exit_status.hpp"

#include <new>

#include "app/cli/console.hpp"

namespace mavloom::app {
namespace {

Outcome outcome_of(const std::function<Outcome()>& work) {
  try {
    return work();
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

int run_to_exit_status(const std::function<Outcome()>& work) {
  const Outcome outcome = outcome_of(work);
  if (!outcome.message.empty()) say(without_long_middle(outcome.message));
  return static_cast<int>(outcome.status);
}

}  // namespace mavloom::app
