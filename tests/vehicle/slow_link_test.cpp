#include <gtest/gtest.h>

#include "../../bench/schedule_scenarios.hpp"

namespace mavloom::bench {
namespace {

TEST(SlowLink, CarriesWhatMattersWhenAskedForTwiceWhatFits) {
  const StarvedLink link = starve_link();
  EXPECT_EQ(link.seen.commands, 90);
  EXPECT_EQ(link.seen.ack_delays.size(), 90);
  EXPECT_LE(percentile(link.seen.ack_delays, 0.95), 40);
  EXPECT_LE(percentile(link.seen.attitude_ages, 0.5), 40);
  EXPECT_EQ(link.seen.heartbeat_delays.size(), 60);
  EXPECT_LE(percentile(link.seen.heartbeat_delays, 1), 20);
  EXPECT_LE(link.worst_unfairness, 0.1);
  EXPECT_GE(link.fullness, 0.97);
}

TEST(SlowLink, FindsWhatARadioCarriesAndFollowsItWhenThatHalves) {
  for (const Duration phase : {0ms, 310ms}) {
    for (const RadioSpell& spell : steer_by_radio(phase)) {
      EXPECT_GE(spell.use, 0.85) << spell.capacity;
      EXPECT_EQ(spell.overflowed, 0) << spell.capacity;
    }
  }
}

TEST(SlowLink, MeetsEveryRateWithRoomToSpare) { EXPECT_LE(worst_rate_error(), 0.01); }

}  // namespace
}  // namespace mavloom::bench
