#include "sim/airfield.hpp"

#include <fmt/core.h>

#include "mavloom/service/metadata/client.hpp"
#include "mavloom/service/mission/client.hpp"
#include "mavloom/service/parameter/client.hpp"

namespace mavloom::sim {
namespace {

using namespace std::chrono_literals;

constexpr double seconds_before_start = 5;
constexpr Duration longest_flight = 600s;

schedule::RadioSettings radio_settings(double speed, double fading) {
  // An aircraft that lives faster needs a faster radio.
  return {.air_rate = speed > 1 ? std::uint16_t{250} : std::uint16_t{64},
          .baud = speed > 1 ? 921600U : 57600U,
          .loss = 0.7 * fading,
          .bit_errors = 2e-4 * fading,
          .rssi = static_cast<std::uint8_t>(190 - 145 * fading)};
}

}  // namespace

Airfield::Airfield(node::EventLoop& loop, AirfieldOptions options)
    : loop_(loop),
      options_(std::move(options)),
      noise_(~options_.aircraft.scenario.seed),
      air_hub_(loop, {.on_notice = [this](const node::Notice& notice) {
                 if (!ground_hub_ && options_.on_notice) options_.on_notice(notice);
               }}) {
  options_.has_radio |= options_.aircraft.scenario.fault == Fault::radio;
}

Result<std::unique_ptr<Airfield>> Airfield::open(node::EventLoop& loop, AirfieldOptions options) {
  std::unique_ptr<Airfield> field(new Airfield(loop, std::move(options)));
  const AirfieldOptions& wanted = field->options_;
  if (wanted.has_radio || wanted.has_station || wanted.on_frame) {
    if (const Result<> joined = field->join_hubs(); !joined) return fail(joined.error());
  }
  field->aircraft_.emplace(field->air_hub_, wanted.aircraft);
  if (wanted.has_station) field->start_station();
  if (wanted.on_frame) field->recording_ = field->hub().observe(*field);
  return field;
}

Result<> Airfield::join_hubs() {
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
    port = radio_->local_port(node::RadioBridge::Side::ground);
  }
  if (options_.aircraft.scenario.fault == Fault::radio)
    fader_ = loop_.every(250ms, [this] { fade_radio(); });
  return ground_hub_
      ->add_link(fmt::format("tcpout:127.0.0.1:{}?name={}", port, radio_ ? "radio" : "aircraft"))
      .map([this](node::LinkId link) { downlink_ = link; });
}

void Airfield::fade_radio() {
  fading_ += (aircraft_->world().level(Fault::radio) - fading_) / 4;
  radio_->change(radio_settings(options_.aircraft.rates.speed, fading_));
}

void Airfield::start_station() {
  station_.emplace(hub(), node::GroundOptions{.address = {254, 190}, .is_station = true});
  const auto read_all = [this](const service::Outcome<service::RemoteComponent>& found) {
    if (!found) return;
    service::Host& host = station_->host();
    station_work_.push_back(
        service::ParameterClient(host, found.value, {.use_packed = false}).download({}));
    station_work_.push_back(
        service::MissionClient(host, found.value).download(service::MissionType::mission, {}));
    // With the metadata in it, a recording words its events by itself.
    if (options_.aircraft.flavour == Flavour::px4)
      station_work_.push_back(service::MetadataClient(host, found.value.peer).fetch_events({}));
  };
  station_work_.push_back(
      station_->find_vehicle({.target = options_.aircraft.address}, {read_all}));
}

void Airfield::on_frame(const node::Crossing& at, wire::Frame frame) {
  if (at.link != downlink_ || noise_.uniform() < options_.tlog_loss) return;
  const auto lived = (loop_.wall_time() - start_) * options_.aircraft.rates.speed;
  options_.on_frame(frame, start_ + std::chrono::round<WallTime::duration>(lived));
}

Result<std::optional<double>> fly_in_simulated_time(AirfieldOptions options) {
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
  return Airfield::open(loop, std::move(options)).map([&](const std::unique_ptr<Airfield>& field) {
    loop.run();
    return field->aircraft().world().onset();
  });
}

}  // namespace mavloom::sim
