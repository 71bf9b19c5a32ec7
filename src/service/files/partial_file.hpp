#pragma once

#include <memory>
#include <string>

#include "mavloom/service/files/storage.hpp"
#include "mavloom/service/outcome.hpp"

namespace mavloom::service {

/// A download's target. It is called NAME.part until it is whole, so that nothing unfinished has
/// the name and no older file is lost to a failure.
class PartialFile {
 public:
  PartialFile(std::shared_ptr<Storage> storage, std::string path, IfDifferent if_different)
      : storage_(std::move(storage)), path_(std::move(path)), if_different_(if_different) {}
  PartialFile(const PartialFile&) = delete;
  PartialFile& operator=(const PartialFile&) = delete;

  /// Removes the file if nothing came.
  ~PartialFile();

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

  /// Gives it its name, and passes `result` on if that is done.
  Outcome<Transferred> commit(const Transferred& result, std::string remark);

 private:
  std::string partial_path() const { return path_ + ".part"; }
  FileResult<std::string> set_older_aside();

  std::shared_ptr<Storage> storage_;
  std::string path_;
  IfDifferent if_different_;
  std::unique_ptr<File> file_;
};

}  // namespace mavloom::service
