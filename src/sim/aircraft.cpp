#include "mavloom/sim/aircraft.hpp"

#include <fmt/core.h>

#include "mavloom/autopilot/mission_storage.hpp"
#include "mavloom/messages/autopilot_version.hpp"
#include "mavloom/service/drone_id/exchange.hpp"
#include "mavloom/service/ftp/server.hpp"
#include "mavloom/service/logs/server.hpp"
#include "mavloom/service/mission/server.hpp"
#include "mavloom/service/rtcm/rtcm.hpp"
#include "mavloom/service/time/server.hpp"
#include "mavloom/service/tune/tune.hpp"
#include "sim/board.hpp"
#include "sim/internals.hpp"
#include "sim/link/parameters.hpp"
#include "sim/link/shell.hpp"
#include "sim/link/station_input.hpp"
#include "sim/link/status_sender.hpp"
#include "sim/link/telemetry.hpp"
#include "sim/logs/log_manager.hpp"
#include "sim/must.hpp"
#include "sim/setup/setup_services.hpp"

namespace mavloom::sim {
namespace {

using service::MissionType;

constexpr double steps_per_s = 200;
constexpr double ticks_per_s = 50;
constexpr double log_samples_per_s = 10;
// After a longer stall of the host, the aircraft's time falls behind instead of catching up.
constexpr std::int64_t max_steps_per_tick = 2000;

autopilot::MissionItem home_item(const Place& home) {
  return {msg::MavCmd::nav_waypoint,
          msg::MavFrame::global,
          {0, 0, 0, 0, home.latitude, home.longitude, home.altitude}};
}

// The built-in mission is a square of 100 m at a height of 20 m, flown in about 100 s.
autopilot::MissionItems own_mission(const Place& home, FlightStack flight_stack) {
  using enum msg::MavCmd;
  const auto item = [&](msg::MavCmd command, double north, double east, double height) {
    const Place place = home.moved({north, east, 0});
    return autopilot::MissionItem{.command = command,
                                  .params = {0, 0, 0, 0, place.latitude, place.longitude, height}};
  };
  autopilot::MissionItems items = {item(nav_takeoff, 0, 0, 20),      item(nav_waypoint, 100, 0, 20),
                                   item(nav_waypoint, 100, 100, 20), item(nav_waypoint, 0, 100, 20),
                                   item(nav_waypoint, 0, 0, 20),     item(nav_land, 0, 0, 0)};
  if (first_mission_item(flight_stack) == 1) items.insert(items.begin(), home_item(home));
  return items;
}

}  // namespace

class Aircraft::Parts final : Events {
 public:
  Parts(node::Hub& hub, AircraftOptions given)
      : options_(std::move(given)),
        world(options_.scenario, options_.condition),
        autopilot(options_.flight_stack, place_of(options_.home), *this),
        loop_(hub.loop()),
        vehicle_(hub, {options_.address, heartbeat_of(autopilot), node::StreamMode{}}) {
    provide_telemetry(vehicle_, autopilot, options_.rates, board_.boot_time);
    describe_version();
    setup_.provide_outputs();
    must(missions_.replace(MissionType::mission,
                           own_mission(place_of(options_.home), options_.flight_stack)));
  }

 private:
  bool is_px4() const { return options_.flight_stack == FlightStack::px4; }

  void describe_version() {
    using enum msg::MavProtocolCapability;
    msg::AutopilotVersion& version = vehicle_.version();
    version.capabilities = version.capabilities | mavlink2 | mission_int | mission_fence |
                           mission_rally | command_int | ftp | set_position_target_local_ned |
                           set_position_target_global_int |
                           (is_px4() ? param_encode_bytewise : param_encode_c_cast);
    version.flight_sw_version = version_of(options_.flight_stack);
    version.uid = options_.address.system;
    if (board_.id) version.uid2 = board_uid(options_.flight_stack, *board_.id);
  }

  service::MissionServerOptions mission_options() {
    return {
        .commands = &vehicle_.commands(),
        .check =
            [this](MissionType type, const autopilot::MissionItems& items) {
              // ArduPilot does not clear a mission that it is flying.
              const bool is_refused = !is_px4() && type == MissionType::mission && items.empty() &&
                                      mission_state() == msg::MissionState::active;
              return is_refused ? msg::MavMissionResult::error : msg::MavMissionResult::accepted;
            },
        .on_changed =
            [this](MissionType type) {
              if (type == MissionType::mission) load_mission();
              parameters_.count_list(type);
            },
        .on_set_current = [this](std::uint16_t index) { autopilot.mission().go_to_item(index); },
        .traits = traits_,
        .home = [this] { return home_item(autopilot.site().home); }};
  }

  // The aircraft flies what its autopilot would have stored, which may be less than it was sent.
  void load_mission() {
    autopilot::MissionItems items = missions_.items(MissionType::mission);
    for (autopilot::MissionItem& item : items) {
      item = autopilot::item_as_meant(
          traits_, autopilot::item_as_reported(traits_, MissionType::mission, item));
    }
    MissionRun& mission = autopilot.mission();
    // ArduPilot keeps its current item number when the mission is replaced.
    const bool keeps_place = !traits_.follows_current_mark && !mission.is_finished() &&
                             mission.current() > first_mission_item(options_.flight_stack);
    if (keeps_place) (void)missions_.set_current(static_cast<std::uint16_t>(mission.current()));
    mission.load(std::move(items), missions_.status().seq);
  }

  void tick() {
    const auto due = static_cast<std::int64_t>(
        to_seconds(loop_.now() - boot_) * options_.rates.speed * steps_per_s + 1e-6);
    for (steps_ = std::max(steps_, due - max_steps_per_tick); steps_ < due; ++steps_) step();
    setup_.update();
    vehicle_.publish(setup_.amend(heartbeat_of(autopilot)));
    missions_.set_state(mission_state());
    status_sender_.update();
  }

  void step() {
    world.step(autopilot.control().motors, autopilot.is_armed(), 1 / steps_per_s);
    autopilot.step(world.readings(), 1 / steps_per_s);
    if (options_.start_after && autopilot.seconds_since_boot() >= *options_.start_after) {
      options_.start_after.reset();
      fly_own_mission();
    }
    if (steps_ % steps_per_sample_ == 0) log_manager_.sample();
  }

  // It arms in the mission's mode, as ArduCopter does when AUTO_OPTIONS lets it.
  void fly_own_mission() {
    autopilot.start_mission(0);
    for (const CheckWording& each : autopilot.arming_obstacles()) {
      if (each.check != Check::mode) return on_remark(Remark::arming_denied, each.ardupilot);
    }
    autopilot.arm();
    autopilot.start_mission(0);
  }

  msg::MissionState mission_state() const {
    using enum msg::MissionState;
    const MissionRun& mission = autopilot.mission();
    if (mission.is_empty()) return no_mission;
    if (mission.is_finished()) return complete;
    if (autopilot.is_armed() && autopilot.mode() == Mode::mission) return active;
    return mission.current() > first_mission_item(options_.flight_stack) ? paused : not_started;
  }

  void on_text(msg::MavSeverity severity, std::string_view text) override {
    status_sender_.send_text(severity, text);
    record_text(severity, text);
  }

  void on_remark(Remark remark, std::string_view detail) override {
    const Words& words = wording_of(remark).of(options_.flight_stack);
    if (words.text.empty()) return;
    const std::string text = fmt::format(fmt::runtime(words.text), detail);
    status_sender_.send_remark(remark, text);
    record_text(words.severity, text);
  }

  void on_home_moved() override { vehicle_.send(home_message(autopilot)); }

  void record_text(msg::MavSeverity severity, std::string_view text) {
    log_manager_.each([&](Events& log) { log.on_text(severity, text); });
    if (options_.on_text) options_.on_text(text);
  }

  void on_trouble(Subsystem subsystem, bool is_present) override {
    log_manager_.each([&](Events& log) { log.on_trouble(subsystem, is_present); });
  }

  void on_milestone(Milestone milestone) override {
    if (milestone == Milestone::armed) log_manager_.begin_file();
    log_manager_.each([&](Events& log) { log.on_milestone(milestone); });
    if (milestone != Milestone::disarmed) return;
    log_manager_.end_file();
    if (options_.on_disarmed) options_.on_disarmed();
  }

  void on_mode(Mode mode) override {
    log_manager_.each([&](Events& log) { log.on_mode(mode); });
  }

  void on_item_begun(std::uint16_t index) override {
    (void)missions_.set_current(index);
    log_manager_.each([&](Events& log) { log.on_item_begun(index); });
  }

  void on_item_reached(std::uint16_t index) override {
    missions_.report_reached(index);
    log_manager_.each([&](Events& log) { log.on_item_reached(index); });
    on_remark(Remark::item_reached, std::to_string(index));
  }

  void on_reboot() {
    time_.emplace(host_, loop_.now(), family_of(options_.flight_stack));
    if (!is_px4()) on_text(msg::MavSeverity::info, ardupilot_banner);
  }

  void on_tune(const Result<service::Tune>& tune) {
    on_text(msg::MavSeverity::info,
            tune ? fmt::format("Playing {} notes", tune->notes.size()) : tune.error().message);
  }

  void on_corrections() {
    if (!std::exchange(has_corrections_, true))
      on_text(msg::MavSeverity::info, "GPS: corrections received");
  }

  void on_drone_id(const service::drone_id::AircraftReport& report) {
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
  Board board_{options_.board_id, options_.boot_time.value_or(loop_.wall_time())};
  std::int64_t steps_ = 0;
  std::int64_t steps_per_sample_ =
      std::llround(steps_per_s / std::min(log_samples_per_s, options_.rates.cap));
  autopilot::MissionTraits traits_ = autopilot::mission_traits(family_of(options_.flight_stack));
  bool has_corrections_ = false;
  bool has_drone_id_ = false;

  node::Vehicle vehicle_;
  service::Host& host_ = vehicle_.host();
  std::optional<service::TimeServer> time_{std::in_place, host_, boot_,
                                           family_of(options_.flight_stack)};
  service::MissionServer missions_{host_, mission_options()};
  Parameters parameters_{host_, autopilot, world, missions_};
  LogManager log_manager_{vehicle_, autopilot, board_, options_.on_flight_log};
  StatusSender status_sender_{
      vehicle_, autopilot, *log_manager_.storage(), boot_, parameters_.metadata(), board_.id};
  service::FtpServer files_{host_, parameters_.with_packed_list(log_manager_.storage())};
  service::LogServer logs_{host_,
                           log_manager_.storage(),
                           {.folder = log_manager_.folder(),
                            .may_erase = [this] { return !autopilot.is_armed(); },
                            .imitates = family_of(options_.flight_stack),
                            .is_busy = [this] { return !is_px4() && autopilot.is_armed(); }}};
  service::TuneServer tunes_{host_, vehicle_.commands(),
                             [this](const auto& tune, const auto&) { on_tune(tune); }};
  service::RtcmReceiver corrections_{host_,
                                     [this](wire::Bytes, wire::Address) { on_corrections(); }};
  service::drone_id::Receiver drone_id_{host_, [this](const auto& report) { on_drone_id(report); }};
  Shell shell_{host_, autopilot};
  SetupServices setup_{{vehicle_, autopilot, *this, parameters_.server()}, [this] { on_reboot(); }};
  std::vector<node::Subscription> station_input_ = handle_station_input(vehicle_, autopilot, *this);
  node::Subscription clock_ =
      loop_.every(from_seconds(1 / ticks_per_s / options_.rates.speed), [this] { tick(); });
};

Aircraft::Aircraft(node::Hub& hub, AircraftOptions options)
    : parts_(std::make_unique<Parts>(hub, std::move(options))) {}
Aircraft::~Aircraft() = default;

bool Aircraft::is_armed() const { return parts_->autopilot.is_armed(); }
std::optional<double> Aircraft::fault_onset() const { return parts_->world.onset(); }

const World& AircraftInternals::world(const Aircraft& aircraft) { return aircraft.parts_->world; }
const Autopilot& AircraftInternals::autopilot(const Aircraft& aircraft) {
  return aircraft.parts_->autopilot;
}

}  // namespace mavloom::sim
