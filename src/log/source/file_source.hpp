#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "log/source/regular_file.hpp"
#include "mavloom/log/byte_source.hpp"

namespace mavloom::log {

/// A file that notices when it is written over.
///
/// Its size and times cannot tell a log that grows from a longer one copied over it. So each block
/// gets a fingerprint when it is first read, which it must match ever after, and a change of the
/// size or the times has blocks read again.
class FileSource final : public ByteSource {
 public:
  static Result<std::shared_ptr<FileSource>> open(const std::string& path);

  FileSource(std::string path, RegularFile file, RegularFile::Status status);

  std::string name() const override { return path_; }
  std::uint64_t size() const override { return size_; }

  /// Takes in what has been added to the file, while no other thread uses the source. It also fails
  /// if another file has taken this one's name. An error is a cause, without the name.
  Result<> grow();

 private:
  using Status = RegularFile::Status;

  Result<> fetch(std::uint64_t offset, std::span<std::uint8_t> out) override;
  Result<> find_change() override;

  /// `out` takes whole blocks, of which the file's last may be short.
  Result<> read_blocks(std::size_t first, std::span<std::uint8_t> out);
  Result<wire::Bytes> read_block(std::size_t index, std::vector<std::uint8_t>& room);

  // These need `status_mutex_`.
  Result<> notice_change();
  Result<> read_samples();
  Result<> confirm_blocks(std::size_t max_count);
  Result<bool> is_about_to_grow() const;

  std::string path_;
  RegularFile file_;
  std::uint64_t size_;
  /// There is one for each block, or 0 if it has not been read. Threads share them through
  /// `atomic`.
  std::vector<std::atomic<std::uint64_t>> fingerprints_;

  std::mutex status_mutex_;
  Status status_;  ///< The latest that was seen.
  bool has_grown_ = false;
  std::size_t unconfirmed_blocks_ = 0;  ///< Not read again since the status last changed.
  std::size_t next_to_confirm_ = 0;
};

}  // namespace mavloom::log
