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
  PartialFile(std::shared_ptr<Storage> storage, std::string path)
      : storage_(std::move(storage)), path_(std::move(path)) {}
  PartialFile(const PartialFile&) = delete;
  PartialFile& operator=(const PartialFile&) = delete;

  /// Removes the file if nothing came.
  ~PartialFile();

  Verdict open(bool resume);
  File& file() { return *file_; }
  Verdict write_failure(int error) const;

  /// Removes what has come, which is then known to be wrong. `file` is gone too.
  void discard();

  /// Gives it its name.
  Verdict commit();

 private:
  std::string partial_path() const { return path_ + ".part"; }

  std::shared_ptr<Storage> storage_;
  std::string path_;
  std::unique_ptr<File> file_;
};

}  // namespace mavloom::service
