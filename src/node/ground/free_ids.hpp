#pragma once

#include <array>
#include <cstdint>
#include <memory>

#include "link/loop.hpp"

namespace mavloom::node {

/// Picks a component id that no other of our programs on this machine holds, and that has not been
/// heard on the link of late.
class FreeIds {
 public:
  /// The ids that MAVLink leaves to its users, MAV_COMP_ID_USER1 to USER75.
  static constexpr std::uint8_t first = 25;
  static constexpr std::uint8_t last = 99;

  explicit FreeIds(link::Loop& loop) : loop_(loop) {}

  void note_heard(std::uint8_t id);

  /// Reserves a free id, and releases the old one. The search starts at a random one of the lowest
  /// `choices` ids.
  std::uint8_t take_one_of(unsigned choices);

  /// Reserves an id that the user chose, if it can, so that other programs skip it.
  std::uint8_t take(std::uint8_t id);

 private:
  std::unique_ptr<link::Registration> reserve(unsigned id);

  link::Loop& loop_;
  std::array<Instant, 256> taken_until_{};
  std::unique_ptr<link::Registration> held_;
};

}  // namespace mavloom::node
