#include "app/commands/route/routerd.hpp"

#include "app/cli/console.hpp"
#include "app/commands/route/router_process.hpp"
#include "app/commands/route/routerd_flags.hpp"

namespace mavloom::app {

Outcome run_routerd(int argc, char** argv) {
  using Job = RouterdFlags::Job;
  const Result<RouterdFlags> flags = RouterdFlags::read(argc, argv);
  if (!flags) return wrong_usage(flags.error().message + " (see 'mavloom-routerd --help')");
  if (flags->job == Job::help || flags->job == Job::version) {
    const Result<> printed =
        print(flags->job == Job::help ? routerd_help : "mavloom-routerd " MAVLOOM_VERSION "\n");
    return printed ? done() : failed(printed.error());
  }
  node::RouterdFiles files(
      {flags->config_file, flags->config_folder, flags->job == Job::check && flags->config_file});
  const auto load = [&](node::ConfigReading reading) {
    return files.read(reading).and_then([&](node::RouterConfig config) {
      flags->web.apply_to(config.web);
      return flags->apply_to(config).map([&] { return config; });
    });
  };
  const RouterProcess process{
      .load = load, .use_syslog = flags->use_syslog, .dialect_option = "the key Dialect"};
  return flags->job == Job::check ? process.check() : process.run();
}

}  // namespace mavloom::app
