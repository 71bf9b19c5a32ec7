#include <algorithm>

#include "mavloom/messages/home_position.hpp"
#include "mavloom/service/command/client.hpp"
#include "service/mission/transfers.hpp"

namespace mavloom::service {
namespace {

class DownloadPlanTask final : public Task<Plan> {
 public:
  DownloadPlanTask(Host& host, const RemoteComponent& vehicle, Callbacks<Plan> callbacks,
                   PlanDownloadOptions options)
      : Task(host, vehicle.peer, {}, std::move(callbacks), mission_lane),
        vehicle_{vehicle},
        home_(options.home),
        needs_every_list_(!options.lists.empty()),
        lists_(std::move(options.lists)),
        plan_{.firmware_type = static_cast<int>(vehicle.heartbeat.autopilot),
              .vehicle_type = static_cast<int>(vehicle.heartbeat.type)} {
    if (lists_.empty()) lists_.assign(mission_types.begin(), mission_types.end());
  }

 private:
  Duration quiet_time() const override { return 3 * round_trip().timeout(); }

  void on_start() override {
    if (std::ranges::count(lists_, MissionType::mission) == 0) return read_next();
    const auto on_done = [this](const Outcome<autopilot::MissionTraits>& found) {
      if (!found) return finish(found);
      if (!found.message.empty()) plan_.notes.push_back(found.message);
      vehicle_.traits = found.value;
      read_next();
    };
    adopt(find_mission_traits(host(), vehicle_.component, home_, {on_done}));
  }

  void read_next() {
    if (index_ == lists_.size()) return ask_for_home();
    const MissionType type = lists_[index_++];
    const auto on_done = [this, type](Outcome<HeldList> held) {
      const bool is_optional = type != MissionType::mission && !needs_every_list_;
      if (!held && !(is_optional && held.cause == FailureKind::unsupported)) return finish(held);
      if (!held) plan_.notes.push_back(held.message);
      take_from_vehicle(plan_, type, std::move(held.value.items), home_item_of(vehicle_.traits));
      read_next();
    };
    adopt(read_list(host(), vehicle_, type,
                    {on_done, [this](Progress progress) { report(progress); }}));
  }

  // Files hold a home, and heights above home mean nothing on a map without it.
  void ask_for_home() {
    const auto is_above_sea = [](const autopilot::MissionItem& item) {
      return item.frame == msg::MavFrame::global;
    };
    const bool needs_home =
        !plan_.mission.empty() || std::ranges::any_of(plan_.rally, is_above_sea);
    if (plan_.home || !needs_home) return finish(confirmed(), std::move(plan_));
    const auto on_done = [this](const Outcome<wire::FrameBuffer>& answer) {
      const auto home = answer ? answer.value.frame().as<msg::HomePosition>() : std::nullopt;
      if (home && (home->latitude != 0 || home->longitude != 0)) {
        plan_.home = {
            msg::MavCmd::nav_waypoint,
            msg::MavFrame::global,
            {0, 0, 0, 0, home->latitude / 1e7, home->longitude / 1e7, home->altitude / 1e3}};
      } else {
        plan_.notes.push_back(to_text(peer()) +
                              " gave no home, so a file gets the first position, at 0 m");
      }
      finish(confirmed(), std::move(plan_));
    };
    adopt(CommandClient(host(), peer())
              .request_message(msg::HomePosition::message_spec.id, {on_done}, {.max_tries = 4}));
  }

  MissionVehicle vehicle_;
  std::optional<HomeItem> home_;
  bool needs_every_list_;
  std::vector<MissionType> lists_;
  std::size_t index_ = 0;
  Plan plan_;
};

}  // namespace

Operation MissionClient::download_plan(Callbacks<Plan> callbacks,
                                       PlanDownloadOptions options) const {
  return host_->start(std::make_unique<DownloadPlanTask>(*host_, vehicle_, std::move(callbacks),
                                                         std::move(options)));
}

}  // namespace mavloom::service
