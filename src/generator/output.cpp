#include "generator/output.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "mavloom/os/file.hpp"
#include "mavloom/os/output_file.hpp"

namespace mavloom::generator {
namespace {

constexpr std::size_t max_generated_bytes = 256 << 20;

std::string escaped_for_make(const std::string& path) {
  std::error_code ignored;
  std::string escaped;
  for (const char letter : std::filesystem::absolute(path, ignored).string()) {
    if (letter == ' ' || letter == '#') escaped += '\\';
    if (letter == '$') escaped += '$';
    escaped += letter == '\n' ? '?' : letter;
  }
  return escaped;
}

bool is_generated(const std::string& path) {
  const std::string start = os::read_file_start(path, 4096);
  return start.starts_with(banner) || start.starts_with("mavloom-definitions\t") ||
         path.ends_with("/messages.d");
}

void remove_stale_files(const std::filesystem::path& root, const CppFiles& files,
                        const std::string& folder) {
  std::error_code error;
  std::vector<std::filesystem::path> stale;
  for (std::filesystem::recursive_directory_iterator each(root / folder, error), end;
       !error && each != end; each.increment(error)) {
    const std::filesystem::path& path = each->path();
    if (path.extension() != ".hpp" || files.contains(path.lexically_relative(root))) continue;
    if (os::read_file(path, max_generated_bytes).value_or("").starts_with(banner)) {
      stale.push_back(path);
    }
  }
  for (const std::filesystem::path& path : stale) std::filesystem::remove(path, error);
}

}  // namespace

Result<> update_file(const std::string& path, std::string_view content) {
  if (const auto old = os::read_file(path, content.size()); old && *old == content) return {};
  std::error_code ignored;  // Opening the file reports it.
  std::filesystem::create_directories(std::filesystem::path(path).parent_path(), ignored);
  const auto if_exists = is_generated(path) ? os::IfExists::replace : os::IfExists::refuse;
  // Waiting for the disk after each of 650 files would take seconds.
  return os::write_file(path, content, {.if_exists = if_exists, .is_durable = false});
}

Result<> update_files(const std::string& root, const CppFiles& files,
                      const std::string& owned_folder) {
  for (const auto& [path, content] : files) {
    if (auto done = update_file(std::filesystem::path(root) / path, content); !done) return done;
  }
  remove_stale_files(root, files, owned_folder);
  return {};
}

std::string dependency_rule(const std::string& target, std::span<const std::string> inputs) {
  std::string rule = escaped_for_make(target) + ':';
  for (const std::string& input : inputs) rule.append(" ").append(escaped_for_make(input));
  return rule + '\n';
}

}  // namespace mavloom::generator
