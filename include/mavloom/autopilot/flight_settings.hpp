#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "mavloom/autopilot/family.hpp"
#include "mavloom/autopilot/parameters.hpp"
#include "mavloom/autopilot/vehicle.hpp"
#include "mavloom/messages/enums/mav_frame.hpp"

// What a vehicle's parameters say about the safety of a flight, whatever its firmware calls them.
namespace mavloom::autopilot {

/// What the vehicle does when something is lost or runs low.
struct FailsafeSetting {
  enum class Effect : std::uint8_t {
    unknown,  ///< The vehicle has none of the parameters that are known to say.
    none,
    protects,
    drops,  ///< It stops its motors, even in the air.
  };

  Effect effect = Effect::unknown;
  std::string description;  ///< Such as "it returns (FS_THR_ENABLE is 1)".
  std::string remedy;       ///< Empty if it protects.
};

/// A battery that the vehicle is set up to measure. A limit of 0 is not set.
struct BatterySetting {
  int id = 0;           ///< As in BATTERY_STATUS, from 0.
  double lowest_v = 0;  ///< The highest of the voltages at which it refuses to arm, or reacts.
  std::string lowest_v_name;  ///< Empty if the firmware has no such parameter.
  double lowest_percent = 0;
  FailsafeSetting failsafe;
  /// It stands for a fuel tank, so its voltage says nothing.
  bool is_fuel_tank = false;
};

struct FenceSetting {
  /// The fence is on, or comes on by itself for a flight.
  bool is_enabled = false;
  bool uses_stored_shapes = true;
  /// To be inside one inclusion shape is enough. Otherwise the vehicle must be inside all.
  bool joins_inclusions = false;
  std::optional<double> radius_m;  ///< Around home.
  std::optional<double> ceiling_m;
  msg::MavFrame ceiling_frame = msg::MavFrame::global_relative_alt;
  FailsafeSetting breach;
  std::string how_to_enable;
  std::optional<double>
      floor_m;  ///< Above home. It is in force once the vehicle has been above it.
};

/// What the vehicle demands of a mission, beyond what its firmware always does.
struct MissionSetting {
  bool needs_takeoff = false;
  bool needs_landing = false;
  bool needs_both_or_neither = false;
  bool lacks_terrain_data = false;
};

struct LogSetting {
  /// Why a flight would leave no log on board, and what to set. Both are empty if it would.
  std::string why_no_log;
  std::string remedy;
  std::string_view mask_name;  ///< LOG_BITMASK or SDLOG_PROFILE.
  std::uint32_t mask = 0;
  std::string_view rate_limit_name;
  double rate_limit_hz = 0;  ///< 0 is no limit.
};

/// An empty member is one whose parameters the vehicle lacks.
struct FlightSettings {
  Family family = Family::other;
  Firmware firmware = Firmware::unknown;
  VehicleKind kind = VehicleKind::unknown;  ///< `vtol` for one that flies on wings and on rotors.

  /// The pre-arm checks that are switched off, in words, and what would switch them on.
  std::vector<std::string> skipped_checks;
  std::string how_to_restore_checks;

  std::optional<bool> has_gps;
  bool has_second_gps = false;
  std::optional<std::vector<BatterySetting>> batteries;
  FailsafeSetting rc_failsafe;
  FailsafeSetting station_failsafe;
  std::optional<FenceSetting> fence;
  MissionSetting mission;
  std::optional<LogSetting> log;
  /// Every compass is switched off, or is left out of the estimator.
  bool ignores_compass = false;
};

/// Reads the settings of the vehicle that sent `heartbeat`. Which parameters it looks up depends on
/// the values of others. So to fetch only those that matter, call it again with the ones that it
/// has asked for, until it asks for no new one.
FlightSettings read_flight_settings(const msg::Heartbeat& heartbeat, const ParameterLookup& lookup);

}  // namespace mavloom::autopilot
