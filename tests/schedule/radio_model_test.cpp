#include "mavloom/schedule/radio_model.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <vector>

#include "mavloom/messages/attitude.hpp"
#include "mavloom/messages/file_transfer_protocol.hpp"
#include "mavloom/messages/heartbeat.hpp"
#include "mavloom/messages/radio_status.hpp"
#include "mavloom/wire/parser.hpp"
#include "support/frames.hpp"

namespace mavloom::schedule {
namespace {

using namespace std::chrono_literals;
using Side = RadioModel::Side;

/// What comes out of one serial port.
struct RadioPort {
  wire::Parser parser{wire::builtin_messages()};
  std::vector<msg::RadioStatus> reports;
  std::size_t frames = 0;
  wire::Version report_version{};
};

struct RadioPair {
  explicit RadioPair(const RadioSettings& settings, std::uint64_t seed = 1)
      : radio(settings, seed) {}

  void run_for(Duration time) {
    const Instant end = now + time;
    do {
      now = std::min(end, radio.deadline());
      listen(Side::air, air);
      listen(Side::ground, ground);
    } while (now != end);
  }

  void listen(Side side, RadioPort& port) {
    port.parser.feed(radio.read(side, now), [&](wire::Frame frame) {
      if (const auto report = frame.as<msg::RadioStatus>()) {
        EXPECT_EQ(frame.source(), (wire::Address{51, 68}));
        port.reports.push_back(*report);
        port.report_version = frame.version();
      } else {
        ++port.frames;
      }
    });
  }

  /// 40 bytes at a time, with a heartbeat each second.
  void stream(int hz, int seconds) {
    for (int i = 0; i < hz * seconds; ++i) {
      if (i % hz == 0) radio.write(Side::air, test::frame_of(msg::Heartbeat{}).bytes(), now);
      radio.write(Side::air, attitude.bytes(), now);
      run_for(Duration(1s) / hz);
    }
  }

  RadioModel radio;
  Instant now{100s};
  RadioPort air;
  RadioPort ground;
  wire::FrameBuffer attitude = test::frame_of(msg::Attitude{.yawspeed = 1});
};

TEST(RadioModel, CapacityFollowsTheFirmwaresWindows) {
  struct Row {
    std::uint16_t air_rate;
    double plain;
    double with_ecc;
  };
  for (const Row row : {Row{19, 880, 400}, Row{32, 1600, 750}, Row{64, 3100, 1450},
                        Row{128, 5600, 2600}, Row{250, 9200, 4300}}) {
    for (const bool ecc : {false, true}) {
      const double expected = ecc ? row.with_ecc : row.plain;
      const auto capacity = radio_capacity({.air_rate = row.air_rate, .ecc = ecc, .baud = 460800});
      EXPECT_NEAR(capacity.each_way, expected, 0.08 * expected) << row.air_rate << " " << ecc;
      EXPECT_NEAR(capacity.one_way / capacity.each_way, 1.9, 0.1);
    }
  }
  EXPECT_EQ(radio_capacity({.air_rate = 250}).one_way, 5760);
}

TEST(RadioModel, CarriesNearlyItsCapacityAndAnIdleSideYields) {
  for (const bool both_busy : {false, true}) {
    RadioPair pair({.ecc = true});
    for (int i = 0; i < 2000; ++i) {
      for (const Side side : {Side::air, Side::ground}) {
        if (side == Side::ground && !both_busy) continue;
        if (pair.radio.txbuf(side) > 30) pair.radio.write(side, pair.attitude.bytes(), pair.now);
      }
      pair.run_for(10ms);
    }
    const RadioCapacity capacity = radio_capacity(pair.radio.settings());
    const double bound = both_busy ? capacity.each_way : capacity.one_way;
    EXPECT_NEAR(pair.ground.frames * 40 / 20.0 / bound, 0.92, 0.08) << both_busy;
    EXPECT_EQ(pair.ground.parser.counters().skipped_bytes, 0);
  }
}

TEST(RadioModel, EveryAirRateDeliversTheLargestFrameAndThenRests) {
  msg::FileTransferProtocol large;
  large.payload.fill(7);
  for (const std::uint16_t air_rate : sik_air_rates) {
    RadioPair pair({.air_rate = air_rate, .ecc = true});
    pair.radio.write(Side::air, test::frame_of(large).bytes(), pair.now);
    pair.radio.write(Side::ground, test::frame_of(large).bytes(), pair.now);
    pair.run_for(30s);
    EXPECT_EQ(pair.ground.frames, 1) << air_rate;
    EXPECT_EQ(pair.air.frames, 1) << air_rate;
    EXPECT_EQ(pair.radio.deadline(), never);
  }
}

TEST(RadioModel, ReportsOnceForEachHeartbeatOnItsOwnSideInItsVersion) {
  RadioPair pair({.rssi = 120, .noise = 33});
  pair.stream(10, 5);
  ASSERT_EQ(pair.air.reports.size(), 5);
  EXPECT_TRUE(pair.ground.reports.empty());
  EXPECT_EQ(pair.air.reports.back().remrssi, 120);
  EXPECT_EQ(pair.air.reports.back().noise, 33);
  EXPECT_GE(pair.air.reports.back().txbuf, 97);
  EXPECT_EQ(pair.air.report_version, wire::Version::v2);

  const auto old = test::frame_of(msg::Heartbeat{}, {255, 190}, 0, wire::Version::v1);
  pair.radio.write(Side::ground, old.bytes(), pair.now);
  pair.run_for(1s);
  EXPECT_EQ(pair.ground.reports.size(), 1);
  EXPECT_EQ(pair.ground.report_version, wire::Version::v1);
}

TEST(RadioModel, AnOverflowCutsFramesAndEveryByteIsAccountedFor) {
  RadioPair pair({.ecc = true, .loss = 0.1});
  pair.stream(130, 20);
  pair.run_for(5s);
  const RadioCounters& counters = pair.radio.counters(Side::air);
  EXPECT_GT(counters.overflowed, 30000);
  EXPECT_EQ(counters.written, counters.overflowed + counters.lost + counters.delivered);
  EXPECT_GT(pair.ground.parser.counters().errors(), 50);
  ASSERT_GT(pair.air.reports.size(), 1);
  EXPECT_LT(std::ranges::min(pair.air.reports, {}, &msg::RadioStatus::txbuf).txbuf, 15);
}

TEST(RadioModel, LossTakesWholeFramesAndOneSeedGivesOneResult) {
  const auto arrivals = [](std::uint64_t seed) {
    RadioPair pair({.loss = 0.2}, seed);
    pair.stream(20, 50);
    EXPECT_EQ(pair.ground.parser.counters().skipped_bytes, 0);
    return pair.ground.frames;
  };
  EXPECT_NEAR(arrivals(1), 0.8 * 1050, 40);
  EXPECT_EQ(arrivals(1), arrivals(1));
  EXPECT_NE(arrivals(1), arrivals(2));
}

TEST(RadioModel, EccRepairsBitErrorsThatWouldOtherwiseCostPackets) {
  for (const bool ecc : {false, true}) {
    RadioPair pair({.ecc = ecc, .bit_errors = 1e-3});
    pair.stream(20, 25);
    pair.radio.write(Side::ground, test::frame_of(msg::Heartbeat{}).bytes(), pair.now);
    pair.run_for(1s);
    const msg::RadioStatus report = pair.ground.reports.at(0);
    EXPECT_NEAR(report.rxerrors, ecc ? 0 : 140, ecc ? 1 : 35);
    EXPECT_NEAR(report.fixed, ecc ? 235 : 0, ecc ? 40 : 0);
    EXPECT_EQ(pair.ground.parser.counters().skipped_bytes, 0);
  }
}

TEST(RadioModel, CableErrorsReachTheReader) {
  RadioPair pair({.cable_errors = 1e-3});
  pair.stream(20, 25);
  EXPECT_NEAR(pair.ground.frames, 385, 40);
  EXPECT_GT(pair.ground.parser.counters().bad_checksums, 80);
}

TEST(RadioModel, RemoteReadingsFallToZeroThreeSecondsAfterTheLinkIsLost) {
  RadioPair pair({});
  pair.radio.change({.loss = 1}, pair.now);
  pair.stream(1, 5);
  EXPECT_EQ(pair.air.reports.at(2).remrssi, 190);
  EXPECT_EQ(pair.air.reports.at(4).remrssi, 0);
  EXPECT_EQ(pair.ground.frames, 0);
}

}  // namespace
}  // namespace mavloom::schedule
