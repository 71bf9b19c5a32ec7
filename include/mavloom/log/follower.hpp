#pragma once

#include <functional>
#include <memory>
#include <string>

#include "mavloom/base/result.hpp"
#include "mavloom/log/reader.hpp"

namespace mavloom::log {

/// Reads a log that is still being written.
class Follower {
 public:
  explicit Follower(std::string path, dialect::Dialect dialect = dialect::Dialect::builtin());
  Follower(Follower&&) noexcept;
  Follower& operator=(Follower&&) noexcept;
  ~Follower();

  /// Gives `take` each entry that is new, until it returns false. An unfinished end waits for the
  /// next call, as does a file too short to show its format. An entry's bytes are valid until then,
  /// and its type as long as the follower. It fails if the file is no log, or has been shortened
  /// or replaced.
  [[nodiscard]] Result<> poll(const std::function<bool(const Entry&)>& take);

 private:
  std::string path_;
  dialect::Dialect dialect_;
  std::unique_ptr<Source> source_;
  std::unique_ptr<Parser> parser_;
  bool has_entries_ = false;
};

}  // namespace mavloom::log
