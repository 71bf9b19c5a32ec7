#include "mavloom/autopilot/parameters.hpp"

#include <algorithm>
#include <span>

#include "mavloom/base/text.hpp"

namespace mavloom::autopilot {
namespace {

constexpr KeptParameter list_length{"is the length of a stored list, which a write cuts or erases",
                                    true};
constexpr KeptParameter storage_format{"can make the autopilot erase its parameters at boot", true};
constexpr KeptParameter boot_measurement{"is measured at each boot or before each flight"};
constexpr KeptParameter detected_hardware{"names the hardware that was found"};
constexpr KeptParameter running_total{"is a running total"};
constexpr KeptParameter derived_value{"is worked out by the autopilot"};

struct KeptName {
  std::string_view name;  // Without its digits, which only number the instances.
  const KeptParameter& kept;
};

// The names in ArduPilot's current sources, and those of older releases.
constexpr KeptName ardupilot_kept_names[] = {
    {"MIS_TOTAL", list_length},
    {"CMD_TOTAL", list_length},
    {"FENCE_TOTAL", list_length},
    {"RALLY_TOTAL", list_length},
    {"FORMAT_VERSION", storage_format},
    {"SYSID_SW_MREV", storage_format},
    {"ARSPD_OFFSET", boot_measurement},
    {"COMPASS_DEC", boot_measurement},
    {"BARO_GND_PRESS", boot_measurement},
    {"BARO_GND_TEMP", boot_measurement},
    {"BARO_ALT_OFFSET", boot_measurement},
    {"BARO_FIELD_ELV", boot_measurement},
    {"GND_ABS_PRESS", boot_measurement},
    {"GND_TEMP", boot_measurement},
    {"GND_ALT_OFFSET", boot_measurement},
    {"INS_GYROFFS_X", boot_measurement},
    {"INS_GYROFFS_Y", boot_measurement},
    {"INS_GYROFFS_Z", boot_measurement},
    {"INS_GYR_CALTEMP", boot_measurement},
    {"ARSPD_DEVID", detected_hardware},
    {"BARO_DEVID", detected_hardware},
    {"GND_BARO_ID", detected_hardware},
    {"MNT_DEVID", detected_hardware},
    {"COMPASS_DEV_ID", detected_hardware},
    {"INS_ACC_ID", detected_hardware},
    {"INS_GYR_ID", detected_hardware},
    {"GPS_CAN_NODEID", detected_hardware},
    {"STAT_BOOTCNT", running_total},
    {"STAT_FLTTIME", running_total},
    {"STAT_RUNTIME", running_total},
    {"STAT_FLTCNT", running_total},
    {"STAT_DISTFLWN", running_total},
    {"STAT_RESET", running_total},
    {"GEN_L_RUNTIME", running_total},
    {"GEN_L_MNT_TIME", running_total},
    {"SYS_NUM_RESETS", running_total},
    {"LOG_LASTFILE", running_total},
    {"CMD_INDEX", derived_value},
    {"SYSID_SW_TYPE", derived_value},
    {"TCAL_TEMP_MIN", derived_value},
    {"TCAL_TEMP_MAX", derived_value},
    {"TCAL_BARO_EXP", derived_value},
    {"VTX_FREQ", derived_value},
};

// PX4 also calls its sensors' calibrations volatile, but those belong in a backup.
constexpr KeptName px4_kept_names[] = {
    {"SYS_AUTOCONFIG", storage_format},   {"SYS_PARAM_VER", storage_format},
    {"SENS_DPRES_OFF", boot_measurement}, {"CAL_BARO_OFF", boot_measurement},
    {"COM_FLIGHT_UUID", running_total},   {"LND_FLIGHT_T_HI", running_total},
    {"LND_FLIGHT_T_LO", running_total},   {"COM_MODE_HASH", derived_value},
    {"EKF_MAG_DECL", derived_value},
};

std::span<const KeptName> kept_names_of(Family family) {
  if (family == Family::ardupilot) return ardupilot_kept_names;
  return family == Family::px4 ? px4_kept_names : std::span<const KeptName>();
}

bool is_stored_calibration(std::string_view name, std::string_view plain_name,
                           const ParameterLookup& settings) {
  if (plain_name == "ARSPD_OFFSET") {
    return settings(std::string(name.substr(0, name.find('_'))) + "_SKIP_CAL") == 1;
  }
  if (plain_name == "COMPASS_DEC") return settings("COMPASS_AUTODEC") == 0;
  return plain_name.starts_with("INS_GYR") && settings("INS_GYR_CAL") == 0;
}

}  // namespace

std::optional<KeptParameter> kept_parameter(Family family, std::string_view name,
                                            const ParameterLookup& settings) {
  const std::string spelt = parameter_spelling(family, name);
  std::string plain_name = spelt;
  std::erase_if(plain_name, [](char c) { return c >= '0' && c <= '9'; });
  const std::span<const KeptName> names = kept_names_of(family);
  const auto found = std::ranges::find(names, plain_name, &KeptName::name);
  if (found == names.end()) return std::nullopt;
  const bool is_measured = &found->kept == &boot_measurement;
  if (is_measured && settings && is_stored_calibration(spelt, plain_name, settings)) {
    return std::nullopt;
  }
  return found->kept;
}

std::string parameter_spelling(Family family, std::string_view name) {
  return family == Family::other ? std::string(name) : base::to_upper(name);
}

std::optional<bool> casts_integer_parameters(Family family) {
  if (family == Family::other) return std::nullopt;
  return family == Family::ardupilot;
}

bool takes_only_finite_parameters(Family family) { return family == Family::ardupilot; }

bool has_packed_parameters(Family family) { return family == Family::ardupilot; }

}  // namespace mavloom::autopilot
