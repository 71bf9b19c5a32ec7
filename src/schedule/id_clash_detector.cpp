// The detector follows two sequence counters: the current one, and the one that the last jump left.
// A frame that continues the other counter exactly raises the confidence, and a jump to anywhere
// else lowers it. Frames that a queue or a scheduler may have reordered do not raise it.

#include "schedule/id_clash_detector.hpp"

#include <algorithm>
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
// A network only swaps neighbouring frames, so one that is this many numbers late was held back.
constexpr unsigned held_back_numbers = 3;
// Thinned state is late by at most one round of a vehicle's streams, which is this many frames.
constexpr unsigned numbers_of_a_round = 40;
// Each step back makes state count as out of order for this many more frames. Thinned state steps
// back often, and two senders seldom do.
constexpr int frames_a_step_back = 40;

// Each exact return to the other counter adds one to the confidence, and each jump elsewhere takes
// one away.
constexpr std::uint8_t confidence_to_count = 4;
constexpr std::uint8_t full_confidence = 8;

}  // namespace

bool IdClashDetector::observe_break(wire::Frame frame) {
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
  const bool nearly_returns =
      static_cast<std::uint8_t>(sequence - other_expected_) <= missed_numbers;
  if (prompt && !returns) frames_in_doubt_ = frames_to_empty_a_queue;
  frames_in_disorder_ -= frames_in_disorder_ > 0 ? 1 : 0;
  // State that steps back behind a heartbeat or an ack was only overtaken, not thinned.
  const bool is_state = lane_of(frame.id()) != Lane::command && prompt;
  const bool follows_state = std::exchange(was_last_break_state_, is_state) && is_state;
  const auto lateness = static_cast<std::uint8_t>(expected_ - next);
  // A second sender that has lost a frame or two lands just after its own counter, which is no sign
  // of disorder.
  if (follows_state && lateness >= held_back_numbers && lateness <= numbers_of_a_round &&
      !nearly_returns) {
    frames_in_disorder_ = std::min(frames_in_disorder_ + frames_a_step_back, UINT8_MAX);
  }
  if (is_near && !returns) {
    expected_ = next;
    return false;
  }
  other_expected_ = std::exchange(expected_, next);
  if (!nearly_returns && confidence_ > 0) --confidence_;
  if (!returns || is_near || (is_state && frames_in_disorder_ > 0)) return false;

  if (confidence_ < full_confidence) ++confidence_;
  if (confidence_ >= confidence_to_count) switches_ += switches_ == 0 ? confidence_ : 1;
  return confidence_ == full_confidence;
}

}  // namespace mavloom::schedule
