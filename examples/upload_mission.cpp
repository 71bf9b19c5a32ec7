// Uploads a mission file: upload_mission tcpout:127.0.0.1:5760 survey.plan

#include <iostream>
#include <mavloom/node/ground.hpp>
#include <mavloom/service/mission/client.hpp>

using namespace mavloom;

namespace {

int give_up(const std::string& cause) {
  std::cerr << cause << '\n';
  return 1;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) return give_up("usage: upload_mission LINK FILE");
  const auto plan = service::read_plan_file(argv[2]);
  if (!plan) return give_up(plan.error().message);

  node::EventLoop loop;
  node::Hub hub(loop);
  if (const auto link = hub.add_link(argv[1]); !link) return give_up(link.error().message);
  node::Ground ground(hub);
  const auto vehicle = ground.find_vehicle();
  if (!vehicle) return give_up(vehicle.message);

  const service::MissionClient client(ground.host(), vehicle.value);
  const auto type = service::MissionType::mission;
  const auto items = service::items_for_vehicle(*plan, type, client.home_item());
  // It is true only once the vehicle has confirmed it.
  const auto uploaded = ground.await([&](auto done) { return client.upload(type, items, done); });
  if (!uploaded) return give_up(uploaded.message);
  std::cout << "The vehicle holds " << items.size() << " items.\n";
}
