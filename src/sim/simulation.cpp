#include "mavloom/sim/simulation.hpp"

#include <fmt/core.h>

#include "mavloom/base/text.hpp"
#include "mavloom/log/writers.hpp"
#include "mavloom/node/ground.hpp"
#include "mavloom/node/radio_bridge.hpp"
#include "mavloom/service/metadata/client.hpp"
#include "mavloom/service/mission/client.hpp"
#include "mavloom/service/parameter/client.hpp"
#include "sim/internals.hpp"
#include "sim/world/noise.hpp"

namespace mavloom::sim {
namespace {

using namespace std::chrono_literals;

constexpr double seconds_before_start = 5;
constexpr Duration longest_flight = 600s;

schedule::RadioSettings radio_settings(double speed, double fading) {
  // A simulation that runs faster than real time needs a faster radio.
  return {.air_rate = speed > 1 ? std::uint16_t{250} : std::uint16_t{64},
          .baud = speed > 1 ? 921600U : 57600U,
          .loss = 0.7 * fading,
          .bit_errors = 2e-4 * fading,
          .rssi = static_cast<std::uint8_t>(190 - 145 * fading)};
}

Result<> check_ranges(const AircraftOptions& aircraft) {
  struct Ranged {
    std::string_view name;
    double value;
    double min;
    double max;
  };
  const Condition& condition = aircraft.condition;
  constexpr double reach = Condition::max_payload_offset_m;
  std::vector<Ranged> all = {{"payload_kg", condition.payload_kg, 0, Condition::max_payload_kg},
                             {"payload_forward_m", condition.payload_forward_m, -reach, reach},
                             {"payload_right_m", condition.payload_right_m, -reach, reach},
                             {"battery_resistance_ohm", condition.battery_resistance_ohm, 0,
                              Condition::max_battery_resistance_ohm},
                             {"vibration", condition.vibration, 0, Condition::max_vibration}};
  for (const double strength : condition.motor_strength)
    all.push_back({"motor_strength", strength, 0, Condition::max_motor_strength});
  for (const auto& [name, value, min, max] : all) {
    if (value >= min && value <= max) continue;
    return fail(ErrorCode::invalid_argument,
                fmt::format("{} must be from {} to {}, not {}", name, min, max, value));
  }
  using std::chrono::sys_days;
  const std::optional<WallTime>& boot = aircraft.boot_time;
  if (boot && (*boot < sys_days(2000y / 1 / 1) || *boot >= sys_days(2100y / 1 / 1)))
    return fail(ErrorCode::invalid_argument, "boot_time must be in the years 2000 to 2099");
  return {};
}

}  // namespace

class Simulation::Parts final : node::Observer {
 public:
  Parts(node::EventLoop& loop, SimulationOptions options);

  Result<> start();
  node::Hub& hub() { return ground_hub_ ? *ground_hub_ : air_hub_; }
  const Aircraft& aircraft() const { return *aircraft_; }

 private:
  Result<> join_hubs();
  void fade_radio();
  void start_station();
  void on_state(node::LinkId link, link::State state, std::string_view detail) override;
  void on_frame(const node::Crossing& at, wire::Frame frame) override;
  void on_sent(const node::Crossing& at, wire::Frame frame) override { on_frame(at, frame); }

  node::EventLoop& loop_;
  SimulationOptions options_;
  WallTime start_ = loop_.wall_time();
  Noise noise_;
  node::Hub air_hub_;
  std::optional<node::Hub> ground_hub_;
  node::LinkId downlink_ = 0;
  std::unique_ptr<node::RadioBridge> radio_;
  double fading_ = 0;
  std::optional<Aircraft> aircraft_;
  std::optional<node::Ground> station_;
  std::vector<service::Operation> station_work_;
  node::Subscription fader_;
  node::Subscription station_start_;
  node::Subscription observation_;
};

Simulation::Parts::Parts(node::EventLoop& loop, SimulationOptions options)
    : loop_(loop),
      options_(std::move(options)),
      noise_(~options_.aircraft.scenario.seed),
      air_hub_(loop, {.on_notice = [this](const node::Notice& notice) {
                 if (!ground_hub_ && options_.on_notice) options_.on_notice(notice);
               }}) {
  options_.has_radio |= options_.aircraft.scenario.fault == Fault::radio;
}

Result<> Simulation::Parts::start() {
  if (options_.has_radio || options_.has_station || options_.on_frame) {
    if (Result<> joined = join_hubs(); !joined) return joined;
  }
  aircraft_.emplace(air_hub_, options_.aircraft);
  if (options_.has_station || options_.on_frame) observation_ = hub().observe(*this);
  return {};
}

Result<> Simulation::Parts::join_hubs() {
  ground_hub_.emplace(loop_, node::HubOptions{.on_notice = options_.on_notice});
  const Result<node::LinkId> uplink = air_hub_.add_link("tcpin:127.0.0.1:0");
  if (!uplink) return fail(uplink.error());
  std::uint16_t port = air_hub_.statistics(*uplink)->local_port;
  if (options_.has_radio) {
    auto radio = node::RadioBridge::open(
        loop_, {.scheme = link::Scheme::tcp_out, .address = "127.0.0.1", .port = port},
        {.scheme = link::Scheme::tcp_in, .address = "127.0.0.1"},
        {radio_settings(options_.aircraft.rates.speed, 0), options_.aircraft.scenario.seed});
    if (!radio) return fail(radio.error());
    radio_ = std::move(*radio);
    port = radio_->local_port(schedule::RadioModel::Side::ground);
  }
  if (options_.aircraft.scenario.fault == Fault::radio)
    fader_ = loop_.every(250ms, [this] { fade_radio(); });
  return ground_hub_
      ->add_link(fmt::format("tcpout:127.0.0.1:{}?name={}", port, radio_ ? "radio" : "aircraft"))
      .map([this](node::LinkId link) { downlink_ = link; });
}

void Simulation::Parts::fade_radio() {
  fading_ += (AircraftInternals::world(*aircraft_).level(Fault::radio) - fading_) / 4;
  radio_->change(radio_settings(options_.aircraft.rates.speed, fading_));
}

void Simulation::Parts::start_station() {
  station_.emplace(hub(), node::GroundOptions{.address = {254, 190}, .is_station = true});
  const auto read_all = [this](const service::Outcome<service::RemoteComponent>& found) {
    if (!found) return;
    service::Host& host = station_->host();
    station_work_.push_back(
        service::ParameterClient(host, found.value, {.use_packed = false}).download({}));
    station_work_.push_back(
        service::MissionClient(host, found.value).download(service::MissionType::mission, {}));
    // The metadata is fetched so that the tlog holds it, and its events can be put into words
    // later.
    if (options_.aircraft.flight_stack == FlightStack::px4)
      station_work_.push_back(service::MetadataClient(host, found.value.peer).fetch_events({}));
  };
  station_work_.push_back(
      station_->find_vehicle({.target = options_.aircraft.address}, {read_all}));
}

// The station waits for its link, so that its first frames are not dropped.
void Simulation::Parts::on_state(node::LinkId link, link::State state,
                                 std::string_view /*detail*/) {
  if (link == downlink_ && state == link::State::up && options_.has_station && !station_)
    station_start_ = loop_.after({}, [this] { start_station(); });
}

void Simulation::Parts::on_frame(const node::Crossing& at, wire::Frame frame) {
  if (!options_.on_frame || at.link != downlink_ || noise_.uniform() < options_.tlog_loss) return;
  const auto lived = (loop_.wall_time() - start_) * options_.aircraft.rates.speed;
  options_.on_frame(frame, options_.aircraft.boot_time.value_or(start_) +
                               std::chrono::round<WallTime::duration>(lived));
}

Simulation::Simulation(node::EventLoop& loop, SimulationOptions options)
    : parts_(std::make_unique<Parts>(loop, std::move(options))) {}
Simulation::~Simulation() = default;

Result<std::unique_ptr<Simulation>> Simulation::open(node::EventLoop& loop,
                                                     SimulationOptions options) {
  if (const Result<> checked = check_ranges(options.aircraft); !checked)
    return fail(checked.error());
  std::unique_ptr<Simulation> simulation(new Simulation(loop, std::move(options)));
  if (const Result<> started = simulation->parts_->start(); !started) return fail(started.error());
  return simulation;
}

node::Hub& Simulation::hub() { return parts_->hub(); }
const Aircraft& Simulation::aircraft() const { return parts_->aircraft(); }

Result<> direct_log(SimulationOptions& options, std::string_view name,
                    std::function<void(std::string_view)> write) {
  const std::string lower = base::to_lower(name);
  if (lower.ends_with(".tlog")) {
    options.on_frame = [write = std::move(write)](wire::Frame frame, WallTime time) {
      std::string record;
      log::append_tlog_record(record, frame, time);
      write(record);
    };
    return {};
  }
  const bool is_ulog = lower.ends_with(".ulg") || lower.ends_with(".ulog");
  if (!is_ulog && !lower.ends_with(".bin"))
    return fail(ErrorCode::unsupported, "the name must end in .tlog, .bin or .ulg");
  if (!is_ulog && options.aircraft.flight_stack == FlightStack::px4)
    return fail(ErrorCode::invalid_argument, "PX4 writes .ulg, not .bin");
  if (is_ulog) options.aircraft.flight_stack = FlightStack::px4;
  options.aircraft.on_flight_log = std::move(write);
  return {};
}

Result<std::optional<double>> fly_in_simulated_time(SimulationOptions options) {
  node::EventLoop loop = node::EventLoop::simulated(options.aircraft.scenario.seed);
  node::Subscription end = loop.after(longest_flight, [&loop, notify = options.on_notice] {
    node::Notice notice;
    notice.level = node::Notice::Level::warning;
    notice.text = "the flight was cut off, since the aircraft never disarmed";
    if (notify) notify(notice);
    loop.stop();
  });
  options.has_station = static_cast<bool>(options.on_frame);
  options.aircraft.start_after = seconds_before_start;
  options.aircraft.on_disarmed = [&] { end = loop.after(3s, [&] { loop.stop(); }); };
  return Simulation::open(loop, std::move(options))
      .map([&](const std::unique_ptr<Simulation>& simulation) {
        loop.run();
        return simulation->aircraft().fault_onset();
      });
}

}  // namespace mavloom::sim
