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
  const service::PlanUploadOptions options{.lists = {service::MissionType::mission}};
  // It is true only once the mission has been read back. After a failure, the old one is put back.
  const auto uploaded = ground.await<service::UploadReport>(
      [&](auto done) { return client.upload_plan(*plan, done, options); });
  for (const std::string& note : uploaded.value.notes) std::cerr << note << '\n';
  if (!uploaded) return give_up(uploaded.message);
  std::cout << "The vehicle holds " << uploaded.value.lists.front().item_count << " items.\n";
}
