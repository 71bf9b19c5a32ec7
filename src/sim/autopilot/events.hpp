#pragma once

#include <cstdint>
#include <string_view>

#include "mavloom/messages/enums/mav_severity.hpp"
#include "sim/autopilot/modes.hpp"
#include "sim/autopilot/remarks.hpp"

namespace mavloom::sim {

/// These two are numbered as in ArduPilot's log.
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
  virtual void on_remark(Remark /*remark*/, std::string_view /*detail*/) {}
  virtual void on_home_moved() {}
  virtual void on_trouble(Subsystem /*subsystem*/, bool /*is_present*/) {}
  virtual void on_milestone(Milestone /*milestone*/) {}
  virtual void on_mode(Mode /*mode*/) {}
  virtual void on_item_begun(std::uint16_t /*index*/) {}
  virtual void on_item_reached(std::uint16_t /*index*/) {}
};

}  // namespace mavloom::sim
