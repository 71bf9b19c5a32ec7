// Devices that are not ArduPilot or PX4: whatever their ids, they are found and can be addressed.

#include <gmock/gmock.h>

#include <bit>

#include "mavloom/messages/command_ack.hpp"
#include "mavloom/messages/command_int.hpp"
#include "mavloom/messages/param_request_list.hpp"
#include "mavloom/messages/param_request_read.hpp"
#include "mavloom/messages/param_value.hpp"
#include "mavloom/messages/radio_status.hpp"
#include "mavloom/node/fleet_status.hpp"
#include "mavloom/node/ground.hpp"
#include "mavloom/service/command/client.hpp"
#include "mavloom/service/command/control.hpp"
#include "mavloom/service/mission/client.hpp"
#include "mavloom/service/parameter/client.hpp"
#include "mavloom/wire/address_text.hpp"
#include "node/bench.hpp"

namespace mavloom::node {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

constexpr msg::Heartbeat generic_quadrotor{.type = msg::MavType::quadrotor};

// The devices share one line, and answer whatever arrives on it as `on_request` says.
struct OtherDevices : test::HubBench {
  void beat(wire::Address address, const msg::Heartbeat& heartbeat, Duration period = 1s) {
    timers.push_back(
        loop.every(period, [this, address, heartbeat] { line.say(heartbeat, address); }));
  }

  void answer_requests() {
    const std::vector<wire::FrameBuffer> frames = line.frames();
    for (; answered < frames.size(); ++answered) on_request(frames[answered].frame());
  }

  std::string found(const VehicleQuery& query = {}) {
    const auto outcome = ground.find_vehicle(query);
    vehicle = outcome.value;
    return outcome ? wire::to_text(vehicle.peer.address) : outcome.message;
  }

  service::Outcome<service::Parameter> get(const std::string& name) {
    const service::ParameterClient client(ground.host(), vehicle);
    return ground.await<service::Parameter>([&](auto done) { return client.get(name, done); });
  }

  service::Completion command() {
    return ground.await<msg::CommandAck>([&](auto done) {
      return service::CommandClient(ground.host(), vehicle).send({msg::MavCmd::user_1}, done);
    });
  }

  test::FarEnd& line = connect("line");
  Ground ground{hub};
  service::RemoteComponent vehicle;
  std::function<void(wire::Frame)> on_request = [](wire::Frame) {};
  std::size_t answered = 0;
  std::vector<Subscription> timers;
  Subscription answering = loop.every(50ms, [this] { answer_requests(); });
};

TEST_F(OtherDevices, ANamedBridgeIsAskedThoughItSendsNoHeartbeat) {
  on_request = [&](wire::Frame frame) {
    if (!frame.is<msg::ParamRequestRead>() || frame.target() != wire::Address{1, 240}) return;
    line.say(msg::ParamValue{.param_id = "WIFI_CHANNEL",
                             .param_value = std::bit_cast<float>(11U),
                             .param_type = msg::MavParamType::uint32,
                             .param_count = 1},
             {1, 240});
  };
  for (const bool has_vehicle_behind_it : {false, true}) {
    if (has_vehicle_behind_it) beat({1, 1}, test::vehicle_beat);
    ASSERT_EQ(found({.target = {1, 240}}), "1/240");
    EXPECT_EQ(get("WIFI_CHANNEL").value.value.to_text(), "11");
  }
}

// ArduPilot and INAV would take these as their own.
TEST_F(OtherDevices, AMistypedComponentDoesNotBypassTheVehiclesGuards) {
  beat({1, 1}, test::vehicle_beat);
  ASSERT_EQ(found({.target = {1, 100}}), "1/100");
  const service::MissionClient missions(ground.host(), vehicle);
  const service::Command far_away{msg::MavCmd::do_reposition, {-1, 1, 0, 0, 10, 10, 50}};
  EXPECT_THAT(
      ground.await<service::Nothing>([&](auto done) { return missions.clear({}, done); }).message,
      HasSubstr("may be flying"));
  EXPECT_THAT(ground
                  .await<msg::CommandAck>([&](auto done) {
                    return service::CommandClient(ground.host(), vehicle).send(far_away, done);
                  })
                  .message,
              HasSubstr("may be armed"));
  EXPECT_THAT(ground
                  .await<msg::Heartbeat>([&](auto done) {
                    return service::ControlClient(ground.host(), vehicle).arm(done);
                  })
                  .message,
              HasSubstr("sends no heartbeat"));
  EXPECT_EQ(line.count<msg::CommandInt>(), 0U);
}

TEST_F(OtherDevices, AGenericTypeIsAVehicleOnlyWithABaseMode) {
  beat({2, 25}, {});
  beat({1, 250}, {.base_mode = msg::MavModeFlag::manual_input_enabled});
  EXPECT_EQ(found(), "1/250");
}

TEST_F(OtherDevices, AnAutopilotIsNeverTakenOnTrust) {
  beat({1, 100}, {.type = msg::MavType::camera, .autopilot = msg::MavAutopilot::invalid});
  EXPECT_EQ(found({.target = {1, 1}}), "no heartbeat from 1/1 in 10 s, only from 1/100");
}

TEST_F(OtherDevices, ARadioIsAmongTheSenders) {
  line.say(msg::RadioStatus{}, {51, 68});
  settle();
  ASSERT_EQ(ground.senders().size(), 1U);
  EXPECT_EQ(ground.senders()[0].peer.address, (wire::Address{51, 68}));
  EXPECT_EQ(ground.senders()[0].last_message, msg::RadioStatus::message_spec.id);
}

TEST_F(OtherDevices, AGenericAutopilotIsFoundAtAnyComponentId) {
  beat({1, 250}, generic_quadrotor);
  EXPECT_EQ(found(), "1/250");
  EXPECT_EQ(FleetStatus(ground, {}).statuses().size(), 1U);
}

TEST_F(OtherDevices, ItDoesNotDisplaceTheAutopilotOfItsSystem) {
  beat({1, 25}, generic_quadrotor, 100ms);
  beat({1, 1}, test::vehicle_beat);
  EXPECT_EQ(found({.target = {1, 0}}), "1/1");
}

TEST_F(OtherDevices, InavSaysThatItHasNoParameters) {
  beat({1, 1}, generic_quadrotor);
  on_request = [&](wire::Frame frame) {
    if (frame.is<msg::ParamRequestList>()) line.say(msg::ParamValue{}, {1, 1});
  };
  ASSERT_EQ(found(), "1/1");
  EXPECT_EQ(get("RTL_ALT").message, "1/1 says that it has no parameters over MAVLink");
  const service::ParameterClient client(ground.host(), vehicle);
  const auto all =
      ground.await<service::ParameterList>([&](auto done) { return client.download(done); });
  EXPECT_EQ(all.cause, service::FailureKind::unsupported);
}

TEST_F(OtherDevices, SystemZeroIsFoundAndSentNothingUnlessThatIsAllowed) {
  beat({0, 200}, generic_quadrotor);
  ASSERT_EQ(found(), "0/200");
  EXPECT_EQ(command().cause, service::FailureKind::bad_request);
  FleetStatus fleet(ground, {});
  net.run_for(5s);
  EXPECT_EQ(fleet.statuses().at(0).source, (wire::Address{0, 200}));
  EXPECT_EQ(line.frames().size(), line.count<msg::Heartbeat>());
}

TEST_F(OtherDevices, OnlySystemZerosOwnAnswerConfirmsItsCommand) {
  beat({0, 200}, generic_quadrotor);
  beat({1, 1}, test::vehicle_beat);
  net.run_for(5s);
  EXPECT_EQ(found(), "1/1");
  ground.host().allow_system_zero();
  ASSERT_EQ(found({.names_system_zero = true}), "0/200");
  wire::Address answerer{1, 1};
  on_request = [&](wire::Frame frame) {
    if (frame.is<msg::CommandLong>() || frame.is<msg::CommandInt>())
      line.say(msg::CommandAck{.command = msg::MavCmd::user_1}, answerer);
  };
  EXPECT_EQ(command().status, service::Status::unconfirmed);
  answerer = {0, 200};
  EXPECT_TRUE(command());
}

TEST(SilentUdpPeer, IsExplainedByPx4sHabit) {
  EventLoop loop = EventLoop::simulated();
  Hub hub(loop);
  Ground ground(hub);
  hub.add_link("udpout:127.0.0.1:14580").value();
  EXPECT_THAT(ground.find_vehicle().message,
              HasSubstr("PX4 does, which answers only the first address and port"));
}

}  // namespace
}  // namespace mavloom::node
