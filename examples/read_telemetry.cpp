// Prints a vehicle's next ten attitudes: read_telemetry udpin:0.0.0.0:14550

#include <iostream>
#include <mavloom/messages/attitude.hpp>
#include <mavloom/node/hub.hpp>

using namespace mavloom;

int main(int argc, char** argv) {
  node::EventLoop loop;
  node::Hub hub(loop);
  if (const auto link = hub.add_link(argc > 1 ? argv[1] : "udpin:127.0.0.1:14550"); !link) {
    std::cerr << link.error().message << '\n';
    return 1;
  }
  int left = 10;
  const node::Component reader = hub.attach({254, 190}, [&](wire::Frame frame, const auto&) {
    if (const auto attitude = frame.as<msg::Attitude>(); attitude && left > 0) {
      std::cout << "roll " << attitude->roll << ", pitch " << attitude->pitch << '\n';
      if (--left == 0) loop.stop();
    }
  });
  loop.run();
}
