#include <gmock/gmock.h>

#include <deque>
#include <set>

#include "link/virtual_loop.hpp"
#include "mavloom/autopilot/family.hpp"
#include "mavloom/messages/timesync.hpp"
#include "mavloom/node/ground.hpp"
#include "mavloom/service/command/client.hpp"
#include "mavloom/service/discovery/server.hpp"
#include "mavloom/service/parameter/client.hpp"
#include "mavloom/service/parameter/server.hpp"
#include "node/hub/service_host.hpp"
#include "node/internals.hpp"

namespace mavloom::node {
namespace {

using namespace std::chrono_literals;
using service::Status;

constexpr msg::MavCmd judged_command = msg::MavCmd::do_set_servo;

// A vehicle behind a router. It accepts a command whose first value is 1, and denies any other.
struct RoutedVehicle {
  explicit RoutedVehicle(std::uint64_t seed = 1) : loop(EventLoop::simulated(seed)) {
    air.add_link("udpin:127.0.0.1:14555").value();
    router.add_link("udpout:127.0.0.1:14555").value();
    router.add_link("udpin:127.0.0.1:14550").value();
    commands.handle(judged_command, [this](const service::CommandRequest& request) {
      const bool is_accepted = request.command().params[0] == 1;
      accepted += is_accepted ? 1 : 0;
      request.answer(is_accepted ? msg::MavResult::accepted : msg::MavResult::denied);
    });
    services.on_frame = [this](wire::Frame frame, const Crossing&) {
      senders.insert(frame.source());
      if (const auto beat = frame.as<msg::Heartbeat>()) {
        heartbeats.emplace_back(frame.source(), *beat);
      }
      // As ArduPilot's, this echo has no target.
      const auto request = frame.as<msg::Timesync>();
      if (request && echoes_time) services.component().send(msg::Timesync{1, request->ts1});
    };
  }

  bool has_counted_a_station(autopilot::Family family) const {
    return std::ranges::any_of(heartbeats, [&](const auto& each) {
      return family == autopilot::Family::px4 ? each.second.type == msg::MavType::gcs
                                              : each.first.system == 255;
    });
  }

  EventLoop loop;
  link::VirtualLoop& net = static_cast<link::VirtualLoop&>(Internals::driver(loop));
  Hub air{loop};
  Hub router{loop};
  ServiceHost services{air, {1, 1}};
  service::HeartbeatSender heartbeat{services.host(), {msg::MavType::quadrotor}};
  service::CommandServer commands{services.host()};
  bool echoes_time = true;
  int accepted = 0;
  std::set<wire::Address> senders;
  std::vector<std::pair<wire::Address, msg::Heartbeat>> heartbeats;
};

// A program of its own, which finds the vehicle and then does its job.
struct GroundProgram {
  using Job = std::function<void(GroundProgram&, const service::RemoteComponent&)>;

  GroundProgram(EventLoop& loop, Job job, const GroundOptions& options = {})
      : hub(loop), ground(hub, options) {
    hub.add_link("udpout:127.0.0.1:14550").value();
    const auto on_found = [this, job = std::move(job)](const auto& found) {
      if (found) return job(*this, found.value);
      result = found;
    };
    ground.find_vehicle({.target = {1, 1}}, {on_found});
  }

  static Job commanding(double value) {
    return [value](GroundProgram& program, const service::RemoteComponent& vehicle) {
      service::CommandClient(program.ground.host(), vehicle.peer)
          .send({judged_command, {value}},
                {[&program](const service::Completion& verdict) { program.result = verdict; }});
    };
  }

  wire::Address address() const { return ground.host().address(); }

  Hub hub;
  Ground ground;
  std::optional<service::Completion> result;
};

TEST(Presence, NoAutopilotCountsUsAsItsStationUnlessAsked) {
  for (const GroundOptions& options : {GroundOptions{}, GroundOptions{.address = {255, 0}},
                                       GroundOptions{.address = {255, 190}}}) {
    RoutedVehicle vehicle;
    const GroundProgram program(vehicle.loop, GroundProgram::commanding(1), options);
    vehicle.net.run_for(5s);
    EXPECT_TRUE(program.result.value());
    EXPECT_GE(vehicle.heartbeats.size(), 4U) << "a SiK radio needs them";
    EXPECT_FALSE(vehicle.has_counted_a_station(autopilot::Family::px4));
    EXPECT_FALSE(vehicle.has_counted_a_station(autopilot::Family::ardupilot));
    EXPECT_EQ(program.address().system, std::max(options.address.system, 254U));
  }
}

TEST(Presence, AStationCountsOnBothAutopilots) {
  RoutedVehicle vehicle;
  const GroundProgram program(vehicle.loop, GroundProgram::commanding(1), {.is_station = true});
  vehicle.net.run_for(3s);
  EXPECT_TRUE(vehicle.has_counted_a_station(autopilot::Family::px4));
  EXPECT_TRUE(vehicle.has_counted_a_station(autopilot::Family::ardupilot));
}

TEST(Identity, ProgramsOfOneMachineNeverShareAnId) {
  RoutedVehicle vehicle;
  std::deque<GroundProgram> programs;
  std::set<wire::Address> addresses;
  for (int i = 0; i < 20; ++i) {
    addresses.insert(programs.emplace_back(vehicle.loop, GroundProgram::commanding(1)).address());
  }
  EXPECT_EQ(addresses.size(), 20U);
}

TEST(Identity, ProgramsThatComeAndGoDoNotFillAnAutopilotsTableOfRoutes) {
  RoutedVehicle vehicle;
  for (int i = 0; i < 40; ++i) {
    const GroundProgram program(vehicle.loop, GroundProgram::commanding(1));
    ASSERT_TRUE(vehicle.net.run_until([&] { return program.result.has_value(); }));
    EXPECT_TRUE(*program.result) << program.result->message;
  }
  EXPECT_LE(vehicle.senders.size(), 4U);
}

TEST(Identity, ProgramsOfSeveralMachinesSettleOnIdsOfTheirOwn) {
  for (const bool echoes_time : {true, false}) {
    RoutedVehicle vehicle;
    vehicle.echoes_time = echoes_time;
    vehicle.net.separate_machines();
    std::deque<GroundProgram> programs;
    for (int i = 0; i < 6; ++i) programs.emplace_back(vehicle.loop, [](auto&, auto&) {});
    vehicle.net.run_for(20s);
    std::set<wire::Address> addresses;
    for (const GroundProgram& program : programs) addresses.insert(program.address());
    EXPECT_EQ(addresses.size(), 6U) << echoes_time;
  }
}

TEST(Identity, ANewcomerGivesWayAndLeavesRunningWorkConfirmed) {
  RoutedVehicle vehicle;
  vehicle.net.separate_machines();
  std::optional<service::CommandRequest> running;
  vehicle.commands.handle(judged_command, [&](const service::CommandRequest& request) {
    running = request;
    request.report_progress();
  });
  const GroundProgram first(vehicle.loop, GroundProgram::commanding(1));
  ASSERT_TRUE(vehicle.net.run_until([&] { return running.has_value(); }));
  const wire::Address held = first.address();
  int clashes = 0;
  for (int i = 0; i < 20; ++i) {
    const GroundProgram newcomer(vehicle.loop, [](auto&, auto&) {});
    clashes += newcomer.address() == held ? 1 : 0;
    vehicle.net.run_for(3s);
    EXPECT_NE(newcomer.address(), held);
  }
  EXPECT_GT(clashes, 0);
  running->accept();
  vehicle.net.run_for(1s);
  EXPECT_EQ(first.address(), held);
  EXPECT_TRUE(first.result.value()) << first.result->message;
}

TEST(Identity, TwinsByTheUsersChoiceConfirmNothingOnAnAck) {
  for (const bool echoes_time : {true, false}) {
    RoutedVehicle vehicle;
    vehicle.echoes_time = echoes_time;
    const GroundOptions options{.address = {254, 190}};
    const GroundProgram first(vehicle.loop, GroundProgram::commanding(1), options);
    vehicle.net.run_for(50ms);
    std::optional<GroundProgram> second(std::in_place, vehicle.loop, GroundProgram::commanding(2),
                                        options);
    vehicle.net.run_for(10s);
    EXPECT_EQ(first.result.value().cause, service::FailureKind::shared_id) << echoes_time;
    EXPECT_EQ(second->result.value().status, Status::unconfirmed) << echoes_time;
  }
}

TEST(Identity, OurOwnFramesComingBackAreNoTwin) {
  RoutedVehicle vehicle;
  struct Reflector final : Observer {
    void on_frame(const Crossing& /*at*/, wire::Frame frame) override { heard.emplace_back(frame); }
    std::vector<wire::FrameBuffer> heard;
  };
  GroundProgram program(vehicle.loop, GroundProgram::commanding(1), {.address = {254, 190}});
  program.hub.add_link("udpin:127.0.0.1:14600?name=in&forward=off").value();
  program.hub.add_link("udpout:127.0.0.1:14600?name=out&forward=off").value();
  Reflector reflector;
  const Subscription observing = program.hub.observe(reflector);
  vehicle.net.run_for(5s);
  EXPECT_TRUE(std::ranges::any_of(reflector.heard, [&](const wire::FrameBuffer& each) {
    return each.frame().source() == program.address();
  }));
  EXPECT_TRUE(program.result.value()) << program.result->message;
}

void spoil_paths(link::VirtualLoop& net, std::uint64_t seed) {
  const double loss = static_cast<double>(seed % 4) / 10;
  const auto latency = std::chrono::milliseconds(5 + seed % 7 * 55);
  net.path(14555).set_model(
      {.latency = latency, .loss = loss, .duplication = 0.05, .reordering = 0.05});
  net.path(14550).set_model({.latency = 2ms, .loss = loss / 3});
}

TEST(TwoClientSeeds, ACommandIsNeverConfirmedOrRefusedByTheOthersAck) {
  int settled = 0;
  for (std::uint64_t seed = 0; seed < 1000; ++seed) {
    RoutedVehicle vehicle(seed);
    vehicle.net.separate_machines();
    spoil_paths(vehicle.net, seed);
    const GroundProgram welcome(vehicle.loop, GroundProgram::commanding(1));
    vehicle.net.run_for(std::chrono::milliseconds(seed % 3 == 0 ? 0 : seed % 100));
    const GroundProgram unwelcome(vehicle.loop, GroundProgram::commanding(2));
    ASSERT_TRUE(vehicle.net.run_until([&] { return welcome.result && unwelcome.result; })) << seed;
    ASSERT_NE(unwelcome.result->status, Status::confirmed) << seed;
    ASSERT_NE(welcome.result->cause, service::FailureKind::refused) << seed;
    ASSERT_TRUE(!*welcome.result || vehicle.accepted > 0) << seed;
    settled += *welcome.result && unwelcome.result->cause == service::FailureKind::refused ? 1 : 0;
  }
  EXPECT_GE(settled, 900);
}

TEST(TwoClientSeeds, AParameterIsConfirmedOnlyIfTheVehicleTookThatValue) {
  int confirmed = 0;
  for (std::uint64_t seed = 0; seed < 1000; ++seed) {
    RoutedVehicle vehicle(seed);
    vehicle.net.separate_machines();
    spoil_paths(vehicle.net, seed);
    service::ParameterServer parameters(vehicle.services.host());
    ASSERT_TRUE(parameters.declare({"GAIN", 1.0F}, {.max = 5}));
    parameters.set_booted();
    const auto setting = [](float value) -> GroundProgram::Job {
      return [value](GroundProgram& program, const service::RemoteComponent& found) {
        service::ParameterClient(program.ground.host(), found)
            .set("GAIN", value,
                 {[&program](const service::Completion& verdict) { program.result = verdict; }});
      };
    };
    const GroundProgram within(vehicle.loop, setting(2));
    const GroundProgram beyond(vehicle.loop, setting(9));
    ASSERT_TRUE(vehicle.net.run_until([&] { return within.result && beyond.result; }, 200s));
    ASSERT_FALSE(*beyond.result) << seed;
    ASSERT_TRUE(!*within.result || parameters.all().front().value == 2.0F) << seed;
    confirmed += *within.result ? 1 : 0;
  }
  EXPECT_GE(confirmed, 950);
}

}  // namespace
}  // namespace mavloom::node
