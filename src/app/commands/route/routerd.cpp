#include "app/commands/route/routerd.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "app/cli/console.hpp"
#include "app/commands/route/router_process.hpp"
#include "app/commands/route/routerd_flags.hpp"

namespace mavloom::app {
namespace {

namespace fs = std::filesystem;

std::string config_path(const std::optional<std::string>& flag, const char* variable,
                        const char* usual) {
  const char* set = std::getenv(variable);
  return flag.value_or(set != nullptr ? set : usual);
}

bool is_absent(const std::string& path) {
  std::error_code error;
  return fs::status(path, error).type() == fs::file_type::not_found;
}

Result<std::vector<std::string>> regular_files_in(const std::string& folder) {
  std::vector<std::string> paths;
  if (is_absent(folder)) return paths;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    std::error_code dangling;
    if (entry->is_regular_file(dangling)) paths.push_back(entry->path());
  }
  if (error)
    return fail(code_of_errno(error.value()),
                fmt::format("cannot read {}: {}", folder, error.message()));
  std::ranges::sort(paths);
  return paths;
}

class RouterdFiles {
 public:
  explicit RouterdFiles(const RouterdFlags& flags)
      : flags_(flags),
        main_file_(config_path(flags.config_file, "MAVLINK_ROUTERD_CONF_FILE",
                               "/etc/mavlink-router/main.conf")),
        folder_(config_path(flags.config_folder, "MAVLINK_ROUTERD_CONF_DIR",
                            "/etc/mavlink-router/config.d")) {}

  Result<node::RouterConfig> load(bool is_reload) {
    node::RouterConfig config(node::Defaults::mavlink_router);
    Result<std::vector<std::string>> paths = regular_files_in(folder_);
    if (!paths) return fail(paths.error());
    // A file that goes missing later must not take its links down with it.
    needs_main_file_ |=
        !is_absent(main_file_) || (flags_.job == RouterdFlags::Job::check && flags_.config_file);
    if (needs_main_file_) {
      paths->insert(paths->begin(), main_file_);
    } else {
      config.warnings.push_back(fmt::format("{} does not exist, and is skipped", main_file_));
    }
    base::IniDocument document;
    for (const std::string& path : *paths) {
      const Result<> read = read_config_file(document, path, is_reload && path == main_file_);
      if (!read) return fail(read.error());
    }
    return node::apply(config, document).and_then([&] { return flags_.apply_to(config); }).map([&] {
      return config;
    });
  }

 private:
  const RouterdFlags& flags_;
  std::string main_file_;
  std::string folder_;
  bool needs_main_file_ = false;
};

}  // namespace

Outcome run_routerd(int argc, char** argv) {
  using Job = RouterdFlags::Job;
  const Result<RouterdFlags> flags = RouterdFlags::read(argc, argv);
  if (!flags) return wrong_usage(flags.error().message + " (see 'mavloom-routerd --help')");
  if (flags->job == Job::help || flags->job == Job::version) {
    const Result<> printed =
        print(flags->job == Job::help ? routerd_help : "mavloom-routerd " MAVLOOM_VERSION "\n");
    return printed ? done() : failed(printed.error());
  }
  RouterdFiles files(*flags);
  const RouterProcess process{.load = [&](bool is_reload) { return files.load(is_reload); },
                              .use_syslog = flags->use_syslog,
                              .web = flags->web};
  return flags->job == Job::check ? process.check() : process.run();
}

}  // namespace mavloom::app
