#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "mavloom/base/time.hpp"
#include "mavloom/messages/enums/mav_severity.hpp"
#include "mavloom/messages/event.hpp"
#include "mavloom/messages/heartbeat.hpp"

// What is known of PX4's events without its metadata.

namespace mavloom::autopilot {

/// PX4 makes an event's id from its name, by the hash FNV-1a, so an id lasts from one release to
/// the next.
constexpr std::uint32_t px4_event_id(std::string_view name) {
  constexpr std::uint32_t autopilot_component = 1U << 24U;
  std::uint32_t hash = 0x811C9DC5;
  for (const char letter : name) hash = (hash ^ static_cast<std::uint8_t>(letter)) * 0x01000193;
  return autopilot_component | (hash & (autopilot_component - 1));
}

/// The events before and after the checks of a report.
inline constexpr std::string_view px4_report_start = "commander_arming_check_summary";
inline constexpr std::string_view px4_report_end = "commander_health_summary";

/// The level that is meant for a station. Empty for the two that are no severity: "protocol",
/// which is for programs, and "disabled".
std::optional<msg::MavSeverity> severity_of(const msg::Event& event);

/// In hexadecimal, without the zeros at their end.
std::string argument_digits(const msg::Event& event);

/// Whether a vehicle answers MAV_CMD_RUN_PREARM_CHECKS with a report of events. ArduPilot names its
/// failing checks in texts, unasked.
bool reports_checks_as_events(const msg::Heartbeat& heartbeat);

/// PX4 says many things twice to a ground station: as an event, and as a text that ends in a tab.
bool is_also_sent_as_event(std::string_view text);

/// Whether a text is one of PX4's "Preflight Fail:", each of which has a check in a report.
bool is_also_sent_as_check(std::string_view text);

/// The most that lies between a text and its twin.
inline constexpr Duration event_repeat_window = std::chrono::seconds(1);

/// Whether the words of `part` stand together in `whole`, whatever their case and punctuation.
bool contains_wording(std::string_view whole, std::string_view part);

/// Whether a text says nothing beyond an event of about the same time, whose words are known.
bool repeats_event(std::string_view text, msg::MavSeverity severity, const msg::Event& event,
                   std::string_view event_text);

/// What an event warns of.
enum class EventConcern : std::uint8_t { rc_loss, station_loss, battery, gps_loss, failsafe };

struct KnownEvent {
  std::string_view name;
  EventConcern concern;
};

/// Empty for all but the few events that tell of a failsafe or its cause.
std::optional<KnownEvent> known_px4_event(std::uint32_t id);

}  // namespace mavloom::autopilot
