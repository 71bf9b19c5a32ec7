#include <nlohmann/json.hpp>

#include "mavloom/messages/command_ack.hpp"
#include "mavloom/messages/mission_count.hpp"
#include "mavloom/node/statistics_text.hpp"
#include "node/bench.hpp"
#include "node/hub/hub_core.hpp"
#include "support/files.hpp"

namespace mavloom::test {
namespace {

using Components = HubBench;

TEST_F(Components, OneAnswersFromItsCallbackTheWayTheRequestCame) {
  FarEnd& asker = connect("asker");
  FarEnd& other = connect("other");
  std::optional<node::Component> server;
  server = hub.attach(autopilot, [&](wire::Frame, const node::Crossing& at) {
    server->send(msg::CommandAck{}, at.peer);
  });
  asker.say(command_to(autopilot), station);
  asker.say(command_to({1, 100}), station);
  settle();
  EXPECT_EQ(asker.count<msg::CommandAck>(), 1U);
  EXPECT_TRUE(other.probe.received.empty());
}

TEST_F(Components, EachPeerSeesAnUnbrokenSequence) {
  FarEnd& a = connect("a");
  FarEnd& b = connect("b");
  a.say(msg::Attitude{}, station);
  settle();
  b.probe.clear();
  node::Component us = hub.attach(autopilot, nullptr);
  repeat(3, 10ms, [&](int) {
    EXPECT_TRUE(us.send(command_to(station)));
    EXPECT_TRUE(us.send(vehicle_beat));
  });
  EXPECT_FALSE(us.send(command_to({9, 9})));
  EXPECT_EQ(a.frames().back().frame().sequence(), 5);
  EXPECT_EQ(b.frames().back().frame().sequence(), 2);
}

TEST_F(Components, TheVersionFollowsTheLink) {
  FarEnd& old = connect("old");
  FarEnd& upgrading = connect("upgrading");
  FarEnd& forced = connect("forced", "version=1");
  old.probe.send(frame_of(vehicle_beat, autopilot, 0, wire::Version::v1).bytes());
  upgrading.probe.send(frame_of(station_beat, station, 0, wire::Version::v1).bytes());
  settle();
  node::Component us = hub.attach({254, 190}, nullptr);
  us.send(station_beat);
  settle();
  EXPECT_EQ(old.frames().back().frame().version(), wire::Version::v1);
  EXPECT_EQ(upgrading.frames().back().frame().version(), wire::Version::v2);
  EXPECT_EQ(forced.frames().back().frame().version(), wire::Version::v1);

  us.send(msg::MissionCount{.count = 3, .mission_type = msg::MavMissionType::fence});
  settle();
  EXPECT_EQ(old.got<msg::MissionCount>().at(0).mission_type, msg::MavMissionType::fence);
  EXPECT_EQ(statistics("forced").out.dropped(DropReason::needs_mavlink2), 1U);
}

TEST_F(Components, OneMayRemoveTheLinkAndItselfFromItsCallback) {
  FarEnd& peer = connect("peer");
  int calls = 0;
  std::optional<node::Component> once;
  once = hub.attach(autopilot, [&](wire::Frame, const node::Crossing& at) {
    hub.remove_link(at.link);
    once.reset();
    ++calls;
  });
  peer.probe.send(join(frame_of(station_beat, station, 0), frame_of(station_beat, station, 1)));
  settle();
  EXPECT_EQ(calls, 1);
  EXPECT_TRUE(hub.statistics().links.empty());
}

TEST_F(Components, ATimerKeepsItsPeriodUntilItsSubscriptionEnds) {
  int ticks = 0;
  node::Subscription timer = loop.every(100ms, [&] { ++ticks; });
  loop.run_for(1050ms);
  timer = {};
  loop.run_for(1s);
  EXPECT_EQ(ticks, 11);
}

class Reload : public HubBench {
 protected:
  Result<> configure(const std::vector<std::string>& spellings) {
    node::HubConfig config;
    for (const std::string& spelling : spellings)
      config.links.push_back(node::parse_link(spelling).value());
    return hub.configure(config);
  }
};

TEST_F(Reload, UnchangedLinksKeepTheirPeersAndNewFiltersApply) {
  ASSERT_TRUE(configure(
      {"tcpin:127.0.0.1:1?name=a", "tcpin:127.0.0.1:2?name=b", "tcpin:127.0.0.1:3?name=c"}));
  FarEnd& a = far_end("tcpout:127.0.0.1:1");
  FarEnd& b = far_end("tcpout:127.0.0.1:2");
  ASSERT_TRUE(configure({"tcpin:127.0.0.1:1?name=a", "tcpin:127.0.0.1:2?name=b&block-msg-id-out=0",
                         "tcpin:127.0.0.1:3?name=d"}));
  a.say(vehicle_beat, autopilot);
  a.say(msg::Attitude{}, autopilot);
  net.run_for(10s);
  EXPECT_EQ(a.probe.contacts.size() + b.probe.contacts.size(), 2U);
  EXPECT_EQ(b.frames().size(), 1U);
  EXPECT_EQ(statistics("d").local_port, 3);
  EXPECT_THROW(statistics("c"), std::runtime_error);
}

TEST_F(Reload, ANewKeyAppliesToThePeersThatAreThere) {
  const TempFolder folder;
  ASSERT_TRUE(configure({"tcpin:127.0.0.1:1?name=a"}));
  FarEnd& a = far_end("tcpout:127.0.0.1:1");
  ASSERT_TRUE(configure({"tcpin:127.0.0.1:1?name=a&key=" + folder.write("key", "passphrase=x")}));
  a.say(vehicle_beat, autopilot);
  net.run_for(10s);
  EXPECT_EQ(a.probe.contacts.size(), 1U);
  EXPECT_EQ(statistics("a").in.dropped(DropReason::missing_signature), 1U);
}

TEST_F(Reload, ARefusedConfigurationLeavesTheOldOne) {
  far_end("tcpin:127.0.0.1:9");
  ASSERT_TRUE(configure({"tcpin:127.0.0.1:1?name=a", "tcpin:127.0.0.1:2?name=b"}));
  const node::LinkId id = statistics("a").id;
  for (const std::vector<std::string>& bad : std::vector<std::vector<std::string>>{
           {"tcpin:127.0.0.1:3", "tcpin:127.0.0.1:9"},
           {"tcpin:127.0.0.1:3?key=/nonexistent"},
           {"tcpin:127.0.0.1:3?name=x", "tcpin:127.0.0.1:4?name=x"},
           {"tcpin:127.0.0.1:1?name=a", "tcpin:127.0.0.1:9?name=b"}}) {
    EXPECT_FALSE(configure(bad)) << bad.back();
    EXPECT_EQ(hub.statistics().links.size(), 2U);
    EXPECT_EQ(statistics("a").id, id);
    EXPECT_EQ(statistics("b").local_port, 2);
  }
  EXPECT_TRUE(configure({"tcpin:127.0.0.1:9?optional"}));
}

class HubRecording : public HubBench {
 protected:
  /// The sizes of the files, once they are closed.
  std::vector<std::size_t> finish() {
    EXPECT_TRUE(hub.configure({}));
    node::Internals::core(hub).recording().await_closing();
    std::vector<std::size_t> sizes;
    for (const std::string& file : list_folder(folder.path()))
      sizes.push_back(read_bytes(file).size());
    return sizes;
  }

  static constexpr std::size_t heartbeat_record = 8 + 21;
  TempFolder folder;
};

TEST_F(HubRecording, HoldsBothDirectionsOnce) {
  ASSERT_TRUE(hub.configure({.recording = log::RecordingConfig{.folder = folder.path()}}));
  FarEnd& a = connect("a", "group=air");
  FarEnd& b = connect("b", "group=air");
  FarEnd& ground = connect("ground");
  connect("watcher");
  b.probe.send(a.say(vehicle_beat, autopilot).bytes());
  ground.say(station_beat, station);
  settle();
  EXPECT_EQ(finish(), std::vector{2 * heartbeat_record});
}

TEST_F(HubRecording, FollowsTheVehiclesArming) {
  ASSERT_TRUE(hub.configure(
      {.recording = log::RecordingConfig{.folder = folder.path(), .while_armed = true}}));
  FarEnd& vehicle = connect("vehicle");
  for (const bool armed : {false, true, true, false, false, true, false}) {
    msg::Heartbeat beat = vehicle_beat;
    if (armed) beat.base_mode = msg::MavModeFlag::safety_armed;
    vehicle.say(beat, autopilot);
    net.run_for(1s);
  }
  EXPECT_EQ(finish(), (std::vector{3 * heartbeat_record, 2 * heartbeat_record}));
}

using Accounts = HubBench;

TEST_F(Accounts, AreWrittenAsJsonAndMetrics) {
  connect("a\"b").say(command_to({9, 1}), station);
  settle();
  std::string text;
  base::JsonWriter writer(text);
  node::write_json(writer, hub.statistics(), hub.dialect());
  const auto link = nlohmann::json::parse(text)["links"][0];
  EXPECT_EQ(link["name"], "a\"b");
  EXPECT_EQ(link["in"]["frames"], 1);
  EXPECT_EQ(link["in"]["drops"][0]["reason"], "no_route");
  EXPECT_EQ(link["in"]["drops"][0]["latest"]["name"], "COMMAND_LONG");
  EXPECT_EQ(link["loss"][0]["source"], "255/190");
  EXPECT_THAT(node::to_metrics(hub.statistics()),
              testing::HasSubstr("\nmavloom_link_frames_dropped_total{link=\"a\\\"b\",direction="
                                 "\"in\",reason=\"no_route\"} 1\n"));
}

}  // namespace
}  // namespace mavloom::test
