#pragma once

#include <cstdint>
#include <string>

#include "app/cli/command.hpp"
#include "app/cli/dialect_option.hpp"
#include "mavloom/log/reader.hpp"

namespace mavloom::app {

/// The FILE and `--dialect` of a command that reads one log.
class LogFile {
 public:
  void declare(Arguments& arguments);
  Result<log::Reader> open() const;
  const std::string& path() const { return path_; }

 private:
  std::string path_;
  DialectOption dialect_;
};

/// Opens a log, and says on standard error what its offsets refer to if it was packed.
Result<log::Reader> open_and_tell_packing(const std::string& path, const dialect::Dialect& dialect);

/// Says on standard error where a log is damaged: the first few ranges, then how much in all.
class DamageWarnings {
 public:
  explicit DamageWarnings(std::string path) : path_(std::move(path)) {}

  void add(const log::Damage& damage);
  /// Call this once the log has been read, and `Reader::check` has passed.
  void finish(const log::Reader& reader) const;

 private:
  std::string path_;
  std::uint64_t ranges_ = 0;
  std::uint64_t bytes_ = 0;
};

/// The same warnings from a pass of its own. It fails if the log has changed since it was opened,
/// so call it after all other passes.
[[nodiscard]] Result<> warn_of_damage(const std::string& path, const log::Reader& reader);

}  // namespace mavloom::app
