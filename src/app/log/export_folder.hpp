#pragma once

#include <set>
#include <string>
#include <vector>

#include "app/buffered_output.hpp"
#include "base/file.hpp"

namespace mavloom::app {

/// A folder that holds the tables of one export, and perhaps other files of the user's. A new
/// export takes the place of the whole old one, and touches nothing else.
class ExportFolder {
 public:
  ExportFolder(std::string path, bool overwrites);
  ExportFolder(const ExportFolder&) = delete;
  ExportFolder& operator=(const ExportFolder&) = delete;

  /// Removes the folders that `open` made, if they are still empty.
  ~ExportFolder();

  /// Makes the folder, and fails if tables with these file names cannot be put in it.
  Result<> open(const std::set<std::string>& names, const std::string& log_path);

  /// A table that gets its name when it is committed.
  Result<BufferedOutput> create(const std::string& name) const;

  /// Call this before committing the new tables, so that two flights' are never there together.
  Result<> remove_old_tables() const;

 private:
  Result<> make_and_lock();
  Result<> find_old_tables(const std::set<std::string>& names);

  std::string path_;
  bool overwrites_;
  WallTime modified_;
  std::vector<std::string> made_folders_;
  base::Descriptor lock_;
  std::set<std::string> old_tables_;
};

}  // namespace mavloom::app
