#include "mavloom/service/command/control.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <memory>
#include <utility>

#include "mavloom/autopilot/high_latency.hpp"
#include "mavloom/autopilot/modes.hpp"
#include "mavloom/messages/high_latency.hpp"
#include "mavloom/messages/high_latency2.hpp"
#include "mavloom/service/task.hpp"
#include "mavloom/service/text/remarks.hpp"
#include "service/command/exchange.hpp"
#include "service/command/observation.hpp"
#include "service/command/preparation.hpp"
#include "service/messaging.hpp"

namespace mavloom::service {
namespace {

using autopilot::Firmware;

// This task sends a command, then watches heartbeats or high-latency reports for its effect.
template <class T>
class ControlTask : public Task<T> {
 protected:
  ControlTask(Host& host, const RemoteComponent& vehicle, Callbacks<T> callbacks)
      : Task<T>(host, vehicle.peer,
                ids_of<msg::Heartbeat, msg::CommandAck, msg::HighLatency, msg::HighLatency2>(),
                std::move(callbacks)),
        latest(vehicle.heartbeat),
        firmware(autopilot::likely_firmware(vehicle.heartbeat)),
        has_described_itself(vehicle.has_described_itself) {}

  virtual T value() const = 0;

  void set_armed(bool armed, ControlClient::Force force) {
    constexpr double force_code = 21196;  // MAV_CMD_COMPONENT_ARM_DISARM defines this number.
    wanted_armed_ = armed;
    exchange({msg::MavCmd::component_arm_disarm,
              {armed ? 1.0 : 0.0, force == ControlClient::Force::yes ? force_code : 0}});
  }

  void set_mode(std::uint32_t custom_mode) {
    const auto command =
        autopilot::mode_command(autopilot::family_of(latest.autopilot), custom_mode);
    if (!command) return this->finish(failed(FailureKind::bad_request, command.error().message));
    wanted_mode_ = custom_mode;
    exchange(*command);
  }

  msg::Heartbeat latest;
  Firmware firmware;
  bool has_described_itself;

 private:
  static constexpr Duration time_to_take_effect = std::chrono::seconds(3);

  // A heartbeat confirms this task. If our address is shared, the exchange doubts its own ack.
  bool relies_on_addressed_answers() const final { return false; }
  bool sends_only_commands() const final { return true; }

  void exchange(const Command& command) {
    id_ = command.id;
    order_.emplace(id_);
    remarks_.emplace(this->host(), this->peer());
    const int tries = this->host().is_high_latency(this->peer()) ? 1 : CommandOptions::usual_tries;
    this->adopt(exchange_command(this->host(), this->peer(), {command}, tries,
                                 {[this](const Completion& ack) { take(ack); }}));
  }

  void take(const Completion& ack) {
    if (ack.status == Status::failed) return give_up(ack);
    ack_ = ack;
    acked_at_ = this->now();
    end_ = acked_at_ + std::max(this->host().patience(), 2 * time_to_take_effect);
  }

  void on_frame(wire::Frame frame, const Peer& from) override {
    if (!order_ || verdict_ || !speaks_for(this->peer(), frame, from)) return;
    if (order_->is_stale(frame, this->now())) return;
    if (const auto report = autopilot::read_high_latency(frame)) return take_report(*report);
    const auto heartbeat = frame.as<msg::Heartbeat>();
    if (!heartbeat) return;
    latest = *heartbeat;
    if (!ack_) return;
    if (shows_effect()) return this->finish(confirmed(), value());
    if (this->now() < acked_at_ + time_to_take_effect) return;
    // A command that had no answer may still be on its way.
    give_up(
        {*ack_ ? Status::failed : Status::unconfirmed, *ack_ ? FailureKind::mismatch : ack_->cause,
         fmt::format("{}, and is {} in mode {}", account(), is_armed(latest) ? "armed" : "disarmed",
                     autopilot::mode_name(firmware, latest.custom_mode))});
  }

  bool shows_effect() const {
    return wanted_mode_ ? latest.custom_mode == *wanted_mode_ : is_armed(latest) == wanted_armed_;
  }

  // A report may have been under way for minutes, so one that shows the old state proves nothing.
  void take_report(const autopilot::HighLatencyReading& report) {
    if (!this->host().is_high_latency(this->peer())) return;
    // PX4 sends no acks there, so a change to the wanted mode is not held up for one.
    const bool changes_mode = wanted_mode_ == report.heartbeat.custom_mode && !shows_effect();
    if (!ack_ && !changes_mode) return;
    if (!wanted_mode_ && !report.shows_arming) {
      return give_up(unconfirmed(FailureKind::unsupported,
                                 account() + ", but its reports do not show whether it is armed"));
    }
    latest = report.heartbeat;
    if (shows_effect()) this->finish(confirmed(), value());
  }

  Instant deadline() const override { return end_; }

  void on_deadline() override {
    const char* evidence = this->host().is_high_latency(this->peer()) ? "report" : "heartbeat";
    give_up(unconfirmed(FailureKind::no_answer,
                        fmt::format("{}, and no {} showed its effect", account(), evidence)));
  }

  void on_cancel() override {
    const Completion cancelled =
        order_ ? unconfirmed(FailureKind::cancelled, "cancelled, but the vehicle may have obeyed")
               : failed(FailureKind::cancelled, "cancelled");
    this->finish(verdict_.value_or(cancelled), value());
  }

  std::string account() const {
    return *ack_ ? to_text(this->peer()) + " accepted " + command_name(id_) : ack_->message;
  }

  void give_up(const Completion& verdict) {
    verdict_ = verdict;
    end_ = never;
    const Callbacks<Remarks> quote{[this](const Outcome<Remarks>& said) {
      verdict_->message += quote_remarks(said.value);
      this->finish(*verdict_, value());
    }};
    const bool was_heard = verdict.cause != FailureKind::no_answer;
    if (was_heard && wanted_mode_) {
      return this->adopt(remarks_->explain_mode(latest, *wanted_mode_, quote));
    }
    this->adopt(was_heard && wanted_armed_ ? remarks_->explain_arming(latest, quote)
                                           : remarks_->explain(quote));
  }

  msg::MavCmd id_{};
  std::optional<std::uint32_t> wanted_mode_;
  bool wanted_armed_ = false;
  std::optional<AckOrder> order_;
  std::optional<RemarkCollector> remarks_;
  std::optional<Completion> ack_;
  std::optional<Completion> verdict_;  // This holds a failure while it is being explained.
  Instant acked_at_{};
  Instant end_ = never;
};

// This task only waits its turn, so that a change of state overtakes no command that is still being
// prepared.
class TurnTask final : public Task<> {
 public:
  TurnTask(Host& host, const Peer& peer, Callbacks<> callbacks)
      : Task(host, peer, {}, std::move(callbacks), preparation_lane) {}

 private:
  bool sends_only_commands() const override { return true; }
  void on_start() override { finish(confirmed()); }
};

class StateChangeTask final : public ControlTask<msg::Heartbeat> {
 public:
  struct Change {
    std::optional<std::uint32_t> mode;  // Without a mode, the task arms or disarms.
    bool armed = false;
    ControlClient::Force force = ControlClient::Force::no;
  };

  StateChangeTask(Host& host, const RemoteComponent& vehicle, Change change,
                  Callbacks<msg::Heartbeat> callbacks)
      : ControlTask(host, vehicle, std::move(callbacks)), change_(change) {}

 private:
  msg::Heartbeat value() const override { return latest; }

  void on_start() override {
    if (!has_described_itself) {
      return finish(failed(FailureKind::unsupported,
                           to_text(peer()) + " sends no heartbeat, which alone shows its state"));
    }
    const auto begin = [this](const Completion& turn) {
      if (!turn) return finish(turn, latest);
      if (change_.mode) return set_mode(*change_.mode);
      set_armed(change_.armed, change_.force);
    };
    adopt(host().start(std::make_unique<TurnTask>(host(), peer(), Callbacks<>{begin})));
  }

  Change change_;
};

class NamedModeTask final : public ControlTask<FlightMode> {
 public:
  // Without a name it only reads the mode.
  NamedModeTask(Host& host, const RemoteComponent& vehicle, std::optional<std::string> name,
                Callbacks<FlightMode> callbacks)
      : ControlTask(host, vehicle, std::move(callbacks)), name_(std::move(name)) {}

 private:
  FlightMode value() const override {
    return {autopilot::mode_name(firmware, latest.custom_mode), latest.custom_mode};
  }

  void on_start() override {
    if (!has_described_itself) {
      return finish(failed(FailureKind::unsupported,
                           to_text(peer()) + " sends no heartbeat, so its modes are not known"));
    }
    adopt(identify_firmware(host(), peer(), latest,
                            {[this](const Outcome<Identification>& found) { go_on(found); }}));
  }

  void go_on(const Outcome<Identification>& found) {
    if (!found) return finish(found);
    firmware = found.value.firmware;
    latest = found.value.heartbeat;
    if (!name_) return finish(confirmed(), value());
    if (const auto mode = autopilot::find_mode(firmware, *name_)) return set_mode(*mode);
    if (firmware == Firmware::unknown && autopilot::is_firmware_in_doubt(latest)) {
      return finish(failed(FailureKind::not_found,
                           to_text(peer()) +
                               " did not say which ArduPilot firmware it runs, and each numbers "
                               "its modes in its own way; try again, or give the mode's number"));
    }
    std::string known;
    for (const autopilot::NamedMode& mode : autopilot::modes_of(firmware)) {
      known += std::string(mode.name) + ", ";
    }
    finish(failed(FailureKind::bad_request,
                  fmt::format("this vehicle has no mode '{}'; give {}{}its number", *name_, known,
                              known.empty() ? "" : "or ")));
  }

  std::optional<std::string> name_;
};

Operation change_state(Host& host, const RemoteComponent& vehicle, StateChangeTask::Change change,
                       Callbacks<msg::Heartbeat> callbacks) {
  return host.start(std::make_unique<StateChangeTask>(host, vehicle, change, std::move(callbacks)));
}

}  // namespace

Operation ControlClient::arm(Callbacks<msg::Heartbeat> callbacks, Force force) const {
  return change_state(*host_, vehicle_, {.armed = true, .force = force}, std::move(callbacks));
}

Operation ControlClient::disarm(Callbacks<msg::Heartbeat> callbacks, Force force) const {
  return change_state(*host_, vehicle_, {.armed = false, .force = force}, std::move(callbacks));
}

Operation ControlClient::set_mode(std::uint32_t custom_mode,
                                  Callbacks<msg::Heartbeat> callbacks) const {
  return change_state(*host_, vehicle_, {.mode = custom_mode}, std::move(callbacks));
}

Operation ControlClient::set_mode(std::string_view name, Callbacks<FlightMode> callbacks) const {
  return host_->start(
      std::make_unique<NamedModeTask>(*host_, vehicle_, std::string(name), std::move(callbacks)));
}

Operation ControlClient::mode(Callbacks<FlightMode> callbacks) const {
  return host_->start(
      std::make_unique<NamedModeTask>(*host_, vehicle_, std::nullopt, std::move(callbacks)));
}

}  // namespace mavloom::service
