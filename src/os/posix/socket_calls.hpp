#pragma once

#include <sys/socket.h>

#include "mavloom/os/descriptor.hpp"
#include "os/socket_address.hpp"

namespace mavloom::os {

inline bool set_option(int socket, int level, int name, int value) {
  return ::setsockopt(socket, level, name, &value, sizeof value) == 0;
}

/// It never blocks, and other programs do not inherit it.
SystemResult<Descriptor> make_socket(AddressFamily family, int type);

/// `[::]` also hears IPv4, and only that on a system without IPv6.
SystemResult<Descriptor> bind_socket(const SocketAddress& address, int type, bool reuse_address);

SystemResult<> connect_socket(int socket, const SocketAddress& remote);

}  // namespace mavloom::os
