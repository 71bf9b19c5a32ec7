#include "link/system/reply_filter.hpp"

#include <fmt/core.h>

#include "mavloom/link/host_port.hpp"

namespace mavloom::link {
namespace {

// An address becomes a broadcast address only when its interface comes up, so it is checked again.
constexpr Duration broadcast_check_interval = std::chrono::seconds(1);
constexpr Duration stranger_warning_interval = std::chrono::seconds(60);

}  // namespace

bool ReplyFilter::admits(const os::SocketAddress& sender, const os::SocketAddress& destination,
                         Instant now) {
  if (sender.with_port(0) == destination.with_port(0)) return true;
  // What is sent to the wildcard address reaches this host by its loopback.
  if (destination.is_wildcard() && sender.is_loopback()) return true;
  if (now >= next_broadcast_check_) {
    next_broadcast_check_ = now + broadcast_check_interval;
    is_to_many_ = destination.reaches_many_hosts();
  }
  if (is_to_many_) return true;
  ++refused_;
  if (now >= next_warning_) {
    next_warning_ = now + stranger_warning_interval;
    listener_.on_warning(fmt::format(
        "ignored a datagram from {} ({} so far), as this link hears only {}. If that is the same "
        "peer, give the link its address, or add ?any-sender",
        host_and_port(sender.host(), sender.port), refused_, destination.host()));
  }
  return false;
}

}  // namespace mavloom::link
