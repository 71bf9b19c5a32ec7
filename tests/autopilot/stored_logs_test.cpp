#include <gtest/gtest.h>

#include <vector>

#include "mavloom/autopilot/logs.hpp"

namespace mavloom::autopilot {
namespace {

constexpr std::uint32_t in_2026 = 1'790'000'000;
constexpr std::uint32_t fat_without_a_clock = 315'532'800;

int id_of_newest(std::vector<ListedLog> logs) {
  sort_oldest_first(logs);
  const ListedLog* newest = newest_log(logs);
  return newest == nullptr ? -1 : newest->id;
}

TEST(StoredLogs, TheNewestIsByTimeAndNotEmpty) {
  EXPECT_EQ(id_of_newest({{0, 9, in_2026 + 9}, {1, 9, in_2026}, {2, 9, in_2026 + 5}}), 0);
  EXPECT_EQ(id_of_newest({{0, 9, in_2026}, {1, 9, fat_without_a_clock}}), 0);
  EXPECT_EQ(id_of_newest({{1, 9, in_2026}, {2, 0, in_2026 + 9}, {3, 0, 0}}), 1);
  EXPECT_EQ(id_of_newest({{1, 0, in_2026}}), -1);
}

TEST(StoredLogs, ArduPilotsIdsDecideForAFlightWithoutGps) {
  EXPECT_EQ(id_of_newest({{1, 9, in_2026}, {2, 9, fat_without_a_clock}}), 2);
  EXPECT_EQ(id_of_newest({{2, 9, 0}, {1, 9, 0}}), 2);
}

TEST(StoredLogs, OnlyALogThatIsBeingWrittenChanges) {
  const ListedLog before{1, 500, in_2026};
  EXPECT_TRUE(may_be_same_log(before, {1, 600, in_2026 + 1}, 3));
  EXPECT_TRUE(may_be_same_log(before, {1, 500, in_2026 - 1}, 1));
  EXPECT_FALSE(may_be_same_log(before, {1, 500, in_2026 + 1}, 3));
  EXPECT_FALSE(may_be_same_log(before, {1, 600, in_2026 - 1}, 3));
  EXPECT_FALSE(may_be_same_log(before, {1, 499, in_2026}, 1));
}

TEST(StoredLogs, TheLastFlightsLogStaysItselfWhenTheNextIsBegun) {
  const ListedLog open{1, 500, in_2026, true};
  EXPECT_TRUE(may_be_same_log(open, {1, 600, in_2026 - 60}, 2));
  EXPECT_FALSE(may_be_same_log(open, {1, 600, in_2026 - 60}, 3));
  EXPECT_FALSE(may_be_same_log(open, {1, 400, in_2026}, 2));
}

}  // namespace
}  // namespace mavloom::autopilot
