#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>

#include "mavloom/wire/frame.hpp"

namespace mavloom::node {

/// Tells a sender with another key from damage, on one peer's frames. The checksum does not cover
/// the signature, so a frame that lost its last bytes looks whole and fails the same check.
class WrongKeyDetector {
 public:
  /// With more senders than this, it begins anew.
  static constexpr std::size_t max_senders = 1024;

  void on_good_signature(wire::Frame frame);
  void on_bad_signature(wire::Frame frame);

  /// A sender whose failures since the last call cannot be damage. Call it when the bytes at hand
  /// are parsed, as the damage that spoilt a signature shows only after it.
  std::optional<wire::Address> take_culprit(bool has_ever_seen_damage);

 private:
  struct Sender {
    std::uint8_t failures = 0;  // In a row, or with consecutive sequence numbers.
    std::uint8_t next_failing_sequence = 0;
    bool has_passed = false;
    bool has_passed_since_failure = false;
  };

  Sender& sender_of(wire::Frame frame);

  std::map<wire::Address, Sender> senders_;
  std::optional<wire::Address> suspect_;
};

}  // namespace mavloom::node
