#include "app/cli/command_line.hpp"
#include "app/cli/exit_status.hpp"
#include "app/commands/route/router_page.hpp"
#include "app/routerd/routerd.hpp"

int main(int argc, char** argv) {
  using namespace mavloom::app;
  // `mavloom-routerd` starts this program under its own name when it is asked for the page.
  const bool is_routerd = argc > 0 && std::string_view(argv[0]).ends_with(routerd_name);
  return run_to_exit_status([&] {
    return is_routerd ? run_routerd(argc, argv, page_support("the key Dialect"))
                      : run_command_line(argc, argv);
  });
}
