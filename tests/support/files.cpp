#include "support/files.hpp"

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <stdexcept>

#include "mavloom/os/file.hpp"

namespace mavloom::test {

namespace fs = std::filesystem;

std::string source_path(std::string_view relative) {
  return fs::path(MAVLOOM_SOURCE_DIR) / relative;
}

std::string build_path(std::string_view relative) {
  return fs::path(MAVLOOM_BINARY_DIR) / relative;
}

std::string shared_path(std::string_view relative) {
  return fs::path(source_path("../shared")) / relative;
}

bool has_shared() { return fs::exists(shared_path("corpus")); }

std::string read_text(const std::string& path) {
  auto content = os::read_file(path, std::size_t{1} << 30U);
  if (!content) throw std::runtime_error(content.error().message);
  return *std::move(content);
}

std::vector<std::uint8_t> read_bytes(const std::string& path) {
  const std::string content = read_text(path);
  return {content.begin(), content.end()};
}

std::vector<std::string> list_folder(const std::string& path) {
  std::vector<std::string> paths;
  for (const auto& entry : fs::directory_iterator(path)) paths.push_back(entry.path());
  std::sort(paths.begin(), paths.end());
  return paths;
}

TempFolder::TempFolder() : path_(fs::temp_directory_path() / "mavloom-test-XXXXXX") {
  if (::mkdtemp(path_.data()) == nullptr) throw std::runtime_error("cannot make " + path_);
}

TempFolder::~TempFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

std::string TempFolder::path(std::string_view name) const { return fs::path(path_) / name; }

std::string TempFolder::write(std::string_view name, std::string_view content) const {
  const fs::path file = path(name);
  fs::create_directories(file.parent_path());
  std::ofstream(file, std::ios::binary) << content;
  return file;
}

std::string TempFolder::write(std::string_view name,
                              const std::vector<std::uint8_t>& content) const {
  return write(name, {reinterpret_cast<const char*>(content.data()), content.size()});
}

}  // namespace mavloom::test
