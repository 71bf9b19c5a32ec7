#include "mavloom/messages/param_request_list.hpp"
#include "mavloom/messages/radio_status.hpp"
#include "node/bench.hpp"
#include "support/files.hpp"

namespace mavloom::test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::HasSubstr;
using Routing = HubBench;

TEST_F(Routing, T1NothingIsEchoedToItsSender) {
  FarEnd& a = connect("a");
  FarEnd& b = connect("b");
  ByteVector sent;
  repeat(10, 10ms, [&](int) {
    append(sent, a.say(msg::Attitude{}, {1, 1}));
    append(sent, a.say(msg::Attitude{}, {1, 100}));
  });
  EXPECT_EQ(b.frames().size(), 20U);
  EXPECT_EQ(b.probe.received, sent);
  EXPECT_TRUE(a.probe.received.empty());
}

TEST_F(Routing, T4EachUdpPeerHasItsOwnRoutesAndParser) {
  open(hub, "udpin:127.0.0.1:14550?name=shared");
  FarEnd& ground = connect("ground");
  FarEnd& two = far_end("udpout:127.0.0.1:14550");
  FarEnd& three = far_end("udpout:127.0.0.1:14550");
  const auto split = frame_of(vehicle_beat, {2, 1});
  two.probe.send(split.bytes().first(7));
  settle();
  three.say(vehicle_beat, {3, 1});
  settle();
  two.probe.send(split.bytes().subspan(7));
  settle();
  three.say(vehicle_beat, {3, 1});
  settle();
  EXPECT_EQ(ground.count<msg::Heartbeat>(), 3U);

  ground.say(command_to({2, 1}), station);
  ground.say(msg::Attitude{}, station);
  settle();
  EXPECT_EQ(two.count<msg::CommandLong>(), 1U);
  EXPECT_EQ(three.count<msg::CommandLong>(), 0U);
  EXPECT_EQ(two.count<msg::Attitude>(), 1U);
  EXPECT_EQ(three.count<msg::Attitude>(), 1U);
}

TEST_F(Routing, T5AStaleClientExpiresAndAConfiguredDestinationDoesNot) {
  FarEnd& destination = far_end("udpin:127.0.0.1:14551");
  open(hub, "udpin:127.0.0.1:14550?name=clients");
  open(hub, "udpout:127.0.0.1:14551");
  FarEnd& vehicle = connect("vehicle");
  FarEnd& old_port = far_end("udpout:127.0.0.1:14550");
  old_port.say(station_beat, station);
  settle();

  FarEnd& new_port = far_end("udpout:127.0.0.1:14550");
  repeat(60, 1s, [&](int) {
    new_port.say(station_beat, station);
    settle();
    vehicle.say(msg::Attitude{}, autopilot);
  });
  EXPECT_EQ(new_port.count<msg::Attitude>(), 60U);
  EXPECT_EQ(destination.count<msg::Attitude>(), 60U);
  EXPECT_EQ(old_port.count<msg::Attitude>(), 10U);
  EXPECT_EQ(statistics("clients").peers.size(), 1U);
}

TEST_F(Routing, T6ARouteExpiresOnceItsSystemSpeaksElsewhere) {
  FarEnd& a = connect("a");
  FarEnd& b = connect("b");
  FarEnd& c = connect("c");
  a.say(vehicle_beat, autopilot);
  net.run_for(1s);
  repeat(6, 1s, [&](int) { b.say(vehicle_beat, autopilot); });

  b.say(msg::Attitude{}, autopilot);
  a.say(command_to(autopilot), station);
  c.say(command_to(autopilot), {254, 190});
  settle();
  EXPECT_EQ(a.count<msg::Attitude>(), 1U);
  EXPECT_EQ(b.count<msg::CommandLong>(), 2U);
  EXPECT_EQ(a.count<msg::CommandLong>(), 0U);
}

TEST_F(Routing, ACommandTakesTheLastKnownWayToASilentVehicle) {
  open(hub, "udpin:127.0.0.1:14550");
  FarEnd& vehicle = far_end("udpout:127.0.0.1:14550");
  FarEnd& ground = far_end("udpout:127.0.0.1:14550");
  vehicle.say(vehicle_beat, autopilot);
  repeat(600, 1s, [&](int) { ground.say(station_beat, station); });
  ground.say(command_to(autopilot), station);
  settle();
  EXPECT_EQ(vehicle.count<msg::CommandLong>(), 1U);
}

TEST_F(Routing, SilentStationsWithOneIdBothGetTheirReplies) {
  FarEnd& vehicle = connect("vehicle");
  FarEnd& a = connect("a");
  FarEnd& b = connect("b");
  a.say(station_beat, station);
  net.run_for(3s);
  b.say(station_beat, station);
  net.run_for(60s);
  vehicle.say(command_to(station), autopilot);
  settle();
  EXPECT_EQ(a.count<msg::CommandLong>(), 1U);
  EXPECT_EQ(b.count<msg::CommandLong>(), 1U);
}

TEST_F(Routing, T11NoiseTeachesNoRouteAndHoldsNoFrameBack) {
  FarEnd& radio = connect("radio");
  FarEnd& ground = connect("ground");
  radio.probe.send(ByteVector(300, 0xFD));
  for (int i = 0; i < 10; ++i) radio.say(vehicle_beat, autopilot);
  radio.probe.send(ByteVector{0xFD, 200, 0, 0, 0, 1, 1, 30, 0, 0});
  radio.say(vehicle_beat, autopilot);
  net.run_for(100ms);
  EXPECT_EQ(ground.frames().size(), 11U);
  EXPECT_EQ(statistics("radio").parser.skipped_bytes, 310U);
  EXPECT_EQ(statistics("radio").peers.at(0).sources, std::vector{autopilot});
}

TEST_F(Routing, T12AnUnknownIdPassesAndTeachesNothing) {
  FarEnd& a = connect("a");
  FarEnd& b = connect("b");
  const ByteVector stream =
      join(frame_of(vehicle_beat), unknown_frame({7, 1}), frame_of(vehicle_beat, autopilot, 1));
  a.probe.send(stream);
  settle();
  b.say(command_to({7, 1}), station);
  settle();
  EXPECT_EQ(b.probe.received, stream);
  EXPECT_EQ(statistics("b").in.dropped(DropReason::no_route), 1U);
}

TEST_F(Routing, T12ARepeatedMismatchIsADialectDifference) {
  FarEnd& a = connect("a");
  wire::MessageSpec theirs = msg::Attitude::message_spec;
  theirs.crc_extra = 7;
  repeat(20, 100ms, [&](int i) {
    a.probe.send(
        join(wire::pack({autopilot, static_cast<std::uint8_t>(i)}, theirs, ByteVector(28, 1)),
             frame_of(vehicle_beat, {1, 2}, i)));
  });
  EXPECT_EQ(notices_with("probable dialect difference: ATTITUDE"), 1U);
  EXPECT_EQ(statistics("a").dialect_differences.at(0).their_extra, 7);
}

TEST_F(Routing, T12ALoadedDialectRoutesItsMessagesByTarget) {
  const TempFolder folder;
  const auto mine = dialect::Dialect::load(folder.write("mine.xml", R"(<mavlink><messages>
      <message id="42424" name="PUMP"><field type="uint8_t" name="target_system"/></message>
      </messages></mavlink>)"));
  ASSERT_TRUE(mine);
  node::Hub custom(loop, {.dialect = *mine});
  open(custom, "tcpin:127.0.0.1:5760?block-msg-id-in=HEARTBEAT&allow-msg-id-in=PUMP,ATTITUDE");
  FarEnd& sender = far_end("tcpout:127.0.0.1:5760");
  FarEnd& target = far_end("tcpout:127.0.0.1:5760");
  FarEnd& other = far_end("tcpout:127.0.0.1:5760");
  target.say(msg::Attitude{}, {9, 1});
  settle();
  other.probe.clear();
  const auto pump = wire::pack({station}, mine->message("PUMP")->spec, ByteVector{9});
  sender.probe.send(pump.bytes());
  settle();
  EXPECT_EQ(target.probe.received, bytes_of(pump));
  EXPECT_TRUE(other.probe.received.empty());
}

TEST_F(Routing, T13TrimmedTargetsReadAsZero) {
  FarEnd& ground = connect("ground");
  FarEnd& pilot = connect("pilot");
  FarEnd& camera = connect("camera");
  FarEnd& other = connect("other");
  pilot.say(vehicle_beat, autopilot);
  camera.say(vehicle_beat, {1, 100});
  other.say(vehicle_beat, {2, 1});
  settle();
  ground.probe.send(
      wire::pack({station}, msg::Attitude::message_spec, ByteVector(28, 0xFF)).bytes());
  EXPECT_EQ(ground.say(msg::ParamRequestList{.target_system = 1}, station).frame().payload().size(),
            1U);
  ground.say(msg::ParamRequestList{}, station);
  settle();
  EXPECT_EQ(pilot.count<msg::ParamRequestList>(), 2U);
  EXPECT_EQ(camera.count<msg::ParamRequestList>(), 2U);
  EXPECT_EQ(other.got<msg::ParamRequestList>(), std::vector{msg::ParamRequestList{}});
}

TEST_F(Routing, T15FramesRoutedElsewhereAreNotLoss) {
  FarEnd& vehicle = connect("vehicle");
  FarEnd& a = connect("a");
  FarEnd& b = connect("b");
  a.say(station_beat, station);
  b.say(station_beat, {254, 190});
  settle();
  const auto send = [&](int i) {
    const auto sequence = static_cast<std::uint8_t>(i);
    vehicle.probe.send(i % 5 == 0 ? frame_of(msg::Attitude{}, autopilot, sequence).bytes()
                                  : frame_of(command_to(station), autopilot, sequence).bytes());
    vehicle.say(msg::Attitude{}, {1, 100});
  };
  repeat(600, 10ms, send);
  EXPECT_EQ(statistics("vehicle").loss.at(0).lost, 0U);
  EXPECT_EQ(statistics("b").out.dropped(DropReason::routed_elsewhere), 480U);

  repeat(100, 10ms, [&](int i) { send(603 + i); });
  const auto loss = statistics("vehicle").loss;
  EXPECT_EQ(loss.at(0).lost, 3U);
  EXPECT_EQ(loss.at(1).lost, 0U);
  EXPECT_EQ(loss.at(1).received, 700U);
}

TEST_F(Routing, ADropKeepsItsLatestExample) {
  FarEnd& ground = connect("ground");
  ground.say(command_to({8, 1}), station);
  ground.say(command_to({9, 2}), station);
  settle();
  const route::Drops drops = statistics("ground").in.drops.at(0);
  EXPECT_EQ(drops.reason, DropReason::no_route);
  EXPECT_EQ(drops.count, 2U);
  EXPECT_EQ(drops.latest.id, msg::CommandLong::message_spec.id);
  EXPECT_EQ(drops.latest.target, (wire::Address{9, 2}));
}

TEST_F(Routing, ARadioReportReachesStationsAndNoAutopilot) {
  FarEnd& radio = connect("radio");
  FarEnd& pilot = connect("pilot");
  FarEnd& ground = connect("ground");
  open(hub, "serial:/dev/unheard:57600");
  FarEnd& unheard = far_end("serial:/dev/unheard:57600");
  pilot.say(vehicle_beat, autopilot);
  settle();
  radio.say(msg::RadioStatus{.txbuf = 5}, {51, 68});
  settle();
  EXPECT_EQ(ground.count<msg::RadioStatus>(), 1U);
  EXPECT_EQ(pilot.count<msg::RadioStatus>(), 0U);
  EXPECT_EQ(unheard.count<msg::RadioStatus>(), 0U);
  EXPECT_EQ(statistics("pilot").out.dropped(DropReason::radio_status), 1U);
}

TEST_F(Routing, ARadioReportSparesAnAutopilotWhoseFramesAreRefused) {
  FarEnd& radio = connect("radio");
  for (const std::string options : {"readonly", "block-src-sys-in=1"}) {
    FarEnd& pilot = connect(options.substr(0, 5), options);
    pilot.say(vehicle_beat, autopilot);
    settle();
    radio.say(msg::RadioStatus{.txbuf = 5}, {51, 68});
    settle();
    EXPECT_EQ(pilot.count<msg::RadioStatus>(), 0U) << options;
  }
}

TEST_F(Routing, OptionsDecideWhatCrossesALink) {
  struct Case {
    std::string options;
    std::size_t heartbeats_in, attitudes_in, heartbeats_out, attitudes_out;
  };
  FarEnd& other = connect("other");
  std::uint32_t system = 10;
  for (const Case& test : std::vector<Case>{{"", 1, 1, 1, 1},
                                            {"readonly", 0, 0, 1, 1},
                                            {"forward=off", 0, 0, 0, 0},
                                            {"heartbeats=off", 0, 1, 0, 1},
                                            {"wait", 1, 1, 0, 0},
                                            {"block-msg-id-out=attitude", 1, 1, 1, 0},
                                            {"allow-msg-id-in=0,30&block-msg-id-in=0", 0, 1, 1, 1},
                                            {"allow-src-sys-out=2", 1, 1, 0, 0},
                                            {"block-src-comp-in=1", 0, 0, 1, 1}}) {
    SCOPED_TRACE(test.options);
    FarEnd& peer = connect("link" + std::to_string(++system), test.options);
    other.probe.clear();
    other.say(vehicle_beat, autopilot);
    other.say(msg::Attitude{}, autopilot);
    settle();
    peer.say(vehicle_beat, {system, 1});
    peer.say(msg::Attitude{}, {system, 1});
    settle();
    EXPECT_EQ(other.count<msg::Heartbeat>(), test.heartbeats_in);
    EXPECT_EQ(other.count<msg::Attitude>(), test.attitudes_in);
    EXPECT_EQ(peer.count<msg::Heartbeat>(), test.heartbeats_out);
    EXPECT_EQ(peer.count<msg::Attitude>(), test.attitudes_out);
  }
}

TEST_F(Routing, AWaitingLinkGetsFramesOnceItsPeerHasSpoken) {
  FarEnd& vehicle = connect("vehicle");
  FarEnd& late = connect("late", "wait");
  late.say(station_beat, station);
  settle();
  vehicle.say(vehicle_beat, autopilot);
  settle();
  EXPECT_EQ(late.count<msg::Heartbeat>(), 1U);
}

TEST_F(Routing, IsolatedPeersHearTheStationAndNotEachOther) {
  open(hub, "udpin:127.0.0.1:14550?isolate");
  FarEnd& ground = connect("ground");
  FarEnd& first = far_end("udpout:127.0.0.1:14550");
  FarEnd& second = far_end("udpout:127.0.0.1:14550");
  repeat(2, 10ms, [&](int) {
    first.say(msg::Attitude{}, {1, 1});
    second.say(msg::Attitude{}, {2, 1});
  });
  ground.say(station_beat, station);
  settle();
  EXPECT_EQ(ground.count<msg::Attitude>(), 4U);
  EXPECT_EQ(first.frames().size(), 1U);
  EXPECT_EQ(second.count<msg::Heartbeat>(), 1U);
}

TEST_F(Routing, TwoComponentsWithOneIdRaiseAWarning) {
  FarEnd& a = connect("a");
  FarEnd& b = connect("b");
  FarEnd& c = connect("c");
  for (int i = 0; i < 50; ++i) b.say(msg::Attitude{}, station);
  repeat(30, 100ms, [&](int i) {
    a.say(station_beat, station);
    b.say(station_beat, station);
    c.probe.send(join(frame_of(msg::Attitude{}, autopilot, i),
                      frame_of(msg::Attitude{}, autopilot, 100 + i)));
  });
  EXPECT_THAT(notices, Contains(AllOf(HasSubstr("255/190 speaks on both"), HasSubstr("a ("),
                                      HasSubstr("b ("))));
  EXPECT_EQ(notices_with("use the id 1/1"), 1U);
  EXPECT_GT(a.count<msg::Heartbeat>(), 25U);
}

TEST_F(Routing, InventedPortsCannotPushAVehicleOut) {
  open(hub, "udpin:127.0.0.1:14550?name=in&max-peers=8");
  FarEnd& ground = connect("ground");
  FarEnd& vehicle = far_end("udpout:127.0.0.1:14550");
  vehicle.say(vehicle_beat, autopilot);
  repeat(100, 300ms, [&](int i) {
    far_end("udpout:127.0.0.1:14550").say(msg::Attitude{}, {9, static_cast<std::uint8_t>(i + 2)});
  });
  ground.say(command_to(autopilot), station);
  settle();
  EXPECT_EQ(vehicle.count<msg::CommandLong>(), 1U);
  EXPECT_LE(statistics("in").peers.size(), 8U);
  EXPECT_EQ(notices_with("the limit is 8"), 1U);
}

TEST_F(Routing, NoCommandWaitsForALostLinkToComeBack) {
  open(hub, "serial:/dev/fc:57600?name=fc");
  FarEnd& vehicle = far_end("serial:/dev/fc:57600");
  FarEnd& ground = connect("ground");
  net.path("/dev/fc").set_model({.bytes_per_s = 100, .driver_buffer = 64});
  vehicle.say(vehicle_beat, autopilot);
  net.run_for(1s);
  for (int i = 0; i < 20; ++i) ground.say(command_to(autopilot), station);
  settle();
  net.path("/dev/fc").unplug();
  settle();
  ground.say(command_to(autopilot), station);
  net.run_for(1s);
  vehicle.probe.clear();
  net.path("/dev/fc").plug();
  net.run_for(30s);
  EXPECT_EQ(statistics("fc").state, link::State::up);
  EXPECT_TRUE(vehicle.probe.received.empty());
  EXPECT_GE(statistics("fc").out.dropped(DropReason::link_down), 19U);

  ground.say(command_to(autopilot), station);
  net.run_for(1s);
  EXPECT_EQ(vehicle.count<msg::CommandLong>(), 1U);
}

TEST_F(Routing, AnIdleHubWaitsForNothingAndSendsNothing) {
  open(hub, "udpin:127.0.0.1:14550");
  FarEnd& a = far_end("udpout:127.0.0.1:14550");
  FarEnd& b = far_end("udpout:127.0.0.1:14550");
  FarEnd& c = connect("c");
  a.say(vehicle_beat, autopilot);
  b.say(station_beat, station);
  const Instant start = net.now();
  net.run();  // Returns once no timer is left.
  EXPECT_LT(net.now() - start, 11s);
  EXPECT_EQ(c.frames().size(), 2U);
}

}  // namespace
}  // namespace mavloom::test
