#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <memory>
#include <string_view>

#include "log/bytes.hpp"
#include "log/source/piece_loader.hpp"
#include "mavloom/log/byte_source.hpp"

namespace mavloom::log {

/// A window throws this when its source has failed, so that no parser goes on without its bytes. It
/// never leaves the layer, and the source's `check` has the error.
struct SourceFailed : std::exception {};

/// A window holds the bytes around the place that one pass is reading. Any offset may be asked for,
/// and the window slides there. It has two buffers, each of a piece or two plus what was asked for.
///
/// A pointer or view from it is valid until its next call, or as long as a copy of `memory()`
/// lives. One thread at a time may use it. The source must outlive it.
class Window {
 public:
  /// Offsets are `size_t`, with room to add a length to each.
  static constexpr std::uint64_t max_size = SIZE_MAX - (std::size_t{1} << 30U);

  explicit Window(ByteSource& source) : Window(source, source.size()) {}
  /// This window sees only the first `size` bytes.
  Window(ByteSource& source, std::uint64_t size);
  /// This window reads bytes in memory, and needs no source.
  explicit Window(wire::Bytes bytes) : held_{bytes.data(), 0, bytes.size()}, size_(bytes.size()) {}

  /// A copy has no buffers yet, so that a parser is cheap to keep.
  Window(const Window& other);
  Window(Window&&) noexcept = default;
  Window& operator=(const Window&) = delete;
  Window& operator=(Window&&) noexcept = default;
  ~Window() = default;

  std::size_t size() const { return size_; }

  /// Takes in what the source has gained.
  void extend() { size_ = std::min(source_->size(), max_size); }

  /// This window and its copies then hold the loader's pieces where it has them.
  void use(PieceLoader& loader) { loader_ = &loader; }

  /// Returns all that is held from `offset` on: at least `length` bytes, or all up to the end.
  wire::Bytes from(std::size_t offset, std::size_t length) const {
    if (!held_.has(offset, length)) [[unlikely]]
      slide(offset, length);
    return {held_.data + (offset - held_.begin), held_.end - offset};
  }

  /// These must lie within `size()`.
  const std::uint8_t* at(std::size_t offset, std::size_t length) const {
    return from(offset, length).data();
  }
  wire::Bytes bytes(std::size_t offset, std::size_t length) const {
    return {at(offset, length), length};
  }
  std::uint8_t operator[](std::size_t offset) const { return *at(offset, 1); }
  template <class T>
  T number(std::size_t offset) const {
    return load<T>(at(offset, sizeof(T)));
  }

  /// Returns `length` bytes, or fewer at the end.
  std::string_view text(std::size_t offset, std::size_t length) const {
    return as_text(from(offset, length)).substr(0, length);
  }

  /// Returns where `wanted` next begins, or `end` if it does not begin before that.
  std::size_t find(std::string_view wanted, std::size_t offset, std::size_t end) const;

  /// Returns the first offset whose byte passes `test`, or `size()`.
  template <class Test>
  std::size_t find_if(std::size_t offset, Test test) const {
    while (offset < size_) {
      const wire::Bytes part = from(offset, 1);
      const auto found = std::find_if(part.begin(), part.end(), test);
      offset += static_cast<std::size_t>(found - part.begin());
      if (found != part.end()) break;
    }
    return offset;
  }

  /// These give the bytes that are held, and their offset.
  wire::Bytes held() const { return {held_.data, held_.end - held_.begin}; }
  std::size_t held_offset() const { return held_.begin; }

  /// Returns what a loader's check has marked in the bytes that are held.
  Marks marks() const { return held_.marks; }

  /// Keeps what is held now from being written over. It returns null for bytes in memory.
  const std::shared_ptr<const void>& memory() const { return held_.memory; }

 private:
  struct Buffer {
    const std::uint8_t* data = nullptr;
    std::size_t begin = 0;
    std::size_t end = 0;
    std::shared_ptr<const void> memory;
    std::span<std::uint8_t> room;  // It is empty for a loader's piece.
    Marks marks;

    bool has(std::size_t offset, std::size_t length) const {
      return offset >= begin && offset + length <= end;
    }
  };

  void slide(std::size_t offset, std::size_t length) const;
  bool take_loaded_piece(std::size_t offset, std::size_t length) const;
  std::uint8_t* spare_room(std::size_t kept, std::size_t added) const;

  // These are mutable, since sliding changes nothing that a caller can read.
  mutable Buffer held_;
  mutable Buffer spare_;  // A parser often looks ahead and comes back to this.
  std::size_t size_;
  ByteSource* source_ = nullptr;
  PieceLoader* loader_ = nullptr;
};

/// As in byte_source.hpp, on so many threads.
void read_ahead_of_slow_pass(ByteSource& source, unsigned threads);

}  // namespace mavloom::log
