#include "app/cli/dialect_option.hpp"
#include "app/cli/notices.hpp"
#include "app/cli/stop_on_signal.hpp"
#include "mavloom/node/replay_check.hpp"
#include "mavloom/node/vehicle_endpoint.hpp"

namespace mavloom::app {
namespace {

class VehicleCommand final : public Command {
 public:
  void declare(Arguments& arguments) override {
    declare_links(arguments);
    arguments.text("--folder", "DIR", options_.folder, "Serve files and keep settings here");
    arguments.flag("-x", options_.serves_files, "Serve FTP even without --folder, from memory");
    arguments.flag("--no-placeholders", no_placeholders_, "Stream nothing but heartbeats");
    arguments.integer("--sysid", "N", options_.address.system, 1, 255,
                      "The vehicle's system id (1)");
    arguments.integer("--compid", "N", options_.address.component, 1, 255, "Its component id (1)");
    dialect_.declare(arguments);
    arguments.footer("The short flags are those of PX4's 'mavlink start'.");
  }

  Outcome run() override {
    const auto dialect = dialect_.load();
    if (!dialect) return failed(dialect.error());
    if (links_.flow_control && no_flow_control_) return wrong_usage("give -z or -Z, not both");
    if (links_.device.empty() && (links_.baud != 0 || links_.flow_control))
      return wrong_usage("-b and -z need -d DEVICE");
    if (links_.bytes_per_s > 0 && links_.bytes_per_s < 1) return wrong_usage("-r is at least 1");
    if (local_port_ >= 0) links_.local_port = static_cast<std::uint16_t>(local_port_);
    if (remote_port_ >= 0) links_.remote_port = static_cast<std::uint16_t>(remote_port_);
    const auto plan = node::plan_endpoint_links(links_, *dialect);
    if (!plan) return wrong_usage(plan.error());
    options_.links = *plan;
    options_.has_placeholders = !no_placeholders_;

    node::EventLoop loop;
    const StopOnSignal stop_on_signal(loop);
    node::Hub hub(loop, {*dialect, say_notice});
    node::ReplayCheck replays(hub);
    const auto endpoint = node::VehicleEndpoint::open(hub, options_);
    if (!endpoint) return failed(endpoint.error());
    loop.run();
    return done_unless(replays.check());
  }

 private:
  void declare_links(Arguments& arguments) {
    arguments.texts("LINK", "LINK", links_.spellings,
                    "A link, such as 'tcpin:0.0.0.0:5760?mode=onboard'");
    arguments.text("-d,--device", "DEVICE", links_.device, "A serial port");
    arguments.integer("-b,--baud", "N", links_.baud, 50, 100'000'000, "Its baud rate (57600)");
    arguments.flag("-z", links_.flow_control, "Hardware flow control on");
    arguments.flag("-Z", no_flow_control_, "Hardware flow control off, as it is by default");
    arguments.integer(
        "-u", "PORT", local_port_, 0, 65535,
        "The UDP port to listen on (14556), on loopback unless -n, -p, -c or -t leads elsewhere");
    arguments.integer("-o", "PORT", remote_port_, 1, 65535, "The UDP port to send to (14550)");
    arguments.text("-t", "HOST", links_.partner, "The host to send to (127.0.0.1)");
    arguments.flag("-p", links_.broadcasts, "Broadcast until somebody answers");
    arguments.text("-c", "GROUP", links_.multicast_group,
                   "Send to a multicast group until somebody answers");
    arguments.text("-n", "INTERFACE", links_.interface_name,
                   "The interface to listen and broadcast on");
    arguments.number("-r,--rate", "BYTES_PER_S", links_.bytes_per_s, 0, 1e10,
                     "Each link's budget (a tenth of -b; otherwise none)");
    arguments.text("-m,--mode", "MODE", links_.mode, "A PX4 mode, or a mode file (normal)");
    arguments.number("-F", "HZ", links_.iridium_hz, node::min_stream_hz, node::max_stream_hz,
                     "The rate of reports in iridium mode (0.015)");
    arguments.flag("-f,--forward", links_.forwards, "Forward between links");
    arguments.flag("-w,--wait", links_.waits_for_peer,
                   "Send nothing to a peer before it has spoken");
    arguments.flag("-s", links_.steers,
                   "Follow a radio's txbuf even if another autopilot is on the link");
  }

  node::Px4LinkOptions links_;
  node::VehicleEndpointOptions options_{.on_notice = say_notice};
  int local_port_ = -1;
  int remote_port_ = -1;
  bool no_flow_control_ = false;
  bool no_placeholders_ = false;
  DialectOption dialect_;
};

}  // namespace

std::unique_ptr<Command> make_vehicle() { return std::make_unique<VehicleCommand>(); }

}  // namespace mavloom::app
