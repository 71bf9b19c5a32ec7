#pragma once

#include <cstddef>

#include "link/transport.hpp"
#include "mavloom/base/time.hpp"

namespace mavloom::node {

/// Limits the bytes that wait in a driver to about 15 ms of its real speed, so that an urgent frame
/// waits little. It works where the driver tells how much it holds.
///
/// Whenever the window has been full, the speed is measured from what drained meanwhile, so a USB
/// port's nominal baud rate limits nothing.
class DriverWindow {
 public:
  explicit DriverWindow(link::Scheme scheme);

  bool has_room(const link::Peer& peer, Instant now);
  void on_sent(std::size_t bytes, Instant now);

  /// After a refusal, when to ask again: `never` if the peer will say when it has drained.
  Instant retry_at() const { return retry_at_; }

 private:
  void resize(std::size_t held, Instant now);

  std::size_t size_;
  std::size_t assumed_ = 0;    // The driver's last reading, plus all bytes sent since.
  std::size_t unflushed_ = 0;  // These bytes were sent so lately that a reading may miss them.
  Instant first_unflushed_;
  Instant full_since_ = never;
  Instant retry_at_ = never;
  Duration pause_{};
};

}  // namespace mavloom::node
