#include "link/system/name_reservation.hpp"

#include <sys/un.h>

#include <cstddef>

#include "link/system/socket.hpp"

namespace mavloom::link {

// The name of an abstract socket needs no folder, is shared by all users, and is freed by a kill.
// Nothing listens on the socket, so nothing can connect to it.
std::unique_ptr<Registration> reserve_on_this_machine(std::string_view name) {
  struct BoundName final : Registration {
    os::Descriptor socket;
  };
  auto bound = std::make_unique<BoundName>();
  bound->socket = os::Descriptor(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  sockaddr_un address{.sun_family = AF_UNIX};
  const std::size_t length = name.copy(&address.sun_path[1], sizeof address.sun_path - 1);
  const auto size = static_cast<socklen_t>(offsetof(sockaddr_un, sun_path) + 1 + length);
  const int status = ::bind(bound->socket.get(), reinterpret_cast<sockaddr*>(&address), size);
  if (status != 0 && errno == EADDRINUSE) return nullptr;
  return bound;
}

}  // namespace mavloom::link
