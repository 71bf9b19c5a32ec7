#pragma once

#include <initializer_list>
#include <span>

#include "mavloom/autopilot/flight_settings.hpp"

namespace mavloom::autopilot {

/// A parameter that the vehicle has.
struct FoundSetting {
  std::string name;
  double value = 0;

  /// The value as a mask. A negative one stands for its two's complement.
  std::uint32_t bits() const;
  bool has_bit(unsigned bit) const { return (bits() >> bit & 1U) != 0; }
  /// Such as "FS_THR_ENABLE is 1".
  std::string text() const;
};

/// One value of a parameter that chooses what a failsafe does.
struct FailsafeChoice {
  int value = 0;
  std::string_view words;
  FailsafeSetting::Effect effect = FailsafeSetting::Effect::protects;
};

class SettingReader {
 public:
  explicit SettingReader(const ParameterLookup& lookup) : lookup_(&lookup) {}

  /// The first of these names that the vehicle has. A parameter's newest name comes first.
  std::optional<FoundSetting> find(std::initializer_list<std::string_view> names) const;
  double value_or(std::string_view name, double fallback) const;

  /// The failsafe that the parameter `name` chooses. `advised` is the value to suggest if it does
  /// not protect.
  FailsafeSetting failsafe(std::string_view name, std::span<const FailsafeChoice> choices,
                           int advised) const;

 private:
  const ParameterLookup* lookup_;
};

/// These fill in all but the family, the firmware and the kind.
void read_ardupilot_settings(const SettingReader& reader, FlightSettings& settings);
void read_px4_settings(const SettingReader& reader, FlightSettings& settings);

}  // namespace mavloom::autopilot
