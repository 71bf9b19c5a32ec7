#pragma once

#include <cstddef>

#include "link/transport.hpp"
#include "mavloom/base/time.hpp"

namespace mavloom::node {

/// Keeps what a driver holds to about 15 ms of its real speed, where the driver tells how much that
/// is. The speed is measured, so a USB port's nominal baud rate limits nothing.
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
  std::size_t assumed_ = 0;    // The last reading, and all sent since.
  std::size_t unflushed_ = 0;  // Sent so lately that a reading may miss it.
  Instant first_unflushed_;
  Instant full_since_ = never;
  Instant retry_at_ = never;
  Duration pause_{};
};

}  // namespace mavloom::node
