#include "mavloom/node/budget.hpp"

#include <gmock/gmock.h>

#include "mavloom/log/reader.hpp"
#include "support/tlog_builder.hpp"

namespace mavloom::node {
namespace {

TEST(BudgetPlanner, TheNarrowestPartOfALinkDecides) {
  EXPECT_EQ(link_capacity({}), std::nullopt);
  EXPECT_EQ(link_capacity({.bytes_per_s = 9000, .baud = 57600}), 5760);
  EXPECT_EQ(link_capacity({.air_rate = 250}), 5760);
  EXPECT_LT(link_capacity({.air_rate = 64, .ecc = true}).value(), 64'000 / 8 / 2);
}

TEST(BudgetPlanner, AStreamIsSlowedToFitBesideTheHeartbeat) {
  const WantedStreams wanted = parse_wanted_streams({"ATTITUDE:50"}, "custom").value();
  // An ATTITUDE frame has 40 bytes, and a HEARTBEAT 21.
  const BudgetPlan roomy = plan_budget({5760, wanted});
  EXPECT_TRUE(roomy.fits);
  EXPECT_EQ(roomy.total, 2021);
  EXPECT_EQ(plan_budget({5760, wanted, {}, {.is_signed = true}}).total, 2021 + 51 * 13);

  const BudgetPlan tight = plan_budget({1000, wanted});
  EXPECT_FALSE(tight.fits);
  EXPECT_TRUE(tight.can_fit);
  EXPECT_EQ(tight.lines.at(0).name, "ATTITUDE");
  EXPECT_NEAR(tight.lines.at(0).fitting_hz, (990 - 21) / 40.0, 0.1);
  EXPECT_EQ(tight.lines.at(1).fitting_hz, 1);
  EXPECT_FALSE(plan_budget({10, wanted}).can_fit);
}

TEST(BudgetPlanner, ItSaysWhatItLeftOut) {
  const WantedStreams wanted = parse_wanted_streams({"RAW_SENSORS:1", "ODOMETRY:1"}, "").value();
  const BudgetPlan plan = plan_budget({5760, wanted, {}, {.is_v1 = true}});
  EXPECT_THAT(plan.not_counted, testing::Contains("SCALED_PRESSURE3"));
  EXPECT_THAT(plan.beyond_mavlink1, testing::ElementsAre("ODOMETRY"));
}

TEST(BudgetPlanner, ItMeasuresATlog) {
  test::TlogBuilder tlog;
  for (int i = 0; i < 101; ++i) tlog.add();
  const auto lines = measure_streams(log::Reader::from_bytes(tlog.bytes).value(), "log").value();
  ASSERT_EQ(lines.size(), 1U);
  EXPECT_EQ(lines[0].name, "HEARTBEAT");
  EXPECT_NEAR(lines[0].rate.hz, 10.1, 1e-6);
  EXPECT_EQ(lines[0].frame_bytes, 21);
}

}  // namespace
}  // namespace mavloom::node
