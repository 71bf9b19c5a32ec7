#pragma once

#include <cstdint>
#include <map>

#include "mavloom/wire/frame.hpp"

namespace mavloom::link {

/// Separates what a log's vehicles reported from what stations sent to them. A replay leaves the
/// latter out, since a live vehicle might obey it.
class GroundFilter {
 public:
  /// Call this for every frame of the log before asking about any.
  void learn(wire::Frame frame);

  bool withholds(wire::Frame frame) const;

 private:
  /// What a sender's heartbeats said that it is. Two senders may share an id.
  struct Roles {
    bool station = false;
    bool autopilot = false;
    bool other = false;
  };

  bool is_ground_system(std::uint32_t system) const;

  std::map<wire::Address, Roles> components_;
  std::map<std::uint32_t, Roles> systems_;
};

}  // namespace mavloom::link
