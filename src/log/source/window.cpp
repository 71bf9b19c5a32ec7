#include "log/source/window.hpp"

#include <utility>
#include <vector>

#include "log/source/buffers.hpp"
#include "mavloom/os/parallel.hpp"

namespace mavloom::log {
namespace {

// The checksum code is fastest if this many bytes before a frame can be read too.
constexpr std::size_t bytes_kept_behind = 64;
// A buffer with this much spare room can be used again for the next slide, whichever record that
// begins in.
constexpr std::size_t buffer_slack_bytes = 4096;
// Reading this much ahead takes some milliseconds, which even `log dump | head` can afford.
constexpr std::uint64_t max_bytes_read_ahead = std::uint64_t{64} << 20U;

}  // namespace

Window::Window(ByteSource& source, std::uint64_t size)
    : size_(std::min(size, max_size)), source_(&source) {
  if (const wire::Bytes all = source.in_memory(); !all.empty()) held_ = {all.data(), 0, size_};
}

Window::Window(const Window& other)
    : held_(other.held_.memory ? Buffer() : other.held_),
      size_(other.size_),
      source_(other.source_),
      loader_(other.loader_) {}

std::size_t Window::find(std::string_view wanted, std::size_t offset, std::size_t end) const {
  while (offset < end && offset + wanted.size() <= size_) {
    const std::string_view part =
        as_text(from(offset, wanted.size())).substr(0, end - offset + wanted.size() - 1);
    const std::size_t found = part.find(wanted);
    if (found != std::string_view::npos) return offset + found;
    offset += part.size() - wanted.size() + 1;
  }
  return end;
}

void Window::slide(std::size_t offset, std::size_t length) const {
  length = std::min(length, size_ - offset);
  if (held_.has(offset, length)) return;
  if (!spare_.has(offset, length) && !take_loaded_piece(offset, length)) {
    const std::size_t piece = source_->piece_size();
    const std::size_t end = std::min(size_, (offset + length + piece - 1) / piece * piece);
    // When the window slides forward, the bytes that it still needs are copied, so that the source
    // reads each byte once.
    const bool goes_on = held_.has(offset, 0);
    const std::size_t begin = goes_on ? offset - std::min(offset - held_.begin, bytes_kept_behind)
                                      : offset / piece * piece;
    const std::size_t kept = goes_on ? held_.end - begin : 0;
    std::uint8_t* data = spare_room(kept, end - begin - kept);
    if (kept > 0) std::copy_n(held_.data + (begin - held_.begin), kept, data);
    spare_.begin = spare_.end = 0;
    if (!source_->read(begin + kept, {data + kept, end - begin - kept})) throw SourceFailed();
    spare_.data = data;
    spare_.begin = begin;
    spare_.end = end;
  }
  std::swap(held_, spare_);
}

bool Window::take_loaded_piece(std::size_t offset, std::size_t length) const {
  const auto piece = loader_ != nullptr ? loader_->find(offset, length) : nullptr;
  if (!piece) return false;
  spare_ = {.data = piece->bytes.data(),
            .begin = piece->begin,
            .end = piece->begin + piece->bytes.size(),
            .memory = piece,
            .marks = piece->marks};
  return true;
}

std::uint8_t* Window::spare_room(std::size_t kept, std::size_t added) const {
  const std::size_t needed = kept + added + read_alignment;
  if (spare_.room.size() < needed || !is_only_owner(spare_.memory)) {
    const std::size_t size = needed + std::min(added, buffer_slack_bytes);
    const std::shared_ptr<std::uint8_t[]> memory(new std::uint8_t[size]);
    spare_ = {.memory = memory, .room = {memory.get(), size}};
  }
  return aligned_for_read(spare_.room.data() + kept) - kept;
}

void read_ahead_of_slow_pass(ByteSource& source, unsigned threads) {
  if (!source.in_memory().empty()) return;
  const std::uint64_t end = std::min(source.size(), max_bytes_read_ahead);
  const std::uint64_t piece_size = std::min<std::uint64_t>(source.piece_size(), end);
  os::for_each_index(threads, threads, [&](std::size_t first_piece) {
    std::vector<std::uint8_t> piece;
    for (std::uint64_t at = first_piece * piece_size; at < end; at += threads * piece_size) {
      piece.resize(std::min(piece_size, end - at));
      if (!source.read(at, piece)) return;
    }
  });
}

void read_ahead_of_slow_pass(ByteSource& source) { read_ahead_of_slow_pass(source, 1); }

}  // namespace mavloom::log
