#pragma once

#include <memory>
#include <string>
#include <vector>

#include "mavloom/service/files/storage.hpp"
#include "mavloom/service/outcome.hpp"

namespace mavloom::service {

/// A download's target. It is called NAME.part until it is whole, so that no unfinished file has
/// the final name, and a failure destroys no older file.
///
/// A NAME.part that is there already may be the user's, or all that is left of another flight. So
/// it is never written to: the download goes on in a copy, NAME.2.part, and the earlier part is
/// removed only when the new one begins with all of it.
class PartialFile {
 public:
  PartialFile(std::shared_ptr<Storage> storage, std::string path, IfDifferent if_different)
      : storage_(std::move(storage)), path_(std::move(path)), if_different_(if_different) {}
  PartialFile(const PartialFile&) = delete;
  PartialFile& operator=(const PartialFile&) = delete;

  ~PartialFile() { close(); }

  /// Wraps `callbacks` so that `file` is closed before `on_done`. A task is destroyed only after
  /// that call, and the next try may begin at once.
  static Callbacks<Transferred> closing(PartialFile* file, Callbacks<Transferred> callbacks);

  const std::shared_ptr<Storage>& storage() const { return storage_; }
  const std::string& path() const { return path_; }
  IfDifferent if_different() const { return if_different_; }

  /// Opens the file that has the final name. The value is null if there is none or it is empty.
  Outcome<std::unique_ptr<StorageFile>> open_older() const;

  /// The outcome of a download that may not take that file's place.
  Outcome<Transferred> refusal() const;

  Completion open(bool resume);
  StorageFile& file() { return *file_; }
  Completion write_failure(int error) const;

  /// Removes the part, for when its content is known to be wrong. `file` must not be used
  /// afterwards.
  void discard();

  /// Renames the part that `open` resumed from, so that the next try does not trust it again.
  void reject_resumed_part();

  /// Gives the part its final name. If that succeeds, the outcome's value is `result`.
  Outcome<Transferred> commit(const Transferred& result, std::string remark);

 private:
  struct EarlierPart {
    std::string path;
    std::unique_ptr<StorageFile> file;
  };

  /// Keeps the part for the next try, unless an earlier part holds all of it.
  void close();

  /// Removes each earlier part that the new one begins with. Returns the first such path, if any.
  std::string remove_contained_parts();
  FileResult<std::string> set_aside(const std::string& path);

  std::shared_ptr<Storage> storage_;
  std::string path_;
  IfDifferent if_different_;
  std::string partial_path_;
  std::unique_ptr<StorageFile> file_;
  std::vector<EarlierPart> earlier_parts_;
};

}  // namespace mavloom::service
