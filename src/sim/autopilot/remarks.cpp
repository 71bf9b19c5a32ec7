#include "sim/autopilot/remarks.hpp"

#include <algorithm>

namespace mavloom::sim {
namespace {

using Level = msg::MavSeverity;

// Stations and analysers look for these texts, so they are the autopilots' own where those have
// one.
constexpr Wording remark_wordings[] = {
    {Remark::armed,
     {Level::info, "Arming motors"},
     {Level::info, "Armed by external command"},
     "commander_armed_by"},
    {Remark::disarmed_by_command,
     {Level::info, "Disarming motors"},
     {Level::info, "Disarmed by external command"},
     "commander_disarmed_by"},
    {Remark::disarmed_after_landing,
     {Level::info, "Disarming motors"},
     {Level::info, "Disarmed by landing"},
     "sim_disarmed_by_landing"},
    {Remark::disarmed_when_idle,
     {Level::info, "Disarming motors"},
     {Level::info, "Disarmed by auto preflight disarming"},
     "sim_disarmed_when_idle"},
    {Remark::arming_denied,
     {Level::critical, "Arm: {}"},
     {Level::critical, "Arming denied: Resolve system health failures first"},
     "commander_arm_denied_resolve_failures"},
    {Remark::disarming_denied,
     {},
     {Level::critical, "Disarming denied: not landed"},
     "commander_disarm_denied_not_landed"},
    {Remark::check_failed, {Level::critical, "PreArm: {}"}, {}},
    {Remark::airborne, {}, {Level::info, "Takeoff detected"}, "commander_takeoff_detected"},
    {Remark::landed, {}, {Level::info, "Landing detected"}, "commander_landing_detected"},
    {Remark::mode_refused,
     {Level::warning, "Mode change to {}"},
     {Level::critical, "Switching to {} is currently not available"},
     "commander_modeswitch_not_avail",
     "That mode cannot be entered now"},
    {Remark::mode_not_simulated,
     {Level::warning, "The simulator lacks mode {}"},
     {Level::critical, "The simulator lacks mode {}"},
     "commander_unsupported_main_mode",
     "The simulator lacks that mode"},
    {Remark::no_mission,
     {},
     {Level::critical, "Mission start denied! No valid mission"},
     "commander_mission_start_denied_no_mission"},
    {Remark::no_takeoff_item, {Level::critical, "Auto: Missing Takeoff Cmd"}, {}},
    {Remark::item_reached, {Level::info, "Reached command #{}"}, {}},
    {Remark::already_higher,
     {},
     {Level::critical, "Already higher than takeoff altitude"},
     "navigator_takeoff_already_higher"},
    {Remark::rc_lost,
     {Level::warning, "Radio Failsafe"},
     {Level::critical, "Manual control lost"},
     "commander_rc_lost"},
    {Remark::rc_regained,
     {Level::warning, "Radio Failsafe Cleared"},
     {Level::info, "Manual control regained"},
     "commander_rc_regained"},
    {Remark::station_lost,
     {Level::warning, "GCS Failsafe"},
     {Level::warning, "Connection to ground station lost"},
     "commander_gcs_lost"},
    {Remark::station_regained,
     {Level::warning, "GCS Failsafe Cleared"},
     {Level::info, "GCS connection regained"},
     "commander_dl_regained"},
    {Remark::battery_low,
     {Level::warning, "Battery Failsafe: battery 1 is low"},
     {Level::critical, "Low battery level"},
     "commander_failsafe_enter_low_bat"},
    {Remark::battery_critical,
     {Level::warning, "Battery Failsafe: battery 1 is critical"},
     {Level::emergency, "Critical battery level"},
     "commander_failsafe_enter_crit_bat_warn"},
    {Remark::position_lost,
     {Level::warning, "EKF Failsafe: changed to LAND Mode"},
     {Level::critical, "EKF failsafe: the position estimate is lost"},
     "sim_position_lost"},
    {Remark::crashed,
     {Level::emergency, "Crash: Disarming"},
     {Level::emergency, "Attitude failure: disarming"},
     "sim_attitude_failure"},
    {Remark::failsafe,
     {},
     {Level::critical, "Failsafe activated"},
     "commander_failsafe_enter_generic"},
};

static_assert(std::size(remark_wordings) == static_cast<std::size_t>(Remark::failsafe) + 1 &&
              std::ranges::is_sorted(remark_wordings, {}, &Wording::remark));

}  // namespace

std::span<const Wording> wordings() { return remark_wordings; }

const Wording& wording_of(Remark remark) {
  return remark_wordings[static_cast<std::size_t>(remark)];
}

}  // namespace mavloom::sim
