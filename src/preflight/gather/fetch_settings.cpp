#include "preflight/gather/fetch_settings.hpp"

#include <map>

#include "mavloom/service/parameter/read_named.hpp"
#include "mavloom/service/task.hpp"

namespace mavloom::preflight {
namespace {

class FetchSettingsTask final : public service::Task<autopilot::FlightSettings> {
 public:
  FetchSettingsTask(service::Host& host, const service::RemoteComponent& vehicle,
                    service::Callbacks<autopilot::FlightSettings> callbacks)
      : Task(host, vehicle.peer, {}, std::move(callbacks)), vehicle_(vehicle) {}

 private:
  bool relies_on_addressed_answers() const override { return false; }

  void on_start() override { read_or_fetch(); }

  void read_or_fetch() {
    std::vector<std::string> new_names;
    autopilot::FlightSettings settings =
        autopilot::read_flight_settings(vehicle_.heartbeat, [&](const std::string& name) {
          const auto [entry, is_new] = asked_.try_emplace(name);
          if (is_new) new_names.push_back(entry->first);
          return entry->second;
        });
    if (new_names.empty()) return finish(service::confirmed(), std::move(settings));
    const auto on_done = [this](const service::Outcome<std::vector<service::Parameter>>& read) {
      if (!read) return finish(read);
      for (const service::Parameter& each : read.value) asked_[each.name] = each.value.number();
      read_or_fetch();
    };
    adopt(service::read_named_parameters(host(), vehicle_, new_names, {on_done}));
  }

  service::RemoteComponent vehicle_;
  std::map<std::string, std::optional<double>> asked_;
};

}  // namespace

service::Operation fetch_flight_settings(service::Host& host,
                                         const service::RemoteComponent& vehicle,
                                         service::Callbacks<autopilot::FlightSettings> callbacks) {
  return host.start(std::make_unique<FetchSettingsTask>(host, vehicle, std::move(callbacks)));
}

}  // namespace mavloom::preflight
