// The doctor on radios other than SiK, and on a satellite link.

#include <gmock/gmock.h>

#include "mavloom/messages/attitude.hpp"
#include "mavloom/messages/heartbeat.hpp"
#include "mavloom/messages/high_latency2.hpp"
#include "mavloom/messages/radio_status.hpp"
#include "mavloom/monitor/doctor.hpp"
#include "support/frames.hpp"

namespace mavloom::monitor {
namespace {

using namespace std::chrono_literals;
using testing::Contains;
using testing::HasSubstr;
using testing::Not;

constexpr Instant examination_start{1h};

// For 30 s, every seventh frame is lost, while the radio gives this report.
Diagnosis lossy_link_with(wire::Address radio, const msg::RadioStatus& report) {
  Doctor doctor(dialect::Dialect::builtin(), {});
  for (int i = 0; i < 600; ++i) {
    const Instant now = examination_start + i * 50ms;
    const auto sequence = static_cast<std::uint8_t>(i);
    const msg::Heartbeat heartbeat{msg::MavType::quadrotor, msg::MavAutopilot::ardupilotmega};
    const wire::FrameBuffer frame = i % 20 == 0 ? test::frame_of(heartbeat, {1, 1}, sequence)
                                                : test::frame_of(msg::Attitude{}, {1, 1}, sequence);
    if (i % 7 != 6) doctor.observe(frame.frame(), now);
    if (i % 20 == 10) doctor.observe(test::frame_of(report, radio).frame(), now);
  }
  return doctor.diagnose(examination_start + 30s);
}

msg::RadioStatus mlrs_report(std::uint8_t rssi) {
  return {.rssi = rssi, .remrssi = rssi, .txbuf = 100, .noise = 14, .remnoise = 255};
}

TEST(DoctorOnOtherRadios, JudgesMlrsByItsOwnScale) {
  const Problem weak = lossy_link_with({51, 68}, mlrs_report(36)).findings.at(0);
  EXPECT_EQ(weak.cause, ProblemKind::weak_signal);
  EXPECT_THAT(weak.summary, HasSubstr("-110 dBm"));
  EXPECT_THAT(weak.fix, Not(HasSubstr("AIR_SPEED")));
  EXPECT_THAT(lossy_link_with({52, 68}, mlrs_report(200)).findings.at(0).summary,
              HasSubstr("reports a good link"));
}

TEST(DoctorOnOtherRadios, DoesNotJudgeAScaleThatItDoesNotKnow) {
  const msg::RadioStatus express_lrs{.rssi = 120, .remrssi = 108, .txbuf = 100, .noise = 251};
  const msg::RadioStatus wifi_bridge{.rssi = 170, .txbuf = 100, .remnoise = 14};
  for (const auto& [radio, report] : {std::pair(wire::Address{255, 68}, express_lrs),
                                      std::pair(wire::Address{51, 68}, express_lrs),
                                      std::pair(wire::Address{1, 240}, wifi_bridge)}) {
    const Diagnosis diagnosis = lossy_link_with(radio, report);
    ASSERT_EQ(diagnosis.findings.size(), 1U);
    EXPECT_EQ(diagnosis.findings[0].cause, ProblemKind::loss_elsewhere);
    EXPECT_THAT(diagnosis.findings[0].summary, Not(HasSubstr("good link")));
    EXPECT_THAT(diagnosis.cannot_tell, Contains(HasSubstr("a scale of its own")));
  }
}

TEST(DoctorOnOtherRadios, MlrssOwnHeartbeatIsNotTheVehicles) {
  Doctor doctor(dialect::Dialect::builtin(), {});
  const msg::Heartbeat heartbeat{msg::MavType::generic, msg::MavAutopilot::invalid};
  for (std::uint8_t i = 0; i < 10; ++i) {
    doctor.observe(test::frame_of(heartbeat, {51, 68}, i).frame(), examination_start + i * 1s);
    doctor.observe(test::frame_of(mlrs_report(255), {51, 68}).frame(), examination_start + i * 1s);
  }
  EXPECT_THAT(doctor.diagnose(examination_start + 10s).findings.at(0).summary,
              HasSubstr("has not heard its partner"));
}

TEST(DoctorOnASatelliteLink, GivesTheTrueRateAndNoFaultForTheSilences) {
  for (const int seconds_apart : {3, 5, 60}) {
    Doctor doctor(dialect::Dialect::builtin(), {});
    const Duration interval = seconds_apart * 1s;
    for (std::uint8_t i = 0; i < 60; ++i) {
      doctor.observe(test::frame_of(msg::HighLatency2{}, {1, 1}, i).frame(),
                     examination_start + i * interval);
      // ArduPilot sends a heartbeat when it changes mode.
      const msg::Heartbeat beat{msg::MavType::quadrotor, msg::MavAutopilot::ardupilotmega};
      if (i == 9)
        doctor.observe(test::frame_of(beat, {1, 1}, i).frame(), examination_start + i * interval);
    }
    const Diagnosis diagnosis = doctor.diagnose(examination_start + 59 * interval);
    EXPECT_NEAR(diagnosis.streams.back().achieved_hz * seconds_apart, 1, 0.02);
    EXPECT_THAT(diagnosis.findings, testing::IsEmpty());
    EXPECT_EQ(diagnosis.verdict, LinkHealth::unknown);
  }
}

}  // namespace
}  // namespace mavloom::monitor
