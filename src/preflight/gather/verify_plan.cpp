#include <fmt/core.h>

#include <algorithm>

#include "mavloom/autopilot/mission_storage.hpp"
#include "mavloom/preflight/plan_verification.hpp"
#include "mavloom/service/command/client.hpp"
#include "mavloom/service/mission/client.hpp"
#include "mavloom/service/mission/saving.hpp"
#include "mavloom/service/task.hpp"
#include "preflight/gather/fetch_settings.hpp"

namespace mavloom::preflight {
namespace {

class VerifyPlanTask final : public service::Task<PlanVerification> {
 public:
  VerifyPlanTask(service::Host& host, const service::RemoteComponent& vehicle, service::Plan plan,
                 service::Callbacks<PlanVerification> callbacks)
      : Task(host, vehicle.peer, {}, std::move(callbacks)),
        vehicle_(vehicle),
        plan_(std::move(plan)) {}

 private:
  // INAV may claim to be ArduPilot, whose rules for a mission it does not share.
  void on_start() override {
    const auto on_done = [this](const service::Outcome<autopilot::MissionTraits>& traits) {
      if (!traits) return finish(traits);
      if (traits.value.family != autopilot::family_of(vehicle_.heartbeat.autopilot))
        vehicle_.heartbeat.autopilot = msg::MavAutopilot::generic;
      download();
    };
    adopt(service::MissionClient(host(), vehicle_).find_traits({on_done}));
  }

  void download() {
    const auto on_done = [this](service::Outcome<service::Plan> held) {
      if (!held) return finish(held);
      held_ = std::move(held.value);
      fetch_settings();
    };
    adopt(service::MissionClient(host(), vehicle_)
              .download_plan({on_done, [this](service::Progress step) { report(step); }}));
  }

  void fetch_settings() {
    const auto on_done = [this](const service::Outcome<autopilot::FlightSettings>& read) {
      if (!read)
        result_.notes.push_back("its settings are not taken into account: " + read.message);
      const auto no_values = [](const std::string& /*name*/) { return std::optional<double>(); };
      const autopilot::FlightSettings settings =
          read ? read.value : autopilot::read_flight_settings(vehicle_.heartbeat, no_values);
      context_ = {settings.firmware, settings.kind,    std::nullopt,
                  settings.fence,    settings.mission, !service::is_armed(vehicle_.heartbeat)};
      fetch_home();
    };
    adopt(fetch_flight_settings(host(), vehicle_, {on_done}));
  }

  void fetch_home() {
    const auto on_done = [this](const service::Outcome<wire::FrameBuffer>& answer) {
      const auto home = answer ? answer.value.frame().as<msg::HomePosition>() : std::nullopt;
      if (home) context_.home = autopilot::place_in(*home);
      conclude();
    };
    adopt(service::CommandClient(host(), peer())
              .request_message(msg::HomePosition::message_spec.id, {on_done},
                               {.max_tries = 2 * service::CommandOptions::usual_tries}));
  }

  ListComparison compare(service::MissionType type) const {
    const autopilot::MissionTraits traits = autopilot::mission_traits(vehicle_.heartbeat);
    autopilot::MissionItems sent = plan_.list(type);
    for (autopilot::MissionItem& item : sent) item = autopilot::item_to_send(traits, item);
    autopilot::MissionItems held = held_.list(type);
    ListComparison list{type, plan_.list(type).size(), held_.list(type).size()};
    if (sent.size() != held.size()) {
      list.differences.push_back(
          fmt::format("there are {} items, not {}", *list.vehicle_items, list.file_items));
    }
    const std::size_t shared = std::min(sent.size(), held.size());
    for (autopilot::MissionItems* items : {&sent, &held}) {
      items->resize(shared);
      // This stands for home, so that items count from 1 here as they do in the findings.
      items->insert(items->begin(), {msg::MavCmd::nav_waypoint});
    }
    for (const auto& difference : autopilot::compare_lists(traits, type, sent, held)) {
      if (difference.matters()) list.differences.push_back(difference.text);
    }
    return list;
  }

  // The plan is judged as it would be flown: with the vehicle's lists where the file has none. The
  // vehicle's mission is not the file's fault, though, unless the file brings a fence for it.
  void conclude() {
    service::Plan flown = plan_;
    for (const service::MissionType type : service::mission_types) {
      if (!plan_.list(type).empty()) {
        result_.lists.push_back(compare(type));
      } else if (!held_.list(type).empty()) {
        const bool bears_on_file = type == service::MissionType::fence || !plan_.fence.empty();
        if (bears_on_file) flown.list(type) = held_.list(type);
        result_.notes.push_back(fmt::format("the file has no {} items, and the vehicle has {}{}",
                                            service::list_name(type), held_.list(type).size(),
                                            bears_on_file ? ", which are judged with it" : ""));
      }
    }
    if (!context_.home)
      result_.notes.emplace_back("the vehicle has no home yet, so the plan is not judged by that");
    result_.findings = review_plan(flown, context_);
    finish(service::confirmed(), std::move(result_));
  }

  service::RemoteComponent vehicle_;
  service::Plan plan_;
  service::Plan held_;
  PlanContext context_;
  PlanVerification result_;
};

}  // namespace

PlanVerification verify_plan(const service::Plan& plan) {
  PlanVerification result{.findings = review_plan(plan, context_in_file(plan))};
  for (const service::MissionType type : service::lists_in(plan))
    result.lists.push_back({type, plan.list(type).size()});
  return result;
}

service::Operation verify_plan(service::Host& host, const service::RemoteComponent& vehicle,
                               const service::Plan& plan,
                               service::Callbacks<PlanVerification> callbacks) {
  return host.start(std::make_unique<VerifyPlanTask>(host, vehicle, plan, std::move(callbacks)));
}

}  // namespace mavloom::preflight
