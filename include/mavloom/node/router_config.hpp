#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "mavloom/base/ini.hpp"
#include "mavloom/dialect/dialect.hpp"
#include "mavloom/node/config.hpp"

namespace mavloom::node {

/// Whose defaults hold where a file is silent.
enum class Defaults { mavloom, mavlink_router };

/// How much a router says. Each level includes those before it.
enum class Verbosity { error, warning, info, debug };

/// `Log=` and the keys that go with it.
struct LogKeys {
  enum class Protocol { automatic, ulog, dataflash };

  std::string folder;
  bool while_armed = false;
  Protocol protocol = Protocol::automatic;
  std::uint32_t system = 0;
  std::uint64_t min_free_bytes = 0;
  std::size_t max_files = 0;
  bool telemetry = false;

  friend bool operator==(const LogKeys&, const LogKeys&) = default;
};

/// `Web=` and the keys that go with it. `web::ConfiguredSite` serves what they ask for.
struct WebKeys {
  std::string address;  ///< `[HOST:]PORT`. Nothing is served if it is empty.
  std::string token_file;
  std::vector<std::string> names;
  std::string place;  ///< The file and line that gave the address, if a file did.
};

/// All that a router's files and flags can say.
struct RouterConfig {
  explicit RouterConfig(Defaults whose);

  /// Adds what the general keys imply to the links and the recording.
  Result<HubConfig> to_hub_config() const;

  /// A link as an endpoint section or a flag of mavlink-routerd makes it.
  LinkConfig endpoint(link::Scheme scheme) const;

  Defaults defaults;
  std::vector<LinkConfig> links;
  route::RoutingPolicy routing;
  std::uint16_t tcp_server_port = 0;
  bool report_statistics = false;
  Verbosity verbosity = Verbosity::info;
  LogKeys log;
  log::RecordingConfig record;  ///< Off without a folder.
  std::vector<std::string> dialect_files;
  std::optional<dialect::Dialect> dialect;
  std::vector<std::string> warnings;
  WebKeys web;
};

/// Sets one key of `[General]`. The value is false if the key is unknown.
Result<bool> set_general_key(RouterConfig& config, std::string_view key, std::string_view value);

/// Adds a document's settings and links. An error, and each warning, gives file and line.
Result<> apply(RouterConfig& config, const base::IniDocument& document);

}  // namespace mavloom::node
