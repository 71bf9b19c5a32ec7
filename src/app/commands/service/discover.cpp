#include <fmt/core.h>

#include "app/commands/service/session.hpp"
#include "mavloom/service/command/control.hpp"
#include "mavloom/service/discovery/client.hpp"
#include "mavloom/wire/address_text.hpp"

namespace mavloom::app {
namespace {

template <class Enum>
std::string enum_text(std::string_view name, Enum value) {
  const dialect::Enum& definition = *dialect::Dialect::builtin().enumeration(name);
  const auto number = static_cast<std::uint64_t>(value);
  return definition.is_bitmask ? definition.flags_text(number) : definition.value_text(number);
}

class DiscoverCommand final : public ServiceCommand {
  Intent intent() const override { return Intent::read; }

  void declare_own(Arguments& arguments) override {
    arguments.number("--duration", "S", seconds_, 0, 3600,
                     "Listen this long after the first vehicle (1.5)");
    arguments.flag("--ping", pings_, "Also time a PING, which ArduPilot does not answer");
  }

  Outcome run_in(Session& session) override {
    session.loop().run_for(from_seconds(seconds_));
    for (const service::RemoteComponent& component : session.ground().discovery().components()) {
      if (!target().includes(component.peer.address)) continue;
      Outcome printed = print_result(describe(session, component));
      if (printed.status != ExitStatus::done) return printed;
    }
    return session.is_interrupted() ? failed({"interrupted, so the list may be incomplete"})
                                    : done();
  }

  std::string describe(Session& session, const service::RemoteComponent& component) const {
    const msg::Heartbeat& beat = component.heartbeat;
    std::string text =
        wire::to_text(component.peer.address) + ' ' + enum_text("MAV_TYPE", beat.type);
    if (!component.is_autopilot()) return text + '\n';
    text += ", autopilot " + enum_text("MAV_AUTOPILOT", beat.autopilot);
    if (component.is_high_latency) return text + ", high latency\n";
    const service::ControlClient control(session.host(), component);
    const auto mode =
        session.await<service::FlightMode>([&](auto done) { return control.mode(done); });
    text += fmt::format(", {}, mode {}\n", service::is_armed(beat) ? "armed" : "disarmed",
                        mode ? mode.value.name : service::flight_mode_name(beat));

    const service::DiscoveryClient client(session.host(), component.peer);
    const auto version = session.await<msg::AutopilotVersion>(
        [&](auto done) { return client.version(done, {.max_tries = 4}); });
    const std::uint32_t number = version.value.flight_sw_version;
    text += version ? fmt::format("  version {}.{}.{}\n  capabilities {}\n", number >> 24U,
                                  (number >> 16U) & 0xFFU, (number >> 8U) & 0xFFU,
                                  enum_text("MAV_PROTOCOL_CAPABILITY", version.value.capabilities))
                    : "  version unknown: " + version.message + '\n';
    if (!pings_) return text;
    const auto ping = session.await<Duration>([&](auto done) { return client.ping(done); });
    return text + (ping ? fmt::format("  ping {:.1f} ms\n", to_seconds(ping.value) * 1e3)
                        : "  ping unknown: " + ping.message + '\n');
  }

  double seconds_ = 1.5;
  bool pings_ = false;
};

}  // namespace

std::unique_ptr<Command> make_discover() { return std::make_unique<DiscoverCommand>(); }

}  // namespace mavloom::app
