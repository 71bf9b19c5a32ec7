#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>

#include "mavloom/base/result.hpp"
#include "mavloom/wire/frame.hpp"

namespace mavloom::log {

/// A file's bytes, as long as it was when opened. They keep their address when this is moved.
/// The file may grow or be deleted meanwhile, but must not be shortened.
class MappedFile {
 public:
  /// A pipe is first copied to a nameless temporary file, up to this size.
  static constexpr std::uint64_t max_piped_bytes = std::uint64_t{16} << 30U;

  static Result<MappedFile> open(const std::string& path);

  MappedFile() = default;

  wire::Bytes bytes() const { return {data_.get(), data_ ? data_.get_deleter().size : 0}; }

  /// Gives back the memory that holds the first `length` bytes. They can still be read.
  void release(std::size_t length) const;

  bool is_same_file(const MappedFile& other) const { return identity_ == other.identity_; }

 private:
  struct Unmap {
    std::size_t size;
    void operator()(std::uint8_t* data) const;
  };

  std::unique_ptr<std::uint8_t, Unmap> data_;
  std::pair<std::uint64_t, std::uint64_t> identity_;  // Device and inode.
};

}  // namespace mavloom::log
