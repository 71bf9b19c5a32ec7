#include "mavloom/autopilot/command_preparation.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <limits>
#include <vector>

#include "mavloom/autopilot/command_reading.hpp"

namespace mavloom::autopilot {
namespace {

using msg::MavCmd;
using msg::MavFrame;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsNan;

constexpr double none = std::numeric_limits<double>::quiet_NaN();
constexpr Coordinates airfield{47.3977, 8.5456};
constexpr double airfield_altitude = 489;

VehicleState hovering(msg::MavAutopilot autopilot, msg::MavType type = msg::MavType::quadrotor,
                      double height = 12) {
  return {msg::Heartbeat{type, autopilot, msg::MavModeFlag::safety_armed},
          GeoPosition{airfield, airfield_altitude},
          GeoPosition{airfield, airfield_altitude + height}, height};
}

Command aimed(MavCmd id, double height, std::optional<MavFrame> frame = {},
              Coordinates at = airfield) {
  return {id, {0, 0, 0, 0, at.latitude, at.longitude, height}, frame};
}

Command as_sent(const Command& command, const VehicleState& vehicle, bool force = false) {
  const auto prepared = prepare_command(command, vehicle, force);
  EXPECT_TRUE(prepared) << prepared.error().message;
  return prepared ? prepared->command : Command{};
}

std::optional<Objection::Kind> objection_to(const Command& command, const VehicleState& vehicle,
                                            bool force = false) {
  const auto prepared = prepare_command(command, vehicle, force);
  return prepared ? std::nullopt : std::optional(prepared.error().kind);
}

struct CommandPreparation : testing::Test {
  VehicleState px4 = hovering(msg::MavAutopilot::px4);
  VehicleState copter = hovering(msg::MavAutopilot::ardupilotmega);
  VehicleState plane = hovering(msg::MavAutopilot::ardupilotmega, msg::MavType::fixed_wing, 2);
  VehicleState other = hovering(msg::MavAutopilot::generic);
};

TEST_F(CommandPreparation, EveryHeightIsReadAsItWasMeantInEitherForm) {
  using enum MavCmd;
  for (const VehicleState& vehicle : {px4, copter, other}) {
    for (const MavCmd id : {do_reposition, nav_takeoff, nav_vtol_takeoff, nav_land, do_orbit,
                            nav_loiter_unlim, do_set_roi_location, do_set_home, do_figure_eight}) {
      for (const Command& command :
           {aimed(id, 20), aimed(id, 20, MavFrame::global_relative_alt_int),
            aimed(id, 509, MavFrame::global)}) {
        SCOPED_TRACE(name_of(id));
        const PreparedCommand prepared = prepare_command(command, vehicle).value();
        EXPECT_TRUE(prepared.command.frame);
        for (const Command& form :
             {prepared.command, prepared.other_form.value_or(prepared.command)}) {
          const Datum datum = datum_as_read(likely_firmware(*vehicle.heartbeat), form).value();
          EXPECT_EQ(form.params[6], datum == Datum::home ? 20 : 509);
          EXPECT_EQ(form.params[4], airfield.latitude);
        }
      }
    }
  }
}

TEST_F(CommandPreparation, AChangeOfAltitudeHasItsHeightFirstAndItsFrameSecond) {
  const auto leading = [](const Command& sent) {
    return std::pair(sent.params[0], sent.params[1]);
  };
  const MavCmd id = MavCmd::do_change_altitude;
  EXPECT_EQ(leading(as_sent(Command::of(id, {30}), px4)), std::pair(519.0, 0.0));
  EXPECT_EQ(leading(as_sent(Command::of(id, {30, 3}), px4)), std::pair(519.0, 0.0));
  EXPECT_EQ(leading(as_sent(Command::of(id, {30}), plane)), std::pair(30.0, 3.0));
  EXPECT_EQ(objection_to(Command::of(id, {30, 0}), px4), Objection::Kind::implausible);
  EXPECT_EQ(objection_to(Command::of(id, {30, 3}, MavFrame::global), px4),
            Objection::Kind::malformed);
}

TEST_F(CommandPreparation, OnlyAConversionNeedsHome) {
  px4.home = copter.home = std::nullopt;
  EXPECT_EQ(objection_to(aimed(MavCmd::do_reposition, 20), px4, true),
            Objection::Kind::unknown_position);
  EXPECT_EQ(objection_to(aimed(MavCmd::nav_takeoff, 509, MavFrame::global), copter),
            Objection::Kind::unknown_position);
  EXPECT_FALSE(objection_to(aimed(MavCmd::do_reposition, 509, MavFrame::global), px4));
  EXPECT_FALSE(objection_to(aimed(MavCmd::do_reposition, 20), copter));
  const PreparedCommand landing = prepare_command({MavCmd::nav_land}, {}).value();
  EXPECT_FALSE(landing.wants_heartbeat || landing.wants_position);
}

TEST_F(CommandPreparation, AFrameThatWouldBeMisreadIsRefusedEvenWithForce) {
  for (const MavFrame frame :
       {MavFrame::local_ned, MavFrame::mission, MavFrame::body_frd, MavFrame::global_terrain_alt}) {
    EXPECT_EQ(objection_to(aimed(MavCmd::do_reposition, 20, frame), px4, true),
              Objection::Kind::malformed);
    EXPECT_EQ(as_sent(aimed(MavCmd::do_reposition, 20, frame), other).frame, frame);
  }
  EXPECT_EQ(as_sent(aimed(MavCmd::do_reposition, 20, MavFrame::global_terrain_alt), copter).frame,
            MavFrame::global_terrain_alt);
}

TEST_F(CommandPreparation, ATakeoffFromHereClimbsItsHeightOnEachFirmware) {
  for (const Command& takeoff : {Command{MavCmd::nav_takeoff, {0, 0, 0, 0, 0, 0, 10}},
                                 Command::of(MavCmd::nav_takeoff, {10})}) {
    const Command to_px4 = as_sent(takeoff, px4);
    EXPECT_FALSE(to_px4.params[0] > 0);
    EXPECT_THAT(std::vector(to_px4.params.begin() + 4, to_px4.params.end()),
                ElementsAre(IsNan(), IsNan(), 499));
    EXPECT_THAT(as_sent(takeoff, copter).params, ElementsAre(0, 0, 0, 0, 0, 0, 10));
    EXPECT_EQ(as_sent(takeoff, copter).frame, MavFrame::global_relative_alt);
    EXPECT_THAT(as_sent(takeoff, plane).params, ElementsAre(0, 0, 0, 0, 0, 0, 8));
    EXPECT_FALSE(as_sent(takeoff, plane).frame);
  }
  EXPECT_THAT(as_sent(Command::of(MavCmd::nav_takeoff), px4).params, testing::Each(IsNan()));
  EXPECT_EQ(objection_to(Command::of(MavCmd::nav_takeoff), copter), Objection::Kind::malformed);
}

TEST_F(CommandPreparation, ValuesInTheWrongPlaceAreRefusedWithWhatToType) {
  using enum MavCmd;
  for (const Command& command :
       {Command{nav_takeoff, {10}}, Command::of(nav_takeoff, {0, 10}),
        Command::of(nav_takeoff, {-10}), Command::of(do_reposition, {47.398, 8.546, 20}),
        Command::of(nav_land, {47.398, 8.546}), Command::of(do_set_home),
        Command::of(do_set_home, {0}), Command::of(do_set_home, {47, 8, 489}),
        Command::of(do_reposition, {-1, 1, 0, none, 47.398}),
        aimed(do_reposition, 20, {}, {147, 8}), Command::of(do_set_roi_location),
        Command::of(do_gripper, {1}), Command::of(do_fence_enable),
        Command::of(component_arm_disarm)}) {
    for (const VehicleState& vehicle : {px4, copter}) {
      EXPECT_EQ(objection_to(command, vehicle, true), Objection::Kind::malformed)
          << name_of(command.id);
    }
  }
  EXPECT_THAT(prepare_command(Command::of(do_set_home), px4).error().message,
              HasSubstr("set_home 1"));
}

TEST_F(CommandPreparation, OmittedIsUnsetInEachAutopilotsOwnWay) {
  const Command orbit = Command::of(MavCmd::do_orbit, {20});
  EXPECT_THAT(as_sent(orbit, px4).params,
              ElementsAre(20, IsNan(), IsNan(), IsNan(), IsNan(), IsNan(), IsNan()));
  EXPECT_THAT(as_sent(Command::of(MavCmd::condition_yaw, {90, none}), copter).params,
              ElementsAre(90, 0, 0, 0, 0, 0, 0));
  EXPECT_THAT(as_sent(Command::of(MavCmd::mission_start), px4).params, testing::Each(0));
  EXPECT_THAT(as_sent(Command::of(MavCmd::do_gimbal_manager_pitchyaw, {-45}), copter).params,
              ElementsAre(-45, IsNan(), IsNan(), IsNan(), 0, 0, 0));
  EXPECT_THAT(as_sent(Command::of(MavCmd::user_1, {none, 2}), copter).params,
              ElementsAre(IsNan(), 2, 0, 0, 0, 0, 0));

  const Command actuator =
      as_sent(Command::of(MavCmd::do_set_actuator, {1, 1, 1, 1, 0.5}, MavFrame::global), px4);
  EXPECT_THAT(actuator.params, ElementsAre(1, 1, 1, 1, 0.5, IsNan(), 0));
  EXPECT_FALSE(actuator.frame);
}

TEST_F(CommandPreparation, ArduPilotIsGivenThePresentPlaceForWhatARepositionLeavesUnset) {
  EXPECT_THAT(as_sent(aimed(MavCmd::do_reposition, 20, {}, {none, none}), copter).params,
              ElementsAre(0, 0, 0, 0, airfield.latitude, airfield.longitude, 20));
  const Command level = as_sent(aimed(MavCmd::do_reposition, none), copter);
  EXPECT_EQ(level.params[6], 501);
  EXPECT_EQ(level.frame, MavFrame::global);
  EXPECT_EQ(as_sent(aimed(MavCmd::do_set_home, none), copter).params[6], airfield_altitude);
}

TEST_F(CommandPreparation, AnImplausibleTargetNeedsForce) {
  using enum MavCmd;
  const Coordinates mirrored{-airfield.latitude, airfield.longitude};
  for (const VehicleState& vehicle : {px4, copter}) {
    for (const Command& command :
         {aimed(do_reposition, 20, {}, mirrored), aimed(do_reposition, 20, {}, {0, 0}),
          aimed(do_reposition, 20, {}, {47.63, 8.5456}), aimed(do_reposition, -11),
          aimed(do_reposition, 0), aimed(do_reposition, 20, MavFrame::global),
          aimed(do_reposition, 3013), Command{do_set_home}, aimed(do_set_home, 489),
          aimed(do_set_home, 0, {}, mirrored), Command{do_set_roi_location},
          aimed(nav_takeoff, 10, MavFrame::global), aimed(nav_land, 0, {}, {47.398, 8.5456})}) {
      EXPECT_EQ(objection_to(command, vehicle), Objection::Kind::implausible)
          << name_of(command.id);
      EXPECT_FALSE(objection_to(command, vehicle, true));
    }
    for (const Command& command :
         {aimed(do_reposition, 20, {}, {47.62, 8.5456}), aimed(do_reposition, -9),
          aimed(do_reposition, 3011), aimed(do_set_roi_location, -300), Command{do_set_roi}}) {
      EXPECT_FALSE(objection_to(command, vehicle)) << name_of(command.id);
    }
  }
}

TEST_F(CommandPreparation, TheBoundsFollowTheVehicleAndItsKind) {
  EXPECT_FALSE(objection_to(aimed(MavCmd::do_reposition, 90, {}, {48.2, 8.5456}), plane));
  EXPECT_TRUE(objection_to(aimed(MavCmd::do_reposition, 90, {}, {48.4, 8.5456}), plane));
  EXPECT_FALSE(objection_to(aimed(MavCmd::do_reposition, -200),
                            hovering(msg::MavAutopilot::ardupilotmega, msg::MavType::submarine)));

  VehicleState in_valley = hovering(msg::MavAutopilot::px4, msg::MavType::quadrotor, -200);
  in_valley.position->coordinates = {48, 8.5456};
  EXPECT_FALSE(objection_to(aimed(MavCmd::do_reposition, -209, {}, {48.1, 8.5456}), in_valley));
  EXPECT_FALSE(objection_to(aimed(MavCmd::do_reposition, 20), in_valley));
  EXPECT_NEAR(distance_between({0, 179.9}, {0, -179.9}), 22'239, 1);
}

TEST(CommandRepeats, AreSafeOnlyWhereThatIsKnown) {
  using enum MavCmd;
  for (const Command& command :
       {Command{condition_yaw, {90, 0, 1, 1}}, Command{do_digicam_control}, Command{do_gripper},
        Command{preflight_reboot_shutdown, {1}}, Command{image_start_capture},
        Command{MavCmd{31999}}, Command{do_set_home, {1}},
        Command{do_reposition, {}, MavFrame::local_offset_ned}}) {
    EXPECT_FALSE(is_safe_to_repeat(command)) << name_of(command.id);
  }
  for (const Command& command : {Command::of(condition_yaw, {90}), Command{nav_land},
                                 Command{do_reposition}, Command{request_message}}) {
    EXPECT_TRUE(is_safe_to_repeat(command)) << name_of(command.id);
  }
}

VehicleState disarmed(VehicleState vehicle) {
  vehicle.heartbeat.value().base_mode = {};
  return vehicle;
}

TEST_F(CommandPreparation, WhatWouldBringAnArmedVehicleDownNeedsForce) {
  for (const Command& harmful : {Command::of(MavCmd::do_set_safety_switch_state, {0}),
                                 Command::of(MavCmd::preflight_storage, {2})}) {
    EXPECT_EQ(objection_to(harmful, copter), Objection::Kind::implausible);
    EXPECT_EQ(objection_to(harmful, {}), Objection::Kind::implausible);
    EXPECT_EQ(objection_to(harmful, copter, true), std::nullopt);
    EXPECT_EQ(objection_to(harmful, disarmed(copter)), std::nullopt);
  }
  EXPECT_EQ(objection_to(Command::of(MavCmd::preflight_storage, {1}), copter), std::nullopt);
}

TEST_F(CommandPreparation, AnArmedAutopilotGetsNoTargetThatCouldNotBeChecked) {
  const Command far = aimed(MavCmd::do_reposition, 20, {}, {-47.3977, 8.5456});
  const auto silent = [](msg::MavAutopilot autopilot) {
    return VehicleState{hovering(autopilot).heartbeat};
  };
  const VehicleState lost = silent(msg::MavAutopilot::ardupilotmega);
  EXPECT_EQ(objection_to(far, lost), Objection::Kind::implausible);
  EXPECT_EQ(objection_to(far, lost, true), std::nullopt);
  EXPECT_EQ(objection_to(Command::of(MavCmd::nav_land), lost), std::nullopt);
  EXPECT_EQ(objection_to(far, silent(msg::MavAutopilot::generic)), std::nullopt);
}

}  // namespace
}  // namespace mavloom::autopilot
