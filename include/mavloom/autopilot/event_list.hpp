#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "mavloom/messages/enums/mav_severity.hpp"
#include "mavloom/messages/event.hpp"

namespace mavloom::autopilot {

/// The events that a vehicle of your own sends, numbered and reported as PX4 does it.
class EventList {
 public:
  static constexpr std::size_t max_modes = 32;

  struct Mode {
    std::uint32_t custom_mode = 0;
    std::string name;
  };

  struct Message {
    std::string name;
    std::string pattern;                      ///< Such as "Climbing to {1:.1m_v}".
    std::vector<std::string> argument_types;  ///< "float", "uint8_t", "int32_t" and the like.
  };

  struct Check {
    std::string name;
    std::string message;
  };

  struct Failure {
    std::string name;  ///< The name of the check that fails.
    msg::MavSeverity severity = msg::MavSeverity::error;
    std::vector<std::uint32_t> custom_modes;  ///< The modes in which it fails. Empty means all.
    bool stops_arming = true;
    bool stops_flying = false;  ///< Whether those modes cannot be entered in flight.
  };

  /// Modes beyond `max_modes` are left out.
  EventList(std::vector<Mode> modes, std::vector<Message> messages, std::vector<Check> checks);

  /// The event metadata, as JSON.
  std::string metadata() const;

  /// Makes the event with this name. `arguments` are little-endian and without padding. Bytes
  /// beyond the fortieth are left out.
  static msg::Event event(std::string_view name, msg::MavSeverity severity,
                          std::span<const std::uint8_t> arguments = {});

  /// The events of one report, to send when the failures change and at MAV_CMD_RUN_PREARM_CHECKS.
  std::vector<msg::Event> report(const std::vector<Failure>& failures) const;

 private:
  std::uint32_t groups_of(const std::vector<std::uint32_t>& custom_modes) const;

  std::vector<Mode> modes_;
  std::vector<Message> messages_;
  std::vector<Check> checks_;
};

}  // namespace mavloom::autopilot
