#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>

#include "mavloom/base/result.hpp"
#include "mavloom/log/packing.hpp"
#include "mavloom/wire/frame.hpp"

namespace mavloom::log {

/// The bytes of a log, wherever they are kept. Each pass of a reader copies a bounded window of
/// them, and any number of threads may use one source at once.
///
/// A source gives the same bytes for an offset every time, or fails. Once it has failed, every
/// later call fails with the same error. Derive from it to read a log from a place of your own.
class ByteSource {
 public:
  static constexpr std::size_t default_piece_size = std::size_t{128} << 10U;

  virtual ~ByteSource() = default;

  /// What an error calls it, such as a file's path.
  virtual std::string name() const = 0;

  virtual std::uint64_t size() const = 0;

  /// Windows read whole pieces of this size, mostly in order. It must be above 0.
  virtual std::size_t piece_size() const { return default_piece_size; }

  /// All of the bytes if they lie in memory, where they are then read in place. Otherwise empty.
  virtual wire::Bytes in_memory() const { return {}; }

  /// It is null unless these bytes were unpacked from others.
  virtual const Packing* packing() const { return nullptr; }

  /// The SHA-256 of all the bytes in lower-case hexadecimal, if it is known without reading them.
  virtual std::string known_sha256() const { return {}; }

  /// Fills all of `out` with the bytes from `offset` on. They must lie within `size()`.
  [[nodiscard]] Result<> read(std::uint64_t offset, std::span<std::uint8_t> out);

  /// Fails if a read has failed, or if any byte that was read has changed since.
  [[nodiscard]] Result<> check();

 private:
  // The errors of these two are causes without the name, such as "the server has gone".
  virtual Result<> fetch(std::uint64_t offset, std::span<std::uint8_t> out) = 0;
  virtual Result<> find_change() { return {}; }

  Result<> first_failure(const Result<>& latest);

  // This needs no mutex, which a browser's standard library lacks.
  std::atomic<const Error*> failure_ = nullptr;
  std::unique_ptr<const Error> owned_failure_;
};

/// The most that `open_file` takes from a pipe, which it first copies to a nameless temporary file.
inline constexpr std::uint64_t max_piped_bytes = std::uint64_t{16} << 30U;

/// A file, as long as it was when it was opened. It may grow, or be renamed or deleted, meanwhile.
/// If it is shortened or written over, the source fails. The path "-" is standard input. Nothing is
/// unpacked: `open_log` in log_files.hpp does that.
Result<std::shared_ptr<ByteSource>> open_file(const std::string& path);

/// `bytes` must outlive the source, and must not change.
std::shared_ptr<ByteSource> memory_source(wire::Bytes bytes);

/// Reads a source once, up to a limit, before a pass that will take its time. A file can only tell
/// that a block has changed if it has seen the block before. A failure is left to `check`.
void read_ahead_of_slow_pass(ByteSource& source);

}  // namespace mavloom::log
