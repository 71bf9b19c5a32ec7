// The command protocol has no transaction id: an ack names only the command's number. So the
// exchange repeats a command until an ack comes or its tries run out, and weighs each ack:
// - "In progress" ends the repeats, and the task waits for the final ack.
// - An ack that asks for the other form (COMMAND_LONG or COMMAND_INT) has that form sent, once.
// - An ack without a target is held for a while, in case a second one shows that another station
//   sent the same command.
// - A refusal after a repeat may be caused by the first try having run, and is then unconfirmed.

#include "service/command/exchange.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>
#include <vector>

#include "mavloom/messages/command_cancel.hpp"
#include "mavloom/messages/command_int.hpp"
#include "mavloom/messages/command_long.hpp"
#include "mavloom/service/task.hpp"
#include "service/command/coordinates.hpp"
#include "service/messaging.hpp"

namespace mavloom::service {
namespace {

using msg::MavResult;

// Some commands, such as arming, take a moment before they are acked.
constexpr Duration shortest_command_timeout = std::chrono::milliseconds(500);

// A command that is sent once waits at least this long for its ack, since the link may be slower
// than measured.
constexpr Duration shortest_wait_for_only_ack = std::chrono::seconds(6);

// How long a vehicle may take over another station's command, whose ack could pass for ours.
constexpr Duration hold_beside_another_station = std::chrono::seconds(3);
// How long to wait for the first try's ack after a repeat was temporarily rejected.
constexpr Duration wait_for_first_try = std::chrono::seconds(3);

// A float cannot hold every whole number above 2^24, which matters for ids and masks. A number
// beyond 32 bits is taken for a magnitude, and may be rounded.
Result<> check_whole_numbers(const Command& command) {
  constexpr double largest_id = 4'294'967'295;
  for (std::size_t i = 0; i < command.params.size(); ++i) {
    const double value = command.params[i];
    const bool is_float = !command.frame || (i != 4 && i != 5);
    if (!is_float || value != std::trunc(value) || std::abs(value) > largest_id) continue;
    if (static_cast<float>(value) != value) {
      return fail(ErrorCode::invalid_argument,
                  fmt::format("{:.0f} in parameter {} would be rounded, as it travels as a float",
                              value, i + 1));
    }
  }
  return {};
}

Result<Packet> command_packet(const Command& command, const Peer& peer, int earlier_tries) {
  if (const Result<> whole = check_whole_numbers(command); !whole) return fail(whole.error());
  if (command.frame) {
    msg::CommandInt message{.frame = *command.frame, .command = command.id};
    if (put_params(command.params, message)) return Packet(addressed(message, peer));
    return fail(check_scaled(command.id, *command.frame, command.params).error());
  }
  const auto param = [&](std::size_t index) { return static_cast<float>(command.params[index]); };
  return Packet(msg::CommandLong{peer.system(), peer.component(), command.id,
                                 static_cast<std::uint8_t>(std::min(earlier_tries, 255)), param(0),
                                 param(1), param(2), param(3), param(4), param(5), param(6)});
}

// This base repeats a command, and picks out its acks.
template <class T>
class CommandExchange : public Task<T> {
 protected:
  CommandExchange(Host& host, const Peer& peer, const std::vector<wire::MessageId>& wanted,
                  const Command& sent, int most_tries, Callbacks<T> callbacks)
      : Task<T>(host, peer, wanted, std::move(callbacks),
                fmt::format("command {}", static_cast<unsigned>(sent.id))),
        command(sent),
        max_tries(most_tries) {}

  void on_start() override { transmit(); }
  Instant deadline() const override { return retry.deadline(); }
  Duration quiet_time() const override { return this->time_for_late_answers(); }

  void transmit() {
    const auto packet = command_packet(command, this->peer(), tries);
    if (!packet) return this->finish(failed(FailureKind::bad_request, packet.error().message));
    this->send(*packet);
    retry.sent(this->now());
    ++tries;
  }

  bool may_retry() const { return tries < max_tries && !retry.is_exhausted(this->now()); }

  std::optional<msg::CommandAck> ack_in(wire::Frame frame) const {
    const auto ack = frame.as<msg::CommandAck>();
    return ack && ack->command == command.id ? ack : std::nullopt;
  }

  Completion refusal(MavResult result) const {
    FailureKind cause = FailureKind::refused;
    if (result == MavResult::unsupported) cause = FailureKind::unsupported;
    if (result == MavResult::temporarily_rejected) cause = FailureKind::busy;
    if (result == MavResult::cancelled) cause = FailureKind::cancelled;
    return failed(cause, fmt::format("{} refused {}: {}", to_text(this->peer()),
                                     command_name(command.id), in_words(result, "MAV_RESULT_")));
  }

  Command command;
  Retry retry = this->make_retry(shortest_command_timeout);
  int tries = 0;
  int max_tries;
};

class SendCommandTask final : public CommandExchange<msg::CommandAck> {
 public:
  SendCommandTask(Host& host, const Peer& peer, const autopilot::PreparedCommand& prepared,
                  int most_tries, Callbacks<msg::CommandAck> callbacks)
      : CommandExchange(host, peer, ids_of<msg::CommandAck>(), prepared.command, most_tries,
                        std::move(callbacks)),
        other_form_(prepared.other_form),
        is_denied_for_its_form_(prepared.is_denied_for_its_form) {}

 private:
  bool sends_only_commands() const override { return true; }
  void on_start() override { send_or_repeat(); }

  void send_or_repeat() {
    transmit();
    if (max_tries > 1) return;
    const Duration wait = std::max(shortest_wait_for_only_ack, 3 * round_trip().timeout());
    const Duration patience = host().patience();
    only_ack_due_ = now() + (host().is_high_latency(peer()) ? patience : std::min(wait, patience));
  }

  Duration time_for_one_answer() const {
    return std::max(round_trip().timeout(), shortest_command_timeout);
  }

  void on_frame(wire::Frame frame, const Peer& /*from*/) override {
    const auto ack = ack_in(frame);
    if (!ack) return;
    if (!is_cancelling_) retry.answered(now());
    const MavResult result = ack->result;
    if (change_form(*ack)) return;
    // In answer to a repeat, "temporarily rejected" can mean that our first try is running.
    const bool is_own_echo = result == MavResult::temporarily_rejected && tries > 1;
    if (is_own_echo && (is_running_ || unaddressed_)) return;
    if (result != MavResult::in_progress && !is_own_echo && ack->target_system == 0) {
      return hold(*ack);
    }
    if (result == MavResult::in_progress && unaddressed_ &&
        unaddressed_->result == MavResult::denied) {
      return doubt(MavResult::denied, *ack);
    }
    last_ack_ = *ack;
    if (result == MavResult::in_progress) return note_progress(ack->progress);
    if (is_own_echo) {
      wait_until_ = std::min(wait_until_, now() + wait_for_first_try);
      return;
    }
    finish_by_ack();
  }

  // MAVLink 1 and old firmware do not say whom an ack is for. If another station has just sent the
  // same command, a second ack follows, and then neither is known to be ours unless they agree.
  void hold(const msg::CommandAck& ack) {
    if (!unaddressed_) {
      unaddressed_ = ack;
      const Duration extra =
          host().hears_other_station() ? hold_beside_another_station : Duration::zero();
      held_until_ = now() + time_for_one_answer() + extra;
    }
    // A command that has begun may fail but is not denied, so this ack may be another station's.
    if (is_running_ && ack.result == MavResult::denied) return doubt(MavResult::in_progress, ack);
    if (unaddressed_->result != ack.result) doubt(unaddressed_->result, ack);
  }

  void doubt(MavResult earlier, const msg::CommandAck& ack) {
    finish(unconfirmed(
               FailureKind::bad_reply,
               fmt::format("{} answered {} with both \"{}\" and \"{}\", and does not say "
                           "which answer is for which station",
                           to_text(peer()), command_name(command.id),
                           in_words(earlier, "MAV_RESULT_"), in_words(ack.result, "MAV_RESULT_"))),
           ack);
  }

  // Changes between COMMAND_LONG and COMMAND_INT if the ack asks for that, and returns whether the
  // ack is dealt with. Older firmware calls a command unsupported when it takes it only as
  // COMMAND_LONG.
  bool change_form(const msg::CommandAck& ack) {
    const bool wants_int = ack.result == MavResult::command_int_only;
    const bool wants_long = ack.result == MavResult::command_long_only ||
                            ack.result == MavResult::unsupported ||
                            (ack.result == MavResult::denied && is_denied_for_its_form_);
    if (!wants_int && !wants_long) return false;
    if (has_changed_form_ && command.frame.has_value() == wants_int) {
      // This ack may be a late answer to the first form, so the task waits a little for another.
      last_ack_ = ack;
      wait_until_ = std::min(wait_until_, now() + 2 * time_for_one_answer());
      return true;
    }
    if (has_changed_form_ || is_cancelling_ || unaddressed_ || !other_form_ ||
        command.frame.has_value() == wants_int) {
      return false;
    }
    has_changed_form_ = true;
    command = *other_form_;
    tries = 0;
    send_or_repeat();
    return true;
  }

  void note_progress(std::uint8_t percent) {
    is_running_ = true;
    if (!is_cancelling_) wait_until_ = now() + host().patience();
    report(percent <= 100 ? Progress{percent, 100} : Progress{});
  }

  void finish_by_ack() {
    if (last_ack_->result == MavResult::accepted) return finish(confirmed(), *last_ack_);
    Completion verdict = refusal(last_ack_->result);
    const bool depends_on_state = last_ack_->result == MavResult::failed ||
                                  last_ack_->result == MavResult::temporarily_rejected;
    if (depends_on_state && tries > 1 && !is_running_) {
      verdict.status = Status::unconfirmed;
      verdict.message += "; an earlier try, whose ack did not come, may have run";
    }
    finish(std::move(verdict), *last_ack_);
  }

  Instant deadline() const override {
    if (unaddressed_) return held_until_;
    const bool awaits_only_ack = max_tries <= 1 && !is_cancelling_ && retry.deadline() != never;
    return std::min(awaits_only_ack ? only_ack_due_ : retry.deadline(), wait_until_);
  }

  void on_deadline() override {
    if (unaddressed_) {
      last_ack_ = unaddressed_;
      return finish_by_ack();
    }
    const bool may_cancel_again = !retry.is_exhausted(now()) && !host().is_high_latency(peer());
    if (wait_until_ > now() && is_cancelling_ && may_cancel_again) return ask_to_cancel();
    if (wait_until_ > now() && !is_cancelling_ && may_retry()) return transmit();
    if (last_ack_ && !is_running_) return finish_by_ack();
    const char* what = "did not answer";
    if (is_running_) what = "began, but did not report the end of";
    if (is_cancelling_) what = "did not confirm that it cancelled";
    const bool is_unrepeated = max_tries <= 1 && !is_running_ && !is_cancelling_;
    finish(unconfirmed(is_cancelling_ ? FailureKind::cancelled : FailureKind::no_answer,
                       fmt::format("{} {} {}{}", to_text(peer()), what, command_name(command.id),
                                   is_unrepeated ? "; it was sent once, and may have run" : "")),
           last_ack_.value_or(msg::CommandAck{command.id, MavResult::failed}));
  }

  void on_cancel() override {
    // A message is paid for there, and only a command that is known to be running could be stopped.
    if (!is_running_ && host().is_high_latency(peer())) {
      return finish(unconfirmed(FailureKind::cancelled, "cancelled, but the command may have run"));
    }
    is_cancelling_ = true;
    wait_until_ = now() + 3 * time_for_one_answer();
    retry.stop();
    ask_to_cancel();
  }

  void ask_to_cancel() {
    send(addressed(msg::CommandCancel{.command = command.id}, peer()));
    retry.sent(now());
  }

  std::optional<Command> other_form_;
  bool is_denied_for_its_form_;
  std::optional<msg::CommandAck> last_ack_;
  std::optional<msg::CommandAck> unaddressed_;
  Instant held_until_ = never;
  Instant only_ack_due_ = never;
  Instant wait_until_ = never;
  bool is_running_ = false;
  bool is_cancelling_ = false;
  bool has_changed_form_ = false;
};

class AskTask final : public CommandExchange<wire::FrameBuffer> {
 public:
  AskTask(Host& host, const Peer& peer, const Command& sent, AwaitedMessage awaited, int most_tries,
          Callbacks<wire::FrameBuffer> callbacks)
      : CommandExchange(host, peer, {msg::CommandAck::message_spec.id, awaited.id}, sent,
                        most_tries, std::move(callbacks)),
        awaited_(std::move(awaited)) {}

 private:
  void on_frame(wire::Frame frame, const Peer& /*from*/) override {
    if (const auto ack = ack_in(frame)) {
      retry.answered(now());
      retry.progressed(now());
      const bool may_come = ack->result == MavResult::accepted ||
                            ack->result == MavResult::in_progress ||
                            ack->result == MavResult::temporarily_rejected;
      if (!may_come) finish(refusal(ack->result));
    } else if (frame.id() == awaited_.id && (!awaited_.accepts || awaited_.accepts(frame))) {
      retry.answered(now());
      finish(confirmed(), wire::FrameBuffer(frame));
    }
  }

  void on_deadline() override {
    if (may_retry()) return transmit();
    finish(failed(FailureKind::no_answer,
                  fmt::format("{} did not send message {}", to_text(peer()), awaited_.id)));
  }

  AwaitedMessage awaited_;
};

}  // namespace

Operation exchange_command(Host& host, const Peer& peer, const autopilot::PreparedCommand& prepared,
                           int max_tries, Callbacks<msg::CommandAck> callbacks) {
  return host.start(
      std::make_unique<SendCommandTask>(host, peer, prepared, max_tries, std::move(callbacks)));
}

Operation ask_for_message(Host& host, const Peer& peer, const Command& command,
                          AwaitedMessage awaited, int max_tries,
                          Callbacks<wire::FrameBuffer> callbacks) {
  return host.start(std::make_unique<AskTask>(host, peer, command, std::move(awaited), max_tries,
                                              std::move(callbacks)));
}

}  // namespace mavloom::service
