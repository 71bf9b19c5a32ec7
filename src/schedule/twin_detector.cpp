#include "schedule/twin_detector.hpp"

#include <utility>

#include "mavloom/schedule/frame_queue.hpp"
#include "schedule/message_kinds.hpp"

namespace mavloom::schedule {
namespace {

// Loss and slight reordering move a count by no more than this.
constexpr unsigned near_numbers = 16;
// The other counter may have lost this many frames since it was last heard.
constexpr unsigned missed_numbers = 3;
// A full queue of replies or other frames has emptied within this many frames.
constexpr std::uint16_t frames_to_empty_a_queue = 4096;

// Each exact return to the other counter adds one, and each jump elsewhere takes one away.
constexpr std::uint8_t confidence_to_count = 4;
constexpr std::uint8_t full_confidence = 8;

}  // namespace

bool TwinDetector::observe_break(wire::Frame frame) {
  const std::uint8_t sequence = frame.sequence();
  const auto next = static_cast<std::uint8_t>(sequence + 1);
  if (!std::exchange(has_begun_, true)) {
    expected_ = other_expected_ = next;
    return false;
  }
  const bool prompt = is_prompt(frame);
  if (!prompt && (frames_in_doubt_ > 0 || lane_of(frame.id()) == Lane::transfer)) {
    if (sequence == other_expected_) other_expected_ = next;
    return false;
  }

  const bool is_near =
      static_cast<std::uint8_t>(sequence - expected_ + near_numbers) <= 2 * near_numbers;
  const bool returns = sequence == other_expected_;
  if (prompt && !returns) frames_in_doubt_ = frames_to_empty_a_queue;
  if (is_near && !returns) {
    expected_ = next;
    return false;
  }
  const bool nearly_returns =
      static_cast<std::uint8_t>(sequence - other_expected_) <= missed_numbers;
  other_expected_ = std::exchange(expected_, next);
  if (!nearly_returns && confidence_ > 0) --confidence_;
  if (!returns || is_near) return false;

  if (confidence_ < full_confidence) ++confidence_;
  if (confidence_ >= confidence_to_count) switches_ += switches_ == 0 ? confidence_ : 1;
  return confidence_ == full_confidence;
}

}  // namespace mavloom::schedule
