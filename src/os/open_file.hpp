#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <utility>

#include "mavloom/os/descriptor.hpp"

namespace mavloom::os {

enum class FileKind : std::uint8_t { regular, folder, pipe, link, other };

struct FileStatus {
  FileKind kind = FileKind::other;
  std::uint64_t size = 0;
  std::int64_t written_unix_s = 0;

  /// These two wrap around, and are only for comparing. Any program may set the first. None can set
  /// the second, which a rename also moves.
  std::int64_t written_ns = 0;
  std::int64_t changed_ns = 0;

  /// The volume, and the file's number on it. Two names of one file have the same.
  std::pair<std::uint64_t, std::uint64_t> identity;

  /// Whether it is open but has lost its last name.
  bool is_deleted = false;
};

/// The status of what `path` leads to, through links.
SystemResult<FileStatus> status_of(const std::string& path);

/// Whether an `errno` value means that the disk, or the user's share of it, is full.
bool means_disk_full(int error);

/// An open file or pipe, without a buffer. Other programs do not inherit it.
class OpenFile {
 public:
  struct Written {
    std::size_t bytes = 0;
    int error = 0;  ///< If it is not 0, this `errno` value stopped the rest.
  };

  enum class Lock : std::uint8_t { shared, exclusive };

  explicit OpenFile(Descriptor descriptor) : descriptor_(std::move(descriptor)) {}

  /// Opening a pipe waits for its writer.
  static SystemResult<OpenFile> open_to_read(const std::string& path);

  /// Gives another handle of standard input, which shares its position.
  static SystemResult<OpenFile> open_standard_input();

  /// Opens a regular file that no link leads to, and never waits. Anything else gives `EINVAL`.
  static SystemResult<OpenFile> open_if_regular(const std::string& path);

  /// Creates a file that is only appended to. It fails with `EEXIST` if the name is taken.
  static SystemResult<OpenFile> create_to_append(const std::string& path);

  /// Creates a file in the user's temporary folder that goes when it is closed. `name` is set to
  /// what an error message can call it.
  static SystemResult<OpenFile> create_temporary(std::string& name);

  SystemResult<FileStatus> status() const;

  /// Waits for some bytes from the current position, and returns how many came: 0 at the end.
  SystemResult<std::size_t> read_next(std::span<std::uint8_t> into);

  /// Returns how much it read, which is less than asked for only at the end of the file. Any number
  /// of threads may call this at once.
  SystemResult<std::size_t> read_at(std::uint64_t offset, std::span<std::uint8_t> into) const;

  /// Writes at the current position.
  Written write_next(std::span<const std::uint8_t> bytes);
  SystemResult<> write_at(std::uint64_t offset, std::span<const std::uint8_t> bytes);

  SystemResult<> resize(std::uint64_t size);

  /// Waits until the content is safe from a power cut. It succeeds on a file system that has no
  /// such call. Another thread may write meanwhile.
  SystemResult<> sync() const;

  /// Takes away everyone's permission to write, where the file system has permissions.
  void make_read_only();

  /// Holds the lock until the file is closed. False if another holds one that conflicts; a file
  /// system without locks grants it.
  bool try_lock(Lock lock);

 private:
  Descriptor descriptor_;
};

}  // namespace mavloom::os
