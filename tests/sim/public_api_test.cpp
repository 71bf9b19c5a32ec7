#include <gmock/gmock.h>

#include "mavloom/log/reader.hpp"
#include "mavloom/node/ground.hpp"
#include "mavloom/service/tune/tune.hpp"
#include "mavloom/sim/score.hpp"
#include "mavloom/sim/simulation.hpp"

namespace mavloom::sim {
namespace {

TEST(Swarm, EachAircraftHasTheNextIdAndPort) {
  node::EventLoop loop = node::EventLoop::simulated();
  const node::LinkConfig listener = node::parse_link("tcpin:127.0.0.1:5760").value();
  const auto swarm = open_swarm(loop, {}, {listener}, 3).value();
  node::Hub hub(loop);
  hub.add_link("tcpout:127.0.0.1:5762").value();
  node::Ground ground(hub);
  const service::RemoteComponent third = ground.find_vehicle().value;
  EXPECT_EQ(third.peer.address.system, 3U);
  EXPECT_FALSE(swarm.at(2)->aircraft().is_armed());
  EXPECT_EQ(
      service::play_supported_tune(ground.host(), third, "C", service::TuneMessage::play_tune_v2)
          .cause,
      service::FailureKind::unsupported);

  EXPECT_FALSE(open_swarm(loop, {}, {node::parse_link("tcpin:127.0.0.1:65535").value()}, 2));
  EXPECT_FALSE(open_swarm(loop, {.aircraft = {.address = {254, 1}}}, {}, 2));
}

TEST(DirectedLog, TheNameChoosesTheFormat) {
  std::vector<std::uint8_t> bytes;
  const auto keep = [&](std::string_view more) {
    bytes.insert(bytes.end(), more.begin(), more.end());
  };
  SimulationOptions options{
      .aircraft = {.scenario = {.fault = Fault::motor, .seconds_after_arming = 8}}};
  EXPECT_EQ(direct_log(options, "flight.csv", keep).error().code, ErrorCode::unsupported);
  ASSERT_TRUE(direct_log(options, "flight.ULG", keep));
  // The aircraft arms 5 s after its boot.
  EXPECT_NEAR(fly_in_simulated_time(options).value().value(), 13, 0.1);
  EXPECT_EQ(log::Reader::from_bytes(bytes).value().format(), log::Format::ulog);
}

TEST(AnalyserScore, CountsEachFlightOnce) {
  const Score score = score_analyser({.fault = Fault::motor, .flights = 2, .threads = 2}).value();
  EXPECT_EQ(score.right, 2U);
  EXPECT_EQ(score.wrong + score.silent, 0U);
}

}  // namespace
}  // namespace mavloom::sim
