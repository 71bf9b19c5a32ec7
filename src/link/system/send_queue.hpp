#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "mavloom/wire/frame.hpp"

namespace mavloom::link {

/// Frames that wait to be written, end to end in memory, grouped in pieces such as datagrams.
class SendQueue {
 public:
  struct Piece {
    std::uint32_t size;
    std::uint32_t frames;
  };

  /// A queue this long is written without waiting for the end of the loop's turn.
  static constexpr std::size_t eager_size = 16 * 1024;

  bool empty() const { return bytes_.empty(); }
  std::size_t size() const { return bytes_.size() - first_byte_; }
  wire::Bytes bytes() const { return wire::Bytes(bytes_).subspan(first_byte_); }
  std::span<const Piece> pieces() const { return std::span(pieces_).subspan(first_piece_); }

  /// The frame joins the last piece if the two have at most `max_piece_size` bytes.
  void push(wire::Bytes frame, std::size_t max_piece_size = 0) {
    if (frame.empty()) return;
    if (empty() || pieces_.back().size + frame.size() > max_piece_size) pieces_.push_back({});
    pieces_.back().size += frame.size();
    ++pieces_.back().frames;
    bytes_.insert(bytes_.end(), frame.begin(), frame.end());
  }

  /// Removes bytes from the front.
  void consume(std::size_t count);

  /// Returns how many frames it held, a partly written one included.
  std::size_t clear();

 private:
  std::vector<std::uint8_t> bytes_;
  std::vector<Piece> pieces_;
  std::size_t first_byte_ = 0;
  std::size_t first_piece_ = 0;
};

}  // namespace mavloom::link
