#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>

#include "mavloom/base/result.hpp"

namespace mavloom::os {

/// Owns a file descriptor.
class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(other.release()) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  explicit operator bool() const { return number_ >= 0; }
  int get() const { return number_; }
  int release() { return std::exchange(number_, -1); }

 private:
  int number_ = -1;
};

/// A file's bytes. One of more than `max_bytes` is refused.
Result<std::string> read_file(const std::string& path, std::size_t max_bytes);

/// Up to `max_bytes` of a regular file, for telling its kind. Anything else gives none.
std::string read_file_start(const std::string& path, std::size_t max_bytes);

/// Text as editors save it, made plain: UTF-8, no byte-order mark, lines ending in `\n`.
std::string normalize_text(std::string_view bytes);

/// `read_file`, then `normalize_text`.
Result<std::string> read_text_file(const std::string& path, std::size_t max_bytes);

/// Writes until all is written. Returns 0, or the `errno` value that stopped it.
int write_all(int descriptor, std::string_view bytes);

}  // namespace mavloom::os
