#pragma once

#include <cstdint>

#include "mavloom/service/files/storage.hpp"

namespace mavloom::service {

/// MAVLink's CRC32 of a file, a block at a time so that a large one need not hold up the loop.
class FileCrc {
 public:
  /// Takes in the next block, and returns whether that was the last.
  FileResult<bool> step(StorageFile& file);
  std::uint32_t value() const { return value_; }

  static FileResult<std::uint32_t> of(StorageFile& file);

 private:
  std::uint64_t offset_ = 0;
  std::uint32_t value_ = 0;
};

}  // namespace mavloom::service
