#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "mavloom/base/result.hpp"
#include "mavloom/base/time.hpp"

namespace mavloom::os {

/// What to do when the name is taken by a file that is not empty.
enum class IfExists { refuse, replace };

struct WriteOptions {
  IfExists if_exists = IfExists::refuse;

  /// The permissions of a new file, before the umask. A replaced file keeps its own.
  unsigned mode = 0666;

  /// Waits for the disk, so that a power cut too leaves the old content or the new. It costs
  /// milliseconds a file.
  bool is_durable = true;

  /// The time of its last change, if not that of the last write.
  std::optional<WallTime> modified = std::nullopt;
};

/// A file that is written whole or not at all.
///
/// The bytes go to a draft, which takes the file's name in `commit`. Until then the old file is
/// untouched, and destroying this object leaves nothing behind. The draft has no name, so a process
/// that is killed leaves nothing either. Where the file system cannot do that (FAT, NFS), the draft
/// is `.NAME.mavloom-draft`, and the next writer of that file removes one that was abandoned.
///
/// A symbolic link stays, and the file that it points to is written. A pipe, a terminal, another
/// character device or `/dev/stdout` is written directly, as it has no content to keep.
class OutputFile {
 public:
  static Result<OutputFile> create(const std::string& path, const WriteOptions& options = {});

  OutputFile(OutputFile&&) noexcept;
  OutputFile& operator=(OutputFile&&) noexcept;
  ~OutputFile();

  /// Appends, without buffering. After a failure, `commit` fails too.
  Result<> write(std::string_view bytes);

  /// Ends the writing and frees the descriptor, for committing thousands of files together. The
  /// draft then has its hidden name.
  Result<> close();

  /// Gives the file its name. With `IfExists::refuse`, a file that has appeared meanwhile is kept,
  /// and this fails.
  Result<> commit();

 private:
  struct State;
  explicit OutputFile(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

/// Writes an `OutputFile` at once.
Result<> write_file(const std::string& path, std::string_view bytes,
                    const WriteOptions& options = {});

/// Fails as `OutputFile::create` would, and changes nothing. Call it before work that takes long.
Result<> check_can_write(const std::string& path, IfExists if_exists);

/// Whether writing to `path` would destroy something: a file that is not empty, or a disk.
bool has_content(const std::string& path);

/// Whether two names lead to one file, through links too.
bool is_same_file(const std::string& first, const std::string& second);

}  // namespace mavloom::os
