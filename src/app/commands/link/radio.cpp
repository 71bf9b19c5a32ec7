#include <fmt/core.h>

#include "app/cli/console.hpp"
#include "app/cli/radio_options.hpp"
#include "app/cli/stop_on_signal.hpp"
#include "mavloom/link/host_port.hpp"
#include "mavloom/link/scheme_traits.hpp"
#include "mavloom/node/radio_bridge.hpp"

namespace mavloom::app {
namespace {

class RadioCommand final : public Command {
 public:
  void declare(Arguments& arguments) override {
    schedule::RadioSettings& radio = options_.radio;
    arguments.text("A", "LINK", spellings_[0], "The link at one radio's serial port").required();
    arguments.text("B", "LINK", spellings_[1], "The link at the other's").required();
    declare_air_rate(arguments, radio.air_rate, "The air rate (64)");
    arguments.flag("--ecc", radio.ecc, "Error correction, which halves the rate");
    arguments.integer("--baud", "N", radio.baud, 300, 10'000'000, "Of both serial ports (57600)");
    arguments.number("--loss", "P", radio.loss, 0, 1, "The chance that an air packet is lost");
    arguments.number("--bit-errors", "P", radio.bit_errors, 0, 1,
                     "The chance that a bit flips in the air");
    arguments.number("--cable-errors", "P", radio.cable_errors, 0, 1,
                     "The chance that a bit flips on the way out of a radio");
    arguments.integer("--rssi", "N", radio.rssi, 0, 255, "The signal that it reports (190)");
    arguments.integer("--noise", "N", radio.noise, 0, 255, "The noise that it reports (40)");
    arguments.flag("--no-reports", no_reports_, "Send no RADIO_STATUS");
    arguments.integer("--seed", "N", options_.seed, 0, INT64_MAX, "For loss and errors (1)");
  }

  Outcome run() override {
    std::array<link::TransportConfig, 2> links;
    for (std::size_t i = 0; i < links.size(); ++i) {
      if (spellings_[i].find('?') != std::string::npos) {
        return wrong_usage(spellings_[i] + ": a radio carries bytes, so its links take no options");
      }
      const auto parsed = link::parse_transport(spellings_[i]);
      if (!parsed) return wrong_usage(parsed.error());
      links[i] = *parsed;
    }
    options_.radio.reports = !no_reports_;
    options_.on_state = [](Side side, link::State state, std::string_view detail) {
      say(fmt::format("{}: {}{}{}", name_of(side), link::to_string(state),
                      detail.empty() ? "" : ": ", detail));
    };

    node::EventLoop loop;
    const StopOnSignal stop_on_signal(loop);
    const auto bridge = node::RadioBridge::open(loop, links[0], links[1], options_);
    if (!bridge) return failed(bridge.error());
    for (const Side side : {Side::air, Side::ground}) {
      const link::TransportConfig& config = links[static_cast<std::size_t>(side)];
      if (!link::traits_of(config).listens) continue;
      say(fmt::format("{}: listening on {}", name_of(side),
                      link::host_and_port(config.address, (*bridge)->local_port(side))));
    }
    const schedule::RadioCapacity capacity = radio_capacity(options_.radio);
    say(fmt::format("the radio carries up to {:.0f} B/s one way, or {:.0f} B/s each way",
                    capacity.one_way, capacity.each_way));
    loop.run();
    const auto printed = print(account(**bridge, Side::air) + account(**bridge, Side::ground));
    return printed ? done() : failed(printed.error());
  }

 private:
  using Side = schedule::RadioModel::Side;

  static std::string_view name_of(Side side) { return side == Side::air ? "A" : "B"; }

  static std::string account(const node::RadioBridge& bridge, Side side) {
    const schedule::RadioCounters& counters = bridge.model().counters(side);
    const std::uint64_t refused = bridge.refused_bytes(side);
    return fmt::format(
        "From {}: {} bytes, {} delivered, {} lost in the air, {} overflowed, {} above the baud "
        "rate\n",
        name_of(side), counters.written + refused, counters.delivered, counters.lost,
        counters.overflowed, refused);
  }

  std::array<std::string, 2> spellings_;
  node::RadioBridgeOptions options_;
  bool no_reports_ = false;
};

}  // namespace

std::unique_ptr<Command> make_radio() { return std::make_unique<RadioCommand>(); }

}  // namespace mavloom::app
