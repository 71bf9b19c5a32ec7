#pragma once

#include <memory>

#include "os/datagram_io.hpp"
#include "os/poller.hpp"

namespace mavloom::os {

/// It takes one system call less than Asio at each wake-up. Null if epoll cannot be opened.
std::unique_ptr<Poller> make_epoll_poller();

/// It moves many datagrams with one system call.
std::unique_ptr<DatagramIo> make_batched_datagram_io();

}  // namespace mavloom::os
