#include <gtest/gtest.h>

#include <chrono>
#include <cstdint>
#include <random>
#include <vector>

#include "mavloom/messages/attitude.hpp"
#include "mavloom/messages/heartbeat.hpp"
#include "mavloom/messages/statustext.hpp"
#include "monitor/loss_tracker.hpp"
#include "support/frames.hpp"

namespace mavloom::monitor {
namespace {

using namespace std::chrono_literals;
using test::frame_of;

TEST(InterleavedCounters, WithoutAGapAreNoLoss) {
  for (unsigned seed = 0; seed < 200; ++seed) {
    std::mt19937 random(seed);
    struct Sender {
      std::uint8_t sequence;
      unsigned period_ticks;
      unsigned burst;
    };
    std::vector<Sender> senders(2 + seed % 3);
    for (Sender& each : senders) {
      each = {static_cast<std::uint8_t>(random()), 5 + static_cast<unsigned>(random() % 96),
              1 + static_cast<unsigned>(random() % 4)};
    }
    LossTracker tracker;
    for (unsigned tick = 0; tick < 3000; ++tick) {
      for (Sender& each : senders) {
        for (unsigned i = 0; tick % each.period_ticks == 0 && i < each.burst; ++i) {
          tracker.observe(frame_of(msg::Attitude{}, {1, 1}, each.sequence++).frame(),
                          Instant(tick * 10ms));
        }
      }
    }
    EXPECT_EQ(tracker.sources().at(0).lost, 0) << "seed " << seed;
  }
}

TEST(InterleavedCounters, StillShowTheirOwnGaps) {
  LossTracker tracker;
  for (int i = 0; i < 500; ++i) {
    for (const int start : {0, 80, 160}) {
      if (i % 50 == 25) continue;
      tracker.observe(frame_of(msg::Attitude{}, {1, 1}, start + i).frame(), Instant(i * 100ms));
    }
  }
  EXPECT_EQ(tracker.sources().at(0).lost, 30);
}

TEST(InterleavedCounters, ShowASecondSenderThatSendsOnlyTexts) {
  LossTracker tracker;
  for (int i = 0; i < 200; ++i) {
    const Instant now(i * 50ms);
    tracker.observe(frame_of(msg::Attitude{}, {1, 1}, i).frame(), now);
    if (i % 20 == 0)
      tracker.observe(frame_of(msg::Statustext{}, {1, 1}, 230 + i / 20).frame(), now);
  }
  EXPECT_GT(tracker.numbering_switches({1, 1}), 10);
}

// ArduCopter's 28 streams at 10 Hz, as they left a link with a budget of 5,760 B/s.
TEST(InterleavedCounters, AreNotSeenInTwoRoundsOfThinnedState) {
  const std::vector<int> sequences = {
      187, 170, 188, 171, 189, 197, 215, 203, 204, 198, 205, 199, 206, 207, 200, 201, 202,
      208, 191, 192, 209, 210, 218, 219, 236, 237, 220, 238, 221, 239, 222, 240, 228, 229,
      223, 230, 224, 231, 1,   250, 251, 252, 2,   241, 242, 3,   4,   243, 244, 5,   6,
      245, 7,   246, 33,  16,  34,  22,  23,  17,  24,  18,  25,  19,  20,  21,  26,  27,
      10,  36,  53,  54,  37,  38,  55,  56,  39,  57,  40,  41,  58,  59,  47,  48,  42};
  for (std::size_t first = 0; first < sequences.size(); ++first) {
    LossTracker tracker;
    Instant now;
    for (std::size_t i = first; i < sequences.size(); ++i) {
      tracker.observe(frame_of(msg::Attitude{}, {1, 1}, sequences[i]).frame(), now += 7ms);
    }
    EXPECT_EQ(tracker.numbering_switches({1, 1}), 0) << "from frame " << first;
  }
}

TEST(RandomLoss, IsSeldomTakenForThinningAtAnyRateOfHeartbeats) {
  for (const int frames_a_heartbeat : {10, 25, 50, 100}) {
    for (const unsigned percent : {5, 25, 50}) {
      std::mt19937 random(percent);
      LossTracker tracker;
      double dropped = 0;
      for (int i = 0; i < 6000; ++i) {
        if (random() % 100 < percent) {
          ++dropped;
          continue;
        }
        const auto frame = i % frames_a_heartbeat == 0 ? frame_of(msg::Heartbeat{}, {1, 1}, i)
                                                       : frame_of(msg::Attitude{}, {1, 1}, i);
        tracker.observe(frame.frame(), Instant(i * 20ms));
      }
      EXPECT_NEAR(static_cast<double>(tracker.sources().at(0).lost), dropped, 0.05 * dropped)
          << percent << "% with a heartbeat in " << frames_a_heartbeat;
    }
  }
}

}  // namespace
}  // namespace mavloom::monitor
