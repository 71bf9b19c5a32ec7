#pragma once

#include <cstdlib>
#include <filesystem>
#include <optional>

namespace mavloom::node {

/// Our folder below the one that an XDG variable names, or else below `usual` in the user's home.
/// As the XDG specification says, a relative path is ignored.
inline std::optional<std::filesystem::path> xdg_folder(const char* variable, const char* usual) {
  const auto absolute_path_in = [](const char* name) -> std::optional<std::filesystem::path> {
    const char* value = std::getenv(name);
    if (value == nullptr || !std::filesystem::path(value).is_absolute()) return std::nullopt;
    return value;
  };
  if (const auto folder = absolute_path_in(variable)) return *folder / "mavloom";
  if (const auto home = absolute_path_in("HOME")) return *home / usual / "mavloom";
  return std::nullopt;
}

}  // namespace mavloom::node
