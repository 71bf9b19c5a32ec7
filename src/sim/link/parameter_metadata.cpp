#include "sim/link/parameter_metadata.hpp"

#include <utility>

#include "mavloom/autopilot/parameter_catalogue.hpp"
#include "mavloom/base/text.hpp"
#include "sim/autopilot/settings.hpp"

namespace mavloom::sim {
namespace {

struct ParameterWording {
  std::string_view name;
  std::string_view title;
  std::string_view unit;
  bool needs_reboot = false;
};

constexpr ParameterWording px4_parameter_wordings[] = {
    {"MPC_XY_CRUISE", "Speed between waypoints", "m/s"},
    {"MPC_Z_V_AUTO_UP", "Climb rate in automatic modes", "m/s"},
    {"MPC_Z_V_AUTO_DN", "Descent rate in automatic modes", "m/s"},
    {"MPC_LAND_SPEED", "Descent rate at the end of a landing", "m/s"},
    {"NAV_ACC_RAD", "Distance at which a waypoint counts as reached", "m"},
    {"RTL_RETURN_ALT", "Height above home for the way back", "m"},
    {"MIS_TAKEOFF_ALT", "Height of a takeoff that names none", "m"},
    {"MPC_TILTMAX_AIR", "Steepest lean in flight", "deg"},
    {"MPC_XY_P", "Gain from position error to speed"},
    {"MC_ROLL_P", "Gain from angle error to turn rate"},
    {"MC_ROLLRATE_P", "Gain from turn rate error to the motors"},
    {"NAV_RCL_ACT", "What to do when the remote control is lost"},
    {"NAV_DLL_ACT", "What to do when the ground station is lost"},
    {"COM_DL_LOSS_T", "Silence after which the ground station counts as lost", "s"},
    {"MAV_TYPE", "Kind of airframe that the heartbeat names", "", true},
    {"MAV_SYS_ID", "System id on the link", "", true},
    {"CA_ROTOR_COUNT", "Number of rotors"},
    {"BAT1_N_CELLS", "Cells in series in the battery", "", true},
    {"BAT1_CAPACITY", "Charge that the battery holds", "mAh", true},
    {"BAT_LOW_THR", "Share of the charge at which the battery counts as low", "norm"},
    {"SIM_WIND_SPD", "Speed of the simulated wind", "m/s"},
    {"SIM_WIND_DIR", "Direction from which the simulated wind blows", "deg"},
};

autopilot::ParameterDescription describe_px4_parameter(const service::Parameter& parameter) {
  // Going through text keeps a float's 0.1 from becoming 0.10000000149.
  autopilot::ParameterDescription about{
      .name = parameter.name, .default_value = base::parse_number(parameter.value.to_text())};
  for (const ParameterWording& each : px4_parameter_wordings) {
    if (each.name != parameter.name) continue;
    about.title = each.title;
    about.unit = each.unit;
    about.needs_reboot = each.needs_reboot;
  }
  for (const SettingName& each : setting_names(FlightStack::px4)) {
    if (each.name != parameter.name) continue;
    about.min = each.min;
    about.max = each.max;
  }
  if (parameter.name == "NAV_RCL_ACT" || parameter.name == "NAV_DLL_ACT")
    about.values = {{0, "Disabled"}, {1, "Hold mode"}, {2, "Return mode"}, {3, "Land mode"}};
  return about;
}

}  // namespace

std::string px4_parameter_metadata(std::span<const service::Parameter> defaults) {
  std::vector<autopilot::ParameterDescription> descriptions;
  std::vector<std::string> integers;
  for (const service::Parameter& each : defaults) {
    descriptions.push_back(describe_px4_parameter(each));
    if (each.value.is_integer()) integers.push_back(each.name);
  }
  return autopilot::ParameterCatalogue(autopilot::Firmware::px4, std::move(descriptions))
      .write_metadata(integers);
}

}  // namespace mavloom::sim
