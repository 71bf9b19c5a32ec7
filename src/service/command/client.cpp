#include "mavloom/service/command/client.hpp"

#include <memory>
#include <string>
#include <utility>

#include "mavloom/autopilot/command_effect.hpp"
#include "mavloom/messages/event.hpp"
#include "mavloom/messages/global_position_int.hpp"
#include "mavloom/messages/statustext.hpp"
#include "mavloom/service/task.hpp"
#include "mavloom/service/text/remarks.hpp"
#include "service/command/effect_watch.hpp"
#include "service/command/exchange.hpp"
#include "service/command/preparation.hpp"

namespace mavloom::service {
namespace {

// This task prepares a command, sends it, watches for its effect, and explains a failure.
class CommandTask final : public Task<msg::CommandAck> {
 public:
  CommandTask(Host& host, const Peer& peer, const std::optional<RemoteComponent>& component,
              const Command& command, CommandOptions options, Callbacks<msg::CommandAck> callbacks)
      : Task(host, peer,
             ids_of<msg::CommandAck, msg::Heartbeat, msg::GlobalPositionInt, msg::Statustext,
                    msg::Event>(),
             std::move(callbacks)),
        component_(component),
        command_(command),
        options_(options),
        ack_{command.id, msg::MavResult::failed} {}

 private:
  bool sends_only_commands() const override { return true; }

  void on_start() override {
    if (component_ && component_->has_described_itself) vehicle_.heartbeat = component_->heartbeat;
    // An autopilot takes what is sent to an absent component of its system as its own.
    vehicle_.is_arming_in_doubt = component_ && !component_->has_described_itself;
    if (component_ && component_->report) vehicle_.position = component_->report->place;
    adopt(prepare_for_vehicle(host(), peer(), command_, vehicle_, options_.force,
                              {[this](const Outcome<Preparation>& ready) { exchange(ready); }}));
  }

  void exchange(const Outcome<Preparation>& ready) {
    if (!ready) return finish(ready, ack_);
    const autopilot::PreparedCommand& prepared = ready.value.prepared;
    remark_ = prepared.remark;
    sent_ = prepared.command;
    vehicle_ = ready.value.vehicle;
    const bool is_high_latency = host().is_high_latency(peer());
    // Explaining a failure sends these two commands, so explaining theirs could recurse.
    if (!is_high_latency && command_.id != msg::MavCmd::request_message &&
        command_.id != msg::MavCmd::run_prearm_checks) {
      remarks_.emplace(host(), peer());
    }
    const bool shows_state =
        !is_high_latency &&
        (!component_ || (component_->has_described_itself && !component_->is_high_latency));
    if (shows_state && autopilot::may_be_ignored(command_.id)) watch_.emplace(peer(), ready.value);
    const bool may_repeat = !is_high_latency && autopilot::is_safe_to_repeat(prepared.command);
    const int tries = options_.max_tries.value_or(may_repeat ? CommandOptions::usual_tries : 1);
    exchange_ = exchange_command(host(), peer(), prepared, tries,
                                 {[this](const Outcome<msg::CommandAck>& ack) { take(ack); },
                                  [this](Progress progress) { report(progress); }});
    adopt(*exchange_);
  }

  void take(const Outcome<msg::CommandAck>& ack) {
    ack_ = ack.value;
    if (!ack) return conclude(explained(ack));
    if (!watch_ || is_cancelled_) return conclude(ack);
    watch_->note_accepted(now(), host().patience());
    review();
  }

  Completion explained(Completion verdict) const {
    const bool is_refusal =
        verdict.cause == FailureKind::refused || verdict.cause == FailureKind::unsupported;
    const auto reason = is_refusal ? autopilot::why_refused(sent_, vehicle_) : std::nullopt;
    if (reason) verdict.message += "; " + *reason;
    return verdict;
  }

  void on_frame(wire::Frame frame, const Peer& from) override {
    if (!speaks_for(peer(), frame, from)) return;
    vehicle_.take(frame);
    if (!watch_) return;
    watch_->take(frame, now());
    review();
  }

  Instant deadline() const override { return next_review_; }
  void on_deadline() override { review(); }

  void review() {
    if (const auto verdict = watch_->verdict(now())) return conclude(*verdict);
    next_review_ = watch_->deadline(now());
    // ArduPilot streams nothing on a link until a station asks it to.
    if (watch_->misses_height(now()) && !height_request_.is_running()) {
      height_request_ = CommandClient(host(), peer())
                            .request_message(msg::GlobalPositionInt::message_spec.id, {});
      adopt(height_request_);
    }
  }

  void conclude(const Completion& verdict) {
    watch_.reset();
    next_review_ = never;
    if (verdict) return finish(verdict.message.empty() ? confirmed(remark_) : verdict, ack_);
    const bool is_silence =
        verdict.cause == FailureKind::no_answer && remarks_ && remarks_->is_empty();
    if (!remarks_ || is_silence || is_cancelled_) return finish(verdict, ack_);
    verdict_ = verdict;
    const auto quote = [this](const Outcome<Remarks>& said) {
      verdict_->message += quote_remarks(said.value);
      finish(*verdict_, ack_);
    };
    // PX4 arms when a mission is started, so its arming checks explain that refusal too.
    const bool arms = command_.id == msg::MavCmd::mission_start ||
                      (command_.id == msg::MavCmd::component_arm_disarm && command_.params[0] == 1);
    adopt(arms && vehicle_.heartbeat ? remarks_->explain_arming(*vehicle_.heartbeat, {quote})
                                     : remarks_->explain({quote}));
  }

  void on_cancel() override {
    is_cancelled_ = true;
    if (!exchange_) return finish(failed(FailureKind::cancelled, "cancelled"), ack_);
    if (exchange_->is_running()) return exchange_->cancel();
    finish(verdict_.value_or(
               unconfirmed(FailureKind::cancelled,
                           "cancelled, but the vehicle accepted " + command_name(command_.id))),
           ack_);
  }

  std::optional<RemoteComponent> component_;
  Command command_;
  CommandOptions options_;
  msg::CommandAck ack_;
  Command sent_;
  autopilot::VehicleState vehicle_;
  std::string remark_;
  std::optional<RemarkCollector> remarks_;
  std::optional<Operation> exchange_;
  std::optional<EffectWatch> watch_;
  Instant next_review_ = never;
  Operation height_request_;
  std::optional<Completion> verdict_;  // This holds a failure while it is being explained.
  bool is_cancelled_ = false;
};

}  // namespace

Operation CommandClient::send(const Command& command, Callbacks<msg::CommandAck> callbacks,
                              CommandOptions options) const {
  return host_->start(std::make_unique<CommandTask>(*host_, peer_, component_, command, options,
                                                    std::move(callbacks)));
}

Operation CommandClient::ask(const Command& command, AwaitedMessage awaited,
                             Callbacks<wire::FrameBuffer> callbacks, CommandOptions options) const {
  return ask_for_message(*host_, peer_, command, std::move(awaited),
                         options.max_tries.value_or(CommandOptions::usual_tries),
                         std::move(callbacks));
}

Operation CommandClient::request_message(wire::MessageId id, Callbacks<wire::FrameBuffer> callbacks,
                                         CommandOptions options) const {
  return ask({msg::MavCmd::request_message, {static_cast<double>(id)}}, {id}, std::move(callbacks),
             options);
}

}  // namespace mavloom::service
