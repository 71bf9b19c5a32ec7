#include "app/cli/interrupt.hpp"

#include <csignal>

namespace mavloom::app {
namespace {

volatile std::sig_atomic_t interrupt_came = 0;

}  // namespace

void catch_interrupts() {
  struct sigaction action{};
  action.sa_handler = [](int) { interrupt_came = 1; };
  action.sa_flags = SA_RESETHAND;  // A second signal ends a write that is stuck.
  for (const int number : {SIGINT, SIGTERM}) ::sigaction(number, &action, nullptr);
}

bool is_interrupted() { return interrupt_came != 0; }

Result<> check_not_interrupted() {
  if (is_interrupted()) return fail(ErrorCode::cancelled, "interrupted, so nothing was written");
  return {};
}

}  // namespace mavloom::app
