#include "mavloom/autopilot/family.hpp"

#include <gtest/gtest.h>

namespace mavloom::autopilot {
namespace {

TEST(Family, FollowsTheAutopilotThatAHeartbeatClaims) {
  EXPECT_EQ(family_of(msg::MavAutopilot::ardupilotmega), Family::ardupilot);
  EXPECT_EQ(family_of(msg::MavAutopilot::px4), Family::px4);
  EXPECT_EQ(family_of(msg::MavAutopilot::generic), Family::other);
  EXPECT_EQ(family_of(msg::MavAutopilot::invalid), Family::other);
}

}  // namespace
}  // namespace mavloom::autopilot
