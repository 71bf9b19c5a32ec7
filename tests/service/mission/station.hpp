#pragma once

#include "mavloom/service/mission/client.hpp"
#include "service/mission/mock_autopilot.hpp"
#include "service/mission/wire_item.hpp"
#include "service/support/virtual_link.hpp"

namespace mavloom::service {

inline constexpr MissionType the_mission = MissionType::mission;

inline autopilot::MissionItems route_of(int count, double altitude = 20) {
  autopilot::MissionItems items;
  for (int i = 0; i < count; ++i) {
    items.push_back({msg::MavCmd::nav_waypoint,
                     msg::MavFrame::global_relative_alt,
                     {0, 0, 0, 0, (-353632621 + i) / 1e7, 149.1652374, altitude}});
  }
  return items;
}

inline autopilot::MissionItems circle_fence(double radius) {
  return {
      {msg::MavCmd::nav_fence_circle_inclusion, msg::MavFrame::global, {radius, 0, 0, 0, 1, 2}}};
}

inline autopilot::MissionItems rally_point_at(double altitude) {
  return {{.command = msg::MavCmd::nav_rally_point, .params = {0, 0, 0, 0, 1, 2, altitude}}};
}

inline void load(test::MockAutopilot& mock, const autopilot::MissionItems& items,
                 MissionType type = the_mission) {
  mock.list(type) = to_wire(items, type).value();
}

inline autopilot::MissionItems held_by(const test::MockAutopilot& mock,
                                       MissionType type = the_mission) {
  return from_wire(mock.list(type));
}

/// A client on a virtual link, with the blocking form of each operation.
struct MissionStation {
  explicit MissionStation(const test::Conditions& conditions = {}, msg::MavAutopilot autopilot = {})
      : link(conditions),
        client(link.ground(),
               {test::VirtualLink::to_vehicle, {msg::MavType::quadrotor, autopilot}}) {}

  Completion upload(const autopilot::MissionItems& items, MissionType type = the_mission,
                    const UploadOptions& options = {}) {
    return link.await([&](auto done) { client.upload(type, items, done, options); });
  }
  Outcome<UploadReport> upload_plan(const Plan& plan, const PlanUploadOptions& options = {}) {
    return link.await<UploadReport>([&](auto done) { client.upload_plan(plan, done, options); });
  }
  Outcome<autopilot::MissionItems> download(MissionType type = the_mission) {
    return link.await<autopilot::MissionItems>([&](auto done) { client.download(type, done); });
  }
  Outcome<Plan> download_plan() {
    return link.await<Plan>([&](auto done) { client.download_plan(done); });
  }
  Completion clear(MissionType type, ClearOptions options = {}) {
    return link.await([&](auto done) { client.clear(type, done, options); });
  }
  Completion set_current(std::uint16_t seq) {
    return link.await([&](auto done) { client.set_current(seq, done); });
  }

  test::VirtualLink link;
  MissionClient client;
};

}  // namespace mavloom::service
