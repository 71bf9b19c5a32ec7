#include "bindings/messages/ready_flag.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <utility>

#include "bindings/errors.hpp"
#include "mavloom/base/text.hpp"

namespace mavloom::python {

ReadyFlag::ReadyFlag() {
  std::array<os::NativeHandle, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC | O_NONBLOCK) != 0) {
    const int error = errno;
    raise_error({code_of_errno(error), "cannot make a pipe: " + base::system_error_text(error)});
  }
  reading_ = os::Descriptor(ends[0]);
  writing_ = os::Descriptor(ends[1]);
}

// The pipe holds one byte at most, so neither call can wait or fail.
void ReadyFlag::set() {
  if (!std::exchange(is_set_, true)) os::write_all(writing_.get(), "!");
}

void ReadyFlag::clear() {
  char byte = 0;
  if (is_set_) is_set_ = ::read(reading_.get(), &byte, 1) != 1;
}

}  // namespace mavloom::python
