#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "app/cli/command.hpp"
#include "mavloom/os/output_file.hpp"

namespace mavloom::app {

/// `--overwrite`, and the writing of a command's output under its rule. An empty path is standard
/// output.
class OutputOption {
 public:
  /// Given a file's first 64 KiB, tells whether it is what this command makes from a log.
  using IsOwnReport = std::function<bool(std::string_view start)>;

  OutputOption() = default;

  /// For a report or an export: an earlier one is replaced without `--overwrite`.
  explicit OutputOption(IsOwnReport is_own_report) : is_own_report_(std::move(is_own_report)) {}

  void declare(Arguments& arguments);
  bool overwrites() const { return overwrites_; }

  /// Call this before any work. An output that is one of `inputs` is refused even with
  /// `--overwrite`.
  Result<> check(const std::string& path, const std::vector<std::string>& inputs = {}) const;

  /// Writes the file whole or not at all.
  Outcome write(const std::string& path, std::string_view text) const;

  /// For output that is written piece by piece. `path` is not empty.
  Result<os::OutputFile> create(const std::string& path) const;

 private:
  os::IfExists rule_for(const std::string& path) const;

  IsOwnReport is_own_report_;
  bool overwrites_ = false;
};

}  // namespace mavloom::app
