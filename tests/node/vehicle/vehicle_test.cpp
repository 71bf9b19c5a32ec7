#include "mavloom/node/vehicle.hpp"

#include <atomic>
#include <cmath>
#include <thread>

#include "mavloom/messages/battery_status.hpp"
#include "mavloom/messages/command_ack.hpp"
#include "mavloom/messages/distance_sensor.hpp"
#include "mavloom/messages/global_position_int.hpp"
#include "mavloom/messages/gps_raw_int.hpp"
#include "mavloom/messages/high_latency2.hpp"
#include "mavloom/messages/log_data.hpp"
#include "mavloom/messages/log_request_data.hpp"
#include "mavloom/messages/manual_control.hpp"
#include "mavloom/messages/message_interval.hpp"
#include "mavloom/messages/param_set.hpp"
#include "mavloom/messages/rc_channels_override.hpp"
#include "mavloom/messages/request_data_stream.hpp"
#include "mavloom/messages/statustext.hpp"
#include "mavloom/messages/sys_status.hpp"
#include "mavloom/messages/system_time.hpp"
#include "mavloom/messages/vfr_hud.hpp"
#include "mavloom/node/vehicle_parameters.hpp"
#include "node/bench.hpp"
#include "support/files.hpp"

namespace mavloom::test {
namespace {

using msg::MavCmd;
using msg::MavResult;

template <class T>
constexpr float id_of = T::message_spec.id;

class VehicleBench : public HubBench {
 protected:
  std::optional<MavResult> command(FarEnd& from, MavCmd id, float first, float second = 0) {
    from.probe.clear();
    from.say(msg::CommandLong{1, 1, id, 0, first, second}, station);
    net.run_for(100ms);
    const auto acks = from.got<msg::CommandAck>();
    return acks.size() == 1 ? std::optional(acks[0].result) : std::nullopt;
  }

  template <class T>
  double hz_at(FarEnd& end, std::chrono::seconds time = 10s) {
    net.run_for(1001ms);
    end.probe.clear();
    net.run_for(time);
    return static_cast<double>(end.count<T>()) / static_cast<double>(time.count());
  }

  std::optional<node::Vehicle> vehicle{std::in_place, hub,
                                       node::VehicleOptions{.heartbeat = vehicle_beat}};
};

TEST_F(VehicleBench, EachLinkStreamsItsOwnModeWithItsOwnSequenceNumbers) {
  FarEnd& normal = connect("normal");
  FarEnd& onboard = connect("onboard", "mode=onboard");
  FarEnd& custom = connect("custom", "mode=custom&streams=ATTITUDE:2.5");
  EXPECT_EQ(hz_at<msg::Attitude>(normal), 0);
  vehicle->publish(msg::Attitude{.roll = 1});
  vehicle->stream<msg::SystemTime>(3).publish({});
  EXPECT_EQ(hz_at<msg::Attitude>(normal), 15);
  EXPECT_EQ(hz_at<msg::SystemTime>(normal), 3);
  EXPECT_EQ(hz_at<msg::Attitude>(onboard), 100);
  EXPECT_EQ(hz_at<msg::Attitude>(custom), 2.5);
  EXPECT_EQ(hz_at<msg::SystemTime>(custom), 0);
  EXPECT_EQ(hz_at<msg::Heartbeat>(custom), 1);
  const auto frames = onboard.frames();
  for (std::size_t i = 1; i < frames.size(); ++i) {
    ASSERT_EQ(frames[i].frame().sequence(), (frames[i - 1].frame().sequence() + 1) % 256);
  }
}

TEST_F(VehicleBench, StreamsEveryInstanceAndWhatIsProvided) {
  FarEnd& ground = connect("ground", "streams=BATTERY_STATUS:2,VFR_HUD:1");
  for (const std::uint8_t id : {0, 1, 1}) vehicle->publish(msg::BatteryStatus{.id = id});
  int calls = 0;
  vehicle->provide<msg::VfrHud>([&] { return msg::VfrHud{.alt = static_cast<float>(++calls)}; });
  EXPECT_EQ(hz_at<msg::BatteryStatus>(ground), 4);
  EXPECT_EQ(ground.count<msg::VfrHud>(), 10);
  EXPECT_EQ(ground.got<msg::VfrHud>().back().alt, calls);

  int accepted = 0;
  for (int id = 0; id < 256; ++id) {
    accepted += vehicle->publish(msg::BatteryStatus{.id = static_cast<std::uint8_t>(id)}) ? 1 : 0;
  }
  EXPECT_EQ(accepted, node::max_topic_instances);
}

TEST_F(VehicleBench, SendsEachSampleOnceWhereTheModeOrTheTopicSaysSo) {
  FarEnd& ground = connect("ground", "mode=distance_sensor&streams=ATTITUDE:50");
  const auto attitude = vehicle->topic<msg::Attitude>(node::WhenUnchanged::skip);
  repeat(70, 30ms, [&](int) {
    vehicle->publish(msg::DistanceSensor{});
    attitude.publish({});
  });
  net.run_for(5s);
  EXPECT_EQ(ground.count<msg::DistanceSensor>(), 70);
  EXPECT_EQ(ground.count<msg::Attitude>(), 70);
}

TEST_F(VehicleBench, ARangefinderThatStopsFallsSilentUnlessItsTopicSaysOtherwise) {
  FarEnd& ground = connect("ground", "streams=DISTANCE_SENSOR:10,ATTITUDE:10");
  vehicle->publish(msg::DistanceSensor{});
  vehicle->publish(msg::Attitude{});
  net.run_for(2s);
  EXPECT_EQ(ground.count<msg::DistanceSensor>(), 1);
  EXPECT_GT(ground.count<msg::Attitude>(), 10);
  vehicle->topic<msg::DistanceSensor>(node::WhenUnchanged::repeat).publish({});
  net.run_for(2s);
  EXPECT_GT(ground.count<msg::DistanceSensor>(), 10);
}

TEST_F(VehicleBench, AChangedHeartbeatGoesOutAtOnce) {
  FarEnd& ground = connect("ground");
  net.run_for(300ms);
  msg::Heartbeat armed = vehicle_beat;
  armed.base_mode = msg::MavModeFlag::safety_armed;
  repeat(10, 10ms, [&](int) { vehicle->publish(armed); });
  EXPECT_EQ(ground.got<msg::Heartbeat>(), (std::vector{vehicle_beat, armed}));
}

TEST_F(VehicleBench, ObeysRequestsForIntervalsOnThatLinkOnly) {
  FarEnd& ground = connect("ground");
  FarEnd& other = connect("other");
  vehicle->publish(msg::Attitude{});
  struct Row {
    float asked_us;
    MavResult result;
    double hz;
    std::int32_t reported_us;
  };
  for (const Row row :
       {Row{5000, MavResult::accepted, 200, 5000}, Row{100, MavResult::denied, 200, 5000},
        Row{NAN, MavResult::denied, 200, 5000}, Row{1e7, MavResult::accepted, 0.1, 10'000'000},
        Row{-1, MavResult::accepted, 0, -1}, Row{0, MavResult::accepted, 15, 66667}}) {
    EXPECT_EQ(command(ground, MavCmd::set_message_interval, id_of<msg::Attitude>, row.asked_us),
              row.result);
    EXPECT_EQ(hz_at<msg::Attitude>(ground), row.hz);
    EXPECT_EQ(command(ground, MavCmd::get_message_interval, id_of<msg::Attitude>),
              MavResult::accepted);
    EXPECT_EQ(ground.got<msg::MessageInterval>().at(0).interval_us, row.reported_us);
    EXPECT_EQ(hz_at<msg::Attitude>(other, 1s), 15);
  }
  EXPECT_EQ(command(ground, MavCmd::set_message_interval, id_of<msg::BatteryStatus>, 1e6),
            MavResult::denied);
}

TEST_F(VehicleBench, ObeysRequestsForGroupsWhichOutlastTheStation) {
  FarEnd& ground = connect("ground", "mode=custom");
  vehicle->publish(msg::Attitude{});
  vehicle->publish(msg::VfrHud{});
  ground.say(msg::RequestDataStream{1, 1, msg::MavDataStream::all, 4, 1}, station);
  ground.say(msg::RequestDataStream{1, 1, msg::MavDataStream::extra2, 9, 0}, station);
  ground.say(msg::RequestDataStream{2, 1, msg::MavDataStream::extra1, 9, 1}, station);
  EXPECT_EQ(hz_at<msg::Attitude>(ground), 4);
  EXPECT_EQ(ground.count<msg::VfrHud>(), 0);
  ground.probe.close();
  EXPECT_EQ(hz_at<msg::Attitude>(far_end("tcpout:127.0.0.1:" + std::to_string(ports["ground"]))),
            4);
}

TEST_F(VehicleBench, GroupRatesAreParametersUnderBothNamesAndOutlastARestart) {
  const TempFolder folder;
  FarEnd& first = connect("first");
  FarEnd& second = connect("second");
  const auto set = [&](std::string_view name, float value) {
    first.say(msg::ParamSet{1, 1, name, value, msg::MavParamType::int32}, station);
  };
  for (const bool is_restart : {false, true}) {
    vehicle.emplace(hub);
    vehicle->publish(msg::Attitude{});
    std::optional<node::StreamParameters> rates;
    service::ParameterServer server(
        vehicle->host(), {.encoding = service::ParameterEncoding::cast,
                          .on_changed = [&](const auto& changed) { rates->on_changed(changed); }});
    rates.emplace(*vehicle, server);
    ASSERT_TRUE(server.use_store(service::make_file_store(folder.path("parameters"))));
    for (const char* name : {"first", "second"}) ASSERT_TRUE(rates->add({statistics(name).id}));
    server.set_booted();

    if (!is_restart) set("SR1_EXTRA1", 4);
    EXPECT_EQ(hz_at<msg::Attitude>(second), 4);
    EXPECT_EQ(hz_at<msg::Attitude>(first), 15);
    EXPECT_EQ(server.get("MAV2_EXTRA1")->number(), 4);
    if (!is_restart) continue;
    set("MAV2_EXTRA1", -1);
    EXPECT_EQ(hz_at<msg::Attitude>(second), 15);
  }
}

TEST_F(VehicleBench, SendsARequestedMessageOnlyIfItHasOne) {
  FarEnd& ground = connect("ground", "mode=custom");
  const float battery = id_of<msg::BatteryStatus>;
  EXPECT_EQ(command(ground, MavCmd::request_message, battery), MavResult::denied);
  const auto topic = vehicle->topic<msg::BatteryStatus>();
  EXPECT_EQ(command(ground, MavCmd::request_message, battery), MavResult::temporarily_rejected);
  for (const std::uint8_t id : {0, 1}) topic.publish({.id = id});
  EXPECT_EQ(command(ground, MavCmd::request_message, battery), MavResult::accepted);
  EXPECT_EQ(ground.count<msg::BatteryStatus>(), 2);
}

TEST_F(VehicleBench, HandsTheProgramWhatIsMeantForItAndForwardsTheRest) {
  FarEnd& ground = connect("ground");
  FarEnd& camera = connect("camera");
  camera.say(msg::Heartbeat{}, {1, 100});
  settle();
  std::vector<int> seen;
  node::Subscription sticks = vehicle->subscribe<msg::ManualControl>([&](const auto& input) {
    seen.push_back(input.x);
    if (seen.size() == 2) sticks = {};
  });
  const auto channels = vehicle->subscribe<msg::RcChannelsOverride>(
      [&](const msg::RcChannelsOverride&, const service::Peer& from) {
        vehicle->send(msg::Statustext{.text = "override"}, from.channel);
      });
  for (const std::uint8_t target : {1, 2, 0, 1}) {
    ground.say(msg::ManualControl{.target = target, .x = target}, station);
  }
  ground.say(msg::RcChannelsOverride{.target_system = 1, .target_component = 1}, station);
  ground.say(command_to({1, 100}), station);
  settle();
  EXPECT_EQ(seen, (std::vector{1, 0}));
  EXPECT_EQ(ground.count<msg::Statustext>(), 1);
  EXPECT_EQ(camera.count<msg::Statustext>(), 0);
  EXPECT_EQ(camera.count<msg::CommandLong>(), 1);
  EXPECT_EQ(ground.count<msg::CommandAck>(), 0);
}

TEST_F(VehicleBench, IridiumSumsUpWhatHappenedBetweenReports) {
  FarEnd& satellite = connect("satellite", "mode=iridium&streams=HIGH_LATENCY2:0.1");
  vehicle->publish(msg::GlobalPositionInt{.lat = 47, .alt = 120400, .hdg = 27000});
  net.run_for(2s);
  constexpr auto gps = msg::MavSysStatusSensor{32};
  repeat(3, 1s, [&](int i) {
    vehicle->publish(msg::VfrHud{.airspeed = 10.0F + 5.0F * static_cast<float>(i),
                                 .climb = i == 1 ? -3.0F : 1.0F});
    vehicle->publish(msg::GpsRawInt{.h_acc = i == 0 ? 99000U : 500U});
    vehicle->publish(
        msg::SysStatus{.onboard_control_sensors_enabled = gps,
                       .onboard_control_sensors_health = i == 1 ? msg::MavSysStatusSensor{} : gps,
                       .battery_remaining = static_cast<std::int8_t>(i == 1 ? 40 : 60)});
  });
  vehicle->send(msg::Statustext{});
  net.run_for(20s);
  const auto reports = satellite.got<msg::HighLatency2>();
  ASSERT_EQ(reports.size(), 3);
  EXPECT_EQ(satellite.frames().size(), 3);
  EXPECT_EQ(reports[0].battery, -1);
  msg::HighLatency2 expected{.timestamp = reports[1].timestamp,
                             .type = vehicle_beat.type,
                             .autopilot = vehicle_beat.autopilot,
                             .latitude = 47,
                             .altitude = 120,
                             .heading = 135,
                             .airspeed = 75,
                             .eph = 255,
                             .climb_rate = 30,
                             .battery = 40,
                             .failure_flags = msg::HlFailureFlag::gps};
  EXPECT_EQ(reports[1], expected);
  EXPECT_EQ(reports[2].airspeed, 100);
  EXPECT_EQ(reports[2].battery, 60);
  EXPECT_EQ(reports[2].failure_flags, msg::HlFailureFlag{});

  EXPECT_EQ(command(satellite, MavCmd::set_message_interval, id_of<msg::VfrHud>, 1e6),
            MavResult::denied);
  EXPECT_EQ(command(satellite, MavCmd::control_high_latency, 0), MavResult::accepted);
  EXPECT_EQ(hz_at<msg::HighLatency2>(satellite, 30s), 0);
}

/// Sends data without end to whoever asks.
class EndlessLog final : public service::Service {
 public:
  explicit EndlessLog(service::Host& host)
      : Service(host, service::ids_of<msg::LogRequestData>()) {}

 private:
  void on_frame(wire::Frame /*frame*/, const service::Peer& from) override { offer(from.channel); }
  std::optional<service::Packet> pull(service::Channel /*channel*/) override {
    msg::LogData data;
    data.data.fill(1);
    return data;
  }
};

TEST_F(VehicleBench, AServicesTransferSharesTheLinkAndDelaysNoAck) {
  FarEnd& ground = connect("ground", "budget=5760&streams=ATTITUDE:200");
  vehicle->publish(msg::Attitude{.yawspeed = 1});
  std::optional<EndlessLog> log(std::in_place, vehicle->host());
  ground.say(msg::LogRequestData{.target_system = 1}, station);
  EXPECT_NEAR(hz_at<msg::LogData>(ground) * 109, 2840, 100);
  EXPECT_NEAR(static_cast<double>(ground.count<msg::Attitude>()) * 4, 2840, 100);
  EXPECT_EQ(command(ground, MavCmd::nav_land, 0), MavResult::unsupported);
  log.reset();
  EXPECT_NEAR(hz_at<msg::Attitude>(ground) * 40, 5680, 200);
}

TEST_F(VehicleBench, WaitsForThePeerIfToldAndSurvivesLinksAndItselfGoing) {
  FarEnd& ground = connect("ground", "wait");
  const auto attitude = vehicle->topic<msg::Attitude>();
  attitude.publish({});
  net.run_for(3s);
  EXPECT_TRUE(ground.frames().empty());
  ground.say(station_beat, station);
  EXPECT_EQ(hz_at<msg::Attitude>(ground), 15);

  connect("brief");
  hub.remove_link(statistics("brief").id);
  node::Vehicle second(hub, {.address = {2, 1}});
  EXPECT_EQ(hz_at<msg::Heartbeat>(ground), 2);
  vehicle.reset();
  EXPECT_FALSE(attitude.publish({}));
  EXPECT_EQ(hz_at<msg::Heartbeat>(ground), 1);
  EXPECT_EQ(ground.count<msg::Attitude>(), 0);
}

TEST_F(VehicleBench, AnyThreadMayPublishAndNoValueIsTorn) {
  FarEnd& ground = connect("ground", "streams=ATTITUDE:1000");
  const auto attitude = vehicle->topic<msg::Attitude>();
  std::atomic<int> finished = 0;
  const auto publish = [&](float sign) {
    for (int i = 1; i <= 5000; ++i) {
      const float value = sign * static_cast<float>(i);
      attitude.publish({.roll = value, .yawspeed = value});
    }
    ++finished;
  };
  const std::jthread one(publish, 1);
  const std::jthread other(publish, -1);
  while (finished < 2) settle();
  settle();
  for (const auto& each : ground.got<msg::Attitude>()) ASSERT_EQ(each.roll, each.yawspeed);
  EXPECT_EQ(std::abs(ground.got<msg::Attitude>().back().roll), 5000);
}

}  // namespace
}  // namespace mavloom::test
