#include "mavloom/schedule/scheduler.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <functional>
#include <sstream>

#include "mavloom/dialect/dialect.hpp"
#include "mavloom/messages/attitude.hpp"
#include "mavloom/messages/heartbeat.hpp"
#include "mavloom/messages/radio_status.hpp"
#include "mavloom/schedule/modes.hpp"
#include "mavloom/schedule/radio_model.hpp"
#include "mavloom/wire/parser.hpp"
#include "support/files.hpp"
#include "support/frames.hpp"

namespace mavloom::schedule {
namespace {

using namespace std::chrono_literals;

struct CountedStream : Stream {
  std::size_t size = 40;
  int count = 0;
};

/// Drives a scheduler from deadline to deadline.
struct Sender {
  explicit Sender(const SchedulerSettings& settings = {}) : scheduler(settings) {}

  CountedStream& add(double hz, StreamSettings settings = {}, std::size_t size = 40) {
    settings.interval = from_seconds(1 / hz);
    CountedStream& stream = streams.emplace_back();
    stream.size = size;
    scheduler.set(stream, settings, now);
    return stream;
  }

  std::size_t size_for(Turn turn) const {
    if (turn.kind == Turn::Kind::event) return events > 0 ? 22 : 0;
    if (turn.kind == Turn::Kind::bulk) return has_bulk ? 266 : 0;
    return static_cast<CountedStream*>(turn.stream)->size;
  }

  void pass() {
    ++passes;
    scheduler.begin_pass(now);
    while (const auto turn = scheduler.next(now)) {
      const std::size_t size = size_for(*turn);
      if (size == 0) {
        scheduler.skip(*turn);
      } else if (!write(*turn, size)) {
        scheduler.blocked();
      } else {
        scheduler.sent(*turn, size);
        bytes += size;
        if (turn->stream != nullptr) ++static_cast<CountedStream*>(turn->stream)->count;
        if (turn->kind == Turn::Kind::event) --events;
        if (turn->kind == Turn::Kind::bulk) bulk_bytes += size;
      }
    }
  }

  void run_for(Duration time) {
    const Instant end = now + time;
    for (pass(); scheduler.deadline() < end; pass()) now = scheduler.deadline() + lateness;
    now = std::max(now, end);
  }

  /// Counts over `time`, after things have settled.
  void measure(Duration time) {
    run_for(5s);
    restart_counts();
    run_for(time);
  }

  void restart_counts() {
    for (CountedStream& stream : streams) stream.count = 0;
    bytes = bulk_bytes = passes = 0;
  }

  Scheduler scheduler;
  std::deque<CountedStream> streams;
  std::function<bool(Turn, std::size_t)> write = [](Turn, std::size_t) { return true; };
  Instant now{1000s};
  Duration lateness{};
  int events = 0;
  bool has_bulk = false;
  std::size_t bytes = 0;
  std::size_t bulk_bytes = 0;
  std::size_t passes = 0;
};

TEST(Scheduler, MeetsEveryRateWithRoomToSpareThoughWakeUpsAreLate) {
  for (const float budget : {unlimited, 60000.0F}) {
    Sender sender({.budget = budget});
    sender.lateness = 700us;
    std::vector<double> rates;
    for (int step = 0; step <= 30; ++step) rates.push_back(0.1 * std::pow(2000, step / 30.0));
    for (const double hz : rates) sender.add(hz);
    sender.run_for(100s);
    for (std::size_t i = 0; i < rates.size(); ++i) {
      EXPECT_NEAR(sender.streams[i].count, rates[i] * 100, 1.01) << rates[i];
      const StreamStatistics statistics = sender.streams[i].statistics(sender.now);
      EXPECT_NEAR(statistics.achieved_hz, rates[i], 0.03 * rates[i]);
      EXPECT_EQ(statistics.multiplier, 1);
      EXPECT_EQ(statistics.slowdown, 0s);
    }
  }
}

TEST(Scheduler, SlowsStreamsInProportionButNotConstantOnes) {
  Sender sender({.budget = 2000});
  auto& constant = sender.add(10, {.kind = StreamKind::constant});
  auto& fast = sender.add(100);
  auto& slow = sender.add(10, {}, 230);
  sender.measure(100s);
  EXPECT_NEAR(constant.count, 1000, 5);
  EXPECT_NEAR(fast.count, 2500, 50);
  EXPECT_NEAR(slow.count, 250, 5);
  EXPECT_NEAR(sender.bytes, 198000, 2000);

  const StreamStatistics statistics = slow.statistics(sender.now);
  EXPECT_FLOAT_EQ(statistics.requested_hz, 10);
  EXPECT_NEAR(statistics.achieved_hz, 2.5, 0.3);
  EXPECT_NEAR(statistics.multiplier, 0.25, 0.01);
  EXPECT_NEAR(to_seconds(statistics.slowdown), 0.3, 0.01);
  EXPECT_GT(fast.statistics(sender.now).jitter, 1ms);
}

TEST(Scheduler, HonoursPrioritiesAndMinimumRates) {
  Sender sender({.budget = 2020});
  auto& plain = sender.add(100);
  auto& favoured = sender.add(100, {.priority = 3});
  auto& held_up = sender.add(20, {.min_hz = 10});
  auto& rare = sender.add(0.5, {}, 10);
  sender.measure(100s);
  EXPECT_NEAR(plain.count, 1000, 20);
  EXPECT_NEAR(favoured.count, 3000, 40);
  EXPECT_NEAR(held_up.count, 1000, 10);
  EXPECT_NEAR(rare.count, 20, 1);
}

TEST(Scheduler, NoStreamFallsSilentWhateverElseIsAsked) {
  Sender sender({.budget = 1000});
  auto& heartbeat = sender.add(1, {.kind = StreamKind::timed}, 21);
  sender.add(200, {.kind = StreamKind::constant});
  for (int i = 0; i < 30; ++i) sender.add(50, {.min_hz = 20});
  sender.events = 1'000'000;
  sender.has_bulk = true;
  sender.scheduler.on_event();
  sender.scheduler.on_bulk();
  sender.measure(100s);
  EXPECT_NEAR(heartbeat.count, 100, 1);
  for (const CountedStream& stream : sender.streams) EXPECT_GE(stream.count, 3);
  EXPECT_GT(sender.bulk_bytes, 10000);
  EXPECT_LE(sender.bytes, 100000);
}

TEST(Scheduler, TimedFramesPrecedeEventsWhichPrecedeStreams) {
  Sender sender({.budget = 1000});
  auto& stream = sender.add(10);
  auto& heartbeat = sender.add(1, {.kind = StreamKind::timed});
  sender.events = 1;
  sender.scheduler.on_event();
  std::vector<const Stream*> order;
  sender.write = [&](Turn turn, std::size_t) { return order.push_back(turn.stream), true; };
  sender.run_for(90ms);
  EXPECT_EQ(order, (std::vector<const Stream*>{&heartbeat, nullptr, &stream}));
}

TEST(Scheduler, BulkTakesItsShareOrWhatIsLeftAndGivesItBack) {
  struct Row {
    double stream_hz;
    float share;
    double bulk_fraction;
  };
  for (const Row row : {Row{400, 0.5F, 0.5}, Row{400, 0.2F, 0.2}, Row{10, 0.5F, 0.93}}) {
    Sender sender({.budget = 5760, .bulk_share = row.share});
    for (int i = 0; i < 10; ++i) sender.add(row.stream_hz / 10);
    sender.has_bulk = true;
    sender.scheduler.on_bulk();
    sender.measure(20s);
    EXPECT_NEAR(sender.bulk_bytes / (20 * 5700.0), row.bulk_fraction, 0.04) << row.stream_hz;
    EXPECT_NEAR(sender.bytes, 20 * 5700, 1000);
    sender.has_bulk = false;
    sender.measure(10s);
    EXPECT_NEAR(sender.bytes, 10 * std::min(5700.0, row.stream_hz * 40), 600);
  }
}

TEST(Scheduler, HoldsBulkToItsLimitOnALinkWithoutABudget) {
  Sender sender({.bulk_limit = 100000});
  sender.has_bulk = true;
  sender.scheduler.on_bulk();
  sender.measure(1s);
  EXPECT_NEAR(sender.bulk_bytes, 100000, 1000);
}

TEST(Scheduler, ASilentStreamLeavesItsShareToTheOthers) {
  Sender sender({.budget = 2020});
  auto& live = sender.add(100);
  sender.add(100, {}, 0);
  sender.measure(10s);
  EXPECT_NEAR(live.count, 500, 5);
}

TEST(Scheduler, APassEndsAtItsTimeLimitAndTheRestFollows) {
  Sender sender;
  for (int i = 0; i < 20; ++i) sender.add(1);
  sender.write = [&](Turn, std::size_t) { return sender.now += 1ms, true; };
  sender.pass();
  EXPECT_EQ(sender.bytes, 6 * 40);
  EXPECT_EQ(sender.scheduler.deadline(), sender.now);
  sender.run_for(100ms);
  EXPECT_EQ(sender.bytes, 20 * 40);
}

TEST(Scheduler, WakesOnlyForWhatIsDue) {
  Sender sender({.budget = 5760});
  sender.pass();
  EXPECT_EQ(sender.scheduler.deadline(), never);
  auto& stream = sender.add(2);
  sender.measure(10s);
  EXPECT_LE(sender.passes, 21);
  sender.scheduler.remove(stream);
  EXPECT_EQ(sender.scheduler.deadline(), never);
}

TEST(Scheduler, LearnsTheRateOfADriverThatPushesBack) {
  Sender sender;
  auto& fast = sender.add(100);
  auto& slow = sender.add(10);
  Instant drained_at = sender.now;
  sender.write = [&](Turn, std::size_t size) {
    if (drained_at > sender.now + 20ms) return false;
    drained_at = std::max(drained_at, sender.now) + size * 1ms;
    return true;
  };
  for (int tick = 0; tick < 8000; ++tick) {
    if (tick == 2000) sender.restart_counts();
    sender.run_for(5ms);
  }
  EXPECT_NEAR(sender.bytes, 30000, 600);
  EXPECT_NEAR(static_cast<double>(fast.count) / slow.count, 10, 1.5);

  sender.write = [](Turn, std::size_t) { return true; };
  sender.measure(10s);
  EXPECT_NEAR(fast.count, 1000, 2);
}

/// A sender without a budget, behind a radio.
struct SteeredSender : Sender {
  SteeredSender(const RadioSettings& settings, Duration phase) : radio(settings) {
    now += phase;
    add(1, {.kind = StreamKind::timed}, heartbeat.bytes().size());
    for (const double hz : {50, 50, 50, 25, 10, 5}) add(hz);
    write = [this](Turn turn, std::size_t size) {
      const auto& frame = turn.stream == &streams.front() ? heartbeat : attitude;
      return radio.driver_bytes(RadioModel::Side::air, now) < size &&
             radio.write(RadioModel::Side::air, frame.bytes(), now);
    };
  }

  RadioCounters fly(std::chrono::seconds time) {
    const RadioCounters before = radio.counters(RadioModel::Side::air);
    for (int tick = 0; tick < time / 5ms; ++tick) {
      if (tick % 200 == 77) radio.write(RadioModel::Side::ground, heartbeat.bytes(), now);
      run_for(5ms);
      radio.read(RadioModel::Side::ground, now);
      parser.feed(radio.read(RadioModel::Side::air, now), [&](wire::Frame frame) {
        if (const auto report = frame.as<msg::RadioStatus>()) {
          scheduler.on_radio_report(report->txbuf, now);
        }
      });
    }
    const RadioCounters& after = radio.counters(RadioModel::Side::air);
    return {.overflowed = after.overflowed - before.overflowed,
            .delivered = after.delivered - before.delivered};
  }

  RadioModel radio;
  wire::Parser parser{wire::builtin_messages()};
  wire::FrameBuffer heartbeat = test::frame_of(msg::Heartbeat{});
  wire::FrameBuffer attitude = test::frame_of(msg::Attitude{.yawspeed = 1});
};

TEST(RadioSteering, FollowsTheRadioDownAndUpWithinTenSeconds) {
  for (int phase = 0; phase < 12; ++phase) {
    SteeredSender sender({}, phase * 23ms);
    for (const std::uint16_t air_rate : {64, 32, 64}) {
      const RadioSettings settings{.air_rate = air_rate, .ecc = true};
      sender.radio.change(settings, sender.now);
      sender.fly(10s);
      const RadioCounters settled = sender.fly(20s);
      EXPECT_EQ(settled.overflowed, 0) << phase << " " << air_rate;
      EXPECT_GT(settled.delivered / 20.0, 0.8 * radio_capacity(settings).one_way)
          << phase << " " << air_rate;
    }
  }
}

TEST(RadioSteering, LeavesAloneARadioWithRoomAndLetsGoOfOneThatFallsSilent) {
  SteeredSender sender({.air_rate = 250, .baud = 115200}, {});
  sender.fly(5s);
  EXPECT_EQ(sender.scheduler.rate(), unlimited);
  sender.radio.change({.air_rate = 32, .baud = 115200}, sender.now);
  sender.fly(10s);
  EXPECT_LT(sender.scheduler.rate(), 4000);
  sender.radio.change({.air_rate = 250, .baud = 115200, .reports = false}, sender.now);
  sender.fly(14s);
  EXPECT_EQ(sender.scheduler.rate(), unlimited);
}

TEST(Modes, HoldEveryRowOfPx4sTable) {
  EXPECT_EQ(px4_modes().size(), 15);
  EXPECT_EQ(find_px4_mode("camera"), &px4_modes()[2]);
  EXPECT_EQ(find_px4_mode("fast"), nullptr);
  SKIP_WITHOUT_SHARED();
  std::istringstream table(test::read_text(test::shared_path("facts/px4-modes.tsv")));
  std::string rest;
  std::getline(table, rest);
  int rows = 0;
  for (std::string mode, message, hz; table >> mode >> message >> hz; std::getline(table, rest)) {
    if (message == "STATUSTEXT" || message == "COMMAND_LONG") continue;
    const auto streams = find_px4_mode(mode)->streams;
    const auto found = std::ranges::find(streams, message, &ModeStream::message);
    ASSERT_NE(found, streams.end()) << mode << " " << message;
    EXPECT_EQ(found->hz, hz == "unlimited" ? each_sample : std::stof(hz));
    ++rows;
  }
  EXPECT_EQ(rows, 435);
}

TEST(Modes, ArduPilotsGroupsNameKnownMessages) {
  EXPECT_EQ(ardupilot_groups().size(), 9);
  for (const StreamGroup& group : ardupilot_groups()) {
    for (const std::string_view name : group.messages) {
      EXPECT_NE(dialect::Dialect::builtin().message(name), nullptr) << name;
    }
  }
}

}  // namespace
}  // namespace mavloom::schedule
