#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "mavloom/node/router_config.hpp"

namespace mavloom::app {

/// mavlink-routerd's command line.
struct RouterdFlags {
  enum class Job { route, check, help, version };

  static Result<RouterdFlags> read(int argc, char** argv);

  /// Overrides the files' settings, and adds to their links.
  Result<> apply_to(node::RouterConfig& config) const;

  Job job = Job::route;
  bool use_syslog = false;
  std::optional<std::string> config_file;
  std::optional<std::string> config_folder;
  std::optional<std::string> web_address;
  /// Flags that stand for a key of `[General]`, with their values.
  std::vector<std::pair<std::string, std::string>> general_keys;
  std::vector<node::LinkConfig> links;
  std::vector<std::string> warnings;
};

extern const char* const routerd_help;

}  // namespace mavloom::app
