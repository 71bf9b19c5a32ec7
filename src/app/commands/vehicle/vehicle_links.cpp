#include "app/commands/vehicle/vehicle_links.hpp"

#include <arpa/inet.h>
#include <ifaddrs.h>

#include <filesystem>
#include <memory>

#include "mavloom/link/host_port.hpp"
#include "mavloom/messages/high_latency2.hpp"

namespace mavloom::app {
namespace {

struct InterfaceAddresses {
  std::string own;
  std::string broadcast;
};

Result<InterfaceAddresses> addresses_of_interface(const std::string& name) {
  ifaddrs* first = nullptr;
  if (getifaddrs(&first) != 0)
    return fail(code_of_errno(errno), "-n: " + base::system_error_text(errno));
  const std::unique_ptr<ifaddrs, decltype(&freeifaddrs)> owner(first, freeifaddrs);
  const auto number = [](const sockaddr* address) {
    return reinterpret_cast<const sockaddr_in*>(address)->sin_addr.s_addr;
  };
  const auto text = [](in_addr_t address) { return std::string(inet_ntoa({address})); };
  for (const ifaddrs* each = first; each != nullptr; each = each->ifa_next) {
    if (each->ifa_name != name || each->ifa_addr == nullptr) continue;
    if (each->ifa_addr->sa_family != AF_INET || each->ifa_netmask == nullptr) continue;
    const in_addr_t own = number(each->ifa_addr);
    return InterfaceAddresses{text(own), text(own | ~number(each->ifa_netmask))};
  }
  return fail(ErrorCode::not_found, "-n: no interface named '" + name + "' has an IPv4 address");
}

// Such a port's baud rate means nothing.
bool is_usb_modem(const std::string& device) {
  std::error_code ignored;
  const std::string path = device + std::filesystem::canonical(device, ignored).string();
  return path.find("ttyACM") != std::string::npos || path.find("ttyGS") != std::string::npos;
}

bool has_option(std::string_view spelling, std::string_view name) {
  const std::size_t mark = spelling.find('?');
  if (mark == std::string_view::npos) return false;
  for (const std::string_view option : base::split(spelling.substr(mark + 1), '&')) {
    if (base::equal_ignoring_case(option.substr(0, option.find('=')), name)) return true;
  }
  return false;
}

}  // namespace

void VehicleLinks::declare(Arguments& arguments) {
  arguments.texts("LINK", "LINK", spellings_, "A link, such as 'tcpin:0.0.0.0:5760?mode=onboard'");
  arguments.text("-d,--device", "DEVICE", device_, "A serial port");
  arguments.integer("-b,--baud", "N", baud_, 50, 100'000'000, "Its baud rate (57600)");
  arguments.flag("-z", flow_control_, "Hardware flow control on");
  arguments.flag("-Z", no_flow_control_, "Hardware flow control off, as it is by default");
  arguments.integer(
      "-u", "PORT", local_port_, 0, 65535,
      "The UDP port to listen on (14556), on loopback unless -n, -p, -c or -t leads elsewhere");
  arguments.integer("-o", "PORT", remote_port_, 1, 65535, "The UDP port to send to (14550)");
  arguments.text("-t", "HOST", partner_, "The host to send to (127.0.0.1)");
  arguments.flag("-p", broadcasts_, "Broadcast until somebody answers");
  arguments.text("-c", "GROUP", multicast_, "Send to a multicast group until somebody answers");
  arguments.text("-n", "INTERFACE", interface_, "The interface to listen and broadcast on");
  arguments.number("-r,--rate", "BYTES_PER_S", rate_, 0, 1e10,
                   "Each link's budget (a tenth of -b; otherwise none)");
  arguments.text("-m,--mode", "MODE", mode_, "A PX4 mode, or a mode file (normal)");
  arguments.number("-F", "HZ", iridium_hz_, node::min_stream_hz, node::max_stream_hz,
                   "The rate of reports in iridium mode (0.015)");
  arguments.flag("-f,--forward", forwards_, "Forward between links");
  arguments.flag("-w,--wait", waits_, "Send nothing to a peer before it has spoken");
  arguments.flag("-s", steers_, "Follow a radio's txbuf even if another autopilot is on the link");
}

bool VehicleLinks::has_udp_flag() const {
  return local_port_ >= 0 || remote_port_ >= 0 || broadcasts_ || !partner_.empty() ||
         !interface_.empty() || !multicast_.empty();
}

node::LinkConfig VehicleLinks::serial_link() const {
  node::LinkConfig link{.transport = {.scheme = link::Scheme::serial,
                                      .address = device_,
                                      .flow_control = flow_control_}};
  if (baud_ != 0) link.transport.bauds = {baud_};
  if (rate_ == 0 && !is_usb_modem(device_)) link.shaping.budget = link.transport.bauds[0] / 10.0;
  return link;
}

Result<> VehicleLinks::add_udp_links(Plan& plan) const {
  if (int{broadcasts_} + int{!multicast_.empty()} + int{!partner_.empty()} > 1) {
    return fail(ErrorCode::invalid_argument, "give only one of -t, -p and -c");
  }
  // Whoever reaches the listener gets the folder, so it leaves this host only when that is asked.
  const bool has_remote_partner =
      !partner_.empty() && !partner_.starts_with("127.") && partner_ != "localhost";
  const bool listens_widely =
      broadcasts_ || !multicast_.empty() || (has_remote_partner && local_port_ >= 0);
  InterfaceAddresses addresses{listens_widely ? "0.0.0.0" : "127.0.0.1", "255.255.255.255"};
  if (!interface_.empty()) {
    const auto found = addresses_of_interface(interface_);
    if (!found) return fail(found.error());
    addresses = *found;
  }
  const auto remote = [&](const std::string& host) {
    return link::host_and_port(host, remote_port_ < 0 ? 14550 : remote_port_);
  };
  const std::string listener =
      "udpin:" + link::host_and_port(addresses.own, local_port_ < 0 ? 14556 : local_port_);
  const std::string caller = broadcasts_ ? "udpbcast:" + remote(addresses.broadcast)
                             : multicast_.empty()
                                 ? "udpout:" + remote(partner_.empty() ? "127.0.0.1" : partner_)
                                 : "mcast:" + remote(multicast_);
  for (const std::string& spelling : {listener, caller}) {
    const auto transport = link::parse_transport(spelling);
    if (!transport) return fail(transport.error());
    plan.links.push_back({.name = spelling == listener ? "udp" : "", .transport = *transport});
  }
  plan.has_caller = true;
  return {};
}

Result<> VehicleLinks::check_flags() const {
  if (flow_control_ && no_flow_control_)
    return fail(ErrorCode::invalid_argument, "give -z or -Z, not both");
  if (device_.empty() && (baud_ != 0 || flow_control_))
    return fail(ErrorCode::invalid_argument, "-b and -z need -d DEVICE");
  if (rate_ > 0 && rate_ < 1) return fail(ErrorCode::invalid_argument, "-r is at least 1");
  return {};
}

Result<VehicleLinks::Plan> VehicleLinks::plan(const dialect::Dialect& dialect) const {
  if (const Result<> checked = check_flags(); !checked) return fail(checked.error());
  const Result<node::StreamMode> mode = node::find_mode(mode_, &dialect);
  if (!mode) return fail(mode.error());

  Plan plan;
  for (const std::string& spelling : spellings_) {
    const auto link = node::parse_link(spelling, &dialect);
    if (!link) return fail(link.error());
    plan.links.push_back(*link);
  }
  if (!device_.empty()) plan.links.push_back(serial_link());
  if (has_udp_flag() || plan.links.empty()) {
    if (const Result<> added = add_udp_links(plan); !added) return fail(added.error());
  }

  // A link's own options go before the flags.
  for (std::size_t i = 0; i < plan.links.size(); ++i) {
    node::ShapingConfig& shaping = plan.links[i].shaping;
    route::LinkPolicy& policy = plan.links[i].policy;
    if (!shaping.mode) shaping.mode = *mode;
    if (!shaping.budget && rate_ > 0) shaping.budget = rate_;
    if (!shaping.steer && steers_) shaping.steer = true;
    if (iridium_hz_ && shaping.mode->bandwidth == schedule::LinkMode::Bandwidth::high_latency) {
      shaping.mode->streams[msg::HighLatency2::message_spec.id].hz = *iridium_hz_;
    }
    if (i >= spellings_.size() || !has_option(spellings_[i], "forward")) policy.forward = forwards_;
    policy.wait_for_peer |= waits_;
  }
  return plan;
}

}  // namespace mavloom::app
