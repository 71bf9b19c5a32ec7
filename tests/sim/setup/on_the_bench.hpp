#pragma once

#include <gmock/gmock.h>

#include "mavloom/messages/command_long.hpp"
#include "mavloom/node/ground.hpp"
#include "mavloom/node/radio_bridge.hpp"
#include "mavloom/service/command/client.hpp"
#include "mavloom/service/command/control.hpp"
#include "mavloom/service/discovery/client.hpp"
#include "mavloom/service/parameter/client.hpp"
#include "sim/internals.hpp"

namespace mavloom::sim {

struct BenchSetting {
  const char* name;
  FlightStack flight_stack;
  double loss;
};

inline void PrintTo(const BenchSetting& setting, std::ostream* out) { *out << setting.name; }

inline auto bench_settings() {
  return testing::Values(BenchSetting{"ArduPilot", FlightStack::ardupilot, 0},
                         BenchSetting{"Px4", FlightStack::px4, 0},
                         BenchSetting{"LossyArduPilot", FlightStack::ardupilot, 0.25},
                         BenchSetting{"LossyPx4", FlightStack::px4, 0.25});
}

/// Keeps the frames that pass a hub.
class FrameRecord final : node::Observer {
 public:
  explicit FrameRecord(node::Hub& hub) : observing_(hub.observe(*this)) {}

  template <class Message>
  std::vector<Message> all() const {
    std::vector<Message> found;
    for (const wire::FrameBuffer& each : frames_) {
      if (const auto message = each.frame().as<Message>()) found.push_back(*message);
    }
    return found;
  }

  std::ptrdiff_t commands(msg::MavCmd id) const {
    return std::ranges::count(all<msg::CommandLong>(), id, &msg::CommandLong::command);
  }

 private:
  void on_frame(const node::Crossing& /*at*/, wire::Frame frame) override {
    frames_.emplace_back(frame);
  }
  void on_sent(const node::Crossing& at, wire::Frame frame) override { on_frame(at, frame); }

  std::vector<wire::FrameBuffer> frames_;
  node::Subscription observing_;
};

/// A disarmed aircraft in simulated time. Its first port is a wire, and its second a radio.
class OnTheBench : public testing::TestWithParam<BenchSetting> {
 protected:
  static constexpr const char* wire_link = "tcp:127.0.0.1:5760";
  static constexpr const char* radio_link = "tcp:127.0.0.1:5800";

  static bool is_px4() { return GetParam().flight_stack == FlightStack::px4; }

  void SetUp() override {
    air.add_link("tcpin:127.0.0.1:5760").value();
    air.add_link("tcpin:127.0.0.1:5762").value();
    radio = node::RadioBridge::open(
                loop, {.scheme = link::Scheme::tcp_out, .address = "127.0.0.1", .port = 5762},
                {.scheme = link::Scheme::tcp_in, .address = "127.0.0.1", .port = 5800},
                {{.loss = GetParam().loss}, 1})
                .value();
    aircraft.emplace(air,
                     AircraftOptions{.flight_stack = GetParam().flight_stack, .rates = {.cap = 2}});
    ASSERT_TRUE(connect(radio_link));
  }

  service::Completion connect(const std::string& spelling) {
    ground.reset();
    hub.emplace(loop);
    link = hub->add_link(spelling).value();
    ground.emplace(*hub);
    auto found = ground->find_vehicle();
    vehicle = found.value;
    return found;
  }

  service::Completion arm() {
    return ground->await<msg::Heartbeat>(
        [&](auto done) { return service::ControlClient(ground->host(), vehicle).arm(done); });
  }

  service::Completion set_parameter(const std::string& name, int value) {
    return ground->await<service::Parameter>([&](auto done) {
      return service::ParameterClient(ground->host(), vehicle).set(name, value, done);
    });
  }

  node::Subscription cancel_after(Duration delay) {
    return loop.after(delay, [this] { ground->cancel(); });
  }

  const Autopilot& autopilot() const { return AircraftInternals::autopilot(*aircraft); }

  node::EventLoop loop = node::EventLoop::simulated();
  node::Hub air{loop};
  FrameRecord at_aircraft{air};
  std::unique_ptr<node::RadioBridge> radio;
  std::optional<Aircraft> aircraft;
  std::optional<node::Hub> hub;
  node::LinkId link = 0;
  std::optional<node::Ground> ground;
  service::RemoteComponent vehicle;
};

}  // namespace mavloom::sim
