#pragma once

#include <cstdint>
#include <map>

#include "mavloom/wire/frame.hpp"

namespace mavloom::link {

/// Tells what a log's vehicles reported from what was sent to them, which a live one might obey.
class GroundFilter {
 public:
  /// Is shown the whole log before any of it is judged.
  void learn(wire::Frame frame);

  bool withholds(wire::Frame frame) const;

 private:
  /// What heartbeats said. Two senders may share an id.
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
