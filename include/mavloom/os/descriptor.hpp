#pragma once

#include <string_view>
#include <tl/expected.hpp>
#include <utility>

namespace mavloom::os {

/// The number by which the system knows an open file, socket or device. Only `os` interprets it.
using NativeHandle = int;

/// A value, or the `<cerrno>` number that says why there is none.
template <class T = void>
using SystemResult = tl::expected<T, int>;

/// Owns an open file, socket or device, and closes it when it is destroyed.
class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(NativeHandle number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(other.release()) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  explicit operator bool() const { return number_ >= 0; }
  NativeHandle get() const { return number_; }
  NativeHandle release() { return std::exchange(number_, -1); }

 private:
  NativeHandle number_ = -1;
};

/// Writes until all is written. Returns 0, or the `errno` value that stopped it.
int write_all(NativeHandle descriptor, std::string_view bytes);

}  // namespace mavloom::os
