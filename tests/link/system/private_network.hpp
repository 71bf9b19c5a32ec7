#pragma once

#include <fcntl.h>
#include <gtest/gtest.h>
#include <sched.h>

#include <cstdlib>
#include <string>

#include "mavloom/os/file.hpp"

namespace mavloom::link {

/// Moves this thread into an empty network, from which nothing can reach a real one.
class PrivateNetwork {
 public:
  PrivateNetwork() : is_entered_(home_ && unshare(CLONE_NEWNET) == 0) {}
  PrivateNetwork(const PrivateNetwork&) = delete;
  PrivateNetwork& operator=(const PrivateNetwork&) = delete;
  ~PrivateNetwork() {
    if (is_entered_) setns(home_.get(), CLONE_NEWNET);
  }

  /// Runs iproute2 commands in it. Returns whether that worked.
  bool configure(const std::string& commands) const {
    // NOLINTNEXTLINE(bugprone-command-processor)
    return is_entered_ && std::system(("exec 2>/dev/null; " + commands).c_str()) == 0;
  }

 private:
  os::Descriptor home_{open("/proc/thread-self/ns/net", O_RDONLY | O_CLOEXEC)};
  bool is_entered_;
};

/// The command that adds an IPv6 address, and waits for it: the kernel routes it a little later.
inline std::string adding_ipv6(const std::string& address, const std::string& device) {
  return "ip address add " + address + "/64 dev " + device + " nodad && timeout 20 sh -c " +
         "'until ip -6 route show table local | grep -q \"local " + address + " \"; do :; done'";
}

}  // namespace mavloom::link

#define CONFIGURE_OR_SKIP(network, commands) \
  if (!(network).configure(commands)) GTEST_SKIP() << "needs root and iproute2: " << (commands)
