#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "mavloom/log/byte_source.hpp"
#include "mavloom/os/work_queue.hpp"

namespace mavloom::log {

/// A set of offsets in a log, all within one piece. It is a view, with a bit for each byte.
class Marks {
 public:
  Marks() = default;
  Marks(std::size_t begin, std::span<std::uint8_t> bits) : begin_(begin), bits_(bits) {}

  void add(std::size_t offset) const {
    const std::size_t bit = offset - begin_;
    bits_[bit / 8] |= static_cast<std::uint8_t>(1U << (bit % 8));
  }

  /// It takes any offset.
  bool has(std::size_t offset) const {
    const std::size_t bit = offset - begin_;
    return bit / 8 < bits_.size() && (bits_[bit / 8] >> (bit % 8) & 1U) != 0;
  }

 private:
  std::size_t begin_ = 0;
  std::span<std::uint8_t> bits_;
};

/// Reads the pieces just ahead of one pass on other threads, and lets the pass's format check the
/// records in them there.
///
/// A piece is checked by itself, from the first sound record in it, and a mark says only what is
/// true of the bytes wherever the log is split. All that depends on earlier records is left to the
/// pass. So it gives the same entries with or without a loader.
class PieceLoader {
 public:
  struct Piece {
    std::size_t begin = 0;
    wire::Bytes bytes;  ///< They start with the end of the piece before. Empty if it was not read.
    Marks marks;
    std::vector<std::uint8_t> room;
  };

  /// Marks offsets among `bytes`, which lie at `begin`. Several threads call it at once.
  using Check = std::function<void(std::size_t begin, wire::Bytes bytes, Marks marks)>;

  /// `threads` includes the caller's. Only that one may use the loader.
  PieceLoader(ByteSource& source, unsigned threads);

  /// Call this before the first `find`.
  void set_check(Check check) { check_ = std::move(check); }

  /// Says how far the pass has come. A look ahead must not call it.
  void advance_to(std::size_t offset) { position_ = offset; }

  /// Returns null if no piece has all of this range, and the caller must read it.
  std::shared_ptr<const Piece> find(std::size_t offset, std::size_t length);

 private:
  std::shared_ptr<Piece>& slot(std::size_t index) { return ring_[index % ring_.size()]; }
  void request_pieces();
  void load(Piece& piece, std::size_t index) const;
  void wait_for_next();

  ByteSource& source_;
  std::size_t size_;
  std::size_t piece_size_;
  Check check_;
  std::size_t position_ = 0;
  std::vector<std::shared_ptr<Piece>> ring_;
  // These two count pieces from the log's start.
  std::size_t loaded_ = 0;
  std::size_t requested_ = 0;
  os::WorkQueue jobs_;  // It is last, so that the jobs end before what they use.
};

}  // namespace mavloom::log
