#include <fmt/core.h>

#include <cmath>

#include "mavloom/messages/mission_count.hpp"
#include "mavloom/messages/mission_request.hpp"
#include "mavloom/messages/mission_request_int.hpp"
#include "service/command/coordinates.hpp"
#include "service/mission/transfers.hpp"

namespace mavloom::service {
namespace {

msg::MavFrame without_int(msg::MavFrame frame) {
  using enum msg::MavFrame;
  if (frame == global_int) return global;
  if (frame == global_relative_alt_int) return global_relative_alt;
  return frame == global_terrain_alt_int ? global_terrain_alt : frame;
}

// `sent`, with what ArduPilot is known not to keep taken from `held`.
MissionItem as_ardupilot_keeps(MissionItem sent, const MissionItem& held, MissionType type) {
  constexpr double altitude_step = 0.011;
  if (type == MissionType::rally) sent.params[6] = std::trunc(sent.params[6]);
  const bool is_fence = type == MissionType::fence;
  if (is_fence || !has_position(sent.command)) sent.frame = held.frame;
  if (is_fence || std::abs(sent.params[6] - held.params[6]) < altitude_step)
    sent.params[6] = held.params[6];
  for (std::size_t i = 0; i < sent.params.size(); ++i) {
    if (std::isnan(sent.params[i]) && held.params[i] == 0) sent.params[i] = 0;
  }
  sent.autocontinue = held.autocontinue;
  return sent;
}

class UploadItemsTask final : public MissionTask<Nothing> {
 public:
  UploadItemsTask(Host& host, const Component& target, MissionType list, const MissionItems& items,
                  Callbacks<> callbacks)
      : MissionTask(host, target, list,
                    ids_of<msg::MissionRequestInt, msg::MissionRequest, msg::MissionAck>(),
                    std::move(callbacks)) {
    auto converted = to_wire(items, type);
    if (converted) items_ = std::move(*converted);
    if (!converted) fault_ = converted.error();
  }

 private:
  enum class Step : std::uint8_t { sending, reading_back, resting };

  static constexpr int max_attempts = 4;
  static constexpr int tries_for_last_item = 5;

  void on_start() override {
    if (fault_) return finish(failed(Cause::bad_request, fault_->message));
    if (!refuses_type()) begin_attempt();
  }

  void begin_attempt() {
    ++attempts_;
    step_ = Step::sending;
    asked_.reset();
    reached_ = 0;
    last_progress_ = now();
    retry.stop();
    transmit();
  }

  void transmit() {
    if (asked_) {
      msg::MissionItemInt item = addressed(items_[*asked_], peer());
      item.current = *asked_ == 0 && type == MissionType::mission ? 1 : 0;
      send(item);
    } else {
      send(msg::MissionCount{peer().system(), peer().component(),
                             static_cast<std::uint16_t>(items_.size()), type});
    }
    may_be_complete_ = may_be_complete_ || has_sent_all();
    retry.sent(now());
  }

  bool has_sent_all() const { return reached_ == items_.size(); }

  void on_frame(wire::Frame frame, const Peer& /*from*/) override {
    if (const auto answer = answer_in(frame)) return take_answer(*answer);
    // ArduPilot asks with the old message, and wants the new one back.
    const auto request = request_in(frame);
    if (!request || request->type != type || request->seq >= items_.size() ||
        step_ != Step::sending)
      return;
    // A jump ahead is left over from an earlier upload.
    if (request->seq > reached_) return;
    has_begun_ = true;
    if (!asked_ || request->seq > *asked_) {
      retry.answered(now());
    } else {
      retry.stop();
    }
    // Going over old ground is progress only so often, or a vehicle could keep it up for ever.
    if (request->seq == reached_ ||
        (request->seq == *asked_ + 1 && ++repeats_ < 4 * items_.size())) {
      last_progress_ = now();
    }
    asked_ = request->seq;
    reached_ = std::max<std::size_t>(reached_, request->seq + 1);
    transmit();
    report({reached_ - 1, items_.size()});
  }

  void take_answer(Answer answer) {
    if (answer == Answer::accepted) {
      if (!has_sent_all()) return;
      report({items_.size(), items_.size()});
      return finish(confirmed());
    }
    // ArduPilot says "invalid sequence" to a repeated item, and goes on.
    if (answer == Answer::invalid_sequence || step_ != Step::sending) return;
    const bool is_about_item =
        asked_ && answer != Answer::operation_cancelled && answer != Answer::error;
    const Verdict verdict =
        refusal(account(is_about_item ? fmt::format("refused item {} ({}) of", *asked_,
                                                    command_name(items_[*asked_].command))
                                      : "refused"),
                answer);
    // These two also mean a time-out, or an item that came again after the end.
    if (answer == Answer::error || answer == Answer::operation_cancelled) {
      return has_sent_all() ? read_back(verdict) : try_again(verdict);
    }
    if (attempts_ == 1) may_be_complete_ = false;
    give_up(verdict);
  }

  Instant deadline() const override {
    if (step_ == Step::resting) return rest_ends_;
    return step_ == Step::sending ? std::min(retry.deadline(), last_progress_ + host().patience())
                                  : never;
  }

  void on_deadline() override {
    if (step_ == Step::resting) return begin_attempt();
    const bool is_exhausted = now() >= last_progress_ + host().patience();
    if (has_sent_all() && (is_exhausted || retry.tries() >= tries_for_last_item)) {
      return read_back(failed(Cause::no_answer, account("did not acknowledge")));
    }
    if (!is_exhausted) return transmit();
    give_up(
        failed(Cause::no_answer, account(asked_ ? fmt::format("fell silent at item {} of", *asked_)
                                                : "did not answer the offer of")));
  }

  void read_back(const Verdict& otherwise) {
    step_ = Step::reading_back;
    const auto on_done = [this, otherwise](const Outcome<MissionItems>& held) {
      if (!held) return give_up(otherwise);
      if (is_what_was_sent(held.value))
        return finish(confirmed("its ack was lost, so the list was read back"));
      try_again(otherwise);
    };
    adopt(download_items(host(), vehicle, type, {on_done}, ""));
  }

  bool is_what_was_sent(MissionItems held) const {
    MissionItems sent = from_wire(items_);
    if (held.size() != sent.size()) return false;
    for (std::size_t i = 0; i < sent.size(); ++i) {
      sent[i].frame = without_int(sent[i].frame);
      held[i].frame = without_int(held[i].frame);
      if (is_ardupilot()) sent[i] = as_ardupilot_keeps(sent[i], held[i], type);
      if (overwrites_in_place() && i == 0) continue;  // Home.
      // It drops some parameters. But it asked for the next item, so it took this one.
      if (overwrites_in_place() && i + 1 < sent.size())
        std::copy_n(held[i].params.begin(), 4, sent[i].params.begin());
      if (sent[i] != held[i]) return false;
    }
    return true;
  }

  // The rest lets the answers to this attempt die down.
  void try_again(const Verdict& otherwise) {
    if (attempts_ == max_attempts) return give_up(otherwise);
    step_ = Step::resting;
    rest_ends_ = now() + 3 * round_trip().timeout();
  }

  void on_cancel() override { give_up(failed(Cause::cancelled, "the upload was cancelled")); }

  bool overwrites_in_place() const { return is_ardupilot() && type == MissionType::mission; }

  void give_up(Verdict verdict) {
    const bool is_ours = verdict.cause == Cause::cancelled || verdict.cause == Cause::no_answer;
    if (is_ours) acknowledge(Answer::operation_cancelled);
    if (may_be_complete_) {
      verdict.status = Status::unconfirmed;
      verdict.message += "; download it to see what the vehicle holds";
    }
    if (overwrites_in_place() && has_begun_) {
      verdict.message +=
          "; the old mission is gone, as ArduPilot overwrites it item by item: upload again before "
          "flying";
    } else if (overwrites_in_place() && is_ours) {
      verdict.message += "; if the offer arrived, ArduPilot has cut its old mission short";
    }
    finish(std::move(verdict));
  }

  WireItems items_;
  std::optional<Error> fault_;
  Step step_ = Step::sending;
  std::optional<std::uint16_t> asked_;
  std::size_t reached_ = 0;  // How many items this attempt has sent.
  std::size_t repeats_ = 0;
  int attempts_ = 0;
  Instant last_progress_{};
  Instant rest_ends_{};
  bool has_begun_ = false;
  bool may_be_complete_ = false;
};

}  // namespace

Operation MissionClient::upload(MissionType type, const MissionItems& items,
                                Callbacks<> callbacks) const {
  return host_->start(
      std::make_unique<UploadItemsTask>(*host_, vehicle_, type, items, std::move(callbacks)));
}

}  // namespace mavloom::service
