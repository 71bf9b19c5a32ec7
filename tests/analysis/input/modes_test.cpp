#include <gmock/gmock.h>

#include "analysis/scripted_flight.hpp"

namespace mavloom::analysis {
namespace {

TEST(ManualThrottle, AWrongRateOfClimbIsNoCauseInFlyByWireA) {
  const auto causes_in_mode = [](int mode) {
    const auto script = [mode](Moment& now) {
      now.mode = mode;
      if (now.is_faulty()) now.climb_error = 8;
    };
    return causes_in(report_of(log_of(Dress::tlog, script, {.mav_type = plane_type})));
  };
  constexpr int fly_by_wire_a = 5;
  constexpr int fly_by_wire_b = 6;
  EXPECT_EQ(causes_in_mode(fly_by_wire_b), "estimator");
  EXPECT_EQ(causes_in_mode(fly_by_wire_a), "");
}

}  // namespace
}  // namespace mavloom::analysis
