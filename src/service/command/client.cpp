#include "mavloom/service/command/client.hpp"

#include <fmt/core.h>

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

std::optional<Packet> command_packet(const Command& command, const Peer& peer, int earlier_tries) {
  if (command.frame) {
    msg::CommandInt message{.frame = *command.frame, .command = command.id};
    if (!put_params(command.params, message)) return std::nullopt;
    return addressed(message, peer);
  }
  const auto param = [&](std::size_t index) { return static_cast<float>(command.params[index]); };
  return msg::CommandLong{peer.system(), peer.component(),
                          command.id,    static_cast<std::uint8_t>(std::min(earlier_tries, 255)),
                          param(0),      param(1),
                          param(2),      param(3),
                          param(4),      param(5),
                          param(6)};
}

// Repeats a command, and picks out its acks.
template <class T>
class CommandExchange : public Task<T> {
 protected:
  CommandExchange(Host& host, const Peer& peer, const std::vector<wire::MessageId>& wanted,
                  const Command& sent, CommandOptions options, Callbacks<T> callbacks)
      : Task<T>(host, peer, wanted, std::move(callbacks),
                fmt::format("command {}", static_cast<unsigned>(sent.id))),
        command(sent),
        options_(options) {}

  void on_start() override { transmit(); }
  Instant deadline() const override { return retry.deadline(); }
  Duration quiet_time() const override { return this->time_for_late_answers(); }

  void transmit() {
    const auto packet = command_packet(command, this->peer(), tries);
    if (!packet) return this->finish(failed(Cause::bad_request, "the position is out of range"));
    this->send(*packet);
    retry.sent(this->now());
    ++tries;
  }

  bool may_retry() const { return tries < options_.max_tries && !retry.is_exhausted(this->now()); }

  std::optional<msg::CommandAck> ack_in(wire::Frame frame) const {
    const auto ack = frame.as<msg::CommandAck>();
    return ack && ack->command == command.id ? ack : std::nullopt;
  }

  Verdict refusal(MavResult result) const {
    Cause cause = Cause::refused;
    if (result == MavResult::unsupported) cause = Cause::unsupported;
    if (result == MavResult::temporarily_rejected) cause = Cause::busy;
    if (result == MavResult::cancelled) cause = Cause::cancelled;
    return failed(cause, fmt::format("{} refused {}: {}", to_text(this->peer()),
                                     command_name(command.id), in_words(result, "MAV_RESULT_")));
  }

  Command command;
  Retry retry = this->make_retry(shortest_command_timeout);
  int tries = 0;

 private:
  CommandOptions options_;
};

class SendCommandTask final : public CommandExchange<msg::CommandAck> {
 public:
  SendCommandTask(Host& host, const Peer& peer, const Command& sent, CommandOptions options,
                  Callbacks<msg::CommandAck> callbacks)
      : CommandExchange(host, peer, ids_of<msg::CommandAck>(), sent, options,
                        std::move(callbacks)) {}

 private:
  void on_frame(wire::Frame frame, const Peer& /*from*/) override {
    const auto ack = ack_in(frame);
    if (!ack) return;
    if (!is_cancelling_) retry.answered(now());
    const MavResult result = ack->result;
    if (result == MavResult::command_long_only || result == MavResult::command_int_only) {
      if (change_form(result == MavResult::command_int_only)) return;
    }
    // To a repeat, this can mean that the first try is running.
    const bool is_own_echo = result == MavResult::temporarily_rejected && tries > 1;
    if (is_own_echo && is_running_) return;
    last_ack_ = *ack;
    if (result == MavResult::accepted) return finish(confirmed(), *ack);
    if (result == MavResult::in_progress) return note_progress(ack->progress);
    if (is_own_echo) {
      wait_until_ = std::min(wait_until_, now() + std::chrono::seconds(3));
      return;
    }
    finish_refused();
  }

  // Returns whether the ack is dealt with. A position would change its meaning with the form.
  bool change_form(bool to_int) {
    if (has_changed_form_ && command.frame.has_value() == to_int) {
      retry.progressed(now());
      return true;
    }
    if (has_changed_form_ || is_cancelling_ || has_position(command.id)) return false;
    has_changed_form_ = true;
    command.frame = to_int ? std::optional(msg::MavFrame::global) : std::nullopt;
    tries = 0;
    transmit();
    return true;
  }

  void note_progress(std::uint8_t percent) {
    is_running_ = true;
    if (!is_cancelling_) wait_until_ = now() + host().patience();
    report(percent <= 100 ? Progress{percent, 100} : Progress{});
  }

  void finish_refused() {
    Verdict verdict = refusal(last_ack_->result);
    const bool depends_on_state = last_ack_->result == MavResult::failed ||
                                  last_ack_->result == MavResult::temporarily_rejected;
    if (depends_on_state && tries > 1 && !is_running_) {
      verdict.status = Status::unconfirmed;
      verdict.message += "; an earlier try, whose ack did not come, may have run";
    }
    finish(std::move(verdict), *last_ack_);
  }

  Instant deadline() const override { return std::min(retry.deadline(), wait_until_); }

  void on_deadline() override {
    if (wait_until_ > now() && may_retry()) return is_cancelling_ ? ask_to_cancel() : transmit();
    if (last_ack_ && !is_running_) return finish_refused();
    const char* what = "did not answer";
    if (is_running_) what = "began, but did not report the end of";
    if (is_cancelling_) what = "did not confirm that it cancelled";
    finish(unconfirmed(is_cancelling_ ? Cause::cancelled : Cause::no_answer,
                       fmt::format("{} {} {}", to_text(peer()), what, command_name(command.id))),
           last_ack_.value_or(msg::CommandAck{command.id, MavResult::failed}));
  }

  void on_cancel() override {
    is_cancelling_ = true;
    wait_until_ = now() + 3 * std::max(round_trip().timeout(), shortest_command_timeout);
    retry.stop();
    ask_to_cancel();
  }

  void ask_to_cancel() {
    send(addressed(msg::CommandCancel{.command = command.id}, peer()));
    retry.sent(now());
  }

  std::optional<msg::CommandAck> last_ack_;
  Instant wait_until_ = never;
  bool is_running_ = false;
  bool is_cancelling_ = false;
  bool has_changed_form_ = false;
};

class AskTask final : public CommandExchange<wire::FrameBuffer> {
 public:
  AskTask(Host& host, const Peer& peer, const Command& sent, AwaitedMessage awaited,
          CommandOptions options, Callbacks<wire::FrameBuffer> callbacks)
      : CommandExchange(host, peer, {msg::CommandAck::message_spec.id, awaited.id}, sent, options,
                        std::move(callbacks)),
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
    finish(failed(Cause::no_answer,
                  fmt::format("{} did not send message {}", to_text(peer()), awaited_.id)));
  }

  AwaitedMessage awaited_;
};

}  // namespace

Operation CommandClient::send(const Command& command, Callbacks<msg::CommandAck> callbacks,
                              CommandOptions options) const {
  return host_->start(
      std::make_unique<SendCommandTask>(*host_, peer_, command, options, std::move(callbacks)));
}

Operation CommandClient::ask(const Command& command, AwaitedMessage awaited,
                             Callbacks<wire::FrameBuffer> callbacks, CommandOptions options) const {
  return host_->start(std::make_unique<AskTask>(*host_, peer_, command, std::move(awaited), options,
                                                std::move(callbacks)));
}

Operation CommandClient::request_message(wire::MessageId id, Callbacks<wire::FrameBuffer> callbacks,
                                         CommandOptions options) const {
  return ask({msg::MavCmd::request_message, {static_cast<double>(id)}}, {id}, std::move(callbacks),
             options);
}

}  // namespace mavloom::service
