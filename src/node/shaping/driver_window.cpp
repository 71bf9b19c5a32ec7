#include "node/shaping/driver_window.hpp"

#include <algorithm>
#include "mavloom/link/scheme_traits.hpp"

namespace mavloom::node {
namespace {

// Windows are in bytes.
constexpr std::size_t smallest_window = 48;
constexpr std::size_t first_tcp_window = 16384;
constexpr std::size_t largest_window = 1U << 20U;
constexpr Duration window_time = std::chrono::milliseconds(15);
constexpr Duration flush_time = std::chrono::microseconds(200);
constexpr Duration shortest_pause = std::chrono::milliseconds(4);
constexpr Duration longest_pause = std::chrono::milliseconds(64);

std::size_t first_window(link::Scheme scheme) {
  if (link::traits_of(scheme).is_serial) return smallest_window;
  return link::traits_of(scheme).is_connection ? first_tcp_window : largest_window;
}

}  // namespace

DriverWindow::DriverWindow(link::Scheme scheme) : size_(first_window(scheme)) {}

bool DriverWindow::has_room(const link::Peer& peer, Instant now) {
  if (peer.refused_bytes() > 0) {
    full_since_ = retry_at_ = never;
    return false;
  }
  if (assumed_ < size_) return true;
  if (full_since_ != never && now < retry_at_) return false;

  const std::size_t held = peer.driver_bytes();
  if (full_since_ != never) resize(held, now);
  if (now - first_unflushed_ > flush_time) unflushed_ = 0;
  assumed_ = held + unflushed_;
  full_since_ = assumed_ < size_ ? never : now;
  retry_at_ = now + std::max(pause_, shortest_pause);
  return full_since_ == never;
}

// The window moves halfway to what drains in `window_time`. If the driver has run empty, its speed
// is only known to be higher, so the window doubles.
void DriverWindow::resize(std::size_t held, Instant now) {
  const std::size_t drained = assumed_ - std::min(held, assumed_);
  pause_ = drained == 0 ? std::clamp(2 * pause_, shortest_pause, longest_pause) : Duration::zero();
  const std::size_t fitting = held == 0 ? 3 * size_ : drained * window_time / (now - full_since_);
  size_ = std::clamp((size_ + fitting) / 2, smallest_window, largest_window);
}

void DriverWindow::on_sent(std::size_t bytes, Instant now) {
  if (now - first_unflushed_ > flush_time) {
    first_unflushed_ = now;
    unflushed_ = 0;
  }
  unflushed_ += bytes;
  assumed_ += bytes;
}

}  // namespace mavloom::node
