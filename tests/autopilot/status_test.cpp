#include <gmock/gmock.h>

#include <cmath>

#include "mavloom/autopilot/status_tracker.hpp"
#include "mavloom/messages/battery_status.hpp"
#include "mavloom/messages/ekf_status_report.hpp"
#include "mavloom/messages/estimator_status.hpp"
#include "mavloom/messages/extended_sys_state.hpp"
#include "mavloom/messages/gps2_raw.hpp"
#include "mavloom/messages/gps_raw_int.hpp"
#include "mavloom/messages/local_position_ned.hpp"
#include "mavloom/messages/mission_current.hpp"
#include "mavloom/messages/sys_status.hpp"
#include "mavloom/wire/pack.hpp"

namespace mavloom::autopilot {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

class TrackedStatus : public testing::Test {
 protected:
  template <class Message>
  VehicleStatus hear(const Message& message, wire::Address from = {1, 1}) {
    tracker.take(wire::pack({from}, message).frame(), now);
    return tracker.status(now);
  }

  static constexpr msg::Heartbeat plane{
      msg::MavType::fixed_wing, msg::MavAutopilot::ardupilotmega, {}, 10};
  StatusTracker tracker{{1, 1}};
  Instant now{1h};
};

TEST_F(TrackedStatus, WhatIsUnknownIsNullAndNeverZero) {
  hear(plane);
  hear(msg::GlobalPositionInt{.lat = 2999, .lon = -921});
  hear(msg::SysStatus{.voltage_battery = 0, .battery_remaining = 0});
  hear(msg::SysStatus{.voltage_battery = 12'000}, {1, 154});
  std::string text;
  base::JsonWriter json(text);
  write_json(json, hear(msg::GpsRawInt{.eph = UINT16_MAX, .satellites_visible = UINT8_MAX}));
  for (const std::string key :
       {"latitude_deg", "altitude_m", "ground_speed_m_s", "battery_v", "battery_percent",
        "satellites", "gps_hdop", "estimator", "in_air"}) {
    EXPECT_THAT(text, HasSubstr('"' + key + "\":null"));
  }
  EXPECT_THAT(text, HasSubstr(R"("mode":"AUTO","armed":false)"));
}

TEST_F(TrackedStatus, AStreamThatStopsIsNoLongerAReading) {
  EXPECT_EQ(hear(msg::SysStatus{.voltage_battery = 12'100}).battery_v, 12.1);
  now += 4s;
  EXPECT_TRUE(hear(plane).battery_v);
  now += 2s;
  EXPECT_FALSE(hear(plane).battery_v);
}

TEST_F(TrackedStatus, WithoutAGlobalPositionTheLocalOneGivesHeightAndSpeed) {
  const VehicleStatus status = hear(msg::LocalPositionNed{.z = -2, .vx = 3, .vy = 4});
  EXPECT_EQ(status.height_m, 2);
  EXPECT_EQ(status.ground_speed_m_s, 5);
  EXPECT_FALSE(status.latitude_deg);
}

TEST_F(TrackedStatus, ReadsTheFirstBatteryAbove65Volts) {
  msg::BatteryStatus first{.current_battery = -1, .battery_remaining = -1};
  first.voltages.fill(UINT16_MAX);
  msg::BatteryStatus second = first;
  first.voltages[0] = 65'534;
  first.voltages[1] = 9'466;
  second.id = 1;
  second.voltages[0] = 5'000;
  hear(second);
  hear(first);
  const VehicleStatus status = hear(second);
  EXPECT_EQ(status.battery_v, 75);
  EXPECT_FALSE(status.battery_a);
  EXPECT_FALSE(status.battery_percent);
}

TEST_F(TrackedStatus, TakesTheReceiverWithTheBetterFix) {
  hear(msg::GpsRawInt{.fix_type = msg::GpsFixType::no_fix, .satellites_visible = 2});
  EXPECT_EQ(hear(msg::Gps2Raw{.fix_type = msg::GpsFixType::rtk_fixed, .satellites_visible = 21})
                .satellites,
            21);
}

TEST_F(TrackedStatus, AQuadplaneShowsItselfByItsState) {
  EXPECT_EQ(hear(plane).kind, VehicleKind::plane);
  const VehicleStatus status =
      hear(msg::ExtendedSysState{msg::MavVtolState::mc, msg::MavLandedState::in_air});
  EXPECT_EQ(status.kind, VehicleKind::vtol);
  EXPECT_EQ(status.on_wings, false);
}

TEST_F(TrackedStatus, EachAutopilotCountsItsMissionInItsOwnWay) {
  hear(plane);
  EXPECT_EQ(hear(msg::MissionCurrent{2, 4}).mission_last_item, 4);
  EXPECT_EQ(hear(msg::Heartbeat{msg::MavType::quadrotor, msg::MavAutopilot::px4}).mission_last_item,
            3);
  EXPECT_FALSE(hear(msg::MissionCurrent{0, UINT16_MAX}).mission_item);
}

TEST_F(TrackedStatus, JudgesEachEstimatorByItsOwnLimits) {
  const auto px4_flags =
      msg::EstimatorStatusFlags::attitude | msg::EstimatorStatusFlags::pos_horiz_abs;
  EXPECT_EQ(hear(msg::EstimatorStatus{0, px4_flags, NAN, 0.9F}).estimator, EstimatorHealth::good);
  EXPECT_EQ(hear(msg::EstimatorStatus{0, px4_flags, NAN, 1.1F}).estimator,
            EstimatorHealth::inconsistent);
  const auto flags = msg::EkfStatusFlags::attitude | msg::EkfStatusFlags::pos_horiz_abs;
  EXPECT_EQ(hear(msg::EkfStatusReport{flags, 0.9F}).estimator, EstimatorHealth::inconsistent);
  EXPECT_EQ(hear(msg::EkfStatusReport{msg::EkfStatusFlags::attitude}).estimator,
            EstimatorHealth::no_position);
}

TEST_F(TrackedStatus, TextsStayTextAndAreBounded) {
  for (int i = 0; i < 50; ++i) tracker.add_text(msg::MavSeverity::info, "\x1b[2J", now);
  const VehicleStatus status = tracker.status(now);
  EXPECT_EQ(status.texts.size(), StatusTracker::max_texts);
  EXPECT_THAT(status.texts.back().text, testing::Not(HasSubstr("\x1b")));
}

}  // namespace
}  // namespace mavloom::autopilot
