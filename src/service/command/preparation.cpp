#include "service/command/preparation.hpp"

#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>

#include "mavloom/messages/command_long.hpp"
#include "mavloom/messages/global_position_int.hpp"
#include "mavloom/messages/home_position.hpp"
#include "mavloom/messages/param_request_read.hpp"
#include "mavloom/messages/param_value.hpp"
#include "mavloom/messages/statustext.hpp"
#include "mavloom/service/command/client.hpp"
#include "mavloom/service/task.hpp"
#include "service/command/exchange.hpp"
#include "service/command/observation.hpp"
#include "service/messaging.hpp"

namespace mavloom::service {
namespace {

using autopilot::Objection;

constexpr wire::MessageId home_message = msg::HomePosition::message_spec.id;
constexpr wire::MessageId position_message = msg::GlobalPositionInt::message_spec.id;

class PrepareTask final : public Task<Preparation> {
 public:
  PrepareTask(Host& host, const Peer& peer, const Command& command,
              const autopilot::VehicleState& known, bool force, Callbacks<Preparation> callbacks)
      : Task(host, peer, ids_of<msg::Heartbeat, msg::HomePosition, msg::GlobalPositionInt>(),
             std::move(callbacks), preparation_lane),
        command_(command),
        vehicle_(known),
        force_(force) {}

 private:
  // A vehicle on the ground disarms itself within seconds, so a takeoff cannot wait long.
  static constexpr Duration wait_for_height = std::chrono::seconds(2);
  static constexpr Duration wait_for_heartbeat = std::chrono::seconds(6);
  static constexpr Duration wait_for_answers = std::chrono::seconds(12);
  // A vehicle that refuses the requests may still stream its home, as PX4 does every 2 s.
  static constexpr Duration wait_for_streams = std::chrono::seconds(3);
  static constexpr int tries_for_position = 4;

  bool sends_only_commands() const override { return true; }

  void on_start() override {
    started_ = now();
    if (host().is_high_latency(peer())) {
      // Nothing more can be asked there, so the last report is all that there is to go by.
      vehicle_.is_arming_in_doubt = true;
      return conclude(autopilot::prepare_command(command_, vehicle_, force_));
    }
    if (!force_ && vehicle_.heartbeat &&
        autopilot::depends_on_arming(command_, *vehicle_.heartbeat))
      vehicle_.heartbeat.reset();
    review();
  }

  void on_frame(wire::Frame frame, const Peer& from) override {
    if (!speaks_for(peer(), frame, from)) return;
    vehicle_.take(frame);
    review();
  }

  Instant deadline() const override { return end_; }
  void on_deadline() override { review(); }

  void review() {
    const auto result = autopilot::prepare_command(command_, vehicle_, force_);
    const bool place_may_help =
        !result && result.error().kind != Objection::Kind::malformed &&
        !(vehicle_.heartbeat && autopilot::depends_on_arming(command_, *vehicle_.heartbeat));
    const bool wants_heartbeat = result ? result->wants_heartbeat : !vehicle_.heartbeat;
    const bool wants_position =
        (result ? result->wants_position : place_may_help) && !(vehicle_.home && vehicle_.position);
    const bool wants_height = result && result->wants_height;
    if (wants_position && !std::exchange(has_asked_home_, true)) ask_for_home();
    if ((wants_position || wants_height) && !std::exchange(has_asked_position_, true)) {
      ask({msg::MavCmd::request_message, {position_message}}, position_message, tries_for_position);
    }
    Duration wait = wants_height ? wait_for_height : Duration::zero();
    if (wants_position) wait = open_requests_ > 0 ? wait_for_answers : wait_for_streams;
    if (wants_heartbeat) wait = std::max(wait, wait_for_heartbeat);
    // A link whose round trip is long gets as many tries as a quick one.
    const double slowness =
        std::max(1.0, to_seconds(round_trip().timeout()) / to_seconds(RoundTrip::first_timeout));
    end_ = started_ + std::min(from_seconds(to_seconds(wait) * slowness), host().patience());
    if (now() >= end_) conclude(result);
  }

  void conclude(const autopilot::Checked<autopilot::PreparedCommand>& result) {
    if (result) return finish(confirmed(), {*result, vehicle_});
    finish(verdict_of(result.error()));
  }

  void ask_for_home() {
    ask({msg::MavCmd::request_message, {home_message}}, home_message, CommandOptions::usual_tries);
  }

  void ask(const Command& request, wire::MessageId id, int tries) {
    ++open_requests_;
    const auto on_done = [this, id, tries, asked = request.id](const Completion& answer) {
      --open_requests_;
      if (!answer && id == home_message && asked == msg::MavCmd::request_message) {
        // Older firmware knows only this command.
        ask({msg::MavCmd::get_home_position}, id, tries / 2);
      }
      review();
    };
    adopt(ask_for_message(host(), peer(), request, {id}, tries, {on_done}));
  }

  Completion verdict_of(const Objection& objection) const {
    const std::string message = command_name(command_.id) + " was not sent: " + objection.message;
    if (objection.kind == Objection::Kind::implausible) {
      return failed(FailureKind::refused, message + "; --force sends it all the same");
    }
    return failed(objection.kind == Objection::Kind::malformed ? FailureKind::bad_request
                                                               : FailureKind::not_found,
                  message);
  }

  Command command_;
  autopilot::VehicleState vehicle_;
  bool force_;
  bool has_asked_home_ = false;
  bool has_asked_position_ = false;
  int open_requests_ = 0;
  Instant started_{};
  Instant end_ = never;
};

class IdentifyFirmwareTask final : public Task<Identification> {
 public:
  IdentifyFirmwareTask(Host& host, const Peer& peer, const msg::Heartbeat& heartbeat,
                       Callbacks<Identification> callbacks, Asking asking)
      : Task(host, peer,
             ids_of<msg::Heartbeat, msg::Statustext, msg::ParamValue, msg::CommandAck>(),
             std::move(callbacks), preparation_lane),
        heartbeat_(heartbeat),
        likely_(autopilot::likely_firmware(heartbeat)),
        is_quiet_(asking == Asking::quietly) {}

 private:
  // Where the type nearly always gives the firmware, there are few tries, since the mode change may
  // be urgent.
  static constexpr int tries_to_make_sure = 3;
  static constexpr Duration shortest_timeout = std::chrono::milliseconds(500);

  bool sends_only_commands() const override { return true; }
  bool has_guess() const { return likely_ != autopilot::Firmware::unknown; }

  void on_start() override {
    if (!autopilot::is_firmware_in_doubt(heartbeat_) || host().is_high_latency(peer()))
      return conclude(likely_);
    ask();
  }

  void ask() {
    if (tries_ > 0 || !is_quiet_) {
      send(addressed(msg::CommandLong{.command = msg::MavCmd::do_send_banner}, peer()));
    }
    if (tries_++ > 0 || !has_guess() || is_quiet_) {
      for (const std::string_view name : autopilot::identifying_parameters) {
        send(addressed(msg::ParamRequestRead{.param_id = name, .param_index = -1}, peer()));
      }
    }
    retry_.sent(now());
  }

  void on_frame(wire::Frame frame, const Peer& from) override {
    if (!speaks_for(peer(), frame, from)) return;
    auto told = autopilot::Firmware::unknown;
    if (const auto heartbeat = frame.as<msg::Heartbeat>()) {
      heartbeat_ = *heartbeat;
    } else if (const auto text = frame.as<msg::Statustext>()) {
      told = autopilot::firmware_in_banner(text->text.view());
    } else if (const auto parameter = frame.as<msg::ParamValue>()) {
      // Some releases answer with NaN for a parameter that they lack.
      if (std::isnan(parameter->param_value)) return;
      told = autopilot::firmware_with_parameter(heartbeat_, parameter->param_id.view());
    } else if (const auto ack = frame.as<msg::CommandAck>()) {
      if (ack->command != msg::MavCmd::do_send_banner) return;
      retry_.answered(now());
      retry_.progressed(now());
      if (ack->result != msg::MavResult::accepted) told = likely_;
    }
    if (told != autopilot::Firmware::unknown) conclude(told);
  }

  Instant deadline() const override { return retry_.deadline(); }

  void on_deadline() override {
    const int most = has_guess() ? tries_to_make_sure : CommandOptions::usual_tries;
    if (tries_ < most && !retry_.is_exhausted(now())) return ask();
    conclude(likely_);
  }

  void conclude(autopilot::Firmware firmware) { finish(confirmed(), {firmware, heartbeat_}); }

  msg::Heartbeat heartbeat_;
  autopilot::Firmware likely_;
  bool is_quiet_;
  Retry retry_ = make_retry(shortest_timeout);
  int tries_ = 0;
};

}  // namespace

Operation prepare_for_vehicle(Host& host, const Peer& peer, const Command& command,
                              const autopilot::VehicleState& known, bool force,
                              Callbacks<Preparation> callbacks) {
  return host.start(
      std::make_unique<PrepareTask>(host, peer, command, known, force, std::move(callbacks)));
}

Operation identify_firmware(Host& host, const Peer& peer, const msg::Heartbeat& heartbeat,
                            Callbacks<Identification> callbacks, Asking asking) {
  return host.start(
      std::make_unique<IdentifyFirmwareTask>(host, peer, heartbeat, std::move(callbacks), asking));
}

}  // namespace mavloom::service
