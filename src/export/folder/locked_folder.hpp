#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "mavloom/base/time.hpp"
#include "mavloom/log/reader.hpp"
#include "mavloom/os/lock.hpp"
#include "mavloom/os/output_file.hpp"

namespace mavloom::exports {

/// A folder that holds the tables of one export, and perhaps other files of the user's. A new
/// export takes the place of the whole old one. A table that may have been edited is not removed,
/// but renamed NAME.csv.old1.
class LockedFolder {
 public:
  LockedFolder(std::string path, bool overwrites);
  LockedFolder(const LockedFolder&) = delete;
  LockedFolder& operator=(const LockedFolder&) = delete;

  /// Removes the folders that `open` made, if they are still empty.
  ~LockedFolder();

  /// Makes and locks the folder, and fails if tables with these file names cannot be put in it.
  Result<> open(const std::set<std::string>& names, const log::Reader& reader,
                const std::string& overwrite_hint);

  /// A table that gets its name when it is committed.
  Result<os::OutputFile> create(const std::string& name) const;

  /// Call this before committing the new tables, so that two flights' are never there together.
  [[nodiscard]] Result<> remove_old_tables();

  /// Call this after committing. It removes each renamed table that equals the new one, and returns
  /// the paths of the others.
  std::vector<std::string> remove_duplicates() const;

 private:
  Result<> make_and_lock();
  Result<> find_old_tables(const std::set<std::string>& names, const log::Reader& reader);
  bool may_replace(const std::string& name) const;

  std::string path_;
  bool overwrites_;
  WallTime modified_;
  std::vector<std::string> made_folders_;
  std::optional<os::MachineLock> lock_;
  std::set<std::string> old_tables_;
  // These lack the mark in their time of change, so they may have been edited.
  std::set<std::string> doubtful_tables_;
  std::map<std::string, std::string> set_aside_;  // From old path to new.
};

}  // namespace mavloom::exports
