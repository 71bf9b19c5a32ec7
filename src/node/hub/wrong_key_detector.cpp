#include "node/hub/wrong_key_detector.hpp"

#include <utility>

namespace mavloom::node {
namespace {

// Even a very bad link spoils the signature alone of only one frame in ten.
constexpr std::uint8_t failures_of_a_stranger = 4;
constexpr std::uint8_t failures_of_a_known_sender = 8;

}  // namespace

WrongKeyDetector::Sender& WrongKeyDetector::sender_of(wire::Frame frame) {
  if (senders_.size() >= max_senders && !senders_.contains(frame.source())) {
    senders_.clear();
    suspect_.reset();
  }
  return senders_[frame.source()];
}

void WrongKeyDetector::on_good_signature(wire::Frame frame) {
  Sender& sender = sender_of(frame);
  sender.has_passed = sender.has_passed_since_failure = true;
}

void WrongKeyDetector::on_bad_signature(wire::Frame frame) {
  // No checksum was checked for an unknown id, so it may be noise from end to end.
  if (frame.spec() == nullptr) return;
  Sender& sender = sender_of(frame);
  // Good frames in between may be those of a second sender with the same id and its own numbers.
  if (std::exchange(sender.has_passed_since_failure, false) &&
      frame.sequence() != sender.next_failing_sequence) {
    sender.failures = 0;
  }
  if (sender.failures < failures_of_a_known_sender) ++sender.failures;
  sender.next_failing_sequence = frame.sequence() + 1;
  if (!suspect_ || !sender.has_passed || sender.failures == failures_of_a_known_sender) {
    suspect_ = frame.source();
  }
}

std::optional<wire::Address> WrongKeyDetector::take_sender_with_wrong_key(
    bool has_ever_seen_damage) {
  const std::optional<wire::Address> suspect = std::exchange(suspect_, std::nullopt);
  if (!suspect) return std::nullopt;
  const Sender& sender = senders_.at(*suspect);
  const std::uint8_t enough = sender.has_passed      ? failures_of_a_known_sender
                              : has_ever_seen_damage ? failures_of_a_stranger
                                                     : 1;
  return sender.failures >= enough ? suspect : std::nullopt;
}

}  // namespace mavloom::node
