// A payload with a stream and a parameter of its own: payload udpout:127.0.0.1:14550

#include <csignal>
#include <iostream>
#include <mavloom/messages/named_value_float.hpp>
#include <mavloom/node/vehicle.hpp>
#include <mavloom/service/parameter/server.hpp>

using namespace mavloom;
using namespace std::chrono_literals;

int main(int argc, char** argv) {
  node::EventLoop loop;
  node::Hub hub(loop);
  node::Vehicle payload(hub, {.address = {1, 25},
                              .heartbeat = {.type = msg::MavType::winch,
                                            .autopilot = msg::MavAutopilot::invalid,
                                            .system_status = msg::MavState::active}});

  service::ParameterServer parameters(payload.host());
  const auto link = parameters.declare({"LINE_LENGTH", 2.5F}, {.min = 0, .max = 30}).and_then([&] {
    return hub.add_link(argc > 1 ? argv[1] : "udpout:127.0.0.1:14550");
  });
  if (!link) {
    std::cerr << link.error().message << '\n';
    return 1;
  }
  parameters.set_booted();

  const auto line = payload.stream<msg::NamedValueFloat>(5);
  const auto measuring = loop.every(50ms, [&] {
    line.publish(
        {.name = "line", .value = static_cast<float>(parameters.get("LINE_LENGTH")->number())});
  });
  const auto interrupt = loop.on_signal(SIGINT, [&] { loop.stop(); });
  loop.run();
}
