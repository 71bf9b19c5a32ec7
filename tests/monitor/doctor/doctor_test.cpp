#include "mavloom/monitor/doctor.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <random>

#include "mavloom/messages/attitude.hpp"
#include "mavloom/messages/command_ack.hpp"
#include "mavloom/messages/command_long.hpp"
#include "mavloom/messages/heartbeat.hpp"
#include "mavloom/messages/log_request_data.hpp"
#include "mavloom/messages/param_value.hpp"
#include "mavloom/messages/radio_status.hpp"
#include "mavloom/messages/request_data_stream.hpp"
#include "monitor/radio_flight.hpp"
#include "support/frames.hpp"

namespace mavloom::monitor {
namespace {

using namespace std::chrono_literals;
using schedule::RadioSettings;
using test::RadioFlight;
using testing::HasSubstr;

// The verdict, then each fault, then each note in brackets.
std::string outline(const Diagnosis& diagnosis) {
  std::string text(to_string(diagnosis.verdict));
  for (const Problem& finding : diagnosis.findings) {
    const std::string cause(to_string(finding.cause));
    text += finding.is_fault ? " " + cause : " (" + cause + ")";
    EXPECT_FALSE(finding.fix.empty() || finding.figures.empty()) << cause;
  }
  return text;
}

#define EXPECT_OUTLINE(diagnosis, text) EXPECT_EQ(outline(diagnosis), text) << to_json(diagnosis)

double figure_of(const Diagnosis& diagnosis, std::string_view name) {
  const std::vector<Figure>& figures = diagnosis.findings.at(0).figures;
  const auto found = std::ranges::find(figures, name, &Figure::name);
  return found == figures.end() ? -1 : found->value;
}

Diagnosis fly(const RadioSettings& radio, double hz, const DoctorOptions& options = {}) {
  RadioFlight flight(radio, options);
  flight.request_all(hz);
  flight.run(60s);
  return flight.diagnose();
}

TEST(Doctor, TellsTheRadioModelsFaultsApart) {
  struct Case {
    RadioSettings radio;
    double hz;
    const char* expected;
  };
  for (const Case& c : std::vector<Case>{
           {{}, 10, "healthy"},
           {{.air_rate = 19}, 2, "healthy"},
           {{.loss = 0.004}, 10, "healthy"},
           {{.air_rate = 250}, 50, "saturated serial_full"},
           {{.air_rate = 64, .baud = 19200}, 20, "saturated serial_full"},
           {{.air_rate = 19}, 10, "saturated radio_throttling"},
           {{.air_rate = 64, .ecc = true}, 50, "saturated radio_throttling"},
           {{.loss = 0.2, .rssi = 45, .noise = 35}, 10, "faulty weak_signal"},
           {{.loss = 0.2, .rssi = 110, .noise = 100}, 10, "faulty weak_signal"},
           {{.bit_errors = 2e-4}, 10, "faulty weak_signal"},
           {{.rssi = 50, .noise = 35}, 10, "healthy (weak_signal)"},
           {{.loss = 1}, 10, "faulty weak_signal"},
           {{.cable_errors = 3e-4}, 10, "faulty loss_elsewhere"},
           {{.air_rate = 19, .loss = 0.15, .rssi = 45, .noise = 35},
            20,
            "saturated weak_signal radio_throttling"},
       }) {
    for (const bool knows_baud : {true, false}) {
      const Diagnosis diagnosis =
          fly(c.radio, c.hz, {.baud = knows_baud ? std::optional(c.radio.baud) : std::nullopt});
      EXPECT_OUTLINE(diagnosis, c.expected);
    }
  }
}

TEST(Doctor, SaysWhetherTheSignalIsWeakOrTheSiteNoisy) {
  EXPECT_THAT(fly({.loss = 0.2, .rssi = 45, .noise = 35}, 10).findings.at(0).summary,
              HasSubstr("weak (RSSI 45 over noise 35"));
  EXPECT_THAT(fly({.loss = 0.2, .rssi = 110, .noise = 100}, 10).findings.at(0).summary,
              HasSubstr("Noise drowns"));
}

TEST(Doctor, TroubleLastsNoLongerThanWasJudged) {
  RadioFlight flight({.loss = 0.2, .rssi = 45, .noise = 35});
  flight.request_all(10);
  flight.run(25500ms);
  EXPECT_THAT(flight.diagnose().findings.at(0).summary, HasSubstr("for 24 s of 24."));
}

TEST(Doctor, TheRatesThatItGivesDoFit) {
  for (const RadioSettings& radio : {RadioSettings{.air_rate = 250}, {.air_rate = 19}}) {
    const Diagnosis before = fly(radio, 50, {.baud = 57600});
    EXPECT_EQ(figure_of(before, "requested_hz"), 50);
    EXPECT_NEAR(figure_of(before, "demand_bytes_per_s"), 50 * 208, 30);

    RadioFlight flight(radio, {.baud = 57600});
    for (const MeasuredStream& stream : before.streams) {
      if (stream.fitting_hz) flight.request(stream.name, *stream.fitting_hz);
    }
    flight.run(40s);
    const Diagnosis after = flight.diagnose();
    EXPECT_OUTLINE(after, "healthy");
    EXPECT_GT(after.bytes_per_s.value(), 0.6 * before.bytes_per_s.value());
  }
}

TEST(Doctor, ReadsTheBufferOfTheVehiclesOwnRadio) {
  RadioFlight flight({.air_rate = 19});
  flight.is_doctor_aboard = true;
  flight.obeys_radio = false;
  flight.stream("ATTITUDE", 100);
  flight.run(30s);
  const Diagnosis diagnosis = flight.diagnose();
  EXPECT_OUTLINE(diagnosis, "saturated radio_throttling");
  EXPECT_LT(figure_of(diagnosis, "free_buffer_percent"), 20);
}

TEST(Doctor, ABufferThatEmptiesBetweenBurstsIsNotCalledFull) {
  for (const bool empties : {true, false}) {
    RadioFlight flight({.reports = false});
    flight.request_all(10);
    for (const char* name :
         {"ATTITUDE", "GLOBAL_POSITION_INT", "VFR_HUD", "SYS_STATUS", "RAW_IMU"}) {
      flight.stream(name, 5);
    }
    for (int second = 0; second < 30; ++second) {
      const std::uint8_t free = empties && second % 2 == 0 ? 100 : 80;
      const msg::RadioStatus report{.rssi = 190, .remrssi = 190, .txbuf = free};
      flight.doctor.observe(test::frame_of(report, {51, 68}).frame(), flight.now);
      flight.run(1s);
    }
    EXPECT_THAT(flight.diagnose().findings.at(0).summary,
                HasSubstr(empties ? "The vehicle's radio is probably" : "it stays 20% full"));
  }
}

TEST(Doctor, FindsARadioThatOverflows) {
  RadioFlight flight({.air_rate = 19}, {.baud = 57600});
  flight.obeys_radio = false;
  flight.request_all(10);
  flight.run(60s);
  EXPECT_OUTLINE(flight.diagnose(), "saturated radio_throttling");
}

TEST(Doctor, LossBeyondAGoodRadioIsElsewhere) {
  RadioFlight flight;
  std::mt19937 random(1);
  flight.passes = [&](wire::Frame frame) {
    return frame.source().system != 1 || random() % 10 > 2;
  };
  flight.request_all(10);
  flight.run(60s);
  const Diagnosis diagnosis = flight.diagnose();
  EXPECT_OUTLINE(diagnosis, "faulty loss_elsewhere");
  EXPECT_NEAR(figure_of(diagnosis, "loss"), 0.3, 0.02);
}

TEST(Doctor, AnOutageIsTheRadiosUnlessTheVehicleRestarted) {
  for (const bool restarts : {false, true}) {
    RadioFlight flight;
    flight.request_all(4);
    flight.run(20s);
    flight.is_powered = !restarts;
    flight.radio.change({.loss = 1}, flight.now);
    flight.run(15s);
    if (restarts) {
      flight.booted = flight.now - 2s;
      flight.autopilot = wire::Encoder({1, 1});
    }
    flight.is_powered = true;
    flight.radio.change({}, flight.now);
    flight.run(20s);
    EXPECT_OUTLINE(flight.diagnose(), restarts ? "healthy" : "faulty weak_signal");
  }
}

void download_parameters(RadioFlight& flight, Duration duration) {
  for (const char* name : {"ATTITUDE", "GLOBAL_POSITION_INT", "VFR_HUD", "SYS_STATUS", "RAW_IMU"}) {
    flight.stream(name, 2.5);
  }
  flight.stream("PARAM_VALUE", 40);
  flight.run(duration);
  flight.stream("PARAM_VALUE", 0.001);
}

TEST(Doctor, ATransferIsAFaultWhileItGoesOn) {
  RadioFlight flight({}, {.memory = 60s});
  flight.request_all(10);
  flight.run(20s);
  download_parameters(flight, 10s);
  EXPECT_OUTLINE(flight.diagnose(), "faulty transfer");
  EXPECT_NEAR(figure_of(flight.diagnose(), "transfer_bytes_per_s"), 40 * 37, 100);
  flight.request_all(10);
  flight.run(20s);
  EXPECT_OUTLINE(flight.diagnose(), "healthy (transfer)");
  flight.run(60s);
  EXPECT_OUTLINE(flight.diagnose(), "healthy");
}

TEST(Doctor, LogDataThatATlogLeavesOutIsNotLoss) {
  RadioFlight flight;
  flight.passes = [](wire::Frame frame) { return frame.id() != 120; };
  flight.request_all(4);
  flight.run(40s);
  flight.doctor.observe_sent(test::frame_of(msg::LogRequestData{}, {255, 190}).frame(), flight.now);
  flight.stream("LOG_DATA", 15);
  flight.run(20s);
  EXPECT_OUTLINE(flight.diagnose(), "healthy");
}

TEST(Doctor, FindsStationsThatFight) {
  enum class Rival { seen, same_id, unseen };
  for (const Rival rival : {Rival::seen, Rival::same_id, Rival::unseen}) {
    RadioFlight flight;
    for (int round = 0; round < 4; ++round) {
      flight.request("ATTITUDE", 20);
      flight.run(7s);
      if (rival == Rival::unseen) {
        flight.stream("ATTITUDE", 4);
      } else {
        flight.request("ATTITUDE", 4, {rival == Rival::seen ? 254U : 255U, 190});
      }
      flight.run(8s);
    }
    const Diagnosis diagnosis = flight.diagnose();
    EXPECT_OUTLINE(diagnosis, "faulty rate_conflict");
    EXPECT_NEAR(figure_of(diagnosis, "low_hz"), 4, 0.5);
    EXPECT_NEAR(figure_of(diagnosis, "high_hz"), 20, 1);
  }
}

TEST(Doctor, StationsThatAgreeOrChangeTheirMindDoNotFight) {
  RadioFlight flight;
  for (const double hz : {4, 10, 4, 2}) {
    flight.request_all(hz);
    flight.request_all(hz, {254, 190});
    flight.run(15s);
  }
  EXPECT_OUTLINE(flight.diagnose(), "healthy");
}

TEST(Doctor, FindsThatNoStreamsWereRequested) {
  RadioFlight flight;
  flight.run(10s);
  EXPECT_OUTLINE(flight.diagnose(), "faulty no_streams");
  EXPECT_THAT(flight.diagnose().findings.at(0).summary, HasSubstr("no request"));
  const msg::RequestDataStream all{.target_system = 1, .req_message_rate = 4, .start_stop = 1};
  flight.doctor.observe_sent(test::frame_of(all, {255, 190}).frame(), flight.now);
  EXPECT_THAT(flight.diagnose().findings.at(0).fix, HasSubstr("requests reach it"));
}

TEST(Doctor, FindsAWrongBaudRate) {
  Doctor doctor(dialect::Dialect::builtin(), {.baud = 115200});
  for (Instant now; now < Instant(3s); now += 100ms) doctor.observe_damage(200, 1, now);
  EXPECT_OUTLINE(doctor.diagnose(Instant(3s)), "faulty wrong_baud");
}

TEST(Doctor, FindsTwoSendersWithOneIdAndNoLoss) {
  for (const bool is_vehicle : {true, false}) {
    RadioFlight flight;
    wire::Encoder other({1, 1});
    flight.request_all(4);
    for (std::uint32_t second = 0; second < 30; ++second) {
      if (is_vehicle) {
        flight.send_down(other.pack(msg::Attitude{.time_boot_ms = second * 1000}).bytes());
      }
      flight.send_down(other
                           .pack(msg::Heartbeat{
                               .type = is_vehicle ? msg::MavType::quadrotor : msg::MavType::gimbal,
                               .autopilot = msg::MavAutopilot::ardupilotmega})
                           .bytes());
      flight.run(1s);
    }
    EXPECT_OUTLINE(flight.diagnose(), "faulty id_clash");
    EXPECT_THAT(flight.diagnose().findings.at(0).summary, HasSubstr("use the id 1/1:"));
  }
}

TEST(Doctor, FindsADialectDifferenceAndNoLoss) {
  RadioFlight flight;
  flight.passes = [&](wire::Frame frame) {
    if (frame.id() == 241) flight.doctor.observe_other_dialect(frame, flight.now);
    return frame.id() != 241;
  };
  flight.request_all(4);
  flight.stream("VIBRATION", 5);
  flight.run(30s);
  const Diagnosis diagnosis = flight.diagnose();
  EXPECT_OUTLINE(diagnosis, "faulty dialect_difference");
  EXPECT_THAT(diagnosis.findings.at(0).messages, testing::ElementsAre("VIBRATION"));
  EXPECT_NEAR(diagnosis.bytes_per_s.value(), 4 * 208 + 5 * 44 + 21, 30) << "they load the link";
}

TEST(Doctor, AStreamThatItsSensorLimitsIsNotTheRadiosFault) {
  RadioFlight flight;
  flight.request_all(4);
  flight.request("GPS_RAW_INT", 50);
  flight.stream("GPS_RAW_INT", 5);
  flight.run(30s);
  EXPECT_OUTLINE(flight.diagnose(), "faulty slow_streams");
  EXPECT_THAT(flight.diagnose().findings.at(0).summary, HasSubstr("not the limit"));
}

TEST(Doctor, NamesAStreamThatWasRefused) {
  RadioFlight flight;
  flight.request("WIND", 5);
  flight.stream("WIND", 0.001);
  flight.send_down(flight.autopilot
                       .pack(msg::CommandAck{.command = msg::MavCmd::set_message_interval,
                                             .result = msg::MavResult::denied})
                       .bytes());
  flight.run(1s);
  flight.request_all(4);
  flight.run(30s);
  EXPECT_OUTLINE(flight.diagnose(), "faulty silent_stream");
  EXPECT_THAT(flight.diagnose().findings.at(0).summary,
              HasSubstr("WIND (asked for at 5 Hz, refused)"));
}

TEST(Doctor, TakesRequestsFromParametersOrAsGiven) {
  for (const bool is_given : {true, false}) {
    DoctorOptions options;
    if (is_given) options.rates[30] = 100;
    RadioFlight flight({.air_rate = 19}, options);
    if (!is_given) {
      for (const msg::ParamValue& value : {msg::ParamValue{"SR0_EXTRA1", 0}, {"SR1_EXTRA1", 100}}) {
        flight.send_down(flight.autopilot.pack(value).bytes());
      }
    }
    flight.stream("ATTITUDE", 100);
    flight.run(60s);
    EXPECT_OUTLINE(flight.diagnose(), "saturated radio_throttling");
    EXPECT_EQ(figure_of(flight.diagnose(), "requested_hz"), 100);
  }
}

TEST(Doctor, SaysWhenItCannotTell) {
  const auto doubt = [](const Diagnosis& diagnosis) {
    EXPECT_OUTLINE(diagnosis, "unknown");
    return diagnosis.cannot_tell.at(0);
  };
  RadioFlight flight({.reports = false}, {.memory = 60s});
  EXPECT_THAT(doubt(flight.diagnose()), HasSubstr("about 5 s"));
  flight.is_powered = false;
  flight.run(3s);
  EXPECT_THAT(doubt(flight.diagnose()), HasSubstr("nothing arrived"));
  flight.is_powered = true;
  flight.stream("ATTITUDE", 10);
  flight.run(1s);
  EXPECT_THAT(doubt(flight.diagnose()), HasSubstr("about 5 s"));
  flight.run(20s);
  EXPECT_THAT(doubt(flight.diagnose()), HasSubstr("Have a station ask"));
  flight.request("ATTITUDE", 10);
  flight.run(10s);
  EXPECT_OUTLINE(flight.diagnose(), "healthy");
  flight.is_powered = false;
  flight.run(8s);
  EXPECT_THAT(doubt(flight.diagnose()), HasSubstr("not heard in the last"));
}

TEST(Doctor, DoesNotBelieveABaudRateThatTheLinkExceeds) {
  const Diagnosis diagnosis = fly({}, 10, {.baud = 9600});
  EXPECT_OUTLINE(diagnosis, "healthy");
  EXPECT_THAT(diagnosis.cannot_tell.at(0), HasSubstr("more arrives than 9600 baud"));
}

TEST(Doctor, NamesItsLimitAndFollowsAVehicleOnceInventedSendersFallSilent) {
  RadioFlight flight({}, {.memory = 20s});
  for (unsigned i = 0; i < 300; ++i) {
    const wire::Address invented{2 + i / 200, static_cast<std::uint8_t>(i % 200)};
    flight.doctor.observe(test::frame_of(msg::Attitude{}, invented).frame(), flight.now);
  }
  flight.run(14s);
  flight.request("ATTITUDE", 10);
  EXPECT_THAT(flight.diagnose().cannot_tell, testing::Contains(HasSubstr("256 senders")));
  flight.run(22s);
  EXPECT_OUTLINE(flight.diagnose(), "healthy");
}

TEST(Doctor, RequestsToInventedSendersHideNoRealOne) {
  RadioFlight flight({.air_rate = 19});
  for (unsigned i = 0; i < 5000; ++i) {
    const msg::CommandLong command{.target_system = static_cast<std::uint8_t>(2 + i / 200),
                                   .target_component = static_cast<std::uint8_t>(1 + i % 200),
                                   .command = msg::MavCmd::set_message_interval,
                                   .param1 = 30,
                                   .param2 = 100'000};
    flight.doctor.observe_sent(wire::pack({{255, 190}}, command).frame(), flight.now);
  }
  flight.run(15s);
  flight.request_all(10);
  flight.run(60s);
  const Diagnosis diagnosis = flight.diagnose();
  EXPECT_OUTLINE(diagnosis, "saturated radio_throttling");
  EXPECT_EQ(std::ranges::count_if(diagnosis.streams,
                                  [](const auto& each) { return each.requested_hz == 10; }),
            5);
}

TEST(Doctor, SurvivesAnyFrames) {
  std::mt19937 random(7);
  const dialect::Dialect& all = dialect::Dialect::builtin();
  Doctor doctor(all, {.baud = 57600, .rates = {{30, 50}}, .memory = 60s});
  Instant now;
  for (int i = 1; i <= 20000; ++i) {
    const wire::MessageId ids[] = {0, 0, 22, 30, 66, 76, 77, 109, 119, 120, 166};
    std::vector<std::uint8_t> payload(all.message(ids[i % 11])->spec.full_length);
    for (std::uint8_t& byte : payload) byte = random() % 2 == 0 ? random() : random() % 3;
    const wire::Address from{std::uint32_t(1 + random() % 3), std::uint8_t(1 + random() % 2)};
    now += random() % 500 == 0 ? 7s : 10ms;
    doctor.observe(
        wire::pack({from, std::uint8_t(random())}, all.message(ids[i % 11])->spec, payload).frame(),
        now);
    if (i % 1000 != 0) continue;
    const Diagnosis diagnosis = doctor.diagnose(now);
    EXPECT_NE(diagnosis.verdict, LinkHealth::healthy);
    EXPECT_THAT(to_json(diagnosis), testing::Not(testing::ContainsRegex("[\" ]-?(nan|inf)[\" ]")));
  }
}

}  // namespace
}  // namespace mavloom::monitor
