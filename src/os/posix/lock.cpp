#include "mavloom/os/lock.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <cerrno>
#include <cstddef>

namespace mavloom::os {

MachineLock MachineLock::wait_for_file(const std::string& path) {
  Descriptor file(::open(path.c_str(), O_RDONLY | O_CREAT | O_CLOEXEC, 0600));
  while (file && ::flock(file.get(), LOCK_EX) != 0 && errno == EINTR) {
  }
  return MachineLock(std::move(file));
}

std::optional<MachineLock> MachineLock::try_folder(const std::string& path) {
  Descriptor folder(::open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (::flock(folder.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) return std::nullopt;
  return MachineLock(std::move(folder));
}

// The name is bound to one of Linux's abstract sockets, which the kernel frees even after a kill.
// Nothing listens on the socket, so nothing can connect to it.
std::optional<MachineLock> MachineLock::try_name(std::string_view name) {
  Descriptor socket(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  sockaddr_un address{.sun_family = AF_UNIX};
  const std::size_t length = name.copy(&address.sun_path[1], sizeof address.sun_path - 1);
  const auto size = static_cast<socklen_t>(offsetof(sockaddr_un, sun_path) + 1 + length);
  const int status = ::bind(socket.get(), reinterpret_cast<sockaddr*>(&address), size);
  if (status != 0 && errno == EADDRINUSE) return std::nullopt;
  return MachineLock(std::move(socket));
}

}  // namespace mavloom::os
