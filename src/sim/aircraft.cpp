#include "sim/aircraft.hpp"

#include <fmt/core.h>

#include "mavloom/messages/autopilot_version.hpp"
#include "mavloom/service/drone_id/exchange.hpp"
#include "mavloom/service/events/server.hpp"
#include "mavloom/service/ftp/server.hpp"
#include "mavloom/service/logs/server.hpp"
#include "mavloom/service/mission/server.hpp"
#include "mavloom/service/parameter/server.hpp"
#include "mavloom/service/rtcm/rtcm.hpp"
#include "mavloom/service/text/text.hpp"
#include "mavloom/service/time/server.hpp"
#include "mavloom/service/tune/tune.hpp"
#include "sim/link/orders.hpp"
#include "sim/link/shell.hpp"
#include "sim/logs/logbook.hpp"
#include "sim/must.hpp"

namespace mavloom::sim {
namespace {

using service::MissionType;

constexpr double steps_per_s = 200;
constexpr double ticks_per_s = 50;
constexpr double log_samples_per_s = 10;
// After a longer stall of the host, the aircraft's time falls behind instead of catching up.
constexpr std::int64_t max_steps_per_tick = 2000;

// A square of 100 m at a height of 20 m, in about 100 s.
service::MissionItems own_mission(const Place& home, Flavour flavour) {
  using enum msg::MavCmd;
  const auto item = [&](msg::MavCmd command, double north, double east, double height) {
    const Place place = home.moved({north, east, 0});
    return service::MissionItem{.command = command,
                                .params = {0, 0, 0, 0, place.latitude, place.longitude, height}};
  };
  service::MissionItems items = {item(nav_takeoff, 0, 0, 20),      item(nav_waypoint, 100, 0, 20),
                                 item(nav_waypoint, 100, 100, 20), item(nav_waypoint, 0, 100, 20),
                                 item(nav_waypoint, 0, 0, 20),     item(nav_land, 0, 0, 0)};
  if (first_mission_item(flavour) == 1) {
    items.insert(items.begin(), item(nav_waypoint, 0, 0, home.altitude))->frame =
        msg::MavFrame::global;
  }
  return items;
}

}  // namespace

class Aircraft::Parts final : Events {
 public:
  Parts(node::Hub& hub, AircraftOptions given)
      : options_(std::move(given)),
        world(options_.scenario),
        autopilot(options_.home, *this),
        loop_(hub.loop()),
        vehicle_(hub, {options_.address, heartbeat_of(autopilot, options_.flavour),
                       node::StreamMode{}}) {
    provide_telemetry(vehicle_, autopilot, options_.flavour, options_.rates);
    describe_version();
    declare_parameters();
    must(missions_.replace(MissionType::mission, own_mission(options_.home, options_.flavour)));
    load_mission();
  }

 private:
  bool is_px4() const { return options_.flavour == Flavour::px4; }

  void describe_version() {
    using enum msg::MavProtocolCapability;
    msg::AutopilotVersion& version = vehicle_.version();
    version.capabilities = version.capabilities | mavlink2 | mission_int | mission_fence |
                           mission_rally | command_int | ftp | set_position_target_local_ned |
                           set_position_target_global_int |
                           (is_px4() ? param_encode_bytewise : param_encode_c_cast);
    version.flight_sw_version = is_px4() ? 0x010F00FF : 0x040500FF;
    version.uid = options_.address.system;
  }

  void declare_parameters() {
    const auto declare = [&](std::string_view name, double value,
                             const service::ParameterRules& rules) {
      must(parameters_.declare({std::string(name), static_cast<float>(value)}, rules));
    };
    for (const SettingName& each : setting_names)
      declare(each.name, autopilot.settings.*each.value, {.min = each.min, .max = each.max});
    for (const FixedSetting& each : fixed_settings)
      declare(each.name, each.value, {.read_only = true});
    declare("SIM_WIND_SPD", world.mean_wind.length(), {.min = 0, .max = 40});
    declare("SIM_WIND_DIR", degrees(world.mean_wind.bearing()) + 180, {.min = 0, .max = 360});
    parameters_.set_booted();
  }

  void use_parameters() {
    const auto number = [&](std::string_view name) { return parameters_.get(name)->number(); };
    for (const SettingName& each : setting_names)
      autopilot.settings.*each.value = number(each.name);
    world.mean_wind =
        Rotation::about(down * radians(number("SIM_WIND_DIR")))({-number("SIM_WIND_SPD"), 0, 0});
  }

  service::MissionServerOptions mission_options() {
    return {
        .commands = &vehicle_.commands(),
        .check =
            [this](MissionType type, const service::MissionItems& items) {
              return type == MissionType::mission
                         ? MissionRun::check(items, first_mission_item(options_.flavour),
                                             options_.home)
                         : msg::MavMissionResult::accepted;
            },
        .on_changed =
            [this](MissionType type) {
              if (type == MissionType::mission) load_mission();
            },
        .on_set_current = [this](std::uint16_t index) { autopilot.mission().go_to_item(index); }};
  }

  void load_mission() {
    autopilot.mission().load(missions_.items(MissionType::mission),
                             first_mission_item(options_.flavour));
  }

  void tick() {
    const auto due = static_cast<std::int64_t>(
        to_seconds(loop_.now() - boot_) * options_.rates.speed * steps_per_s + 1e-6);
    for (steps_ = std::max(steps_, due - max_steps_per_tick); steps_ < due; ++steps_) step();
    vehicle_.publish(heartbeat_of(autopilot, options_.flavour));
    missions_.set_state(mission_state());
  }

  void step() {
    world.step(autopilot.control().motors, autopilot.is_armed(), 1 / steps_per_s);
    autopilot.step(world.readings(), 1 / steps_per_s);
    if (options_.start_after && autopilot.seconds_since_boot() >= *options_.start_after) {
      options_.start_after.reset();
      if (const Result<> started = autopilot.start_mission(0); !started)
        on_text(msg::MavSeverity::warning, started.error().message);
    }
    if (steps_ % steps_per_sample_ == 0) logbook_.sample();
  }

  msg::MissionState mission_state() const {
    using enum msg::MissionState;
    const MissionRun& mission = autopilot.mission();
    if (mission.is_empty()) return no_mission;
    if (mission.is_finished()) return complete;
    if (autopilot.is_armed() && autopilot.mode() == Mode::mission) return active;
    return mission.current() > first_mission_item(options_.flavour) ? paused : not_started;
  }

  void on_text(msg::MavSeverity severity, std::string_view text) override {
    texts_.send(severity, text);
    logbook_.each([&](Events& log) { log.on_text(severity, text); });
    if (options_.on_text) options_.on_text(text);
  }

  void on_trouble(Subsystem subsystem, bool is_present) override {
    logbook_.each([&](Events& log) { log.on_trouble(subsystem, is_present); });
  }

  void on_milestone(Milestone milestone) override {
    if (milestone == Milestone::armed) logbook_.begin_file();
    logbook_.each([&](Events& log) { log.on_milestone(milestone); });
    events_.publish({.id = static_cast<std::uint32_t>(milestone), .log_levels = 0x66});
    if (milestone != Milestone::disarmed) return;
    logbook_.end_file();
    if (options_.on_disarmed) options_.on_disarmed();
  }

  void on_mode(Mode mode) override {
    logbook_.each([&](Events& log) { log.on_mode(mode); });
  }

  void on_item_begun(std::uint16_t index) override {
    (void)missions_.set_current(index);
    logbook_.each([&](Events& log) { log.on_item_begun(index); });
  }

  void on_item_reached(std::uint16_t index) override {
    missions_.report_reached(index);
    logbook_.each([&](Events& log) { log.on_item_reached(index); });
    on_text(msg::MavSeverity::info, fmt::format("Reached command #{}", index));
  }

  void on_tune(const Result<service::Tune>& tune) {
    on_text(msg::MavSeverity::info,
            tune ? fmt::format("Playing {} notes", tune->notes.size()) : tune.error().message);
  }

  void on_corrections() {
    if (!std::exchange(has_corrections_, true))
      on_text(msg::MavSeverity::info, "GPS: corrections received");
  }

  void on_drone_id(const service::drone_id::Report& report) {
    if (!std::exchange(has_drone_id_, true)) {
      on_text(msg::MavSeverity::info, fmt::format("OpenDroneID: heard {}/{}", report.source.system,
                                                  report.source.component));
    }
  }

  AircraftOptions options_;

 public:
  World world;
  Autopilot autopilot;

 private:
  node::EventLoop& loop_;
  Instant boot_ = loop_.now();
  std::int64_t steps_ = 0;
  std::int64_t steps_per_sample_ =
      std::llround(steps_per_s / std::min(log_samples_per_s, options_.rates.cap));
  bool has_corrections_ = false;
  bool has_drone_id_ = false;

  node::Vehicle vehicle_;
  service::Host& host_ = vehicle_.host();
  service::TextSender texts_{host_};
  service::EventServer events_{host_, boot_};
  service::TimeServer time_{host_, boot_};
  service::ParameterServer parameters_{
      host_,
      {.encoding =
           is_px4() ? service::ParameterEncoding::bytewise : service::ParameterEncoding::cast,
       .on_changed = [this](const service::Parameter&) { use_parameters(); }}};
  service::MissionServer missions_{host_, mission_options()};
  Logbook logbook_{vehicle_, autopilot, options_.flavour, loop_.wall_time(),
                   options_.on_flight_log};
  service::FtpServer files_{host_, logbook_.storage()};
  service::LogServer logs_{host_,
                           logbook_.storage(),
                           {.first_id = is_px4() ? std::uint16_t{0} : std::uint16_t{1},
                            .may_erase = [this] { return !autopilot.is_armed(); }}};
  service::TuneServer tunes_{host_, vehicle_.commands(),
                             [this](const auto& tune, const auto&) { on_tune(tune); }};
  service::RtcmReceiver corrections_{host_,
                                     [this](wire::Bytes, wire::Address) { on_corrections(); }};
  service::drone_id::Receiver drone_id_{host_, [this](const auto& report) { on_drone_id(report); }};
  Shell shell_{host_, autopilot};
  std::vector<node::Subscription> orders_ =
      take_orders(vehicle_, autopilot, options_.flavour, *this);
  node::Subscription clock_ =
      loop_.every(from_seconds(1 / ticks_per_s / options_.rates.speed), [this] { tick(); });
};

Aircraft::Aircraft(node::Hub& hub, AircraftOptions options)
    : parts_(std::make_unique<Parts>(hub, std::move(options))) {}
Aircraft::~Aircraft() = default;

const World& Aircraft::world() const { return parts_->world; }
const Autopilot& Aircraft::autopilot() const { return parts_->autopilot; }

}  // namespace mavloom::sim
