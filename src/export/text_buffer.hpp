#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>

namespace mavloom::exports {

/// Gathers small pieces of text before it appends them to a string, because each append to a string
/// costs more than spelling a number does. The rest is appended when it is destroyed.
class TextBuffer {
 public:
  /// No number takes more characters than this.
  static constexpr std::size_t max_number_size = 32;

  explicit TextBuffer(std::string& out) : out_(out) {}
  TextBuffer(const TextBuffer&) = delete;
  TextBuffer& operator=(const TextBuffer&) = delete;
  ~TextBuffer() { flushed(); }

  /// Appends all that was put so far, and returns the string for appending to it directly.
  std::string& flushed() {
    out_.append(buffer_.data(), used_);
    used_ = 0;
    return out_;
  }

  TextBuffer& put(std::string_view text) {
    if (text.size() > buffer_.size() - used_) [[unlikely]] {
      flushed() += text;
    } else {
      std::memcpy(buffer_.data() + used_, text.data(), text.size());
      used_ += text.size();
    }
    return *this;
  }

  template <std::integral Integer>
  TextBuffer& put_number(Integer number) {
    char* at = room();
    used_ += static_cast<std::size_t>(std::to_chars(at, at + max_number_size, number).ptr - at);
    return *this;
  }

  TextBuffer& put_number(std::optional<std::int64_t> number, std::string_view absent) {
    return number ? put_number(*number) : put(absent);
  }

  /// A finite number in its shortest exact form, which never looks like an integer.
  template <std::floating_point Real>
  TextBuffer& put_number(Real number) {
    if (number == 0 && !std::signbit(number)) return put("0.0");
    char* at = room();
    const std::string_view text(at, std::to_chars(at, at + max_number_size, number).ptr);
    used_ += text.size();
    const bool is_marked = std::ranges::any_of(text, [](char c) { return c == '.' || c == 'e'; });
    return is_marked ? *this : put(".0");
  }

 private:
  char* room() {
    if (buffer_.size() - used_ < max_number_size) [[unlikely]]
      flushed();
    return buffer_.data() + used_;
  }

  std::string& out_;
  std::size_t used_ = 0;
  std::array<char, 2048> buffer_;
};

}  // namespace mavloom::exports
