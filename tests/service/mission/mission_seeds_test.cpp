#include <gtest/gtest.h>

#include <optional>

#include "mavloom/service/mission/server.hpp"
#include "service/mission/station.hpp"

namespace mavloom::service {
namespace {

using namespace std::chrono_literals;

enum class SeededPeer { our_server, ardupilot, px4 };

// One of three vehicles, which holds a mission at 5 m.
struct SeededVehicle {
  SeededVehicle(Host& host, SeededPeer peer) {
    if (peer == SeededPeer::our_server) {
      server.emplace(host, MissionServerOptions{.status_period = Duration::zero()});
      EXPECT_TRUE(server->replace(the_mission, route_of(4, 5)));
      return;
    }
    using Kind = test::MockAutopilot::Kind;
    load(mock.emplace(host, peer == SeededPeer::px4 ? Kind::px4 : Kind::ardupilot), route_of(4, 5));
  }

  autopilot::MissionItems held() const {
    return server ? server->items(the_mission) : held_by(*mock);
  }

  std::optional<MissionServer> server;
  std::optional<test::MockAutopilot> mock;
};

struct MissionSeeds : testing::TestWithParam<SeededPeer> {
  static msg::MavAutopilot claim() {
    if (GetParam() == SeededPeer::our_server) return msg::MavAutopilot::generic;
    return GetParam() == SeededPeer::px4 ? msg::MavAutopilot::px4
                                         : msg::MavAutopilot::ardupilotmega;
  }
};

// Uploads two lists of one length in a row, reads the second back, and counts whole successes.
TEST_P(MissionSeeds, OneStation) {
  const autopilot::MissionItems lists[] = {route_of(5, 10), route_of(5, 20)};
  int completed = 0;
  for (std::uint64_t seed = 0; seed < 2000; ++seed) {
    MissionStation station(seed < 1000 ? test::harsh(seed) : test::quarter_lost(seed), claim());
    const SeededVehicle vehicle(station.link.vehicle(), GetParam());
    bool is_complete = true;
    for (const autopilot::MissionItems& items : lists) {
      const autopilot::MissionItems before = vehicle.held();
      const Completion verdict = station.upload(items);
      ASSERT_TRUE(verdict.status == Status::unconfirmed ||
                  vehicle.held() == (verdict ? items : before))
          << seed << ": " << verdict;
      is_complete = is_complete && verdict;
    }
    const auto read = station.download();
    ASSERT_TRUE(!read || read.value == vehicle.held()) << seed;
    completed += seed >= 1000 && is_complete && read ? 1 : 0;
  }
  EXPECT_GE(completed, 990);
  RecordProperty("completed", completed);
}

// Two stations upload up to 12 s apart. In every third round the first one's list is refused
// halfway, so that its putting back meets the other's upload.
TEST_P(MissionSeeds, TwoStationsAtOnce) {
  int rounds_with_a_success = 0;
  for (std::uint64_t seed = 0; seed < 1000; ++seed) {
    MissionStation station(test::harsh(seed), claim());
    test::VirtualLink& link = station.link;
    const SeededVehicle vehicle(link.vehicle(), GetParam());
    const MissionClient second(link.add_station({255, 191}),
                               {test::VirtualLink::to_vehicle, {.autopilot = claim()}});
    autopilot::MissionItems lists[] = {route_of(6, 10), route_of(6, 20)};
    if (seed % 3 == 0) lists[0][3].command = msg::MavCmd{999};

    // A read-back takes time, so a list may be replaced just before its success is reported.
    bool was_whole[] = {false, false};
    link.filter = [&](wire::Frame frame) {
      if (!frame.is<msg::MissionAck>()) return true;
      const autopilot::MissionItems held = vehicle.held();
      for (const int i : {0, 1}) was_whole[i] = was_whole[i] || held == lists[i];
      return true;
    };
    std::optional<Completion> verdicts[2];
    station.client.upload(the_mission, lists[0],
                          {[&](const Completion& end) { verdicts[0] = end; }});
    link.run_for(seed % 25 * 500ms);
    second.upload(the_mission, lists[1], {[&](const Completion& end) { verdicts[1] = end; }});
    ASSERT_TRUE(link.run_until([&] { return verdicts[0] && verdicts[1]; })) << seed;
    link.run_for(30s);

    SCOPED_TRACE(testing::Message() << seed << ": " << *verdicts[0] << " / " << *verdicts[1]);
    const autopilot::MissionItems held = vehicle.held();
    for (const int i : {0, 1}) {
      if (!*verdicts[i]) continue;
      ASSERT_TRUE(was_whole[i]);
      // Only the other's success, or its word that it is in doubt, excuses the loss of this list.
      ASSERT_TRUE(held == lists[i] || verdicts[1 - i]->status != Status::failed);
    }
    if (*verdicts[0] && *verdicts[1]) {
      ASSERT_TRUE(held == lists[0] || held == lists[1]);
    }
    rounds_with_a_success += *verdicts[0] || *verdicts[1] ? 1 : 0;
  }
  EXPECT_GE(rounds_with_a_success, 700);
  RecordProperty("rounds_with_a_success", rounds_with_a_success);
}

TEST_P(MissionSeeds, ALongListGoesOnAsLongAsItProgresses) {
  MissionStation station({.loss = 0.1, .round_trip = 700ms}, claim());
  const SeededVehicle vehicle(station.link.vehicle(), GetParam());
  EXPECT_TRUE(station.upload(route_of(700)));
  EXPECT_EQ(station.download().value, route_of(700));
}

std::string seeded_peer_name(const testing::TestParamInfo<SeededPeer>& each) {
  return std::array{"OurServer", "ArduPilot", "Px4"}.at(each.index);
}

INSTANTIATE_TEST_SUITE_P(Against, MissionSeeds,
                         testing::Values(SeededPeer::our_server, SeededPeer::ardupilot,
                                         SeededPeer::px4),
                         seeded_peer_name);

}  // namespace
}  // namespace mavloom::service
