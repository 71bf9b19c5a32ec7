#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "autopilot/settings/setting_reader.hpp"
#include "mavloom/autopilot/mission_commands.hpp"

namespace mavloom::autopilot {

std::uint32_t FoundSetting::bits() const {
  return std::abs(value) < 0x1p32 ? static_cast<std::uint32_t>(static_cast<std::int64_t>(value))
                                  : 0;
}

std::string FoundSetting::text() const { return fmt::format("{} is {:.7g}", name, value); }

std::optional<FoundSetting> SettingReader::find(
    std::initializer_list<std::string_view> names) const {
  // All are looked up, so that a caller who fetches them needs one round for all.
  std::optional<FoundSetting> found;
  for (const std::string_view name : names) {
    const std::optional<double> value = (*lookup_)(std::string(name));
    if (value && std::isfinite(*value) && !found) found = {std::string(name), *value};
  }
  return found;
}

double SettingReader::value_or(std::string_view name, double fallback) const {
  const auto found = find({name});
  return found ? found->value : fallback;
}

FailsafeSetting SettingReader::failsafe(std::string_view name,
                                        std::span<const FailsafeChoice> choices,
                                        int advised) const {
  using enum FailsafeSetting::Effect;
  const auto found = find({name});
  if (!found) return {unknown, fmt::format("it has no parameter {}", name)};
  const auto choice = std::ranges::find(choices, found->value, &FailsafeChoice::value);
  // Firmwares add actions as they grow, and all of them keep 0 for none.
  if (choice == choices.end()) return {protects, fmt::format("it reacts ({})", found->text())};
  return {choice->effect, fmt::format("{} ({})", choice->words, found->text()),
          choice->effect == protects ? "" : fmt::format("set {} to {}", name, advised)};
}

FlightSettings read_flight_settings(const msg::Heartbeat& heartbeat,
                                    const ParameterLookup& lookup) {
  const SettingReader reader(lookup);
  FlightSettings settings{family_of(heartbeat.autopilot), likely_firmware(heartbeat)};
  if (is_firmware_in_doubt(heartbeat)) {
    const auto found = reader.find({identifying_parameters[0], identifying_parameters[1]});
    const Firmware shown =
        found ? firmware_with_parameter(heartbeat, found->name) : Firmware::unknown;
    if (shown != Firmware::unknown) settings.firmware = shown;
  }
  settings.kind = kind_in_missions(settings.firmware, heartbeat.type);
  if (settings.firmware == Firmware::plane && reader.value_or("Q_ENABLE", 0) > 0)
    settings.kind = VehicleKind::vtol;

  if (settings.family == Family::ardupilot) read_ardupilot_settings(reader, settings);
  if (settings.family == Family::px4) read_px4_settings(reader, settings);
  return settings;
}

}  // namespace mavloom::autopilot
