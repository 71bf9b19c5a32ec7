#include "mavloom/service/command/control.hpp"

#include <algorithm>

#include "mavloom/messages/statustext.hpp"
#include "mavloom/service/command/client.hpp"
#include "mavloom/service/task.hpp"
#include "service/messaging.hpp"

namespace mavloom::service {
namespace {

// Sends a command, then watches heartbeats for its effect.
class ControlTask final : public Task<msg::Heartbeat> {
 public:
  using Test = std::function<bool(const msg::Heartbeat&)>;

  ControlTask(Host& host, const Peer& peer, const Command& command, Test has_effect,
              Callbacks<msg::Heartbeat> callbacks)
      : Task(host, peer, ids_of<msg::Heartbeat, msg::Statustext>(), std::move(callbacks)),
        command_(command),
        has_effect_(std::move(has_effect)) {}

 private:
  static constexpr Duration time_to_take_effect = std::chrono::seconds(3);
  static constexpr Duration time_to_explain = std::chrono::milliseconds(500);
  static constexpr std::size_t max_remarks = 8;

  void on_start() override {
    adopt(CommandClient(host(), peer()).send(command_, {[this](const Verdict& ack) {
                                               ack_ = ack;
                                               acked_at_ = now();
                                               end_ = now() +
                                                      (ack.status == Status::failed
                                                           ? time_to_explain
                                                           : std::max(host().patience(),
                                                                      2 * time_to_take_effect));
                                             }}));
  }

  void on_frame(wire::Frame frame, const Peer& /*from*/) override {
    if (const auto text = frame.as<msg::Statustext>()) return note(*text);
    const auto heartbeat = frame.as<msg::Heartbeat>();
    if (!heartbeat || !ack_ || ack_->status == Status::failed) return;
    latest_ = *heartbeat;
    if (has_effect_(latest_)) return finish(confirmed(), latest_);
    if (now() < acked_at_ + time_to_take_effect) return;
    const std::string state = std::string(is_armed(latest_) ? "armed" : "disarmed") + " in mode " +
                              flight_mode_name(latest_);
    give_up(failed(*ack_ ? Cause::mismatch : ack_->cause, account() + ", and is " + state));
  }

  void note(const msg::Statustext& text) {
    if (text.severity > msg::MavSeverity::warning) return;
    const std::string words = base::printable(text.text.view());
    if (text.chunk_seq > 0 && !remarks_.empty() && remarks_.back().size() < 250) {
      remarks_.back() += words;
    } else if (remarks_.size() < max_remarks && std::ranges::count(remarks_, words) == 0) {
      remarks_.push_back(words);
    }
  }

  Instant deadline() const override { return end_; }

  void on_deadline() override {
    if (ack_->status == Status::failed) return give_up(*ack_);
    give_up(unconfirmed(Cause::no_answer, account() + ", and no heartbeat showed its effect"));
  }

  void on_cancel() override {
    finish(unconfirmed(Cause::cancelled, "cancelled, but the vehicle may have obeyed"), latest_);
  }

  std::string account() const {
    return *ack_ ? to_text(peer()) + " accepted " + command_name(command_.id) : ack_->message;
  }

  void give_up(Verdict verdict) {
    for (const std::string& remark : remarks_) verdict.message += "; it said \"" + remark + '"';
    finish(std::move(verdict), latest_);
  }

  Command command_;
  Test has_effect_;
  std::optional<Verdict> ack_;
  Instant acked_at_{};
  Instant end_ = never;
  msg::Heartbeat latest_;
  std::vector<std::string> remarks_;
};

Operation set_armed(Host& host, const Peer& peer, bool armed, ControlClient::Force force,
                    Callbacks<msg::Heartbeat> callbacks) {
  constexpr double force_code = 21196;
  const Command command{msg::MavCmd::component_arm_disarm,
                        {armed ? 1.0 : 0.0, force == ControlClient::Force::yes ? force_code : 0}};
  const auto has_effect = [armed](const msg::Heartbeat& beat) { return is_armed(beat) == armed; };
  return host.start(
      std::make_unique<ControlTask>(host, peer, command, has_effect, std::move(callbacks)));
}

}  // namespace

Operation ControlClient::arm(Callbacks<msg::Heartbeat> callbacks, Force force) const {
  return set_armed(*host_, vehicle_.peer, true, force, std::move(callbacks));
}

Operation ControlClient::disarm(Callbacks<msg::Heartbeat> callbacks, Force force) const {
  return set_armed(*host_, vehicle_.peer, false, force, std::move(callbacks));
}

Operation ControlClient::set_mode(std::uint32_t custom_mode,
                                  Callbacks<msg::Heartbeat> callbacks) const {
  constexpr auto custom = static_cast<double>(msg::MavModeFlag::custom_mode_enabled);
  Command command{msg::MavCmd::do_set_mode, {custom, static_cast<double>(custom_mode)}};
  if (vehicle_.heartbeat.autopilot == msg::MavAutopilot::px4) {
    command.params[1] = (custom_mode >> 16U) & 0xFFU;
    command.params[2] = custom_mode >> 24U;
  }
  const auto has_effect = [=](const msg::Heartbeat& beat) {
    return beat.custom_mode == custom_mode;
  };
  return host_->start(std::make_unique<ControlTask>(*host_, vehicle_.peer, command, has_effect,
                                                    std::move(callbacks)));
}

}  // namespace mavloom::service
