#include <csignal>

#include "app/cli/console.hpp"
#include "app/cli/dialect_option.hpp"
#include "app/cli/replay_failure.hpp"
#include "app/commands/vehicle/vehicle_links.hpp"
#include "app/commands/vehicle/vehicle_placeholders.hpp"
#include "app/commands/vehicle/vehicle_services.hpp"

namespace mavloom::app {
namespace {

/// Stops calling out once the first peer turns out to be on the listener, as PX4 does. A station
/// that both listens and calls would otherwise get everything twice.
class FirstPeerLock final : node::Observer {
 public:
  FirstPeerLock(node::Hub& hub, node::LinkId listener, node::LinkId caller)
      : hub_(hub), listener_(listener), caller_(caller), watch_(hub.observe(*this)) {}

 private:
  void on_frame(const node::Crossing& at, wire::Frame frame) override {
    if (frame.spec() == nullptr || (at.link != listener_ && at.link != caller_)) return;
    if (std::exchange(has_peer_, true) || at.link == caller_) return;
    removal_ = hub_.loop().after({}, [this] { hub_.remove_link(caller_); });
  }

  node::Hub& hub_;
  node::LinkId listener_;
  node::LinkId caller_;
  bool has_peer_ = false;
  node::Subscription removal_;
  node::Subscription watch_;
};

class VehicleCommand final : public Command {
 public:
  void declare(Arguments& arguments) override {
    links_.declare(arguments);
    arguments.text("--folder", "DIR", services_.folder, "Serve files and keep settings here");
    arguments.flag("-x", services_.serves_files, "Serve FTP even without --folder, from memory");
    arguments.flag("--no-placeholders", no_placeholders_, "Stream nothing but heartbeats");
    arguments.integer("--sysid", "N", address_.system, 1, 255, "The vehicle's system id (1)");
    arguments.integer("--compid", "N", address_.component, 1, 255, "Its component id (1)");
    dialect_.declare(arguments);
    arguments.footer("The short flags are those of PX4's 'mavlink start'.");
  }

  Outcome run() override {
    const auto dialect = dialect_.load();
    if (!dialect) return failed(dialect.error());
    const auto plan = links_.plan(*dialect);
    if (!plan) return wrong_usage(plan.error());

    node::EventLoop loop;
    const auto interrupt = loop.on_signal(SIGINT, [&] { loop.stop(); });
    const auto terminate = loop.on_signal(SIGTERM, [&] { loop.stop(); });
    node::Hub hub(loop, {*dialect, show_notice});
    ReplayFailure replays(hub);
    node::Vehicle vehicle(hub, {.address = address_});
    std::optional<FirstPeerLock> lock;
    for (const node::LinkConfig& config : plan->links) {
      const Result<node::LinkId> link = hub.add_link(config);
      if (!link) return failed(link.error());
      if (plan->has_caller && &config == &plan->links.back()) {
        lock.emplace(hub, services_.links.back().front(), *link);
        services_.links.back().push_back(*link);
      } else {
        services_.links.push_back({*link});
      }
    }
    if (!no_placeholders_) {
      provide_placeholders(vehicle);
      say("this vehicle has no sensors: its telemetry is placeholders with true timestamps");
    }
    // After the placeholders, so that what a service reports replaces them.
    VehicleServices services(vehicle, services_);
    if (const Result<> started = services.start(); !started) return failed(started.error());
    loop.run();
    const Result<> whole = replays.check();
    return whole ? done() : failed(whole.error());
  }

 private:
  static void show_notice(const node::Notice& notice) {
    if (notice.level == node::Notice::Level::warning) warn(notice.text);
    if (notice.level == node::Notice::Level::info) say(notice.text);
  }

  VehicleLinks links_;
  VehicleServices::Settings services_;
  wire::Address address_{1, 1};
  bool no_placeholders_ = false;
  DialectOption dialect_;
};

}  // namespace

std::unique_ptr<Command> make_vehicle() { return std::make_unique<VehicleCommand>(); }

}  // namespace mavloom::app
