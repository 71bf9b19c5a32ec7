#include "app/cli/command_line.hpp"
#include "app/cli/exit_status.hpp"
#include "app/commands/route/router_page.hpp"
#include "app/routerd/routerd.hpp"
#include "mavloom/os/process.hpp"

int main(int argc, char** argv) {
  using namespace mavloom::app;
  return run_to_exit_status([&] {
    if (argc == 0 || !std::string_view(argv[0]).ends_with("-routerd"))
      return run_command_line(argc, argv);
    // `mavloom-routerd` hands over to this program for the page, and `pkill` must still find it.
    mavloom::os::set_process_name(routerd_name);
    return run_routerd(argc, argv, page_support("the key Dialect"));
  });
}
