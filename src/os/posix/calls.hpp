#pragma once

#include <fcntl.h>
#include <sys/types.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstddef>

#include "mavloom/os/descriptor.hpp"

// These turn the conventions of POSIX calls into values.
namespace mavloom::os {

inline tl::unexpected<int> last_error() { return tl::unexpected<int>(errno); }

/// For a call that returns 0, or -1 with `errno` set.
inline SystemResult<> result_of(int status) {
  if (status != 0) return last_error();
  return {};
}

/// For a call that returns a number of bytes, or -1 with `errno` set.
inline SystemResult<std::size_t> count_of(ssize_t count) {
  if (count < 0) return last_error();
  return static_cast<std::size_t>(count);
}

/// Opens a pipe that never blocks and that other programs do not inherit.
inline SystemResult<> open_wake_pipe(Descriptor& reading, Descriptor& writing) {
  std::array<int, 2> ends{};
  if (::pipe(ends.data()) != 0) return last_error();
  reading = Descriptor(ends[0]);
  writing = Descriptor(ends[1]);
  for (const int end : ends) {
    ::fcntl(end, F_SETFD, FD_CLOEXEC);
    ::fcntl(end, F_SETFL, O_NONBLOCK);
  }
  return {};
}

/// A failure is ignored, since a pipe that is full wakes its reader as well.
inline void write_wake_byte(int pipe, unsigned char byte) {
  [[maybe_unused]] const ssize_t written = ::write(pipe, &byte, 1);
}

}  // namespace mavloom::os
