#include <algorithm>
#include <filesystem>

#include "mavloom/base/text.hpp"
#include "mavloom/link/host_port.hpp"
#include "mavloom/messages/high_latency2.hpp"
#include "mavloom/node/vehicle_endpoint.hpp"
#include "mavloom/os/network.hpp"

namespace mavloom::node {
namespace {

// These are the defaults of `mavlink start`.
constexpr std::uint16_t px4_local_port = 14556;
constexpr std::uint16_t px4_remote_port = 14550;

struct InterfaceAddresses {
  std::string own;
  std::string broadcast;
};

Result<InterfaceAddresses> addresses_of_interface(const std::string& name) {
  const auto all = os::list_ipv4_interfaces();
  if (!all) return fail(code_of_errno(all.error()), "-n: " + base::system_error_text(all.error()));
  const auto found = std::ranges::find(*all, name, &os::Ipv4Interface::name);
  if (found != all->end()) return InterfaceAddresses{found->address, found->broadcast};
  return fail(ErrorCode::not_found, "-n: no interface named '" + name + "' has an IPv4 address");
}

// A USB modem ignores its baud rate, so that rate must not become a budget.
bool is_usb_modem(const std::string& device) {
  std::error_code ignored;
  const std::string path = device + std::filesystem::canonical(device, ignored).string();
  return path.find("ttyACM") != std::string::npos || path.find("ttyGS") != std::string::npos;
}

bool spells_option(std::string_view spelling, std::string_view name) {
  const std::size_t mark = spelling.find('?');
  if (mark == std::string_view::npos) return false;
  for (const std::string_view option : base::split(spelling.substr(mark + 1), '&')) {
    if (base::equal_ignoring_case(option.substr(0, option.find('=')), name)) return true;
  }
  return false;
}

bool has_udp_option(const Px4LinkOptions& options) {
  return options.local_port || options.remote_port || options.broadcasts ||
         !options.partner.empty() || !options.interface_name.empty() ||
         !options.multicast_group.empty();
}

LinkConfig px4_serial_link(const Px4LinkOptions& options) {
  LinkConfig link{.transport = {.scheme = link::Scheme::serial,
                                .address = options.device,
                                .flow_control = options.flow_control}};
  if (options.baud != 0) link.transport.bauds = {options.baud};
  if (options.bytes_per_s == 0 && !is_usb_modem(options.device))
    link.shaping.budget = link.transport.bauds[0] / 10.0;
  return link;
}

Result<> add_px4_udp_links(const Px4LinkOptions& options, EndpointLinks& plan) {
  if (int{options.broadcasts} + int{!options.multicast_group.empty()} +
          int{!options.partner.empty()} >
      1) {
    return fail(ErrorCode::invalid_argument, "give only one of -t, -p and -c");
  }
  // Whoever reaches the listener gets the folder, so other hosts can only if that is asked for.
  const bool has_remote_partner = !options.partner.empty() &&
                                  !options.partner.starts_with("127.") &&
                                  options.partner != "localhost";
  const bool listens_widely = options.broadcasts || !options.multicast_group.empty() ||
                              (has_remote_partner && options.local_port);
  InterfaceAddresses addresses{listens_widely ? "0.0.0.0" : "127.0.0.1", "255.255.255.255"};
  if (!options.interface_name.empty()) {
    const auto found = addresses_of_interface(options.interface_name);
    if (!found) return fail(found.error());
    addresses = *found;
  }
  const auto remote = [&](const std::string& host) {
    return link::host_and_port(host, options.remote_port.value_or(px4_remote_port));
  };
  const std::string listener =
      "udpin:" + link::host_and_port(addresses.own, options.local_port.value_or(px4_local_port));
  const std::string caller =
      options.broadcasts ? "udpbcast:" + remote(addresses.broadcast)
      : options.multicast_group.empty()
          ? "udpout:" + remote(options.partner.empty() ? "127.0.0.1" : options.partner)
          : "mcast:" + remote(options.multicast_group);
  for (const std::string& spelling : {listener, caller}) {
    const auto transport = link::parse_transport(spelling);
    if (!transport) return fail(transport.error());
    plan.links.push_back({.name = spelling == listener ? "udp" : "", .transport = *transport});
  }
  plan.has_caller = true;
  return {};
}

}  // namespace

Result<EndpointLinks> plan_endpoint_links(const Px4LinkOptions& options,
                                          const dialect::Dialect& dialect) {
  const Result<StreamMode> mode = find_mode(options.mode, &dialect);
  if (!mode) return fail(mode.error());

  EndpointLinks plan;
  for (const std::string& spelling : options.spellings) {
    const auto link = parse_link(spelling, &dialect);
    if (!link) return fail(link.error());
    plan.links.push_back(*link);
  }
  if (!options.device.empty()) plan.links.push_back(px4_serial_link(options));
  if (has_udp_option(options) || plan.links.empty()) {
    if (const Result<> added = add_px4_udp_links(options, plan); !added) return fail(added.error());
  }

  // A link's own options take precedence over those that are given for all.
  for (std::size_t i = 0; i < plan.links.size(); ++i) {
    ShapingConfig& shaping = plan.links[i].shaping;
    route::LinkPolicy& policy = plan.links[i].policy;
    if (!shaping.mode) shaping.mode = *mode;
    if (!shaping.budget && options.bytes_per_s > 0) shaping.budget = options.bytes_per_s;
    if (!shaping.steer && options.steers) shaping.steer = true;
    if (options.iridium_hz &&
        shaping.mode->bandwidth == schedule::LinkMode::Bandwidth::high_latency) {
      shaping.mode->streams[msg::HighLatency2::message_spec.id].hz = *options.iridium_hz;
    }
    if (i >= options.spellings.size() || !spells_option(options.spellings[i], "forward"))
      policy.forward = options.forwards;
    policy.wait_for_peer |= options.waits_for_peer;
  }
  return plan;
}

}  // namespace mavloom::node
