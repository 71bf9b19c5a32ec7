#include "mavloom/os/input_stream.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include "os/posix/calls.hpp"

namespace mavloom::os {
namespace {

int pending_events(int descriptor) {
  pollfd input{descriptor, POLLIN, 0};
  return ::poll(&input, 1, 0) > 0 ? input.revents : 0;
}

}  // namespace

SystemResult<InputStream> InputStream::open(const std::string& path) {
  Descriptor source(::open(path.c_str(), O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC));
  if (!source) return last_error();
  return InputStream(std::move(source));
}

NativeHandle InputStream::handle() const { return source_ ? source_.get() : STDIN_FILENO; }

bool InputStream::is_regular_file() const {
  struct stat status{};
  return ::fstat(handle(), &status) == 0 && S_ISREG(status.st_mode);
}

bool InputStream::has_hung_up() const { return (pending_events(handle()) & POLLHUP) != 0; }

SystemResult<InputStream::Received> InputStream::read_available(std::span<std::uint8_t> into) {
  if (pending_events(handle()) == 0) return Received{};
  const ssize_t count = ::read(handle(), into.data(), into.size());
  if (count >= 0) return Received{static_cast<std::size_t>(count), count == 0};
  if (errno == EAGAIN || errno == EINTR) return Received{};
  return last_error();
}

}  // namespace mavloom::os
