#include "log/time/anchor_window.hpp"

#include <utility>

namespace mavloom::log {
namespace {

constexpr std::size_t max_unpacked_anchors = 16 * all_witnesses;

}  // namespace

AnchorWindow::AnchorWindow(Anchors all, const StampCheck& stamps)
    : all_(std::move(all)), stamps_(stamps) {
  all_.finish();
  unpack_more();
}

void AnchorWindow::advance() {
  if (++index_ + all_witnesses < unpacked_.size() || next_to_unpack_ == all_.size()) return;
  // One anchor stays before the current one, which so does not pass for the sender's first.
  const auto passed = static_cast<std::ptrdiff_t>(std::exchange(index_, 1) - 1);
  unpacked_.erase(unpacked_.begin(), unpacked_.begin() + passed);
  boots_us_.erase(boots_us_.begin(), boots_us_.begin() + passed);
  unpack_more();
}

void AnchorWindow::unpack_more() {
  while (next_to_unpack_ < all_.size() && unpacked_.size() < max_unpacked_anchors) {
    const std::size_t index = next_to_unpack_++;
    const std::uint64_t offset = all_.offsets()[index];
    const RecordTime time = stamps_.check(offset, all_.log_us(index), next_mark_);
    if (time.basis == RecordTime::Basis::doubtful) continue;
    unpacked_.push_back({offset, time.log_us, all_.seconds(index)});
    boots_us_.push_back(all_.boot_us(index));
  }
}

}  // namespace mavloom::log
