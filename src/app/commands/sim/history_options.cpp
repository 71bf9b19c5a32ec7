#include "app/commands/sim/history_options.hpp"

#include <algorithm>
#include <charconv>
#include <chrono>

#include "mavloom/base/text.hpp"

namespace mavloom::app {
namespace {

using sim::Condition;

Result<> take_motor_strength(std::string_view text, Condition& condition) {
  const std::vector<std::string_view> parts = base::split(text, ',');
  if (parts.size() != condition.motor_strength.size())
    return fail(ErrorCode::invalid_argument, "give one number for each motor, as 1,1,0.9,1");
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const Result<double> share = base::number_between(parts[i], 0, Condition::max_motor_strength);
    if (!share) return fail(share.error());
    condition.motor_strength[i] = *share;
  }
  return {};
}

Result<WallTime> parse_boot_time(std::string_view text) {
  using namespace std::chrono;
  constexpr std::string_view shape = "0000-00-00T00:00:00Z";
  const auto fits = [](char got, char wanted) {
    return wanted == '0' ? got >= '0' && got <= '9' : got == wanted;
  };
  if (!std::ranges::equal(text, shape, fits))
    return fail(ErrorCode::invalid_argument, "give a time in UTC, as 2026-05-01T10:00:00Z");
  const auto number_at = [&](std::size_t index) {
    int value = 0;
    std::from_chars(text.data() + index, text.data() + text.size(), value);
    return value;
  };
  const year_month_day date = year(number_at(0)) / number_at(5) / number_at(8);
  if (!date.ok() || number_at(11) > 23 || number_at(14) > 59 || number_at(17) > 59)
    return fail(ErrorCode::invalid_argument, "there is no such time as " + std::string(text));
  return sys_days(date) + hours(number_at(11)) + minutes(number_at(14)) + seconds(number_at(17));
}

}  // namespace

void declare_history(Arguments& arguments, sim::AircraftOptions& aircraft) {
  Condition& condition = aircraft.condition;
  constexpr double reach = Condition::max_payload_offset_m;
  arguments.custom(
      "--motor-strength", "A,B,C,D", "Each motor's thrust, as a share of a new one's (1,1,1,1)",
      [&condition](const std::string& text) { return take_motor_strength(text, condition); });
  arguments.number("--payload", "KG", condition.payload_kg, 0, Condition::max_payload_kg,
                   "What it carries (0)");
  arguments.number("--payload-forward", "M", condition.payload_forward_m, -reach, reach,
                   "How far ahead of the centre the payload hangs (0)");
  arguments.number("--payload-right", "M", condition.payload_right_m, -reach, reach,
                   "How far right of the centre the payload hangs (0)");
  arguments.number("--battery-resistance", "OHM", condition.battery_resistance_ohm, 0,
                   Condition::max_battery_resistance_ohm, "The pack's resistance (0.025)");
  arguments.number("--vibration", "X", condition.vibration, 0, Condition::max_vibration,
                   "Shake this many times as hard as with new propellers (1)");
  arguments.custom("--board-id", "N", "The serial number that its logs give (none)",
                   [&aircraft](const std::string& text) {
                     return base::integer_between(text, 1, INT64_MAX).map([&](std::int64_t id) {
                       aircraft.board_id = static_cast<std::uint64_t>(id);
                     });
                   });
  arguments.custom(
      "--boot-time", "UTC", "When it boots, as 2026-05-01T10:00:00Z",
      [&aircraft](const std::string& text) {
        return parse_boot_time(text).map([&](WallTime time) { aircraft.boot_time = time; });
      });
}

}  // namespace mavloom::app
