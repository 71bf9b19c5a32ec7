#include "monitor/loss_tracker.hpp"

#include <gtest/gtest.h>

#include <array>
#include <chrono>
#include <random>
#include <vector>

namespace mavloom::monitor {
namespace {

using namespace std::chrono_literals;

class Loss : public testing::Test {
 protected:
  void hear(int sequence, wire::Address from = {1, 1}, bool known = true) {
    static constexpr wire::MessageSpec spec{};
    std::array<std::uint8_t, 8> bytes{wire::v1_marker, 0, static_cast<std::uint8_t>(sequence),
                                      static_cast<std::uint8_t>(from.system), from.component};
    now += 10ms;
    tracker.observe({bytes.data(), known ? &spec : nullptr}, now);
  }
  SourceLoss only() const { return tracker.sources().at(0); }

  LossTracker tracker;
  Instant now;
};

TEST_F(Loss, CountsWhatTheNumbersSay) {
  struct Case {
    const char* name;
    std::vector<int> numbers;
    std::uint64_t received, lost;
  };
  for (const Case& c : std::vector<Case>{
           {"wrap", {254, 255, 0, 1}, 4, 0},
           {"gap", {10, 11, 15}, 3, 3},
           {"gap over the wrap", {254, 0, 1}, 3, 1},
           {"repeats", {10, 10, 11, 10, 11, 12}, 3, 0},
           {"overtaken", {10, 13, 11, 14}, 4, 1},
           {"overtaken and repeated", {10, 12, 11, 11, 13}, 4, 0},
           {"older than the first", {10, 9, 11}, 2, 0},
           {"restart", {100, 101, 0, 1, 2}, 5, 0},
           {"one stray frame", {10, 200}, 2, 0},
           {"one stray frame between", {10, 200, 11, 12}, 4, 0},
           {"outage", {10, 111, 112}, 3, 100},
           {"nearly all lost", {10, 40, 70, 71}, 4, 58},
       }) {
    tracker.reset();
    for (const int number : c.numbers) hear(number);
    EXPECT_EQ(only().received, c.received) << c.name;
    EXPECT_EQ(only().lost, c.lost) << c.name;
  }
}

TEST_F(Loss, ZeroAfterSilenceIsARestartEvenJustBeforeTheWrap) {
  hear(250);
  now += 5s;
  hear(0);
  hear(1);
  EXPECT_EQ(only().lost, 0);
}

TEST_F(Loss, T15ComponentsHaveTheirOwnCounters) {
  for (int i = 0; i < 600; ++i) {
    hear(i + 200, {1, 1});
    hear(i, {1, 100});
  }
  EXPECT_EQ(tracker.sources(), (std::vector<SourceLoss>{{{1, 1}, 600, 0}, {{1, 100}, 600, 0}}));
  hear(603, {1, 100});
  EXPECT_EQ(tracker.sources(), (std::vector<SourceLoss>{{{1, 1}, 600, 0}, {{1, 100}, 601, 3}}));
}

TEST_F(Loss, ComponentsThatShareACounterLoseNothing) {
  const auto hear_shared = [&](int from, int to) {
    for (int i = from; i < to; ++i) hear(i, {1, std::uint8_t(i % 5 == 0 ? 194 : 220)});
  };
  hear_shared(0, 10);
  const std::vector<SourceLoss> learnt = tracker.sources();
  hear_shared(10, 1002);
  EXPECT_EQ(tracker.sources()[0].lost, learnt[0].lost);
  EXPECT_EQ(tracker.sources()[1].lost, learnt[1].lost);
  hear_shared(1004, 1100);
  EXPECT_EQ(tracker.sources()[0].lost, learnt[0].lost);
  EXPECT_EQ(tracker.sources()[1].lost, learnt[1].lost + 2);
}

TEST_F(Loss, CountersInStepAreNotTakenForOne) {
  std::uint64_t dropped = 0;
  for (int i = 0; i <= 1000; ++i) {
    for (const std::uint8_t component : {1, 2}) {
      if (i % 10 == 3 * component) {
        ++dropped;
      } else {
        hear(i, {1, component});
      }
    }
  }
  EXPECT_EQ(tracker.sources()[0].lost + tracker.sources()[1].lost, dropped);
}

TEST_F(Loss, AnUnknownIdAdvancesButTeachesNothing) {
  hear(5, {9, 9}, false);
  EXPECT_TRUE(tracker.sources().empty());
  hear(10);
  hear(11, {1, 1}, false);
  hear(90, {1, 1}, false);
  hear(12);
  EXPECT_EQ(only(), (SourceLoss{{1, 1}, 3, 0}));
}

TEST_F(Loss, TwoSendersWithOneAddressAreNotLoss) {
  int slow = 100;
  for (int fast = 0; fast < 3000; ++fast) {
    hear(fast);
    if (fast % 7 == 0) hear(slow++);
  }
  EXPECT_LT(only().lost, 10);
  EXPECT_GT(tracker.numbering_switches({1, 1}), 700);
}

TEST_F(Loss, RandomLossIsCountedExactlyAndIsNoSecondSender) {
  std::mt19937 random(1);
  std::uint64_t dropped = 0;
  for (int i = 0; i <= 20000; ++i) {
    if (i % 20000 != 0 && random() % 10 < 3) {
      ++dropped;
    } else {
      hear(i);
    }
  }
  EXPECT_EQ(only().lost, dropped);
  EXPECT_EQ(tracker.numbering_switches({1, 1}), 0);
}

TEST_F(Loss, FollowsABoundedNumberOfSources) {
  for (std::uint8_t system = 1; system < 13; ++system) {
    for (std::uint8_t component = 1; component < 100; ++component) hear(0, {system, component});
  }
  EXPECT_EQ(tracker.sources().size(), LossTracker::max_sources);
}

TEST_F(Loss, InventedSourcesGiveWayOnceSilentAndALiveOneStays) {
  for (unsigned i = 0; i < LossTracker::max_sources; ++i) {
    hear(0, {2 + i / 200, static_cast<std::uint8_t>(i % 200)});
    hear(static_cast<int>(i));
  }
  now += 2s;
  hear(0, {200, 1});
  EXPECT_EQ(only(), (SourceLoss{{1, 1}, LossTracker::max_sources, 0}));
  EXPECT_EQ(tracker.sources().back(), (SourceLoss{{200, 1}, 1, 0}));
}

}  // namespace
}  // namespace mavloom::monitor
