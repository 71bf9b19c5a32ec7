#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>

#include "mavloom/wire/frame.hpp"

namespace mavloom::node {

/// Decides whether bad signatures from one peer come from another key or from damage. The checksum
/// does not cover the signature, so a frame that lost its last bytes looks whole and fails the same
/// check.
class WrongKeyDetector {
 public:
  /// With more senders than this, it forgets them all.
  static constexpr std::size_t max_senders = 1024;

  void on_good_signature(wire::Frame frame);
  void on_bad_signature(wire::Frame frame);

  /// A sender that has failed since the last call, and too often for damage to explain. Call it
  /// after a whole read is parsed, as the damage that spoilt a signature shows only in the bytes
  /// after it.
  std::optional<wire::Address> take_sender_with_wrong_key(bool has_ever_seen_damage);

 private:
  struct Sender {
    // This counts failures in a row, or with consecutive sequence numbers.
    std::uint8_t failures = 0;
    std::uint8_t next_failing_sequence = 0;
    bool has_passed = false;
    bool has_passed_since_failure = false;
  };

  Sender& sender_of(wire::Frame frame);

  std::map<wire::Address, Sender> senders_;
  std::optional<wire::Address> suspect_;
};

}  // namespace mavloom::node
