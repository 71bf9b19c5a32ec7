#include "log/source/piece_loader.hpp"

#include <algorithm>

#include "log/source/buffers.hpp"
#include "log/source/window.hpp"

namespace mavloom::log {
namespace {

// A piece repeats this much of the one before, so that a record across their border lies in it.
constexpr std::size_t repeated_bytes = 1024;
// A window may still hold this many pieces behind the place of its pass.
constexpr std::size_t pieces_kept_behind = 2;
constexpr std::size_t min_pieces_ahead = 2;
constexpr std::size_t max_pieces_ahead = 24;
constexpr std::size_t max_bytes_ahead = max_pieces_ahead * ByteSource::default_piece_size;

// The calling thread always loads some pieces, since a source may look for an interruption only on
// that thread, as Python's does.
bool is_callers_piece(std::size_t index) {
  constexpr std::size_t interval = 256;
  return index % interval == 0;
}

}  // namespace

PieceLoader::PieceLoader(ByteSource& source, unsigned threads)
    : source_(source),
      size_(Window(source).size()),
      piece_size_(source.piece_size()),
      ring_(pieces_kept_behind +
            std::clamp(max_bytes_ahead / piece_size_, min_pieces_ahead, max_pieces_ahead)),
      jobs_(threads) {}

std::shared_ptr<const PieceLoader::Piece> PieceLoader::find(std::size_t offset,
                                                            std::size_t length) {
  request_pieces();
  const std::size_t index = (offset + std::max<std::size_t>(length, 1) - 1) / piece_size_;
  if (index >= requested_ || index + ring_.size() < requested_) return nullptr;
  while (loaded_ <= index) wait_for_next();
  const std::shared_ptr<Piece>& piece = slot(index);
  const bool has_range =
      piece && piece->begin <= offset && offset + length <= piece->begin + piece->bytes.size();
  return has_range && !piece->bytes.empty() ? piece : nullptr;
}

void PieceLoader::request_pieces() {
  const std::size_t current = position_ / piece_size_;
  const std::size_t ahead = ring_.size() - pieces_kept_behind;
  // Waking a thread takes time, so pieces are requested several at once.
  if (requested_ > current + ahead / 3) return;
  while (loaded_ < std::min(current, requested_)) wait_for_next();
  if (requested_ < current) loaded_ = requested_ = current;
  for (; requested_ < current + ahead && requested_ * piece_size_ < size_; ++requested_) {
    std::shared_ptr<Piece>& piece = slot(requested_);
    if (!is_only_owner(piece)) piece = std::make_shared<Piece>();
    if (is_callers_piece(requested_)) continue;
    jobs_.push([this, piece = piece.get(), index = requested_] { load(*piece, index); });
  }
}

// After a failed read the pass reads for itself, and so meets the source's error.
void PieceLoader::load(Piece& piece, std::size_t index) const {
  piece.begin = index * piece_size_;
  piece.bytes = {};
  const std::size_t size = std::min(piece_size_, size_ - piece.begin);
  const std::size_t marks_size = check_ ? (size + 7) / 8 : 0;
  piece.room.resize(repeated_bytes + read_alignment + size + marks_size);
  const std::span bytes(aligned_for_read(&piece.room[repeated_bytes]), size);
  if (!source_.read(piece.begin, bytes)) return;
  piece.bytes = bytes;
  const std::span bits = std::span(piece.room).last(marks_size);
  std::ranges::fill(bits, 0);
  piece.marks = {piece.begin, bits};
  if (check_) check_(piece.begin, bytes, piece.marks);
}

void PieceLoader::wait_for_next() {
  const std::size_t index = loaded_++;
  if (is_callers_piece(index)) {
    load(*slot(index), index);
  } else {
    jobs_.pop();
  }
  if (index == 0 || !slot(index - 1)) return;
  const Piece& before = *slot(index - 1);
  Piece& piece = *slot(index);
  if (piece.bytes.empty() || before.begin + before.bytes.size() != piece.begin) return;
  const wire::Bytes repeated = before.bytes.last(std::min(before.bytes.size(), repeated_bytes));
  std::uint8_t* start = aligned_for_read(&piece.room[repeated_bytes]) - repeated.size();
  std::ranges::copy(repeated, start);
  piece.begin -= repeated.size();
  piece.bytes = {start, repeated.size() + piece.bytes.size()};
}

}  // namespace mavloom::log
