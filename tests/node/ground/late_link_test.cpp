// Our clients and servers, with a group of a prompt link and a late one between them.

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <map>
#include <memory>
#include <optional>
#include <random>
#include <set>
#include <string>

#include "link/virtual_loop.hpp"
#include "mavloom/messages/attitude.hpp"
#include "mavloom/node/ground.hpp"
#include "mavloom/service/command/client.hpp"
#include "mavloom/service/discovery/server.hpp"
#include "mavloom/service/mission/client.hpp"
#include "mavloom/service/mission/server.hpp"
#include "mavloom/service/parameter/client.hpp"
#include "mavloom/service/parameter/server.hpp"
#include "mavloom/service/time/server.hpp"
#include "node/hub/service_host.hpp"
#include "node/internals.hpp"
#include "support/probe.hpp"

namespace mavloom::node {
namespace {

using namespace std::chrono_literals;
using link::Way;

// The router listens, so its requests go outbound.
constexpr Way way_up = Way::outbound;
constexpr Way way_down = Way::inbound;

struct GroupLayout {
  bool late_is_first = false;
  bool carries_copies = false;  ///< Or else each link has a port of the vehicle to itself.
  bool streams_time = true;     ///< Or else the vehicle sends only heartbeats unasked.
  bool echoes_time = true;
  bool client_is_local = false;  ///< Or else each operation is a new program behind the router.
  Duration lateness = 2500ms;
  Way late_way = Way::both;
  double late_loss = 0;
  double prompt_loss = 0;
};

enum class Setting : std::uint8_t { parameter, servo, mission };

class GroupedVehicle {
 public:
  static constexpr int first_value = 1000;
  static constexpr int denied_value = 1003;

  GroupedVehicle(const GroupLayout& layout, std::uint32_t seed)
      : loop(EventLoop::simulated(seed)), layout_(layout) {
    router_.add_link("udpin:127.0.0.1:7001?group=air").value();
    router_.add_link("udpin:127.0.0.1:7002?group=air").value();
    router_.add_link("tcpin:127.0.0.1:5760").value();
    prompt().set_model({.latency = 20ms, .loss = layout.prompt_loss});
    late().set_model({.latency = 20ms, .loss = layout.late_loss});
    late().set_model({.latency = layout.lateness, .loss = layout.late_loss}, layout.late_way);
    layout.carries_copies ? open_splitter() : open_ports();

    EXPECT_TRUE(parameters_.declare({"RTL_ALT", static_cast<float>(first_value)}));
    parameters_.set_booted();
    EXPECT_TRUE(missions_.replace(service::MissionType::mission, mission_of(first_value)));
    commands_.handle(msg::MavCmd::do_set_servo, [this](const service::CommandRequest& request) {
      const auto value = static_cast<int>(request.command().params[1]);
      if (value != denied_value) servo_ = value;
      request.answer(value == denied_value ? msg::MavResult::denied : msg::MavResult::accepted);
    });
    if (layout.echoes_time) time_.emplace(services_.host(), loop.now() - 100s);
    if (layout.streams_time) {
      attitude_ = loop.every(400ms, [this] {
        services_.host().send(service::Channel::any,
                              msg::Attitude{.time_boot_ms = boot_ms_ += 400});
      });
    }
  }

  link::VirtualPath& prompt() { return net.path(layout_.late_is_first ? 7002 : 7001); }
  link::VirtualPath& late() { return net.path(layout_.late_is_first ? 7001 : 7002); }

  service::Completion write(Setting setting, int value) {
    return as_client([&](Ground& ground,
                         const service::RemoteComponent& vehicle) -> service::Completion {
      if (setting == Setting::parameter) {
        const service::ParameterClient client(ground.host(), vehicle, parameter_options);
        return ground.await<service::Parameter>(
            [&](auto done) { return client.set("RTL_ALT", value, done); });
      }
      if (setting == Setting::servo) {
        const service::CommandClient client(ground.host(), vehicle.peer);
        const service::Command command{msg::MavCmd::do_set_servo, {9, static_cast<double>(value)}};
        return ground.await<msg::CommandAck>([&](auto done) { return client.send(command, done); });
      }
      const service::MissionClient client(ground.host(), vehicle);
      return ground.await([&](auto done) {
        return client.upload(service::MissionType::mission, mission_of(value), done);
      });
    });
  }

  /// Empty if no answer came. The servo cannot be read.
  std::optional<int> read(Setting setting) {
    int value = 0;
    const service::Completion verdict = as_client(
        [&](Ground& ground, const service::RemoteComponent& vehicle) -> service::Completion {
          if (setting == Setting::mission) {
            const service::MissionClient client(ground.host(), vehicle);
            auto items = ground.await<autopilot::MissionItems>(
                [&](auto done) { return client.download(service::MissionType::mission, done); });
            if (items) value = value_of(items.value);
            return items;
          }
          const service::ParameterClient client(ground.host(), vehicle, parameter_options);
          auto got = ground.await<service::Parameter>(
              [&](auto done) { return client.get("RTL_ALT", done); });
          if (got) value = std::stoi(got.value.value.to_text());
          return got;
        });
    return verdict ? std::optional(value) : std::nullopt;
  }

  int held(Setting setting) const {
    if (setting == Setting::parameter)
      return std::stoi(parameters_.get("RTL_ALT").value().to_text());
    return setting == Setting::servo ? servo_
                                     : value_of(missions_.items(service::MissionType::mission));
  }

  EventLoop loop;
  link::VirtualLoop& net = static_cast<link::VirtualLoop&>(Internals::driver(loop));

 private:
  static constexpr service::ParameterOptions parameter_options{
      .encoding = service::ParameterEncoding::bytewise};

  static autopilot::MissionItems mission_of(int value) {
    return autopilot::MissionItems(3, {.command = msg::MavCmd::nav_waypoint,
                                       .params = {static_cast<double>(value), 0, 0, 0, 47, 8, 30}});
  }

  // A mixture of two missions is no value that anybody wrote.
  static int value_of(const autopilot::MissionItems& items) {
    const int value = items.empty() ? 0 : static_cast<int>(items.front().params[0]);
    const auto has_value = [&](const auto& item) { return item.params[0] == value; };
    return items.size() == 3 && std::ranges::all_of(items, has_value) ? value : -1;
  }

  void open_ports() {
    vehicle_.add_link("udpout:127.0.0.1:7001?forward=off").value();
    vehicle_.add_link("udpout:127.0.0.1:7002?forward=off").value();
  }

  void open_splitter() {
    vehicle_.add_link("tcpin:127.0.0.1:5000").value();
    splitter_[0].emplace(net, "tcpout:127.0.0.1:5000");
    splitter_[1].emplace(net, "udpout:127.0.0.1:7001");
    splitter_[2].emplace(net, "udpout:127.0.0.1:7002");
    splitter_[0]->on_receive = [this](auto&, wire::Bytes bytes) {
      splitter_[1]->send(bytes);
      splitter_[2]->send(bytes);
    };
    splitter_[1]->on_receive =
        splitter_[2]->on_receive = [this](auto&, wire::Bytes bytes) { splitter_[0]->send(bytes); };
  }

  template <class Job>
  service::Completion as_client(Job job) {
    std::optional<Hub> own_hub;
    std::optional<Ground> own_ground;
    if (layout_.client_is_local && !local_ground_) local_ground_.emplace(router_);
    if (!layout_.client_is_local) {
      own_hub.emplace(loop).add_link("tcpout:127.0.0.1:5760").value();
      own_ground.emplace(*own_hub);
    }
    Ground& ground = own_ground ? *own_ground : *local_ground_;
    const auto found = ground.find_vehicle({.target = {1, 1}});
    return found ? job(ground, found.value) : service::Completion(found);
  }

  GroupLayout layout_;
  Hub router_{loop};
  std::optional<Ground> local_ground_;
  Hub vehicle_{loop};
  std::array<std::optional<test::Probe>, 3> splitter_;
  ServiceHost services_{vehicle_, {1, 1}};
  service::HeartbeatSender heartbeat_{services_.host(), {msg::MavType::quadrotor}};
  service::CommandServer commands_{services_.host()};
  service::ParameterServer parameters_{services_.host()};
  service::MissionServer missions_{services_.host(), {.status_period = 1h}};
  std::optional<service::TimeServer> time_;
  Subscription attitude_;
  std::uint32_t boot_ms_ = 100'000;
  int servo_ = first_value;
};

constexpr std::array all_settings = {Setting::parameter, Setting::servo, Setting::mission};

template <class Check>
void for_each_layout(Check check) {
  for (unsigned bits = 0; bits < 32; ++bits) {
    SCOPED_TRACE(fmt::format("layout {:05b}", bits));
    check(GroupLayout{.late_is_first = (bits & 1U) != 0,
                      .carries_copies = (bits & 2U) != 0,
                      .streams_time = (bits & 4U) != 0,
                      .echoes_time = (bits & 8U) != 0,
                      .client_is_local = (bits & 16U) != 0});
  }
}

void expect_writes_to_hold(GroupedVehicle& vehicle, std::initializer_list<int> values) {
  for (const Setting setting : all_settings) {
    for (const int value : values) {
      const service::Completion verdict = vehicle.write(setting, value);
      EXPECT_TRUE(verdict) << static_cast<int>(setting) << " = " << value << ": "
                           << verdict.message;
      if (setting != Setting::servo) {
        EXPECT_EQ(vehicle.read(setting), value);
      }
    }
  }
  vehicle.net.run_for(35s);
  for (const Setting setting : all_settings)
    EXPECT_EQ(vehicle.held(setting), std::data(values)[values.size() - 1]);
}

TEST(LateLink, BesideAPromptOneEveryWriteIsConfirmedAndHolds) {
  for (const Way way : {Way::both, way_up, way_down}) {
    SCOPED_TRACE(static_cast<int>(way));
    for_each_layout([&](GroupLayout layout) {
      layout.late_way = way;
      layout.late_loss = 0.3;
      GroupedVehicle vehicle(layout, 1);
      expect_writes_to_hold(vehicle, {5000, 5500});
    });
  }
}

TEST(LateLink, AWayUpThatFailsWhileItsWayDownWorksIsLeft) {
  for_each_layout([](GroupLayout layout) {
    for (const Duration lateness : {Duration(40ms), Duration(2500ms)}) {
      // A client that has measured a short round trip gives a command up before a long one is over.
      if (layout.client_is_local && lateness > 1s) continue;
      SCOPED_TRACE(to_seconds(lateness));
      layout.lateness = lateness;
      GroupedVehicle vehicle(layout, 1);
      EXPECT_TRUE(vehicle.write(Setting::servo, 1500));
      vehicle.net.run_for(5s);
      vehicle.prompt().cut(way_up);
      expect_writes_to_hold(vehicle, {5000, 5500});
    }
  });
}

TEST(LateLink, OneLinkMayCarryTheWayUpAndTheOtherTheWayDown) {
  for_each_layout([](GroupLayout layout) {
    if (!layout.carries_copies) return;
    layout.lateness = 40ms;
    GroupedVehicle vehicle(layout, 1);
    vehicle.net.run_for(3s);
    vehicle.prompt().cut(way_up);
    vehicle.late().cut(way_down);
    vehicle.net.run_for(3s);
    expect_writes_to_hold(vehicle, {5000, 5500});
  });
}

TEST(LateLink, AloneItStillCommandsTheVehicleUntilThePromptOneIsBack) {
  for_each_layout([](const GroupLayout& layout) {
    GroupedVehicle vehicle(layout, 1);
    vehicle.net.run_for(5s);
    vehicle.prompt().cut();
    vehicle.net.run_for(5s);
    expect_writes_to_hold(vehicle, {5000, 5500});
    vehicle.prompt().restore();
    vehicle.net.run_for(5s);
    expect_writes_to_hold(vehicle, {6000});
    const Instant start = vehicle.loop.now();
    EXPECT_TRUE(vehicle.write(Setting::servo, 1500));
    EXPECT_LT(vehicle.loop.now() - start, 5s) << "the late link is still in use";
  });
}

// One run of writes and reads, during which the prompt link may change. Returns how many writes
// were confirmed.
int run_with_late_link(std::uint32_t seed) {
  std::mt19937 random(seed);
  const auto below = [&](unsigned limit) { return static_cast<int>(random() % limit); };
  const auto some_lateness = [&] {
    return below(4) == 0 ? 30'000ms : 200ms + 1ms * below(below(2) == 0 ? 4000 : 29'800);
  };
  const auto some_way = [&] {
    return std::array{Way::both, Way::both, way_up, way_down}.at(below(4));
  };
  const GroupLayout layout{.late_is_first = below(2) == 0,
                           .carries_copies = below(2) == 0,
                           .streams_time = below(4) != 0,
                           .echoes_time = below(4) != 0,
                           .client_is_local = below(2) == 0,
                           .lateness = some_lateness(),
                           .late_way = some_way(),
                           .late_loss = 0.3 * below(2),
                           .prompt_loss = 0.1 * below(3)};
  GroupedVehicle vehicle(layout, seed);
  vehicle.net.run_for(1s * below(8));

  const link::PathModel turned_late{.latency = some_lateness(), .loss = layout.prompt_loss};
  const Way way = some_way();
  const int trouble = below(4);
  const Duration onset = 1ms * below(6000);
  const Subscription begin = vehicle.loop.after(onset, [&] {
    if (trouble == 1) vehicle.prompt().cut(way);
    if (trouble >= 2) vehicle.prompt().set_model(turned_late, way);
    if (trouble == 3) vehicle.late().set_model({.latency = 30ms, .loss = layout.late_loss});
  });
  const Subscription end = vehicle.loop.after(onset + 1ms * below(60'000), [&] {
    vehicle.prompt().restore();
    vehicle.prompt().set_model({.latency = 20ms, .loss = layout.prompt_loss});
  });

  // The last confirmed value, and those that have been left in doubt since.
  std::set<int> allowed{GroupedVehicle::first_value};
  const Setting setting = all_settings.at(below(3));
  int confirmed = 0;
  for (int step = 0; step < 6; ++step) {
    const int value = GroupedVehicle::first_value + below(4);
    const service::Completion verdict = vehicle.write(setting, value);
    const bool is_denied = setting == Setting::servo && value == GroupedVehicle::denied_value;
    if (verdict) {
      ++confirmed;
      EXPECT_FALSE(is_denied) << "step " << step << " took another command's ack";
      EXPECT_EQ(vehicle.held(setting), value) << "step " << step;
      allowed = {value};
    } else if (verdict.status == service::Status::unconfirmed) {
      allowed.insert(value);
    } else if (setting == Setting::servo && verdict.cause == service::FailureKind::refused) {
      EXPECT_TRUE(is_denied) << "step " << step << " took another command's refusal";
    }
    if (setting != Setting::servo && below(2) == 0) {
      const std::optional<int> got = vehicle.read(setting);
      EXPECT_TRUE(!got || allowed.contains(*got)) << "step " << step << " read " << got.value_or(0);
    }
    vehicle.net.run_for(1ms * below(1500));
  }
  vehicle.net.run_for(35s);
  EXPECT_TRUE(allowed.contains(vehicle.held(setting))) << "it ends with " << vehicle.held(setting);
  return confirmed;
}

// A write is echoed on both ports while its repeats are still on their way up.
TEST(LateLink, ASecondEchoOfAWriteDoesNotAnswerForItsRepeat) {
  for (const std::uint32_t seed : {15'817U, 41'265U, 64'547U, 77'751U}) {
    SCOPED_TRACE(fmt::format("seed {}", seed));
    EXPECT_GT(run_with_late_link(seed), 0);
  }
}

class LateLinkSeeds : public testing::TestWithParam<std::uint32_t> {};

// MAVLOOM_ROUNDS=10 searches ten times as many.
TEST_P(LateLinkSeeds, NoResultIsWrong) {
  constexpr std::uint32_t parts = 10;
  const char* rounds = std::getenv("MAVLOOM_ROUNDS");
  const auto seeds = static_cast<std::uint32_t>(100 * (rounds != nullptr ? std::stoul(rounds) : 1));
  std::uint32_t confirmed = 0;
  for (std::uint32_t i = 0; i < seeds; ++i) {
    const std::uint32_t seed = i * parts + GetParam();
    SCOPED_TRACE(fmt::format("seed {}", seed));
    confirmed += run_with_late_link(seed);
  }
  RecordProperty("confirmed_writes", static_cast<int>(confirmed));
  EXPECT_GT(confirmed, 4 * seeds) << "refusing everything is no way to be right";
}

INSTANTIATE_TEST_SUITE_P(, LateLinkSeeds, testing::Range(0U, 10U));

}  // namespace
}  // namespace mavloom::node
