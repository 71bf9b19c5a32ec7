#include "mavloom/autopilot/px4_events.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "mavloom/autopilot/family.hpp"
#include "mavloom/base/text.hpp"

namespace mavloom::autopilot {
namespace {

constexpr std::string_view check_text_start = "Preflight Fail";

// From src/modules/commander of PX4 1.18.
constexpr KnownEvent known_px4_events[] = {
    {"commander_rc_lost", EventConcern::rc_loss},
    {"commander_rc_loss_hold_no_failsafe", EventConcern::rc_loss},
    {"commander_gcs_lost", EventConcern::station_loss},
    {"commander_failsafe_enter_low_bat", EventConcern::battery},
    {"commander_failsafe_enter_crit_bat_warn", EventConcern::battery},
    {"commander_failsafe_enter_crit_low_bat_warn", EventConcern::battery},
    {"commander_low_bat_shutdown", EventConcern::battery},
    {"check_battery_low", EventConcern::battery},
    {"check_battery_critical", EventConcern::battery},
    {"check_battery_emergency", EventConcern::battery},
    {"check_gnss_receiver_no_fix", EventConcern::gps_loss},
    {"commander_failsafe_enter", EventConcern::failsafe},
    {"commander_failsafe_enter_hold", EventConcern::failsafe},
    {"commander_failsafe_enter_generic", EventConcern::failsafe},
    {"commander_failsafe_enter_generic_hold", EventConcern::failsafe},
    {"commander_failsafe_enter_autopilot_disengaged", EventConcern::failsafe},
};

// The text's words in lower case, with single spaces between and around them, so that a search
// finds only whole words.
std::string plain_wording(std::string_view text) {
  std::string words = " ";
  for (const char letter : base::to_lower(text)) {
    const bool is_of_word = (letter >= 'a' && letter <= 'z') || (letter >= '0' && letter <= '9');
    if (is_of_word || words.back() != ' ') words += is_of_word ? letter : ' ';
  }
  return words.back() == ' ' ? words : words + ' ';
}

}  // namespace

std::optional<msg::MavSeverity> severity_of(const msg::Event& event) {
  const auto level = static_cast<msg::MavSeverity>(event.log_levels & 0x0FU);
  return level <= msg::MavSeverity::debug ? std::optional(level) : std::nullopt;
}

std::string argument_digits(const msg::Event& event) {
  std::string digits;
  for (const std::uint8_t byte : event.arguments) digits += fmt::format("{:02x}", byte);
  while (digits.ends_with("00")) digits.resize(digits.size() - 2);
  return digits;
}

bool reports_checks_as_events(const msg::Heartbeat& heartbeat) {
  return family_of(heartbeat.autopilot) == Family::px4;
}

bool is_also_sent_as_event(std::string_view text) { return text.ends_with('\t'); }

bool is_also_sent_as_check(std::string_view text) { return text.starts_with(check_text_start); }

bool contains_wording(std::string_view whole, std::string_view part) {
  const std::string words = plain_wording(part);
  return words != " " && plain_wording(whole).find(words) != std::string::npos;
}

bool repeats_event(std::string_view text, msg::MavSeverity severity, const msg::Event& event,
                   std::string_view event_text) {
  // A text and its event are often worded differently, but seldom differ in severity.
  if (is_also_sent_as_event(text) && severity_of(event) == severity) return true;
  if (is_also_sent_as_check(text)) text.remove_prefix(check_text_start.size());
  return contains_wording(event_text, text);
}

std::optional<KnownEvent> known_px4_event(std::uint32_t id) {
  const auto* found = std::ranges::find(
      known_px4_events, id, [](const KnownEvent& known) { return px4_event_id(known.name); });
  return found == std::end(known_px4_events) ? std::nullopt : std::optional(*found);
}

}  // namespace mavloom::autopilot
