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

/// The event's severity for a station. It is empty for the two levels that are not severities:
/// "protocol", which is for programs, and "disabled".
std::optional<msg::MavSeverity> severity_of(const msg::Event& event);

/// The event's argument bytes in hexadecimal, without their trailing zeros.
std::string argument_digits(const msg::Event& event);

/// Whether a vehicle answers MAV_CMD_RUN_PREARM_CHECKS with a report of events. ArduPilot names its
/// failing checks in texts, unasked.
bool reports_checks_as_events(const msg::Heartbeat& heartbeat);

/// Whether a text ends in a tab, which is how PX4 marks one that it also sends as an event.
bool is_also_sent_as_event(std::string_view text);

/// Whether a text starts with "Preflight Fail". PX4 also sends each of those as a check in a
/// report.
bool is_also_sent_as_check(std::string_view text);

/// The longest time between a text and the event that says the same.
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

/// Recognises the few events that report a failsafe or its cause. It is empty for any other.
std::optional<KnownEvent> known_px4_event(std::uint32_t id);

}  // namespace mavloom::autopilot
