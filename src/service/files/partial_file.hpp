#pragma once

#include <memory>
#include <string>
#include <vector>

#include "mavloom/service/files/storage.hpp"
#include "mavloom/service/outcome.hpp"

namespace mavloom::service {

/// A download's target. It is called NAME.part until it is whole, so that nothing unfinished has
/// the name and no older file is lost to a failure.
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

  /// Callbacks that close `file` before they tell the outcome, since a task outlives its end and
  /// the next try may begin at once.
  static Callbacks<Transferred> closing(PartialFile* file, Callbacks<Transferred> callbacks);

  const std::shared_ptr<Storage>& storage() const { return storage_; }
  const std::string& path() const { return path_; }
  IfDifferent if_different() const { return if_different_; }

  /// The file that has the name now, or null if there is none or it is empty.
  Outcome<std::unique_ptr<File>> open_older() const;

  /// The outcome of a download that may not take that file's place.
  Outcome<Transferred> refusal() const;

  Verdict open(bool resume);
  File& file() { return *file_; }
  Verdict write_failure(int error) const;

  /// Removes what has come, which is then known to be wrong. `file` is gone too.
  void discard();

  /// Renames the part that `open` resumed from, so that the next try does not trust it again.
  void reject_resumed_part();

  /// Gives it its name, and passes `result` on if that is done.
  Outcome<Transferred> commit(const Transferred& result, std::string remark);

 private:
  struct EarlierPart {
    std::string path;
    std::unique_ptr<File> file;
  };

  /// Leaves what has come for the next try, unless an earlier part holds all of it.
  void close();

  /// Returns the path of the first part that it removed, or nothing.
  std::string remove_contained_parts();
  FileResult<std::string> set_aside(const std::string& path);

  std::shared_ptr<Storage> storage_;
  std::string path_;
  IfDifferent if_different_;
  std::string partial_path_;
  std::unique_ptr<File> file_;
  std::vector<EarlierPart> earlier_parts_;
};

}  // namespace mavloom::service
