#pragma once

#include <functional>
#include <memory>
#include <string>

#include "mavloom/base/result.hpp"
#include "mavloom/log/reader.hpp"

namespace mavloom::log {

class FileSource;

/// Reads a log that is still being written. It stays with a file that is renamed or deleted.
class Follower {
 public:
  explicit Follower(std::string path, dialect::Dialect dialect = dialect::Dialect::builtin());
  Follower(Follower&&) noexcept;
  Follower& operator=(Follower&&) noexcept;
  ~Follower();

  /// Gives `take` each entry that is new, until it returns false. An unfinished end waits for the
  /// next call, as does a file too short to show its format. A copy of an entry is valid as long
  /// as the follower. It fails if the file is no log, or has been shortened, written over or
  /// replaced, and from then on.
  [[nodiscard]] Result<> poll(const std::function<bool(const Entry&)>& take);

 private:
  Result<> find_entries();
  void give_entries(const std::function<bool(const Entry&)>& take);

  std::string path_;
  dialect::Dialect dialect_;
  std::shared_ptr<FileSource> file_;
  std::unique_ptr<Source> source_;
  std::unique_ptr<FormatParser> parser_;
  bool has_entries_ = false;
  Result<> outcome_;
};

}  // namespace mavloom::log
