#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "mavloom/os/descriptor.hpp"
#include "os/open_file.hpp"

namespace mavloom::os {

/// Makes a folder, and those on the way to it. A name that is taken is no error.
SystemResult<> make_folders(const std::string& path);

/// Removes a file or a link, but never a folder.
SystemResult<> remove_file(const std::string& path);

/// An open folder, whose entries are reached by their names alone. No call follows a symbolic link,
/// so one that appears meanwhile cannot lead elsewhere. The caller checks that a name has no `/`
/// and is not `..`; the name `.` is the folder itself.
class OpenFolder {
 public:
  struct Entry {
    std::string name;
    FileStatus status;
  };

  enum class Access : std::uint8_t {
    read,
    update,   ///< Read and write. Creates the file, or keeps what it holds.
    replace,  ///< Read and write. Creates the file, or empties it.
  };

  /// `path` itself may lead through links.
  static SystemResult<OpenFolder> open(const std::string& path);

  SystemResult<OpenFolder> open_folder(const std::string& name) const;

  /// Opens only a regular file: a folder gives `EISDIR`, and anything else `EACCES`.
  SystemResult<OpenFile> open_file(const std::string& name, Access access) const;

  /// Every entry but `.` and `..`, in no order.
  SystemResult<std::vector<Entry>> list() const;

  SystemResult<> make_folder(const std::string& name) const;
  SystemResult<> remove_folder(const std::string& name) const;
  SystemResult<> remove_file(const std::string& name) const;

  /// A file that is replaced passes its permissions on, so that a private file stays private.
  SystemResult<> rename(const std::string& name, const OpenFolder& to_folder,
                        const std::string& to_name) const;

  /// Fails with `EEXIST` if the new name is taken, even by a file that appears meanwhile.
  SystemResult<> rename_if_free(const std::string& name, const OpenFolder& to_folder,
                                const std::string& to_name) const;

  /// Waits until the names of its entries are safe from a power cut, where the system can.
  void sync() const;

 private:
  explicit OpenFolder(Descriptor descriptor) : descriptor_(std::move(descriptor)) {}

  Descriptor descriptor_;
};

}  // namespace mavloom::os
