#include "app/routerd/routerd.hpp"

#include "app/cli/console.hpp"
#include "app/commands/route/router_process.hpp"
#include "app/routerd/routerd_flags.hpp"
#include "mavloom/os/process.hpp"

namespace mavloom::app {
namespace {

/// It returns only if it fails.
Error hand_over_to_mavloom(int argc, char** argv) {
  std::vector<std::string> arguments(argv, argv + argc);
  arguments.front() = routerd_name;
  return os::replace_with_program_beside("mavloom", std::move(arguments))
      .within("the page is served by the program mavloom");
}

Outcome refuse_usage(const Error& error) {
  return wrong_usage(error.message + " (see 'mavloom-routerd --help')");
}

}  // namespace

Outcome run_routerd(int argc, char** argv, const std::optional<PageSupport>& pages) {
  using Job = RouterdFlags::Job;
  const Result<RouterdFlags> flags = RouterdFlags::read(argc, argv);
  if (!flags) return refuse_usage(flags.error());
  if (flags->job == Job::help || flags->job == Job::version) {
    return done_unless(
        print(flags->job == Job::help ? routerd_help : "mavloom-routerd " MAVLOOM_VERSION "\n"));
  }
  if (flags->web_address) {
    if (!pages) return failed(hand_over_to_mavloom(argc, argv));
    if (const auto valid = pages->describe({*flags->web_address}); !valid)
      return refuse_usage(valid.error());
  }
  node::RouterdFiles files(
      {flags->config_file, flags->config_folder, flags->job == Job::check && flags->config_file});
  const auto load = [&](node::ConfigReading reading) {
    return files.read(reading).and_then(
        [&](node::RouterConfig config) -> Result<node::RouterConfig> {
          if (const Result<> applied = flags->apply_to(config); !applied)
            return fail(applied.error());
          if (pages || config.web.address.empty()) return config;
          if (reading == node::ConfigReading::reload)
            return fail(ErrorCode::unsupported, "starting the page needs a restart");
          if (!files.can_be_read_again())
            return fail(ErrorCode::unsupported,
                        "the key Web cannot come through a pipe: give --web");
          return fail(hand_over_to_mavloom(argc, argv));
        });
  };
  const RouterProcess process{.load = load, .use_syslog = flags->use_syslog, .pages = pages};
  return flags->job == Job::check ? process.check() : process.run();
}

}  // namespace mavloom::app
