#include <gtest/gtest.h>

#include <algorithm>

#include "mavloom/messages/param_set.hpp"
#include "mavloom/messages/param_value.hpp"
#include "mavloom/service/discovery/server.hpp"
#include "mavloom/service/parameter/client.hpp"
#include "mavloom/service/parameter/server.hpp"
#include "service/support/virtual_link.hpp"

namespace mavloom::test {
namespace {

using namespace service;
using namespace std::chrono_literals;

constexpr msg::Heartbeat armed_heartbeat{.base_mode = msg::MavModeFlag::safety_armed};

// A vehicle with `count` parameters, and a new value for each. It refuses negative ones.
struct ManyChanges {
  ManyChanges(int count, const Conditions& conditions) : link(conditions) {
    for (int i = 0; i < count; ++i) {
      changes.push_back({"P" + std::to_string(i), i + 1});
      EXPECT_TRUE(server.declare({changes.back().name, 0}, {.min = 0}));
    }
    server.set_booted();
  }

  Outcome<std::vector<Outcome<Parameter>>> write() {
    return link.await<std::vector<Outcome<Parameter>>>(
        [&](auto done) { client.write(changes, done); });
  }

  // Returns the most writes that the vehicle had yet to echo at one time.
  int most_in_flight() {
    int in_flight = 0;
    int most = 0;
    link.filter = [&](wire::Frame frame) {
      if (frame.is<msg::ParamSet>()) most = std::max(most, ++in_flight);
      if (frame.is<msg::ParamValue>()) --in_flight;
      return true;
    };
    EXPECT_TRUE(write());
    link.filter = nullptr;
    return most;
  }

  VirtualLink link;
  std::optional<HeartbeatSender> heartbeats{std::in_place, link.vehicle(), msg::Heartbeat{}};
  CommandServer commands{link.vehicle()};
  DiscoveryServer identity{
      link.vehicle(), commands, {msg::MavProtocolCapability::param_encode_bytewise}};
  ParameterServer server{link.vehicle()};
  ParameterClient client{link.ground(),
                         {.peer = VirtualLink::to_vehicle, .last_heard = link.now()}};
  std::vector<Parameter> changes;
};

TEST(ParameterPace, AThousandChangesTakeAFewRoundTripsAndKeepTheirOrder) {
  ManyChanges rig(1000, {.round_trip = 100ms});
  const Inbox<msg::ParamSet> sets(rig.link.vehicle());
  ASSERT_TRUE(rig.write());
  EXPECT_LT(rig.link.elapsed(), 1s);
  EXPECT_EQ(rig.server.all(), rig.changes);
  EXPECT_TRUE(std::ranges::equal(
      sets.messages, rig.changes,
      [](const auto& set, const auto& change) { return set.param_id.view() == change.name; }));
}

TEST(ParameterPace, AVehicleThatMayBeArmedGetsEightAtATime) {
  EXPECT_GT(ManyChanges(100, {}).most_in_flight(), 8);

  ManyChanges armed(100, {});
  armed.heartbeats->set(armed_heartbeat);
  EXPECT_EQ(armed.most_in_flight(), 8);

  ManyChanges silent(100, {});
  silent.heartbeats.reset();
  silent.link.run_for(3s);
  EXPECT_EQ(silent.most_in_flight(), 8);
}

TEST(ParameterPace, ARadioHoldsFewWritesAtOnce) {
  EXPECT_LT(ManyChanges(300, {.round_trip = 100ms, .bytes_per_s = 5760}).most_in_flight(), 45);
}

// The repeats of the lost writes wait for room longer than the host's patience.
TEST(ParameterPace, ALossyLinkThatTurnsSlowStillTakesEveryWrite) {
  ManyChanges rig(1000, {.loss = 0.05, .round_trip = 100ms});
  int sets = 0;
  rig.link.filter = [&](wire::Frame frame) {
    if (frame.is<msg::ParamSet>() && ++sets == 600) rig.link.conditions.bytes_per_s = 960;
    return true;
  };
  const auto all = rig.write();
  EXPECT_TRUE(all) << all;
  EXPECT_EQ(rig.server.all(), rig.changes);
}

TEST(ParameterPaceSeeds, EachOfManyWritesIsReportedRightly) {
  for (std::uint64_t seed = 1; seed <= 32; ++seed) {
    SCOPED_TRACE(seed);
    Conditions conditions = harsh(seed);
    conditions.round_trip = 100ms;
    ManyChanges rig(120, conditions);
    for (std::size_t i = seed % 7; i < rig.changes.size(); i += 7) rig.changes[i].value = -1;
    const auto all = rig.write();
    rig.link.run_for(1s);
    for (std::size_t i = 0; i < rig.changes.size(); ++i) {
      const bool is_refused = i % 7 == seed % 7;
      EXPECT_EQ(rig.server.get(rig.changes[i].name), is_refused ? 0 : rig.changes[i].value);
      EXPECT_EQ(all.value.at(i).status, is_refused ? Status::failed : Status::confirmed)
          << all.value.at(i);
    }
  }
}

}  // namespace
}  // namespace mavloom::test
