#include <gmock/gmock.h>

#include "../telemetry_script.hpp"
#include "mavloom/log/contents.hpp"
#include "mavloom/log/sessions.hpp"
#include "mavloom/log/summary.hpp"
#include "mavloom/messages/global_position_int.hpp"
#include "mavloom/messages/high_latency.hpp"
#include "mavloom/messages/high_latency2.hpp"
#include "support/files.hpp"

namespace mavloom::log {
namespace {

class HighLatencyLog : public testing::Test, protected TelemetryScript {
 protected:
  void report(int count) {
    for (int i = 0; i < count; ++i, now_us += 5'000'000) {
      add(msg::HighLatency2{.timestamp = static_cast<std::uint32_t>((now_us - boot_us) / 1000),
                            .type = msg::MavType::fixed_wing,
                            .autopilot = msg::MavAutopilot::px4,
                            .latitude = 475'000'000,
                            .longitude = 85'000'000,
                            .altitude = 520});
    }
  }

  static constexpr std::int64_t boot_us = start_us - 60'000'000;
};

TEST_F(HighLatencyLog, HasAVehicleATrackAndOnlyTheGapsOfLostReports) {
  report(10);
  now_us += 20'000'000;
  report(10);
  const Reading log(tlog);
  const Summary summary = summarize(log.reader);
  EXPECT_EQ(summary.vehicle, "fixed wing");
  EXPECT_EQ(summary.firmware, "PX4");
  EXPECT_EQ(summary.types.at(0).rate_hz, 0.2);
  EXPECT_THAT(each(summary.gaps, &Summary::Gap::duration_us), testing::ElementsAre(25'000'000));
  const auto track = read_track(log.reader);
  ASSERT_EQ(track.size(), 20U);
  EXPECT_EQ(track[0].latitude, 47.5);
  EXPECT_EQ(track[0].altitude, 520);
  const BootSession session = or_throw(read_sessions(log.reader)).at(0);
  EXPECT_EQ(session.source, (wire::Address{1, 1}));
  EXPECT_EQ(session.begin_s, 60);
}

TEST_F(HighLatencyLog, TheTrackGoesOnWhereTheRadioEnds) {
  for (int i = 0; i < 3; ++i) {
    add(msg::GlobalPositionInt{.lat = 475'000'000, .lon = 85'000'000, .alt = 500'000});
    report(1);
  }
  report(2);
  EXPECT_THAT(each(read_track(Reading(tlog).reader), &TrackPoint::altitude),
              testing::ElementsAre(500, 500, 500, 520, 520));
}

TEST_F(HighLatencyLog, TheOldMessageGivesATrackWhileItHasAFix) {
  for (const auto fix : {msg::GpsFixType::no_fix, static_cast<msg::GpsFixType>(3)}) {
    add(msg::HighLatency{.latitude = 475'000'000,
                         .longitude = 85'000'000,
                         .altitude_amsl = -20,
                         .gps_fix_type = fix});
  }
  const Reading log(tlog);
  EXPECT_THAT(each(read_track(log.reader), &TrackPoint::altitude), testing::ElementsAre(-20));
  EXPECT_EQ(summarize(log.reader).vehicle_source, (wire::Address{1, 1}));
}

TEST_F(HighLatencyLog, ASatelliteLogGivesSixtyPointsOfAPlane) {
  SKIP_WITHOUT_SHARED();
  const Reading log(test::read_bytes(test::shared_path("cases/high-latency-log/satellite.tlog")));
  const Summary summary = summarize(log.reader);
  EXPECT_EQ(summary.vehicle, "fixed wing");
  EXPECT_EQ(summary.types.at(0).rate_hz, 0.2);
  EXPECT_TRUE(summary.gaps.empty());
  EXPECT_EQ(read_track(log.reader).size(), 60U);
}

}  // namespace
}  // namespace mavloom::log
