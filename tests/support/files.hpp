#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace mavloom::test {

/// A path below ../shared, the material that is not part of the project.
std::string shared_path(std::string_view relative);
bool has_shared();

std::string source_path(std::string_view relative);
std::string build_path(std::string_view relative);

std::string read_text(const std::string& path);
std::vector<std::uint8_t> read_bytes(const std::string& path);

/// The full paths of a folder's entries, sorted.
std::vector<std::string> list_folder(const std::string& path);

/// A fresh folder, removed with its contents at the end of the test.
class TempFolder {
 public:
  TempFolder();
  TempFolder(const TempFolder&) = delete;
  TempFolder& operator=(const TempFolder&) = delete;
  ~TempFolder();

  const std::string& path() const { return path_; }
  std::string path(std::string_view name) const;

  /// Writes a file, with any folders on the way to it, and returns its path.
  std::string write(std::string_view name, std::string_view content) const;
  std::string write(std::string_view name, const std::vector<std::uint8_t>& content) const;

 private:
  std::string path_;
};

}  // namespace mavloom::test

#define SKIP_WITHOUT_SHARED() \
  if (!::mavloom::test::has_shared()) GTEST_SKIP() << "../shared is absent"
