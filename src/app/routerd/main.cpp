#include "app/cli/exit_status.hpp"
#include "app/routerd/routerd.hpp"

int main(int argc, char** argv) {
  using namespace mavloom::app;
  return run_to_exit_status([&] { return run_routerd(argc, argv, std::nullopt); });
}
