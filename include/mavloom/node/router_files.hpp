#pragma once

#include <optional>
#include <string>
#include <vector>

#include "mavloom/node/router_config.hpp"

namespace mavloom::node {

/// A reload refuses an empty file, because an editor is probably in the middle of writing it.
enum class ConfigReading { first, reload };

/// Reads the files as one document, and adds its settings and links to `config`.
Result<> read_config_files(RouterConfig& config, const std::vector<std::string>& paths,
                           ConfigReading reading = ConfigReading::first);

struct RouterdPaths {
  /// If empty, $MAVLINK_ROUTERD_CONF_FILE, or else /etc/mavlink-router/main.conf.
  std::optional<std::string> main_file;
  /// If empty, $MAVLINK_ROUTERD_CONF_DIR, or else /etc/mavlink-router/config.d.
  std::optional<std::string> folder;
  /// Makes an absent main file an error, and not only a warning.
  bool needs_main_file = false;
};

/// Reads the configuration as mavlink-routerd does: with its defaults, the main file first, and
/// then each file of the folder in the order of their names.
class RouterdFiles {
 public:
  explicit RouterdFiles(const RouterdPaths& paths = {});

  /// Once the main file has been seen, its absence is an error, so that a reload cannot take its
  /// links down. A reload allows empty files in the folder.
  Result<RouterConfig> read(ConfigReading reading = ConfigReading::first);

  /// It is false if the main file is a pipe, which gives its text only once.
  bool can_be_read_again() const;

 private:
  std::string main_file_;
  std::string folder_;
  bool needs_main_file_;
};

/// `config.warnings`, and those that only the whole configuration shows.
std::vector<std::string> all_warnings(const RouterConfig& config);

/// `config.to_hub_config()`, if its signing keys can be read too. It opens no link.
Result<HubConfig> check_router_config(const RouterConfig& config);

}  // namespace mavloom::node
