#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "mavloom/base/result.hpp"

namespace mavloom::service {

/// A value, or an `errno` value.
template <class T = void>
using FileResult = tl::expected<T, int>;

struct FileEntry {
  std::string name;
  bool is_folder = false;
  std::uint64_t size = 0;
  std::int64_t modified = 0;  ///< Unix seconds; 0 if unknown.

  friend bool operator==(const FileEntry&, const FileEntry&) = default;
};

/// An open file. It may outlive its storage.
class StorageFile {
 public:
  virtual ~StorageFile() = default;

  virtual std::uint64_t size() const = 0;

  /// Returns how much it read, which is less than asked for only at the end of the file.
  virtual FileResult<std::size_t> read(std::uint64_t offset, std::span<std::uint8_t> into) = 0;
  [[nodiscard]] virtual FileResult<> write(std::uint64_t offset,
                                           std::span<const std::uint8_t> bytes) = 0;
  [[nodiscard]] virtual FileResult<> resize(std::uint64_t size) = 0;

  /// Waits until the content is safe from a power cut. Servers never call it.
  [[nodiscard]] virtual FileResult<> sync() = 0;

  /// Locks the file until it is closed, so that two downloads never mix. Returns false if it is
  /// locked already.
  [[nodiscard]] virtual bool try_lock() { return true; }
};

/// The files that a transfer reads and writes. Paths are separated by `/` and start at the
/// storage's root, with or without a leading one. They may come from anybody on the link.
class Storage {
 public:
  enum class Mode : std::uint8_t {
    read,
    update,   ///< Read and write. Creates the file, or keeps what it holds.
    replace,  ///< Read and write. Creates the file, or empties it.
  };

  virtual ~Storage() = default;

  virtual FileResult<std::unique_ptr<StorageFile>> open(std::string_view path, Mode mode) = 0;

  /// The files and folders in a folder, sorted by name, without `.` and `..`.
  virtual FileResult<std::vector<FileEntry>> list(std::string_view path) = 0;

  /// The names that `list` leaves out, as they are neither files nor folders.
  virtual std::vector<std::string> list_others(std::string_view /*path*/) { return {}; }

  [[nodiscard]] virtual FileResult<> make_folder(std::string_view path) = 0;
  [[nodiscard]] virtual FileResult<> remove_folder(std::string_view path) = 0;
  [[nodiscard]] virtual FileResult<> remove_file(std::string_view path) = 0;

  /// Renames `from`, replacing any file at `to`.
  [[nodiscard]] virtual FileResult<> rename(std::string_view from, std::string_view to) = 0;

  /// Renames `from`, or fails with `EEXIST` if `to` exists. By default it checks first, and then
  /// calls `rename`.
  [[nodiscard]] virtual FileResult<> rename_if_free(std::string_view from, std::string_view to);
};

/// A folder on disk, which must exist. Nothing outside it can be reached: a path with `..` or
/// through a symbolic link is refused, and only regular files and folders are listed or opened.
Result<std::shared_ptr<Storage>> open_folder_storage(const std::string& root);

/// Files in memory. A write that would make one larger than `max_file_bytes` fails.
std::shared_ptr<Storage> make_memory_storage(std::size_t max_file_bytes = std::size_t{64} << 20U);

/// What a transfer does when its target exists with other content.
enum class IfDifferent : std::uint8_t {
  refuse,
  replace,

  /// A download renames the older NAME.EXT to NAME.old1.EXT, unless the new file begins with all
  /// of it. An upload or a rename refuses.
  keep_both,
};

/// What a transfer of one or more files did.
struct Transferred {
  std::uint64_t files = 0;
  std::uint64_t bytes = 0;          ///< Their whole size.
  std::uint64_t kept_bytes = 0;     ///< The part of `bytes` that was there already.
  std::uint64_t refused_files = 0;  ///< Not copied, because a different file has the name.
};

}  // namespace mavloom::service
