#pragma once

#include <cstdint>
#include <string_view>

#include "mavloom/messages/enums/mav_severity.hpp"

namespace mavloom::sim {

enum class Mode : std::uint8_t { stabilize, hold, guided, mission, return_home, land, takeoff };

struct ModeNumbers {
  std::string_view name;
  std::uint8_t ardupilot;
  std::uint8_t px4_main;
  std::uint8_t px4_sub;
  std::uint8_t px4_navigation_state;
};

/// In the order of `Mode`. ArduCopter takes off in its guided mode.
inline constexpr ModeNumbers mode_numbers[] = {{"STABILIZE", 0, 3, 0, 2}, {"LOITER", 5, 4, 3, 4},
                                               {"GUIDED", 4, 6, 0, 14},   {"AUTO", 3, 4, 4, 3},
                                               {"RTL", 6, 4, 5, 5},       {"LAND", 9, 4, 6, 18},
                                               {"TAKEOFF", 4, 4, 2, 17}};

constexpr const ModeNumbers& numbers_of(Mode mode) { return mode_numbers[static_cast<int>(mode)]; }

/// Numbered as ArduPilot's log does.
enum class Subsystem : std::uint8_t {
  rc = 5,
  battery = 6,
  station = 8,
  crash = 12,
  estimator = 17
};
enum class Milestone : std::uint8_t { armed = 10, disarmed = 11, landed = 18, airborne = 28 };

/// What the autopilot tells its stations and its log.
class Events {
 public:
  virtual ~Events() = default;
  virtual void on_text(msg::MavSeverity /*severity*/, std::string_view /*text*/) {}
  virtual void on_trouble(Subsystem /*subsystem*/, bool /*is_present*/) {}
  virtual void on_milestone(Milestone /*milestone*/) {}
  virtual void on_mode(Mode /*mode*/) {}
  virtual void on_item_begun(std::uint16_t /*index*/) {}
  virtual void on_item_reached(std::uint16_t /*index*/) {}
};

}  // namespace mavloom::sim
