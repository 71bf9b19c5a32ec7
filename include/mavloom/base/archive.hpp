#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "mavloom/base/result.hpp"

// Unpacks gzip, xz, bzip2, Zstandard and LZ4 files, and zip, 7-Zip and tar archives, of which tar
// may be compressed. `is_packed` in file_format.hpp tells them. An error is a cause without the
// file's name, such as "it is encrypted".

namespace mavloom::base {

/// One pass over the files in an archive. A file that is only compressed has one, without a name.
/// Folders, links and the attributes that macOS adds are left out.
class ArchiveReader {
 public:
  /// Fills all of `out` with the packed bytes from `offset` on.
  using ReadPacked = std::function<Result<>(std::uint64_t offset, std::span<std::uint8_t> out)>;

  struct Member {
    /// The archive's author chose it: never use it as a path. A name that an earlier file has gets
    /// the file's number, as in "a.bin#2".
    std::string name;
    std::optional<std::uint64_t> claimed_size;
    bool is_encrypted = false;
  };

  ArchiveReader(std::uint64_t packed_size, ReadPacked read);
  ~ArchiveReader();

  /// Moves to the next file. The result is empty at the end.
  Result<std::optional<Member>> next_member();

  /// Returns the file's next bytes, which are valid until the next call, or none at its end. The
  /// code `invalid_data` means damage, and then the bytes before it may be wrong too.
  Result<std::string_view> read();

  /// After a failure, tells whether the packed bytes ended too soon. Then those that `read` gave
  /// are the file's true start.
  bool is_cut_short() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

struct UnpackedFile {
  std::string name;  ///< As `ArchiveReader::Member` has it.
  std::string content;
};

/// Every file in `packed`. It fails at any damage, or if together they pass `max_bytes`.
Result<std::vector<UnpackedFile>> unpack(std::string_view packed, std::size_t max_bytes);

}  // namespace mavloom::base
