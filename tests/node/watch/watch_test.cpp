#include "mavloom/node/watch.hpp"

#include "mavloom/messages/radio_status.hpp"
#include "mavloom/node/ground.hpp"
#include "node/bench.hpp"

namespace mavloom::test {
namespace {

class Watching : public HubBench {
 protected:
  /// Streams 40-byte frames at 10 Hz, and looks at each one.
  void stream_from(FarEnd& end, node::Watch& watch, int frames) {
    repeat(frames, 100ms, [&](int) {
      end.say(msg::Attitude{.yawspeed = 1}, autopilot);
      watch.snapshots();
    });
  }
  monitor::Snapshot look(node::Watch& watch, const std::string& name) {
    return watch.snapshot(statistics(name).id).value();
  }
};

TEST_F(Watching, CountsMalformedBytesInAndOurHeartbeatsOut) {
  FarEnd& vehicle = connect("a");
  node::Watch watch(hub);
  const node::Ground heartbeat(hub);
  repeat(50, 100ms, [&](int) {
    vehicle.say(msg::Attitude{.yawspeed = 1}, autopilot);
    vehicle.probe.send("0123456789");
    watch.snapshots();
  });
  const monitor::Snapshot snapshot = look(watch, "a");
  EXPECT_NEAR(snapshot.rx_bytes_per_s.value(), 500, 1);
  EXPECT_NEAR(snapshot.tx_bytes_per_s.value(), 21, 2);
  EXPECT_NEAR(snapshot.parse_errors_per_s.value(), 10, 0.1);
  EXPECT_NEAR(snapshot.rows.at(0).bytes_per_s.value(), 400, 1);
}

TEST_F(Watching, SendsNothingTakesNothingAndLeavesOtherViewsAlone) {
  FarEnd& vehicle = connect("a");
  FarEnd& ground = connect("b");
  node::Watch staying(hub, {.always = true});
  {
    node::Watch leaving(hub, {.always = true});
    stream_from(vehicle, staying, 20);
    leaving.resume();
  }
  stream_from(vehicle, staying, 1);
  EXPECT_TRUE(vehicle.probe.received.empty());
  EXPECT_EQ(ground.frames().size(), 21);
  EXPECT_EQ(look(staying, "a").rows.at(0).count, 21);
  EXPECT_TRUE(look(staying, "a").rx_bytes_per_s);
}

TEST_F(Watching, RadiosWithOneIdBelongToTheirOwnLinks) {
  FarEnd& first = connect("a");
  FarEnd& second = connect("b");
  connect("c");
  node::Watch watch(hub, {.always = true});
  first.say(msg::RadioStatus{.rssi = 100}, {51, 68});
  second.say(msg::RadioStatus{.rssi = 200}, {51, 68});
  settle();
  EXPECT_EQ(look(watch, "a").radio.value().rssi, 100);
  EXPECT_EQ(look(watch, "b").radio.value().rssi, 200);
  EXPECT_FALSE(look(watch, "c").radio);

  const node::LinkId removed = statistics("a").id;
  hub.remove_link(removed);
  EXPECT_FALSE(watch.snapshot(removed));
}

TEST_F(Watching, ObservesOnlyWhileSomebodyAsks) {
  FarEnd& vehicle = connect("a");
  node::Watch watch(hub);
  vehicle.say(vehicle_beat, autopilot);
  settle();
  EXPECT_FALSE(watch.is_observing());
  EXPECT_TRUE(look(watch, "a").rows.empty());
  stream_from(vehicle, watch, 400);
  EXPECT_EQ(look(watch, "a").rows.at(0).count, 400);

  const Instant asked = loop.now();
  loop.run();  // Returns when no timer is left.
  EXPECT_FALSE(watch.is_observing());
  EXPECT_EQ(loop.now() - asked, node::Watch::linger);
}

TEST_F(Watching, ALostLinkSaysSoAndComesBackWithNewBaselines) {
  open(hub, "serial:/dev/radio:57600?name=a");
  FarEnd& vehicle = far_end("serial:/dev/radio:57600");
  node::Watch watch(hub);
  stream_from(vehicle, watch, 20);
  EXPECT_EQ(look(watch, "a").diagnosis.value().capacity_bytes_per_s, 5760);

  net.path("/dev/radio").unplug();
  settle();
  watch.resume();
  EXPECT_TRUE(look(watch, "a").error);
  EXPECT_FALSE(look(watch, "a").rx_bytes_per_s);

  net.path("/dev/radio").plug();
  ASSERT_TRUE(net.run_until([&] { return !look(watch, "a").error; }));
  EXPECT_FALSE(look(watch, "a").rx_bytes_per_s);
  net.run_for(5s);
  stream_from(vehicle, watch, 30);
  EXPECT_NEAR(look(watch, "a").rx_bytes_per_s.value(), 400, 1);
}

TEST_F(Watching, T15FramesForAnotherStationAreNotLost) {
  FarEnd& vehicle = connect("vehicle");
  connect("a").say(station_beat, station);
  connect("b").say(station_beat, {254, 190});
  node::Watch watch(hub, {.always = true});
  repeat(300, 100ms, [&](int i) {
    if (i % 10 == 0) vehicle.say(vehicle_beat, autopilot);
    vehicle.say(msg::Attitude{}, autopilot);
    for (int n = 0; n < 4; ++n) vehicle.say(command_to(station), autopilot);
  });
  EXPECT_EQ(look(watch, "vehicle").diagnosis.value().loss, 0);
  EXPECT_EQ(look(watch, "b").diagnosis.value().find(monitor::ProblemKind::loss_elsewhere), nullptr);
  EXPECT_EQ(look(watch, "b").loss.size(), 1);
}

TEST_F(Watching, TellsTheDoctorOfNoiseAndOfAnotherDialect) {
  FarEnd& noisy = connect("noisy");
  FarEnd& foreign = connect("foreign");
  node::Watch watch(hub, {.always = true});
  wire::MessageSpec theirs = msg::Attitude::message_spec;
  theirs.crc_extra ^= 1U;
  wire::Encoder encoder(autopilot);
  repeat(20, 1s, [&](int) {
    noisy.probe.send(std::string(100, '\x80'));
    foreign.probe.send(encoder.pack(vehicle_beat).bytes());
    foreign.probe.send(encoder.pack(theirs, ByteVector{1, 2, 3}).bytes());
  });
  EXPECT_NE(look(watch, "noisy").diagnosis->find(monitor::ProblemKind::wrong_baud), nullptr);
  const monitor::Diagnosis diagnosis = look(watch, "foreign").diagnosis.value();
  EXPECT_NE(diagnosis.find(monitor::ProblemKind::dialect_difference), nullptr);
  EXPECT_EQ(diagnosis.find(monitor::ProblemKind::loss_elsewhere), nullptr);
  // Until it has recurred, a mismatch cannot be told from damage.
  EXPECT_EQ(look(watch, "foreign").loss.at(0).lost, wire::Parser::difference_threshold - 1);
  EXPECT_EQ(statistics("foreign").loss.at(0).lost, wire::Parser::difference_threshold - 1);
}

TEST_F(Watching, TheHeartbeatGoesAtOnceThenEachSecondUntilItsOwnerEnds) {
  FarEnd& vehicle = connect("a");
  std::optional<node::Ground> heartbeat(std::in_place, hub);
  settle();
  EXPECT_EQ(vehicle.count<msg::Heartbeat>(), 1);
  net.run_for(3s);
  heartbeat.reset();
  net.run_for(3s);
  EXPECT_EQ(vehicle.frames().size(), 4);
  EXPECT_EQ(vehicle.got<msg::Heartbeat>().at(3).type, msg::MavType::generic);

  FarEnd& later = connect("b");
  net.run_for(3s);
  EXPECT_TRUE(later.frames().empty()) << "a new connection does not inherit it";
}

TEST_F(Watching, HeartbeatsDoNotPileUpWhileALinkIsDown) {
  open(hub, "tcpout:127.0.0.1:5760?name=late");
  const node::Ground heartbeat(hub);
  FarEnd& other = connect("other");
  net.run_for(10500ms);
  FarEnd& vehicle = far_end("tcpin:127.0.0.1:5760");
  ASSERT_TRUE(net.run_until([&] { return !vehicle.probe.contacts.empty(); }));
  settle();
  EXPECT_EQ(vehicle.count<msg::Heartbeat>(), 1);
  EXPECT_GE(other.count<msg::Heartbeat>(), 11);
}

}  // namespace
}  // namespace mavloom::test
