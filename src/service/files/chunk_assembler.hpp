#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "mavloom/service/files/storage.hpp"
#include "mavloom/wire/frame.hpp"

namespace mavloom::service {

/// Appends chunks to a file in order, in whatever order they come. Chunks beyond a gap wait in
/// memory, so the file is always a prefix of the original, from which a download can resume.
class ChunkAssembler {
 public:
  /// A chunk that ends more than this many bytes past the first gap is not taken.
  static constexpr std::uint64_t max_lead = std::uint64_t{16} << 20U;

  /// Continues from the file's end. The file must outlive the assembler.
  explicit ChunkAssembler(StorageFile& file)
      : file_(&file), whole_(file.size()), frontier_(whole_) {}

  /// Adds a chunk, and returns whether any of it was new.
  FileResult<bool> add(std::uint64_t offset, wire::Bytes bytes);

  /// Where the first gap begins.
  std::uint64_t whole() const { return whole_; }

  /// Where the furthest chunk ends.
  std::uint64_t frontier() const { return frontier_; }

  std::uint64_t received() const { return whole_ + waiting_bytes_; }

  /// The offsets of the first `count` missing chunks of size `step` below the frontier.
  std::vector<std::uint64_t> missing(std::size_t step, std::size_t count) const;

 private:
  StorageFile* file_;
  std::uint64_t whole_;
  std::uint64_t frontier_;
  std::map<std::uint64_t, std::vector<std::uint8_t>> waiting_;  // Runs that do not overlap.
  std::uint64_t waiting_bytes_ = 0;
};

}  // namespace mavloom::service
