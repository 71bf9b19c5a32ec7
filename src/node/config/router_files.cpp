#include "mavloom/node/router_files.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "mavloom/os/file.hpp"
#include "mavloom/signing/key.hpp"

namespace mavloom::node {
namespace {

std::string config_path(const std::optional<std::string>& given, const char* variable,
                        const char* usual) {
  const char* set = std::getenv(variable);
  return given.value_or(set != nullptr ? set : usual);
}

bool is_absent(const std::string& path) {
  std::error_code error;
  return std::filesystem::status(path, error).type() == std::filesystem::file_type::not_found;
}

Result<std::vector<std::string>> regular_files_in(const std::string& folder) {
  std::vector<std::string> paths;
  if (is_absent(folder)) return paths;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    std::error_code dangling;
    if (entry->is_regular_file(dangling)) paths.push_back(entry->path().string());
  }
  if (error)
    return fail(code_of_errno(error.value()),
                fmt::format("cannot read {}: {}", folder, error.message()));
  std::ranges::sort(paths);
  return paths;
}

Result<> read_config_file(base::IniDocument& document, const std::string& path,
                          bool refuses_empty) {
  return os::read_text_file(path, base::IniDocument::max_file_bytes)
      .and_then([&](const std::string& text) {
        return refuses_empty && text.empty() ? fail(ErrorCode::invalid_data, path + " is empty")
                                             : document.add(text, path);
      });
}

}  // namespace

Result<> read_config_files(RouterConfig& config, const std::vector<std::string>& paths,
                           ConfigReading reading) {
  base::IniDocument document;
  for (const std::string& path : paths) {
    if (Result<> read = read_config_file(document, path, reading == ConfigReading::reload); !read)
      return read;
  }
  return node::apply(config, document);
}

RouterdFiles::RouterdFiles(const RouterdPaths& paths)
    : main_file_(config_path(paths.main_file, "MAVLINK_ROUTERD_CONF_FILE",
                             "/etc/mavlink-router/main.conf")),
      folder_(
          config_path(paths.folder, "MAVLINK_ROUTERD_CONF_DIR", "/etc/mavlink-router/config.d")),
      needs_main_file_(paths.needs_main_file) {}

Result<RouterConfig> RouterdFiles::read(ConfigReading reading) {
  RouterConfig config(Defaults::mavlink_router);
  Result<std::vector<std::string>> paths = regular_files_in(folder_);
  if (!paths) return fail(paths.error());
  needs_main_file_ |= !is_absent(main_file_);
  if (needs_main_file_) {
    paths->insert(paths->begin(), main_file_);
  } else {
    config.warnings.push_back(fmt::format("{} does not exist, and is skipped", main_file_));
  }
  base::IniDocument document;
  for (const std::string& path : *paths) {
    const bool refuses_empty = reading == ConfigReading::reload && path == main_file_;
    if (const Result<> added = read_config_file(document, path, refuses_empty); !added)
      return fail(added.error());
  }
  return node::apply(config, document).map([&] { return config; });
}

bool RouterdFiles::can_be_read_again() const {
  std::error_code error;
  return !std::filesystem::is_fifo(main_file_, error);
}

std::vector<std::string> all_warnings(const RouterConfig& config) {
  std::vector<std::string> warnings = config.warnings;
  if (config.log.telemetry && config.log.folder.empty()) {
    warnings.emplace_back("no telemetry log is written, as no log folder is set (Log, or -l)");
  }
  if (config.web.address.empty() && (!config.web.token_file.empty() || !config.web.names.empty())) {
    warnings.emplace_back(
        "a token or name is set for the page, but none is served (Web, or --web)");
  }
  return warnings;
}

Result<HubConfig> check_router_config(const RouterConfig& config) {
  Result<HubConfig> hub = config.to_hub_config();
  if (!hub) return hub;
  for (const LinkConfig& link : hub->links) {
    if (link.signing.key_file.empty()) continue;
    if (const auto key = signing::read_key(link.signing.key_file); !key) return fail(key.error());
  }
  return hub;
}

}  // namespace mavloom::node
