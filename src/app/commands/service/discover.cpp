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
  Need need() const override { return Need::any_sender; }

  void declare_own(Arguments& arguments) override {
    arguments.number("--duration", "S", seconds_, 0, 3600,
                     "Listen this long after the first vehicle (1.5)");
    arguments.flag("--ping", pings_, "Also time a PING, which ArduPilot does not answer");
  }

  Outcome run_in(Session& session) override {
    session.loop().run_for(from_seconds(seconds_));
    bool has_listed_any = false;
    for (const node::HeardSender& sender : session.ground().senders()) {
      const wire::Address address = sender.peer.address;
      if (!is_wanted(address) || address == session.host().address()) continue;
      const auto component = session.ground().discovery().find(address);
      Outcome printed =
          print_result(component ? describe(session, *component) : describe_unannounced(sender));
      if (printed.status != ExitStatus::done) return printed;
      has_listed_any = true;
    }
    if (session.is_interrupted()) return failed({"interrupted, so the list may be incomplete"});
    return has_listed_any ? done() : ask_unheard_target(session);
  }

  bool is_wanted(wire::Address address) const {
    return target().includes(address) && (!targets_system_zero() || address.system == 0);
  }

  static std::string describe_unannounced(const node::HeardSender& sender) {
    if (sender.last_message == msg::Heartbeat::message_spec.id)
      return wire::to_text(sender.peer.address) + " no longer heard\n";
    return fmt::format("{} no heartbeat, sends {}\n", wire::to_text(sender.peer.address),
                       dialect::Dialect::builtin().message(sender.last_message)->name);
  }

  // Even a refusal shows that it is there.
  static Outcome ask_unheard_target(Session& session) {
    const std::string name = wire::to_text(session.peer().address);
    const service::DiscoveryClient client(session.host(), session.peer());
    (void)session.await<msg::AutopilotVersion>(
        [&](auto done) { return client.version(done, {.max_tries = 4}); });
    for (const node::HeardSender& sender : session.ground().senders()) {
      if (sender.peer.address == session.peer().address)
        return print_result(name + " no heartbeat, but answers\n");
    }
    return failed(name + " sends nothing, and does not answer");
  }

  std::string describe(Session& session, const service::RemoteComponent& component) const {
    const msg::Heartbeat& beat = component.heartbeat;
    std::string text =
        wire::to_text(component.peer.address) + ' ' + enum_text("MAV_TYPE", beat.type);
    if (!component.is_autopilot()) return text + '\n';
    text += ", autopilot " + enum_text("MAV_AUTOPILOT", beat.autopilot);
    if (component.is_high_latency) return text + ", high latency\n";
    if (!session.host().check_peer(component.peer)) {
      return text + (service::is_armed(beat) ? ", armed" : ", disarmed") +
             (component.peer.address.system == 0
                  ? "\n  system 0 means everyone, so it is talked to only with --force\n"
                  : ", high latency\n");
    }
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
