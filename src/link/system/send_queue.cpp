#include "link/system/send_queue.hpp"

namespace mavloom::link {

void SendQueue::consume(std::size_t count) {
  if (count == size()) {
    clear();
    return;
  }
  first_byte_ += count;
  while (count >= pieces_[first_piece_].size) count -= pieces_[first_piece_++].size;
  pieces_[first_piece_].size -= count;
  if (first_byte_ < eager_size || first_byte_ < size() / 4) return;
  bytes_.erase(bytes_.begin(), bytes_.begin() + static_cast<std::ptrdiff_t>(first_byte_));
  pieces_.erase(pieces_.begin(), pieces_.begin() + static_cast<std::ptrdiff_t>(first_piece_));
  first_byte_ = first_piece_ = 0;
}

std::size_t SendQueue::clear() {
  std::size_t frames = 0;
  for (const Piece& piece : pieces()) frames += piece.frames;
  if (bytes_.capacity() > 4 * eager_size) *this = {};  // This frees a backlog's memory.
  bytes_.clear();
  pieces_.clear();
  first_byte_ = first_piece_ = 0;
  return frames;
}

}  // namespace mavloom::link
