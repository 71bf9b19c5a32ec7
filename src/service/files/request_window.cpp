#include "service/files/request_window.hpp"

#include <algorithm>

namespace mavloom::service {

void RequestWindow::request(std::uint64_t offset, Instant now) {
  constexpr Duration endless = std::chrono::hours(24 * 365);
  if (is_full() || tries(offset) > 0) return;
  slots_.push_back({offset, send_(offset, std::nullopt), Retry(round_trip_, endless)});
  slots_.back().retry.sent(now);
}

bool RequestWindow::answer(std::uint64_t offset, Instant now) {
  for (auto slot = slots_.begin(); slot != slots_.end(); ++slot) {
    if (slot->offset != offset) continue;
    slot->retry.answered(now);
    slots_.erase(slot);
    return true;
  }
  return false;
}

void RequestWindow::drop_from(std::uint64_t offset) {
  std::erase_if(slots_, [&](const Slot& slot) { return slot.offset >= offset; });
}

std::optional<std::uint64_t> RequestWindow::offset_of(std::uint16_t number) const {
  for (const Slot& slot : slots_) {
    if (slot.number == number) return slot.offset;
  }
  return std::nullopt;
}

std::optional<std::uint64_t> RequestWindow::lowest_offset() const {
  std::optional<std::uint64_t> lowest;
  for (const Slot& slot : slots_) lowest = std::min(slot.offset, lowest.value_or(slot.offset));
  return lowest;
}

int RequestWindow::tries(std::uint64_t offset) const {
  for (const Slot& slot : slots_) {
    if (slot.offset == offset) return slot.retry.tries();
  }
  return 0;
}

Instant RequestWindow::deadline() const {
  Instant next = never;
  for (const Slot& slot : slots_) next = std::min(next, slot.retry.deadline());
  return next;
}

void RequestWindow::repeat_overdue(Instant now) {
  for (Slot& slot : slots_) {
    if (slot.retry.deadline() > now) continue;
    send_(slot.offset, slot.number);
    slot.retry.sent(now);
  }
}

}  // namespace mavloom::service
