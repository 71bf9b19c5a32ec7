#include <fmt/core.h>
#include <gmock/gmock.h>

#include <set>

#include "mavloom/messages/command_long.hpp"
#include "mavloom/node/radio_bridge.hpp"
#include "mavloom/preflight/plan_verification.hpp"
#include "mavloom/preflight/readiness.hpp"
#include "mavloom/service/command/control.hpp"
#include "mavloom/service/mission/client.hpp"
#include "mavloom/service/parameter/read_named.hpp"
#include "mavloom/sim/aircraft.hpp"
#include "preflight/plans.hpp"

namespace mavloom::preflight {
namespace {

using namespace std::chrono_literals;
using testing::Contains;
using testing::HasSubstr;

/// The simulated aircraft behind a 57,600 baud radio that loses a share of its packets.
class CheckedAircraft : public testing::TestWithParam<std::tuple<sim::FlightStack, double>> {
 protected:
  static bool is_px4() { return std::get<0>(GetParam()) == sim::FlightStack::px4; }
  static double loss() { return std::get<1>(GetParam()); }

  void boot(const sim::Scenario& scenario = {}, double rate_cap = 4, double packet_loss = loss()) {
    aircraft.emplace(air, sim::AircraftOptions{.flight_stack = std::get<0>(GetParam()),
                                               .scenario = scenario,
                                               .rates = {.cap = rate_cap}});
    const std::uint16_t port =
        air.statistics(air.add_link("tcpin:127.0.0.1:0").value())->local_port;
    radio = node::RadioBridge::open(
                loop, {.scheme = link::Scheme::tcp_out, .address = "127.0.0.1", .port = port},
                {.scheme = link::Scheme::tcp_in, .address = "127.0.0.1"}, {{.loss = packet_loss}})
                .value();
    ASSERT_TRUE(hub.add_link(
        fmt::format("tcpout:127.0.0.1:{}", radio->local_port(schedule::RadioModel::Side::ground))));
    ground.emplace(hub);
    const auto found = ground->find_vehicle();
    ASSERT_TRUE(found) << found.message;
    vehicle = found.value;
  }

  Readiness check() {
    const auto survey =
        ground->await<Survey>([&](auto done) { return survey_vehicle(*ground, vehicle, done); });
    EXPECT_TRUE(survey) << survey.message;
    return judge_readiness(survey.value);
  }

  PlanVerification verify(const service::Plan& plan) {
    const auto verified = ground->await<PlanVerification>(
        [&](auto done) { return verify_plan(ground->host(), vehicle, plan, done); });
    EXPECT_TRUE(verified) << verified.message;
    return verified.value;
  }

  void set(const std::string& name, double value) {
    const auto written = ground->await<service::Parameter>([&](auto done) {
      return service::ParameterClient(ground->host(), vehicle).set(name, value, done);
    });
    ASSERT_TRUE(written) << written.message;
  }

  void upload(const service::Plan& plan) {
    const auto sent = ground->await<service::UploadReport>([&](auto done) {
      return service::MissionClient(ground->host(), vehicle).upload_plan(plan, done);
    });
    ASSERT_TRUE(sent) << sent.message;
  }

  node::EventLoop loop = node::EventLoop::simulated();
  node::Hub air{loop};
  node::Hub hub{loop};
  std::optional<sim::Aircraft> aircraft;
  std::unique_ptr<node::RadioBridge> radio;
  std::optional<node::Ground> ground;
  service::RemoteComponent vehicle;
};

// It lists what a ground program sends, with each command by its name.
struct SentRequests final : node::Observer {
  void on_frame(const node::Crossing& /*at*/, wire::Frame frame) override {
    if (frame.source().system == 1) return;
    const auto command = frame.as<msg::CommandLong>();
    names.emplace(command ? name_of(command->command) : std::to_string(frame.id()));
  }
  std::set<std::string> names;
};

TEST_P(CheckedAircraft, IsReadyWhenHealthyAndIsOnlyAsked) {
  boot();
  SentRequests sent;
  const auto observation = air.observe(sent);
  const Instant start = loop.now();
  const Readiness readiness = check();

  EXPECT_TRUE(readiness.verdict()) << to_text(readiness);
  EXPECT_LT(loop.now() - start, loss() > 0 ? 45s : 25s);
  for (const char* id : {"prearm", "sensors", "estimator", "gps", "battery.1", "failsafe.rc",
                         "failsafe.battery", "mission"}) {
    EXPECT_EQ(to_string(readiness.find(id)->state), "pass") << to_text(readiness);
  }
  EXPECT_EQ(to_string(readiness.find("link")->state), loss() > 0 ? "warning" : "pass")
      << to_text(readiness);
  // The numbers are HEARTBEAT, PARAM_REQUEST_READ, MISSION_REQUEST_LIST, MISSION_ACK,
  // MISSION_REQUEST_INT, RADIO_STATUS, FILE_TRANSFER_PROTOCOL, TIMESYNC and REQUEST_EVENT.
  EXPECT_THAT(sent.names,
              testing::IsSubsetOf({"0", "20", "43", "47", "51", "109", "110", "111", "412",
                                   "MAV_CMD_REQUEST_MESSAGE", "MAV_CMD_RUN_PREARM_CHECKS",
                                   "MAV_CMD_GET_MESSAGE_INTERVAL"}));
  EXPECT_THAT(sent.names, Contains("MAV_CMD_RUN_PREARM_CHECKS"));
}

TEST_P(CheckedAircraft, SoonGivesUpOnALinkThatLosesMostFrames) {
  boot({}, 4, 0.55 + loss() / 2);
  const Instant start = loop.now();
  const Readiness readiness = check();
  EXPECT_LT(loop.now() - start, 31s);
  EXPECT_THAT(readiness.find("link")->findings, Contains(HasSubstr("frames lost")));
  EXPECT_EQ(to_string(readiness.find("link")->state), "fail");
}

TEST_P(CheckedAircraft, IsReadWhenItStreamsNothing) {
  boot({}, 0);
  const Readiness readiness = check();
  EXPECT_TRUE(readiness.verdict()) << to_text(readiness);
  EXPECT_THAT(readiness.find("telemetry")->findings, Contains(HasSubstr("gps.loss")));
}

TEST_P(CheckedAircraft, GivesTheAutopilotsReasonInWords) {
  boot({.has_rc = is_px4()});
  if (is_px4()) set("NAV_DLL_ACT", 2);
  const Readiness readiness = check();
  EXPECT_EQ(readiness.verdict().message, "not ready to fly: prearm");
  EXPECT_THAT(readiness.find("prearm")->findings,
              testing::ElementsAre(HasSubstr(is_px4() ? "No ground station" : "RC not found")));
}

TEST_P(CheckedAircraft, IsNotReadyWithItsChecksOffOrInAModeThatCannotArm) {
  boot({.has_rc = !is_px4()});
  if (is_px4()) {
    ASSERT_TRUE(ground->await<service::FlightMode>([&](auto done) {
      return service::ControlClient(ground->host(), vehicle).set_mode("POSITION", done);
    }));
  } else {
    set("ARMING_CHECK", 0);
  }
  const Readiness readiness = check();
  EXPECT_EQ(readiness.verdict().message, "not ready to fly: prearm");
  EXPECT_THAT(readiness.find("prearm")->remedies,
              Contains(HasSubstr(is_px4() ? "would pass in HOLD" : "set ARMING_CHECK to 1")));
}

TEST_P(CheckedAircraft, IsNotReadyWithAMissionThatLeavesItsFence) {
  boot();
  service::Plan plan = flight_through({waypoint(150, 0)});
  plan.fence = square_fence(0, 0, 100);
  upload(plan);
  if (!is_px4()) set("FENCE_ENABLE", 1);
  const Readiness readiness = check();
  EXPECT_EQ(readiness.verdict().message, "not ready to fly: mission") << to_text(readiness);
  EXPECT_THAT(readiness.find("mission")->findings,
              Contains("item 2 (NAV_WAYPOINT) is outside the fence"));
  EXPECT_EQ(to_string(readiness.find("fence")->state), "pass");
}

TEST_P(CheckedAircraft, IsNotReadyIfItFallsSilent) {
  boot();
  const auto cut = loop.after(6s, [&] { radio->change({.loss = 1}); });
  const Instant start = loop.now();
  const Readiness readiness = check();
  EXPECT_EQ(readiness.verdict().message, "not ready to fly: link");
  EXPECT_EQ(to_string(readiness.find("prearm")->state), "unknown");
  EXPECT_LT(loop.now() - start, 20s);
}

TEST_P(CheckedAircraft, HoldsTheFileThatWasUploadedAndNoOther) {
  boot();
  service::Plan plan = flight_through({waypoint(50, 0), action(msg::MavCmd::do_jump, 2, 3)});
  plan.fence = square_fence(0, 0, 100);
  EXPECT_EQ(verify(plan).is_held(), false);
  upload(plan);
  const PlanVerification same = verify(plan);
  EXPECT_TRUE(same.verdict()) << to_text(same);
  EXPECT_EQ(same.is_held(), true);

  plan.mission[1].params[6] = 25;
  const PlanVerification other = verify(plan);
  EXPECT_EQ(other.verdict().cause, service::FailureKind::mismatch);
  EXPECT_THAT(
      other.lists.at(0).differences,
      testing::ElementsAre("item 2 (NAV_WAYPOINT): the altitude (parameter 7) is 20, not 25"));

  // A file without a fence is judged by the vehicle's.
  if (!is_px4()) set("FENCE_ENABLE", 1);
  EXPECT_FALSE(verify(flight_through({waypoint(150, 0)})).is_sound());
}

TEST_P(CheckedAircraft, TellsTheParametersThatItLacksFromLostAnswers) {
  boot();
  std::vector<std::string> names = {"SIM_WIND_SPD", "SIM_WIND_DIR"};
  for (int i = 0; i < 12; ++i) names.push_back(fmt::format("NO_SUCH_{}", i));
  for (int round = 0; round < 5; ++round) {
    const auto read = ground->await<std::vector<service::Parameter>>([&](auto done) {
      return service::read_named_parameters(ground->host(), vehicle, names, done);
    });
    ASSERT_TRUE(read) << read.message;
    EXPECT_EQ(read.value.size(), 2);
  }
}

INSTANTIATE_TEST_SUITE_P(Radios, CheckedAircraft,
                         testing::Combine(testing::Values(sim::FlightStack::ardupilot,
                                                          sim::FlightStack::px4),
                                          testing::Values(0.0, 0.25)));

}  // namespace
}  // namespace mavloom::preflight
