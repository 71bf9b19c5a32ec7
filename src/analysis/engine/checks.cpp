#include "analysis/engine/checks.hpp"

#include <fmt/core.h>

#include <string_view>
#include <utility>

namespace mavloom::analysis {
namespace {

constexpr std::pair<CauseKind, std::string_view> usual_checks[] = {
    {CauseKind::motor, "Check each motor's propeller, bearings, leads, solder joints and ESC."},
    {CauseKind::thrust,
     "Check the weight against the thrust: the propellers, the load and the battery's voltage "
     "under load."},
    {CauseKind::vibration,
     "Balance or replace the propellers, and check the arms, the motors and the autopilot's "
     "mounting."},
    {CauseKind::compass,
     "Check the compass's orientation, calibration and cable, and its distance from power leads "
     "and steel."},
    {CauseKind::gps,
     "Check the GPS's cable and view of the sky, and move transmitters and cameras away from it."},
    {CauseKind::battery,
     "Check the battery's charge, cells and resistance, and the calibration of its monitor."},
    {CauseKind::power,
     "Check the power module, its connectors, and what else draws on the autopilot's supply."},
    {CauseKind::rc, "Check the RC receiver's antennas and supply, and do a range test."},
    {CauseKind::link, "Check the radios' antennas, power and range."},
    {CauseKind::estimator,
     "Check the accelerometers' calibration and vibration, and the sensors that the estimator "
     "doubted."},
    {CauseKind::barometer,
     "Shield the barometer from light and moving air with open foam, and check that it reads "
     "steadily."},
    {CauseKind::airspeed,
     "Check the pitot tube and its hoses for blocks and leaks, and calibrate the sensor."},
    {CauseKind::stall,
     "Check the lowest airspeed that is set, the limits of pitch and bank, and the centre of "
     "gravity."},
    {CauseKind::control,
     "Check each servo, linkage and hinge under load, and the direction in which each moves."},
    {CauseKind::tuning,
     "Lower the rate gains of the axis that shook, and check the filters and for a loose frame."},
    {CauseKind::imu,
     "Check the IMUs' health and calibration, and replace the autopilot if the fault returns."},
    {CauseKind::land_detector,
     "Check the land detector's thresholds and the hover throttle that is set."},
    {CauseKind::processor,
     "Lower the loop rate or the logging, or switch off features, and update the firmware."},
    {CauseKind::leak, "Dry the enclosure, and test its seals with a vacuum."},
    {CauseKind::logging, "Try a faster or freshly formatted card, or log less."},
};

}  // namespace

std::string check_for(const Cause& cause, autopilot::VehicleKind vehicle) {
  if (cause.motor)
    return fmt::format("Check motor {}: its propeller, bearings, leads, solder joints and ESC.",
                       *cause.motor);
  if (cause.kind == CauseKind::control && vehicle == autopilot::VehicleKind::helicopter)
    return "Check the tail rotor, its drive and its servo.";
  for (const auto& [kind, check] : usual_checks) {
    if (kind == cause.kind) return std::string(check);
  }
  return "Look the whole vehicle over, and read the autopilot's messages of that time.";
}

}  // namespace mavloom::analysis
