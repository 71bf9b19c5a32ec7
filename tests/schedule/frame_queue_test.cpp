#include "mavloom/schedule/frame_queue.hpp"

#include <gtest/gtest.h>

#include <map>
#include <random>
#include <vector>

#include "mavloom/messages/adsb_vehicle.hpp"
#include "mavloom/messages/attitude.hpp"
#include "mavloom/messages/battery_status.hpp"
#include "mavloom/messages/command_ack.hpp"
#include "mavloom/messages/command_long.hpp"
#include "mavloom/messages/gps_rtcm_data.hpp"
#include "mavloom/messages/heartbeat.hpp"
#include "mavloom/messages/param_value.hpp"
#include "mavloom/messages/statustext.hpp"
#include "mavloom/messages/system_time.hpp"
#include "mavloom/messages/tunnel.hpp"
#include "mavloom/messages/vision_position_estimate.hpp"
#include "mavloom/signing/key.hpp"
#include "support/frames.hpp"

namespace mavloom::schedule {
namespace {

using namespace std::chrono_literals;
using test::frame_of;

struct QueueRig final : FrameQueue::Owner {
  struct Departure {
    wire::FrameBuffer buffer;
    Instant time;
  };

  explicit QueueRig(float budget, std::size_t slot_count = 32)
      : scheduler({.budget = budget}), slots(slot_count) {}

  void on_loss(wire::Frame /*frame*/, Loss loss) override { ++losses[loss]; }

  void push(const wire::FrameBuffer& buffer) {
    ++(queue.push(buffer.frame(), now) ? pushed : refused);
  }

  void run_for(Duration time) {
    const Instant end = now + time;
    for (; now < end; now = std::min(scheduler.deadline(), end)) {
      scheduler.begin_pass(now);
      while (const auto turn = scheduler.next(now)) {
        const auto next = queue.peek(*turn, now);
        if (!next) {
          scheduler.skip(*turn);
          continue;
        }
        sent.push_back({wire::FrameBuffer(next->frame), now});
        queue.pop(*next, next->frame.size());
      }
    }
    std::size_t lost = 0;
    for (const auto& [loss, count] : losses) lost += count;
    ASSERT_EQ(pushed, sent.size() + lost + queue.frames());
  }

  template <class T>
  std::vector<std::pair<T, Instant>> all() const {
    std::vector<std::pair<T, Instant>> found;
    for (const Departure& each : sent) {
      if (const auto message = each.buffer.frame().as<T>()) found.emplace_back(*message, each.time);
    }
    return found;
  }

  std::uint32_t milliseconds() const { return now.time_since_epoch() / 1ms; }

  Scheduler scheduler;
  std::vector<FrameQueue::Slot> slots;
  std::array<std::array<std::uint8_t, 2048>, lane_count> lanes{};
  FrameQueue queue{scheduler, {slots, {lanes[0], lanes[1], lanes[2], lanes[3], lanes[4]}}, *this};
  Instant now{10s};
  std::size_t pushed = 0;
  std::size_t refused = 0;
  std::vector<Departure> sent;
  std::map<Loss, std::size_t> losses;
};

TEST(FrameQueue, ReplacesStateBySourceMessageAndInstance) {
  QueueRig rig(1000);
  for (const std::int8_t remaining : {90, 80}) {
    rig.push(frame_of(msg::BatteryStatus{.id = 0, .battery_remaining = remaining}));
    rig.push(frame_of(msg::BatteryStatus{.id = 1, .battery_remaining = remaining}));
    rig.push(frame_of(msg::BatteryStatus{.id = 1, .battery_remaining = remaining}, {2, 1}));
  }
  rig.run_for(1s);
  ASSERT_EQ(rig.sent.size(), 3);
  for (const auto& [battery, time] : rig.all<msg::BatteryStatus>()) {
    EXPECT_EQ(battery.battery_remaining, 80);
  }
  EXPECT_EQ(rig.losses[Loss::replaced], 3);
  EXPECT_EQ(rig.scheduler.deadline(), never);
}

TEST(FrameQueue, ReplacesNothingElseAndChangesNoByte) {
  const test::ByteVector unknown = test::unknown_frame();
  for (const wire::FrameBuffer& frame :
       {frame_of(msg::CommandLong{}), frame_of(msg::CommandAck{}), frame_of(msg::Statustext{}),
        frame_of(msg::ParamValue{}), frame_of(msg::GpsRtcmData{}), frame_of(msg::AdsbVehicle{}),
        frame_of(msg::Tunnel{}), wire::FrameBuffer({unknown.data(), nullptr})}) {
    QueueRig rig(100);
    for (int i = 0; i < 10; ++i) rig.push(frame);
    rig.run_for(5s);
    ASSERT_EQ(rig.sent.size(), 10) << frame.frame().id();
    EXPECT_EQ(test::bytes_of(rig.sent.back().buffer), test::bytes_of(frame));
  }
}

TEST(FrameQueue, SendsAllStateAtOnceWhileThereIsRoom) {
  QueueRig rig(5760);
  for (int i = 0; i < 500; ++i) {
    rig.push(frame_of(msg::Attitude{.time_boot_ms = rig.milliseconds(), .yawspeed = 1}));
    rig.run_for(i % 3 == 0 ? 8ms : 26ms);
  }
  ASSERT_EQ(rig.sent.size(), 500);
  for (const auto& [attitude, time] : rig.all<msg::Attitude>()) {
    EXPECT_EQ(time, Instant(attitude.time_boot_ms * 1ms));
  }
}

TEST(FrameQueue, ASlowedStreamSendsFreshSamplesAndItsLastOne) {
  QueueRig rig(2000);
  std::uint32_t last = 0;
  for (int i = 0; i < 30000; ++i) {
    if (i % 2 == 0) rig.push(frame_of(msg::Attitude{.yawspeed = 1}));
    if (i % 1000 == 0)
      rig.push(frame_of(msg::SystemTime{.time_boot_ms = last = rig.milliseconds()}));
    rig.run_for(1ms);
  }
  const auto times = rig.all<msg::SystemTime>();
  EXPECT_NEAR(times.size(), 7, 2);
  for (const auto& [sample, time] : times) {
    EXPECT_LT(time - Instant(sample.time_boot_ms * 1ms), 150ms);
  }
  EXPECT_NEAR(rig.all<msg::Attitude>().size(), 1480, 30);
  rig.run_for(10s);
  EXPECT_EQ(rig.all<msg::SystemTime>().back().first.time_boot_ms, last);
}

TEST(FrameQueue, AFloodOfOneKindDelaysNoAckAndSilencesNoOtherKind) {
  for (const wire::FrameBuffer& flood :
       {frame_of(msg::AdsbVehicle{.tslc = 1}), frame_of(msg::Statustext{.text = "spam spam spam"}),
        frame_of(msg::Tunnel{})}) {
    QueueRig rig(2000);
    for (int i = 0; i < 10000; ++i) {
      rig.push(flood);
      if (i % 20 == 0) rig.push(frame_of(msg::Attitude{.yawspeed = 1}));
      if (i % 1000 == 500) rig.push(frame_of(msg::CommandAck{.result_param2 = i}));
      rig.run_for(1ms);
    }
    ASSERT_EQ(rig.all<msg::CommandAck>().size(), 10);
    for (const auto& [ack, time] : rig.all<msg::CommandAck>()) {
      EXPECT_LT(time - Instant(10s + ack.result_param2 * 1ms), 70ms);
    }
    EXPECT_GT(rig.all<msg::Attitude>().size(), 40) << flood.frame().id();
    EXPECT_GT(rig.refused, 8000);
    rig.queue.clear();
    EXPECT_EQ(rig.queue.bytes(), 0);
    rig.run_for(1s);
  }
}

TEST(FrameQueue, QueuesStateWhenSlotsRunOutAndReusesSilentOnes) {
  QueueRig rig(5760, 2);
  for (const std::uint32_t system : {1, 2, 3, 3}) rig.push(frame_of(msg::Attitude{}, {system, 1}));
  rig.run_for(6s);
  EXPECT_EQ(rig.sent.size(), 4);
  for (const std::uint32_t system : {3, 3, 4, 4}) rig.push(frame_of(msg::Attitude{}, {system, 1}));
  rig.run_for(1s);
  EXPECT_EQ(rig.losses[Loss::replaced], 2);
}

TEST(FrameQueue, AVerifyingPeerAcceptsEverySignedFrame) {
  for (unsigned seed = 0; seed < 5; ++seed) {
    const wire::Key key{1, 2, 3};
    std::array<wire::SignedStream, 4> table{};
    wire::SigningState signer(key, signing::sha256, {});
    wire::SigningState verifier(key, signing::sha256, table);
    std::mt19937 random(seed);
    QueueRig rig(3000);
    std::size_t irreplaceable = 0;
    for (int i = 0; i < 10000; ++i) {
      const auto push = [&](const auto& message, std::uint32_t system) {
        rig.push(signer.sign(frame_of(message, {system, 1}).frame(), 0, 1));
      };
      const std::uint32_t system = 1 + random() % 2;
      push(msg::Attitude{.yawspeed = 1}, system);
      if (i % 500 == 0) push(msg::Heartbeat{}, 1);
      if (i % 100 == 0) push(msg::BatteryStatus{.battery_remaining = 1}, 1);
      const auto dice = random() % 200;
      if (dice == 0) push(msg::CommandAck{}, system);
      if (dice == 1) push(msg::Statustext{}, system);
      if (dice == 2 || dice == 3) push(msg::ParamValue{}, system);
      irreplaceable += dice <= 3 ? 1 : 0;
      rig.run_for(2ms);
    }
    rig.run_for(10s);
    for (const auto& each : rig.sent) {
      ASSERT_EQ(verifier.verify(each.buffer.frame(), 1), wire::Verdict::ok);
    }
    EXPECT_EQ(rig.all<msg::CommandAck>().size() + rig.all<msg::Statustext>().size() +
                  rig.all<msg::ParamValue>().size(),
              irreplaceable);
    EXPECT_EQ(rig.all<msg::Heartbeat>().size(), 20);
    EXPECT_GE(rig.all<msg::BatteryStatus>().size(), 7);
    EXPECT_GT(rig.losses[Loss::overtaken], 0);
  }
}

TEST(FrameQueue, SignedStateThatAHeartbeatAlwaysFollowsDoesNotFallSilent) {
  wire::SigningState signer(wire::Key{1}, signing::sha256, {});
  QueueRig rig(3000);
  const auto push = [&](const auto& message) {
    rig.push(signer.sign(frame_of(message).frame(), 0, 1));
  };
  for (int i = 0; i < 3000; ++i) {
    push(msg::Attitude{.yawspeed = 1});
    if (i % 100 == 0) {
      push(msg::BatteryStatus{.battery_remaining = 1});
      push(msg::Heartbeat{});
    }
    rig.run_for(10ms);
  }
  EXPECT_EQ(rig.all<msg::Heartbeat>().size(), 30);
  EXPECT_GE(rig.all<msg::BatteryStatus>().size(), 5);
}

TEST(FrameQueue, PositionsForAnAutopilotDoNotAgeInAQueue) {
  QueueRig rig(1000);
  for (int i = 0; i < 500; ++i) {
    rig.push(frame_of(msg::VisionPositionEstimate{.usec = rig.milliseconds(), .yaw = 1}));
    rig.run_for(10ms);
  }
  const auto [last, time] = rig.all<msg::VisionPositionEstimate>().back();
  EXPECT_LE(time.time_since_epoch() / 1ms - last.usec, 20);
}

}  // namespace
}  // namespace mavloom::schedule
