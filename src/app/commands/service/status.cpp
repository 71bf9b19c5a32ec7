#include <algorithm>
#include <string>

#include "app/cli/console.hpp"
#include "app/commands/service/duration_option.hpp"
#include "app/commands/service/session.hpp"
#include "app/terminal/status_text.hpp"
#include "mavloom/node/fleet_status.hpp"
#include "mavloom/os/terminal.hpp"
#include "mavloom/wire/address_text.hpp"

namespace mavloom::app {
namespace {

class StatusCommand final : public ServiceCommand {
  // Every vehicle's heartbeat comes once in this time.
  static constexpr Duration shortest_look = std::chrono::milliseconds(1200);
  static constexpr Duration longest_look = std::chrono::seconds(8);
  static constexpr Duration look_period = std::chrono::milliseconds(100);

  Intent intent() const override { return Intent::read; }
  Need need() const override { return Need::listening; }

  void declare_own(Arguments& arguments) override {
    arguments.flag("--watch", watches_, "Go on until Ctrl-C");
    duration_.declare(arguments);
    declare_json(arguments);
    arguments.footer("With --json, each vehicle is one object on a line of its own.");
  }

  Outcome run_in(Session& session) override {
    node::FleetStatus fleet(session.ground(), target());
    if (watches_ || duration_.given()) return watch(session, fleet);
    const Instant start = session.loop().now();
    for (Duration looked{}; looked < (fleet.is_complete() ? shortest_look : longest_look);
         looked = session.loop().now() - start) {
      session.loop().run_for(look_period);
      if (session.is_interrupted()) return failed({"interrupted"});
    }
    const std::vector<autopilot::VehicleStatus> vehicles = wanted_statuses(fleet);
    if (vehicles.empty())
      return failed(wire::to_text(session.peer().address) +
                    " sends no heartbeat, and so no status");
    if (session.host().check_peer(session.peer())) explain_gaps(session, vehicles);
    Outcome printed = print_result(text_of(vehicles));
    const bool are_all_lost = std::ranges::all_of(vehicles, &autopilot::VehicleStatus::is_lost);
    return are_all_lost ? failed({"the vehicle is no longer heard"}) : printed;
  }

  // To the fleet, system 0 means any.
  std::vector<autopilot::VehicleStatus> wanted_statuses(node::FleetStatus& fleet) const {
    std::vector<autopilot::VehicleStatus> all = fleet.statuses();
    if (targets_system_zero())
      std::erase_if(all, [](const auto& status) { return status.source.system != 0; });
    return all;
  }

  static void explain_gaps(Session& session,
                           const std::vector<autopilot::VehicleStatus>& vehicles) {
    for (const autopilot::VehicleStatus& vehicle : vehicles) {
      if (vehicle.is_lost || (vehicle.coordinates() && vehicle.gps_fix)) continue;
      const auto gap = service::failed(
          service::FailureKind::no_answer,
          wire::to_text(vehicle.source) + " did not send all that it was asked for");
      const std::string explained = session.ground().explain_silence(gap, vehicle.source).message;
      if (explained != gap.message) warn(explained);
    }
  }

  Outcome watch(Session& session, node::FleetStatus& fleet) const {
    const bool redraws = !wants_json() && os::is_terminal(os::StandardStream::output);
    Result<> printed;
    const node::Subscription timer =
        session.loop().every(std::chrono::milliseconds(redraws ? 500 : 1000), [&] {
          printed =
              print(redraws ? screen_of(wanted_statuses(fleet)) : text_of(wanted_statuses(fleet)));
          if (!printed) session.loop().stop();
        });
    const Result<> ran = duration_.run(session);
    return done_unless(printed ? ran : printed);
  }

  static std::string screen_of(const std::vector<autopilot::VehicleStatus>& vehicles) {
    std::string text = "\x1b[H";
    for (const std::string& line : status_lines(vehicles)) text += line + "\x1b[K\n";
    return text + "\x1b[J";
  }

  std::string text_of(const std::vector<autopilot::VehicleStatus>& vehicles) const {
    std::string text;
    if (!wants_json()) {
      for (const std::string& line : status_lines(vehicles)) text += line + '\n';
      return text;
    }
    for (const autopilot::VehicleStatus& vehicle : vehicles) {
      base::JsonWriter json(text);
      write_json(json, vehicle);
      text += '\n';
    }
    return text;
  }

  DurationOption duration_;
  bool watches_ = false;
};

}  // namespace

std::unique_ptr<Command> make_status() { return std::make_unique<StatusCommand>(); }

}  // namespace mavloom::app
