// The simulator is a quadcopter, so the other airframes' procedures are checked here. Each is what
// the real firmware was seen to need.

#include "autopilot/flight/procedure.hpp"

#include <gmock/gmock.h>

#include "autopilot/flight/setpoints.hpp"
#include "autopilot/flight/situations.hpp"

namespace mavloom::autopilot {
namespace {

using testing::HasSubstr;

// The steps that start a manoeuvre, without the waits; or why there are none.
std::string orders_for(const Manoeuvre& manoeuvre, const Situation& now, bool force = false) {
  const Result<Procedure> procedure = plan_procedure(manoeuvre, now, force);
  if (!procedure)
    return std::string(to_string(procedure.error().code)) + ": " + procedure.error().message;
  std::string orders;
  for (const Step& step : procedure->start) {
    if (const auto* mode = std::get_if<SetMode>(&step)) orders += std::string(mode->name) + ' ';
    if (const auto* send = std::get_if<Send>(&step))
      orders += std::string(name_of(send->make(now).id).substr(8)) + ' ';
    if (std::holds_alternative<Arm>(step)) orders += "arm ";
    if (std::holds_alternative<SetMissionItem>(step)) orders += "rewind ";
  }
  return orders;
}

Situation quadplane_in(std::string mode, bool on_wings) {
  Situation now = under_way_as(Firmware::plane, VehicleKind::vtol, std::move(mode));
  now.status.on_wings = on_wings;
  return now;
}

TEST(Procedure, APlaneIsArmedBeforeItEntersAModeThatLaunchesIt) {
  Situation parked = parked_as(Firmware::plane, VehicleKind::plane, "MANUAL");
  EXPECT_EQ(orders_for(Takeoff{60}, parked), "arm TAKEOFF DO_REPOSITION ");
  parked.status.mode = "TAKEOFF";
  EXPECT_EQ(orders_for(Arm{}, parked), "FLY_BY_WIRE_A arm ");
  parked.status.mode = "AUTO";
  parked.status.mission_item = 7;
  EXPECT_EQ(orders_for(FlyMission{}, parked), "FLY_BY_WIRE_A rewind arm MISSION_START ");
  EXPECT_EQ(orders_for(Arm{}, parked_as(Firmware::px4, VehicleKind::plane, "MISSION")),
            "HOLD arm ");
}

TEST(Procedure, LowFlightOnWingsNeedsForce) {
  const Situation parked = parked_as(Firmware::px4, VehicleKind::plane, "HOLD");
  EXPECT_THAT(orders_for(Takeoff{10}, parked),
              HasSubstr("refused: it would fly on its wings only 10 m"));
  EXPECT_EQ(orders_for(Takeoff{10}, parked, true), "arm NAV_TAKEOFF DO_REPOSITION ");
  Situation low = quadplane_in("GUIDED", false);
  low.status.height_m = 5;
  EXPECT_THAT(orders_for(GoTo{test_home}, low), HasSubstr("refused"));
  EXPECT_EQ(orders_for(GoTo{test_home, 40}, low), "DO_REPOSITION ");
  low.status.on_wings = true;
  EXPECT_THAT(orders_for(GoTo{test_home}, low), HasSubstr("refused"));
  EXPECT_EQ(orders_for(Hold{}, low), "DO_REPOSITION ");
}

TEST(Procedure, AHoveringQuadplaneIsNotSentOntoItsWingsToStayWhereItIs) {
  EXPECT_EQ(orders_for(ChangeHeight{8}, quadplane_in("GUIDED", false)), "DO_CHANGE_ALTITUDE ");
  EXPECT_EQ(orders_for(Hold{}, quadplane_in("GUIDED", false)), "DO_CHANGE_ALTITUDE ");
  Situation landing = quadplane_in("QLAND", false);
  EXPECT_THAT(orders_for(Hold{}, landing),
              HasSubstr("unsupported: this quadplane would change to its wings"));
  landing.hovers_when_guided = true;
  EXPECT_EQ(orders_for(Hold{}, landing), "DO_REPOSITION ");
  EXPECT_EQ(orders_for(Hold{}, quadplane_in("AUTO", true)), "LOITER ");
}

TEST(Procedure, EachAirframeComesDownInItsOwnWay) {
  const Situation plane = under_way_as(Firmware::plane, VehicleKind::plane, "GUIDED");
  EXPECT_EQ(orders_for(Land{}, plane), "DO_LAND_START ");
  EXPECT_EQ(orders_for(ReturnHome{}, plane), "RTL ");
  EXPECT_EQ(orders_for(Land{}, quadplane_in("GUIDED", true)), "QLAND ");
  EXPECT_EQ(orders_for(ReturnHome{}, quadplane_in("GUIDED", true)), "QRTL ");
}

TEST(Procedure, SaysWhatAVehicleCannotDo) {
  const Situation rover = under_way_as(Firmware::rover, VehicleKind::rover, "HOLD");
  for (const Manoeuvre& manoeuvre :
       std::vector<Manoeuvre>{Takeoff{5}, Land{}, ChangeHeight{5}, GoTo{test_home, 5}}) {
    EXPECT_THAT(orders_for(manoeuvre, rover), HasSubstr("unsupported: a rover"));
  }
  EXPECT_EQ(orders_for(GoTo{test_home}, rover), "DO_REPOSITION ");
  EXPECT_THAT(orders_for(Hold{}, under_way_as(Firmware::sub, VehicleKind::submarine, "MANUAL")),
              HasSubstr("unsupported"));
  EXPECT_EQ(check_setpoint(Velocity{20}, quadplane_in("GUIDED", true), {}).error().code,
            ErrorCode::unsupported);
  EXPECT_TRUE(check_setpoint(Attitude{0.3, 0, {}, 0.6}, quadplane_in("GUIDED", true), {}));
}

TEST(Setpoints, ArduCopterTakesAThrustOnlyIfItIsSetTo) {
  const Situation copter = under_way_as(Firmware::copter, VehicleKind::multicopter, "GUIDED");
  EXPECT_FALSE(check_setpoint(Attitude{.thrust = 0.3}, copter, 0));
  EXPECT_TRUE(check_setpoint(Attitude{.thrust = 0.3}, copter, 8));
  EXPECT_FALSE(check_setpoint(Attitude{}, copter, 8));
  EXPECT_FALSE(check_setpoint(Attitude{.roll_rad = 10}, copter, 0));
}

TEST(Setpoints, DoNotLeaveAHoldThatAPilotOrAFenceChose) {
  Situation braking = under_way_as(Firmware::copter, VehicleKind::multicopter, "BRAKE");
  EXPECT_FALSE(check_free_for_setpoints(braking, {}));
  EXPECT_FALSE(check_free_for_setpoints(braking, "GUIDED"));
  EXPECT_TRUE(check_free_for_setpoints(braking, "BRAKE"));
  braking.is_beyond_fence = true;
  EXPECT_FALSE(check_free_for_setpoints(braking, "BRAKE"));
}

TEST(Setpoints, APositionIsMeasuredFromHome) {
  const auto target = std::get<msg::SetPositionTargetLocalNed>(
      setpoint_message(Position{5, -5, 12}, {{100, 200, -3}}));
  EXPECT_EQ((std::array{target.x, target.y, target.z}), (std::array{105.F, 195.F, -15.F}));
}

}  // namespace
}  // namespace mavloom::autopilot
