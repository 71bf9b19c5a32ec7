// Takes off, flies a square by velocity, and lands: fly_square udpin:0.0.0.0:14550

#include <iostream>
#include <mavloom/node/drone.hpp>

using namespace mavloom;

int main(int argc, char** argv) {
  auto drone = node::Drone::connect(argc > 1 ? argv[1] : "udpin:127.0.0.1:14550");
  if (!drone) {
    std::cerr << drone.error().message << '\n';
    return 1;
  }
  service::Completion step = drone->takeoff(5);
  for (const autopilot::Velocity side : {autopilot::Velocity{2, 0}, {0, 2}, {-2, 0}, {0, -2}}) {
    if (step) step = drone->set_velocity(side);
    if (step) step = drone->wait(std::chrono::seconds(4));
  }
  if (step) step = drone->land();
  std::cout << (step ? "Landed." : step.message) << '\n';
  return step ? 0 : 1;
}
