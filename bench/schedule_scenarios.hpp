#pragma once

// Slow links in virtual time, for schedule_bench and for the tests that hold its figures.

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "link/virtual_loop.hpp"
#include "mavloom/messages/attitude.hpp"
#include "mavloom/messages/command_ack.hpp"
#include "mavloom/messages/command_long.hpp"
#include "mavloom/node/radio_bridge.hpp"
#include "mavloom/node/vehicle.hpp"
#include "mavloom/wire/pack.hpp"
#include "must.hpp"
#include "node/internals.hpp"

namespace mavloom::bench {

using namespace std::chrono_literals;

/// What a station that wants smooth instruments asks of an ArduCopter: about twice what fits.
inline constexpr std::string_view heavy_request =
    "ATTITUDE:50,GLOBAL_POSITION_INT:25,VFR_HUD:20,SERVO_OUTPUT_RAW:25,RC_CHANNELS:10,RAW_IMU:50,"
    "SYS_STATUS:5,GPS_RAW_INT:5,NAV_CONTROLLER_OUTPUT:10,EKF_STATUS_REPORT:5,VIBRATION:5,"
    "BATTERY_STATUS:2,LOCAL_POSITION_NED:25,SYSTEM_TIME:1";

inline double percentile(std::vector<double> values, double fraction) {
  if (values.empty()) return NAN;
  std::ranges::sort(values);
  return values[static_cast<std::size_t>(fraction * static_cast<double>(values.size() - 1))];
}

/// What a station saw. Times are in milliseconds.
struct Reception {
  std::map<wire::MessageId, int> frames;
  std::vector<wire::FrameBuffer> from_vehicle;
  double bytes = 0;
  int commands = 0;
  std::vector<double> ack_delays;
  std::vector<double> attitude_ages;
  std::vector<double> heartbeat_delays;  ///< After the whole second.
};

/// A vehicle with a serial link, and a station that asks it for rates and sends it commands.
class SlowFlight {
 public:
  SlowFlight(const std::string& link_options, const std::string& station_device)
      : vehicle_(air_, {.mode = node::StreamMode()}),
        station_(
            ground_.attach({255, 190}, [this](wire::Frame frame, const auto&) { hear(frame); })) {
    must(air_.add_link("serial:/dev/air:57600?" + link_options));
    must(ground_.add_link("serial:" + station_device + ":57600"));
    sensor_ = loop.every(2500us, [this] {
      const auto time = static_cast<std::uint32_t>(milliseconds());
      vehicle_.publish(msg::Attitude{.time_boot_ms = time, .yawspeed = 1});
    });
    beat_ = loop.every(1s, [this] { station_.send(msg::Heartbeat{.type = msg::MavType::gcs}); });
  }

  void limit_line(double bytes_per_s) {
    static_cast<link::VirtualLoop&>(node::Internals::driver(loop))
        .path("/dev/air")
        .set_model({.bytes_per_s = bytes_per_s, .driver_buffer = 1024});
  }

  /// Every message is sent at its full length.
  void request(const node::StreamRates& rates) {
    loop.run_for(500ms);
    for (const auto& [id, rate] : rates) {
      const wire::MessageSpec& spec = *wire::builtin_messages().find(id);
      vehicle_.publisher().publish(spec, std::vector<std::uint8_t>(spec.full_length, 1));
    }
    loop.run_for(5ms);
    for (const auto& [id, rate] : rates) {
      station_.send(msg::CommandLong{1, 1, msg::MavCmd::set_message_interval, 0,
                                     static_cast<float>(id), static_cast<float>(1e6 / rate.hz)});
    }
  }

  Reception watch(Duration time, std::optional<Duration> command_period = {}) {
    seen_ = {};
    node::Subscription commands;
    if (command_period) {
      commands = loop.every(*command_period, [this] {
        ++seen_.commands;
        commanded_ = milliseconds();
        station_.send(msg::CommandLong{1, 1, msg::MavCmd::user_1});
      });
    }
    loop.run_for(time);
    return seen_;
  }

  node::EventLoop loop = node::EventLoop::simulated();

 private:
  double milliseconds() const { return 1000 * to_seconds(loop.now() - start_); }

  void hear(wire::Frame frame) {
    ++seen_.frames[frame.id()];
    if (frame.source().system != 1) return;
    seen_.from_vehicle.emplace_back(frame);
    seen_.bytes += static_cast<double>(frame.size());
    if (frame.is<msg::CommandAck>()) seen_.ack_delays.push_back(milliseconds() - commanded_);
    if (frame.is<msg::Heartbeat>())
      seen_.heartbeat_delays.push_back(std::fmod(milliseconds(), 1000));
    if (const auto attitude = frame.as<msg::Attitude>()) {
      seen_.attitude_ages.push_back(milliseconds() - attitude->time_boot_ms);
    }
  }

  Instant start_ = loop.now();
  node::Hub air_{loop};
  node::Hub ground_{loop};
  node::Vehicle vehicle_;
  node::Component station_;
  node::Subscription sensor_;
  node::Subscription beat_;
  Reception seen_;
  double commanded_ = 0;
};

struct StarvedLink {
  Reception seen;
  double fullness = 0;
  /// The furthest that any stream is from the request scaled to fill the line.
  double worst_unfairness = 0;

  bool meets_targets() const {
    return seen.commands == 90 && seen.ack_delays.size() == 90 &&
           percentile(seen.ack_delays, 0.95) <= 40 && percentile(seen.attitude_ages, 0.5) <= 40 &&
           seen.heartbeat_delays.size() == 60 && percentile(seen.heartbeat_delays, 1) <= 20 &&
           worst_unfairness <= 0.1 && fullness >= 0.97;
  }
};

/// A minute of `heavy_request` at 57,600 baud, with 90 commands.
inline StarvedLink starve_link() {
  const node::StreamRates rates = must(node::parse_rates(heavy_request));
  SlowFlight flight("budget=5760", "/dev/air");
  flight.limit_line(5760);
  flight.request(rates);
  flight.watch(3s);
  StarvedLink result{flight.watch(60s, 667ms)};
  result.fullness = result.seen.bytes / (60 * 5760);
  double demand = 0;
  for (const auto& [id, rate] : rates) {
    demand += rate.hz * (12 + wire::builtin_messages().find(id)->full_length);
  }
  for (const auto& [id, rate] : rates) {
    const double fair = 60 * rate.hz * 5760 / demand;
    result.worst_unfairness =
        std::max(result.worst_unfairness, std::abs(result.seen.frames[id] / fair - 1));
  }
  return result;
}

/// The bytes/s at which a radio carries these frames if its buffer never runs dry or over, while
/// heartbeats go up.
inline double capacity_for(const std::vector<wire::FrameBuffer>& frames,
                           const schedule::RadioSettings& settings) {
  using Side = schedule::RadioModel::Side;
  schedule::RadioModel radio(settings);
  const wire::FrameBuffer beat = wire::pack({{255, 190}}, msg::Heartbeat{});
  int elapsed_ms = 0;
  for (auto frame = frames.begin(); frame != frames.end(); elapsed_ms += 2) {
    const Instant now(elapsed_ms * 1ms);
    if (elapsed_ms % 1000 == 0) radio.write(Side::ground, beat.bytes(), now);
    if (radio.driver_bytes(Side::air, now) < 20 && radio.txbuf(Side::air) > 30) {
      radio.write(Side::air, (frame++)->bytes(), now);
    }
  }
  return 1000.0 * static_cast<double>(radio.counters(Side::air).delivered) / elapsed_ms;
}

/// All but `seconds_overflowing` are of the time from 10 to 30 s after a change.
struct RadioSpell {
  double capacity = 0;
  double use = 0;
  std::uint64_t overflowed = 0;
  int seconds_overflowing = 0;
  double attitude_age = 0;  ///< The median, in milliseconds.

  bool meets_targets() const { return use >= 0.85 && overflowed == 0; }
};

/// `heavy_request` with no budget, through a radio with ECC at air rate 64, and then at 32.
inline std::vector<RadioSpell> steer_by_radio(Duration phase = {}) {
  SlowFlight flight("", "/dev/ground");
  flight.limit_line(5760);
  const auto radio =
      must(node::RadioBridge::open(flight.loop, must(link::parse_transport("/dev/air")),
                                   must(link::parse_transport("/dev/ground")), {{.ecc = true}}));
  const schedule::RadioCounters& down = radio->model().counters(schedule::RadioModel::Side::air);
  flight.loop.run_for(phase);
  flight.request(must(node::parse_rates(heavy_request)));

  std::vector<RadioSpell> spells;
  for (const std::uint16_t air_rate : {64, 32}) {
    radio->change({.air_rate = air_rate, .ecc = true});
    RadioSpell spell;
    for (int second = 1; second <= 10; ++second) {
      const std::uint64_t before = down.overflowed;
      flight.watch(1s);
      if (down.overflowed != before) spell.seconds_overflowing = second;
    }
    const std::uint64_t before = down.overflowed;
    const Reception seen = flight.watch(20s);
    spell.capacity = capacity_for(seen.from_vehicle, radio->model().settings());
    spell.use = seen.bytes / 20 / spell.capacity;
    spell.overflowed = down.overflowed - before;
    spell.attitude_age = percentile(seen.attitude_ages, 0.5);
    spells.push_back(spell);
  }
  return spells;
}

/// The furthest that any of eight rates from 0.1 to 200 Hz is missed, over 100 s with room to
/// spare.
inline double worst_rate_error() {
  const node::StreamRates rates = must(node::parse_rates(
      "SYSTEM_TIME:0.1,VIBRATION:0.3,SYS_STATUS:1,GPS_RAW_INT:3.7,VFR_HUD:15,RAW_IMU:60,"
      "RC_CHANNELS:143,ATTITUDE:200"));
  SlowFlight flight("budget=92160", "/dev/air");
  flight.limit_line(92160);
  flight.request(rates);
  flight.watch(1500ms);
  Reception seen = flight.watch(100s);
  double worst = 0;
  for (const auto& [id, rate] : rates) {
    worst = std::max(worst, std::abs(seen.frames[id] / (100 * rate.hz) - 1));
  }
  return worst;
}

}  // namespace mavloom::bench
